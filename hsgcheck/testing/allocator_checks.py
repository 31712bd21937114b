"""The checks of a bandit allocator."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from hsgcheck.checking.registry import summary
from hsgcheck.exact import NumberLike
from hsgcheck.learning.noise import bernoulli
from hsgcheck.learning.repeated_allocation.allocators import (
    ALPHA,
    AllocationSimulation,
    Allocator,
    protocol_rounds,
)
from hsgcheck.learning.repeated_allocation.market import AllocationSetting, Market
from hsgcheck.learning.simulate import simulate
from hsgcheck.models.welfare.domain import Problems
from hsgcheck.models.welfare.model import Bidder, Bundles, Problem
from hsgcheck.models.welfare.valuations import Additive
from hsgcheck.solvers import optimum
from hsgcheck.testing import isolation
from hsgcheck.testing.checks import Case, Check, Trial
from hsgcheck.testing.declared import Bound, Declared, bound_for, instances_of
from hsgcheck.testing.suite import Suite

ROUNDS, MAY_FAIL = 3000, 0.1


def easy_problem(variant: int) -> Problem:
    """Each of two agents wants one of two items. From variant 2 on, they may have only one."""
    wanted, quota = "AB" if variant % 2 else "BA", 1 if variant > 1 else None
    return Problem("AB", [Bidder(Additive({item: Fraction(4, 5)}), quota) for item in wanted])


def allocator_suite(
    allocator: Callable[..., Allocator],
    *,
    options: Mapping[str, object] | None = None,
    regret: Bound | None = None,
    alpha: NumberLike = ALPHA,
    domain: Problems | Sequence[Problem] | None = None,
    rounds: int = ROUNDS,
    probability: NumberLike = 0.9,
) -> Suite:
    factory = partial(allocator, **(options or {}))

    def play(problem: Problem, length: int, seed: int) -> Iterator[Bundles]:
        own, world = np.random.default_rng(seed).spawn(2)
        setting = AllocationSetting(
            len(problem.agents), len(problem.items), problem.quotas, length, 1.0
        )
        return protocol_rounds(factory, Market(problem, setting, bernoulli, 0, world, False), own)

    def feasible(problem: Problem, seed: int) -> Trial:
        list(play(problem, 300, seed))
        return Trial(0)

    def feasible_cases() -> list[Case]:
        drawn: list[Problem] = instances_of(Problems(agents=3, items=3, quotas="all"))
        problems = [easy_problem(2), *drawn]
        return [Case(f"On a problem with {summary(p)}", p, partial(feasible, p)) for p in problems]

    def share(problem: Problem, length: int, seed: int, late: bool) -> float:
        played = list(play(problem, length, seed))[length * 3 // 4 if late else 0 :]
        total = sum(problem.total(bundles) * played.count(bundles) for bundles in set(played))
        return float(total / len(played) / optimum(problem).welfare)

    def learns(problem: Problem, seed: int) -> Trial:
        got = share(problem, ROUNDS, seed, late=True)
        return Trial(got < ALPHA, f"its last {ROUNDS // 4} rounds got {got:.0%} of the optimum")

    def low_regret(problem: Problem, run: AllocationSimulation) -> Trial:
        bound, got = bound_for("regret", regret, problem, run.rounds), run.alpha_regret / run.rounds
        return Trial(got > bound, f"the average α-regret was {got:.4g}, over {bound:.4g}")

    def briefly(variant: int, seed: int) -> Iterator[Bundles]:
        return play(easy_problem(variant), isolation.ROUNDS, seed)

    easy = [
        (f"Where two agents each want one item (variant {v + 1})", easy_problem(v))
        for v in range(4)
    ]
    cases = [Case(label, problem, partial(learns, problem), MAY_FAIL) for label, problem in easy]
    checks = [
        *isolation.isolation_checks([(*easy[0], briefly)]),
        Check("feasible", "every allocation is feasible", feasible_cases),
        Check(
            "learns-good-allocation",
            f"at least {1 - MAY_FAIL:.0%} of runs end above 1 - 1/e of the optimum",
            lambda: cases,
        ),
    ]
    if regret is not None:

        def run(problem: Problem, rounds: int, seed: int) -> AllocationSimulation:
            return simulate(
                problem, factory, rounds=rounds, seed=seed, noise_model="bernoulli", alpha=alpha
            )

        problems = domain or Problems(agents=2, items=2)
        declared = Declared[Problem, AllocationSimulation](run, problems, rounds, probability)
        checks.append(declared.check("regret-bound", regret, low_regret))
    return Suite(
        "allocator",
        checks,
        easy_problem(0),
        lambda seed: 1 - share(easy_problem(seed % 4), ROUNDS // 3, seed, late=False),
    )
