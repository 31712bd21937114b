"""Theorem 4.3: MA-CMAB's α-regret grows like T^(2/3)."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hsgcheck import (
    AllocationSimulation,
    Constant,
    Numbers,
    Plot,
    Problems,
    Proof,
    Run,
    Runs,
    Series,
    Shade,
    Table,
    Truth,
    assume,
    at_most,
    by_effort,
    identity,
    log,
    power,
    random_problem,
    simulate,
    sqrt,
)
from hsgcheck.authoring import Evidence, Findings, approximate, for_long_horizons, premises
from hsgcheck.papers.swp import paper_claim
from hsgcheck.papers.swp.formulas import (
    ALPHA,
    largest_epsilon,
    printed_delta,
    printed_eta,
    printed_plays,
    radius,
    regret_bound,
    sizes,
)

LONG_RUNS = Runs(
    Problems(agents=2, items=by_effort(2, 3, 3), least_agents=2),
    samples=by_effort(4, 8, 40),
    rounds=10**18,
    runs=by_effort(30, 30, 60),
    noise_model="bernoulli",
    options={"alpha": Fraction(approximate(ALPHA)).limit_denominator(10**6)},
)


def first_horizon(reached: Callable[[int], Truth]) -> int:
    return 2 + bisect_left(range(2, 10**18), True, key=lambda rounds: bool(reached(rounds)))


def thresholds(agents: int, items: int) -> dict[str, int]:
    """The horizons from which the theorem's conditions hold."""
    delta, eta = printed_delta(agents, items), printed_eta(agents, items)

    def plays(rounds: int) -> int:
        return printed_plays(agents, rounds, float(delta), eta)

    epsilon = largest_epsilon(agents, items)
    return {
        "ηm rounds do not fit": eta * first_horizon(lambda m: plays(eta * m) <= m),
        "bound is vacuous": first_horizon(
            lambda t: regret_bound(agents, items, t) < ALPHA * agents * t
        ),
        "C rad exceeds 1/(MN)²": first_horizon(lambda t: agents * radius(plays(t), t) <= epsilon),
    }


def regret_evidence(found: Findings) -> Iterator[Evidence]:
    problem, lengths = random_problem(2, 2, seed=found.seed), [10**k for k in range(3, 19)]

    def curve(
        horizons: list[int], learner: str = "ma-cmab", **options: object
    ) -> list[AllocationSimulation]:
        play: dict[str, Any] = {"runs": 8, "noise_model": "bernoulli", "seed": found.seed} | options
        return [simulate(problem, learner, rounds=rounds, **play) for rounds in horizons]

    printed, practical = curve(lengths), curve(lengths, eta="practical")
    share = f"{printed[-1].alpha_regret / approximate(regret_bound(2, 2, lengths[-1])):.3g}"
    yield Constant("α-regret over the bound, at M = N = 2 and T = 10¹⁸", "≤ 1", share)
    limits = thresholds(2, 2)
    for name, horizon in limits.items():
        yield Constant(f"At M = N = 2, {name}", "", f"below T = {horizon:,}")

    def series(label: str, results: list[AllocationSimulation]) -> Series:
        return Series(label, [r.rounds for r in results], [max(r.regret, 1) for r in results])

    lines = [
        series("MA-CMAB, printed η", printed),
        series("MA-CMAB, practical η", practical),
        series("UCB over allocations", curve(lengths[:4], "ucb", runs=2)),
        Series("bound", lengths, [approximate(regret_bound(2, 2, t)) for t in lengths], "bound"),
    ]
    shades = [Shade(name, lengths[0], horizon) for name, horizon in limits.items()]
    title = "Regret against OPT, on one problem with M = N = 2"
    yield Plot(title, "horizon T", "total regret", lines, True, True, shades[::-1])
    rows = [
        [
            f"10^{round(math.log10(r.rounds))}",
            f"{r.alpha_regret / r.rounds:.3f}",
            f"{r.average_regret:.3g}",
        ]
        for r in printed[::3]
    ]
    yield Table("MA-CMAB as printed, per round", ["T", "α-regret", "Regret against OPT"], rows)


def within_bound(run: Run, *, constant: Fraction = Fraction(1)) -> Truth:
    bound = constant * approximate(regret_bound(*sizes(run.problem), run.rounds))
    assume(bound < run.alpha * run.optimum * run.rounds)
    return at_most(run.expected_alpha_regret, bound)


BOUND = r"$\mathbb E[\mathcal R(T)] = O\left((\delta^2 \eta\, C^2 T^2 \log T)^{1/3}\right)$"

alpha_regret = paper_claim(
    LONG_RUNS,
    id="swp.theorem-4.3",
    title="MA-CMAB's α-regret is Õ(T^(2/3))",
    statement=f"With $m = \\lceil m^* \\rceil$, {BOUND}.",
    source="Theorem 4.3",
    reading="Without quotas, with the constant 1 and rewards of 0 or 1, at a horizon where the "
    "bound is not vacuous. Each run is held to the bound, with the exact mean over its rounding. "
    "The α-regret soon turns negative, while regret against the optimum can stay linear.",
    measure=regret_evidence,
)(within_bound)

factor_of_agents = paper_claim(
    replace(LONG_RUNS, games=Problems(agents=by_effort(3, 4, 5), items=2, least_agents=3)),
    id="swp.theorem-4.3.agents",
    title="The factor C^(2/3) survives charging M per round of exploration",
    statement=f"For all $M$, with $C = M$ and one constant, {BOUND}.",
    source="Theorem 4.3",
    origin="extension",
    reading="The printed m is what results if a round of exploration is charged 1, though it can "
    "cost M. Charging M gives the factor M with m chosen anew, and M^(5/3) with the printed m "
    "(swp.theorem-4.3.agents.balance). That is no counterexample. The abstract does not give the "
    "derivation, and the full version may account for it.",
    necessary=True,
)(within_bound)


@paper_claim(
    Numbers(agents=[2], items=[2]),
    id="swp.optimal-rate",
    source="After Theorem 4.3",
    kind="informal remark",
    reading="As a rate in T at fixed M and N. It may well be the best rate known among methods "
    "whose constants are polynomial in M and N, which is not checked.",
    necessary=True,
    premises=[premises.UCB_BOUND],
    proof=Proof(
        "optimal-rate.md",
        [
            identity(
                "sqrt(T log T) / T^(2/3) tends to 0.",
                lambda sympy, t: (
                    sympy.limit(sympy.sqrt(t * sympy.log(t)) / sympy.cbrt(t**2), t, sympy.oo),
                    0,
                ),
            )
        ],
    ),
    repair="Limit the remark to methods whose regret is polynomial in M and N.",
)
def optimal_rate(agents: int, items: int, *, exponent: Fraction = Fraction(2, 3)) -> Truth:
    r"""T^(2/3) is the optimal rate

    No policy has an expected regret of $o(T^{2/3})$ on all problems of one size.
    """
    arms = (agents + 1) ** items

    def no_better(rounds: int) -> Truth:
        bound = 3 * arms * agents + 4 * agents * sqrt(arms * rounds * log(rounds))
        return bound >= power(rounds, exponent)

    return for_long_horizons(no_better)
