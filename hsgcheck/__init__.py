"""Check theorems about hedonic skill games and submodular welfare against exact solvers."""

from importlib import import_module
from typing import Any

# Names load on first use: `--help` and the certificate checker must not wait for numba.
_HOMES = {
    "errors": "InputError",
    "games.model": "Agent Game Task",
    "games.profiles": "Move",
    "games.pure": "find_equilibrium pure_equilibria",
    "solvers": "optimum solve",
    "games.mixed": "mixed_equilibria",
    "games.gap": "nash_gap",
    "games.dynamics": "dynamics improvement_cycle improvement_graph",
    "games.generate": "mrta_game random_game",
    "welfare.model": "Bidder Problem",
    "welfare.valuations": "Additive BudgetAdditive Coverage FacilityLocation ValueTable",
    "welfare.oracle": "Oracle",
    "welfare.offline": "allocate",
    "welfare.continuous": "Fractional",
    "welfare.generate": "random_problem",
    "welfare.worst_greedy": "worst_greedy_ratio",
    "formats.strategic_form": "to_gambit to_nashpy to_nfg",
    "formats.instances": "load load_all save",
    "learning.protocol": "Learner Setting",
    "learning.allocators": "Allocator",
    "learning.market": "AllocationSetting",
    "learning.simulate": "simulate",
    "learning.reference": "DecayingEpsilonGreedy Exp3 Ucb1",
    "learning.turn_taking": "TurnTaking",
    "learning.ucb_ne": "UcbNe",
    "learning.baselines": "EpsilonGreedy Thompson Uniform",
    "checking.claim": "claim Claim Paper Proof",
    "symbolic.conditions": "all_of any_of assume implies",
    "symbolic.quantifiers": "exists forall",
    "symbolic.functions": "exp largest log power smallest sqrt",
    "checking.scores": "at_most",
    "checking.effort": "by_effort",
    "checking.domains": "Constructed Instances Numbers",
    "checking.problem_domain": "Problems",
    "checking.game_domain": "Games",
    "checking.run_domain": "Runs",
    "formats.evidence": "Constant Plot Series Table",
    "checking.engines.symbolic": "identity inequality lemma",
    "checking.worst": "worst",
    "verification": "verify",
    "sweeps.run": "sweep",
    "checking.experiments": "Experiments",
    "searching": "search",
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
