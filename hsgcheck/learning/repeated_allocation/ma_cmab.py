"""MA-CMAB as printed: explore-then-commit around an offline algorithm."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from hsgcheck.errors import located
from hsgcheck.exact import NumberLike, to_whole
from hsgcheck.learning.repeated_allocation.market import AllocationSetting, Market, OutOfRounds
from hsgcheck.masks import bits, mask_of
from hsgcheck.models.welfare.algorithms.expectation import (
    Algorithm,
    checked_output,
    mean_over_rounding,
)
from hsgcheck.models.welfare.algorithms.offline import algorithm_named, rounded
from hsgcheck.models.welfare.oracle import Oracle
from hsgcheck.options import real


class Exploration(NamedTuple):
    """`luck` is what the rounding added to the run's total welfare, over its expectation."""

    plays: int
    queries: int
    infeasible_queries: int
    rounds: int
    luck: Fraction = Fraction(0)


def _plays(agents: int, rounds: int, delta: float, eta: float) -> int:
    """Section 5.1's m. It is 0 for one agent, or one round, and one play is needed even so."""
    plays = (delta * rounds * agents / eta) ** (2 / 3) * math.log(rounds) ** (1 / 3) / 2
    return max(math.ceil(plays), 1)


def explore_then_commit(
    market: Market,
    rng: np.random.Generator,
    *,
    offline: str | Algorithm = "continuous-greedy",
    eta: NumberLike = "printed",
    sensitivity: NumberLike | None = None,
    plays: int | None = None,
    **options: object,
) -> Exploration:
    """Answer each new query of `offline` by m plays that give that bundle to that agent alone.

    m is `plays`, or follows from `sensitivity` (the paper's delta) and `eta`. A "practical" eta
    counts the algorithm's distinct queries on a stand-in oracle, since m is fixed before any play.
    A bundle over quota cannot be played, so its lowest items stand in for it.
    """
    setting, problem = market.setting, market.problem
    algorithm = algorithm_named(offline, options)
    if plays is None:
        agents, items = setting.agents, setting.items
        printed = (4 * agents * items + items) * Fraction(agents - 1, agents)
        delta = real("sensitivity", printed if sensitivity is None else sensitivity)
        queries = _eta(eta, setting, lambda: _distinct_queries(market, algorithm, rng))
        plays = _plays(setting.agents, setting.rounds, delta, queries)
    with located("plays"):
        plays = to_whole(plays, 1, 10**30)

    def estimate(agent: int, bundle: int) -> float:
        playable = mask_of(islice(bits(bundle), setting.quotas[agent]))
        bundles = tuple(playable * (other == agent) for other in range(setting.agents))
        return market.play(bundles, plays) if bundle else 0.0

    oracle, luck = Oracle(problem, estimate), Fraction(0)
    try:
        output = checked_output(problem, algorithm(oracle, rng))
    except OutOfRounds:
        explored = setting.rounds
    else:
        explored, bundles = setting.rounds - market.left, rounded(output, rng)
        if (mean := mean_over_rounding(problem, output)) is not None:
            luck = market.left * (problem.total(bundles) - mean)
        market.commit(bundles)
    return Exploration(plays, _asked(oracle), len(oracle.infeasible), explored, luck)


def _eta(given: NumberLike, setting: AllocationSetting, count: Callable[[], int]) -> float:
    word = str(given).strip().lower()
    if word == "printed":
        return (setting.agents * setting.items) ** 8
    if word == "practical":
        return max(count(), 1)
    return real('eta ("printed", "practical" or a number)', given, positive=True)


def _distinct_queries(market: Market, algorithm: Algorithm, rng: np.random.Generator) -> int:
    oracle = Oracle(market.problem, lambda agent, bundle: math.sqrt(bundle.bit_count()))
    algorithm(oracle, rng)
    return _asked(oracle)


def _asked(oracle: Oracle) -> int:
    """The empty bundle is known to be worth 0."""
    return sum(bundle > 0 for _, bundle in oracle.answers)
