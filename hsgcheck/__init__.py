"""Check theorems about hedonic skill games and submodular welfare against exact solvers."""

from importlib import import_module
from typing import Any

# Names load on first use: `--help` and the certificate checker must not wait for numba.
_HOMES = {
    "errors": "InputError",
    "models.skill_games.model": "Agent Game Task",
    "concepts.profiles": "Move",
    "models.skill_games.solvers.pure": "find_equilibrium pure_equilibria",
    "solvers": "optimum solve",
    "models.skill_games.solvers.mixed": "mixed_equilibria",
    "models.skill_games.solvers.gap": "nash_gap",
    "concepts.dynamics": "dynamics improvement_cycle improvement_graph",
    "models.skill_games.generate": "mrta_game random_game",
    "models.welfare.model": "Bidder Problem",
    "models.welfare.valuations": "Additive BudgetAdditive Coverage FacilityLocation ValueTable",
    "models.welfare.oracle": "Oracle",
    "models.welfare.algorithms.offline": "allocate",
    "models.welfare.algorithms.continuous": "Fractional",
    "models.welfare.generate": "random_problem",
    "models.welfare.solvers.worst_greedy": "worst_greedy_ratio",
    "models.skill_games.strategic_form": "to_gambit to_nashpy to_nfg",
    "formats.instances": "load load_all save",
    "learning.protocol": "Learner Setting",
    "learning.repeated_allocation.allocators": "Allocator",
    "learning.repeated_allocation.market": "AllocationSetting",
    "learning.simulate": "simulate",
    "learning.repeated_games.reference": "DecayingEpsilonGreedy Exp3 Ucb1",
    "learning.repeated_games.turn_taking": "TurnTaking",
    "learning.repeated_games.ucb_ne": "UcbNe",
    "learning.repeated_games.baselines": "EpsilonGreedy Thompson Uniform",
    "checking.claim": "claim Claim Paper Proof",
    "symbolic.conditions": "all_of any_of assume implies",
    "symbolic.quantifiers": "exists forall",
    "symbolic.functions": "exp largest log power smallest sqrt",
    "checking.scores": "at_most",
    "checking.effort": "by_effort",
    "checking.domains": "Constructed Instances Numbers",
    "models.welfare.domain": "Problems",
    "models.skill_games.domain": "Games",
    "learning.run_domain": "Runs",
    "checking.evidence": "Constant Plot Series Table",
    "engines.proof_steps": "identity inequality lemma",
    "verification.worst": "worst",
    "verification.verify": "verify",
    "sweeps.run": "sweep",
    "checking.experiments": "Experiments",
    "verification.search": "search",
    "report.snippets": "cycle_svg to_html to_latex to_text",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'hsgcheck' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"hsgcheck.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
