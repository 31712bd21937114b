"""Repeated allocation with full-bandit feedback, scored against the exact optimum."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from typing import Any, Protocol

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_whole
from hsgcheck.learning.noise import NoiseModel, noise_model_named
from hsgcheck.learning.protocol import LearnerError
from hsgcheck.learning.repeated_allocation.ma_cmab import Exploration, explore_then_commit
from hsgcheck.learning.repeated_allocation.market import (
    MAX_SEPARATE_ROUNDS,
    AllocationSetting,
    AllocationTrace,
    Market,
)
from hsgcheck.learning.results import MAX_RUNS, require_traceable
from hsgcheck.models.welfare.model import Allocation, Bundles, Problem, positions
from hsgcheck.models.welfare.solvers.optimum import best_allocation
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice, generator, real, require_known_options

ALPHA = 1 - 1 / math.e
MAX_ROUNDS, OPTIMUM_SECONDS = 10**18, 120


class Allocator(Protocol):
    """Made from an AllocationSetting and a generator. Items are numbered from 0."""

    def allocation(self) -> Iterable[Iterable[int]]:
        """A bundle per agent, for this round."""

    def update(self, allocation: Allocation, reward: float) -> None:
        """Take in the round's total reward."""


@dataclass(frozen=True, eq=False)
class PerAllocationRun:
    """One entry per run. `expected_alpha_regret` averages exactly over MA-CMAB's rounding."""

    average_regret: np.ndarray
    average_welfare: np.ndarray
    regret: np.ndarray
    alpha_regret: np.ndarray
    expected_alpha_regret: np.ndarray


@dataclass(frozen=True, eq=False)
class AllocationSimulation(Displayed):
    """Means over runs, from the true values. `regret` and `alpha_regret` are totals over rounds.

    The last four are MA-CMAB's: m, its distinct queries, those over quota, and their rounds.
    """

    rounds: int
    runs: int
    optimum: float
    alpha: float
    average_regret: float
    average_welfare: float
    regret: float
    alpha_regret: float
    plays: float | None
    queries: float | None
    infeasible_queries: float | None
    exploration_rounds: float | None
    per_run: PerAllocationRun = field(repr=False)
    trace: AllocationTrace | None = field(repr=False)


def simulate_allocation(
    problem: Problem,
    learner: str | Callable[..., Allocator] = "ma-cmab",
    *,
    rounds: int = 500,
    runs: int = 1,
    noise: float = 0.1,
    noise_model: str | NoiseModel = "gaussian",
    seed: int | np.random.Generator = 0,
    alpha: float = ALPHA,
    trace: bool = False,
    **options: Any,
) -> AllocationSimulation:
    with located("rounds"):
        rounds = to_whole(rounds, 1, MAX_ROUNDS)
    with located("runs"):
        runs = to_whole(runs, 1, MAX_RUNS)
    agents, items = len(problem.agents), len(problem.items)
    require_traceable(trace * rounds * runs * items)
    alpha, play = real("alpha", alpha, 1), _player(learner, options)
    most = max(1, *(problem.worth(agent, (1 << items) - 1) for agent in range(agents)))
    setting = AllocationSetting(agents, items, problem.quotas, rounds, real("a value", most))
    model, deviation = noise_model_named(noise_model), real("noise", noise)
    optimum = cache(partial(_optimum, problem))  # after the first run, which finds bad options
    scores, explorations, traces = [], [], []
    for stream in generator(seed).spawn(runs):
        noise_rng, own_rng = stream.spawn(2)
        market = Market(problem, setting, model, deviation, noise_rng, trace)
        exploration = play(market, own_rng)
        welfare, best = market.welfare(), optimum()
        regret, luck = best * rounds - welfare, exploration.luck if exploration else 0
        below = float(regret) - (1 - alpha) * float(best * rounds)
        scores.append((regret / rounds, welfare / rounds, regret, below, below + luck))
        explorations += [exploration[:4]] if exploration else []
        traces += [market.trace()] if trace else []
    columns = np.array(scores, float).T
    columns.flags.writeable = False
    counts: Any = np.mean(np.array(explorations, float), 0).tolist() if explorations else [None] * 4
    return AllocationSimulation(
        *(rounds, runs, float(best), alpha),
        *columns[:4].mean(axis=1).tolist(),
        *counts,
        per_run=PerAllocationRun(*columns),  # type: ignore[misc]
        trace=AllocationTrace(*map(np.array, zip(*traces, strict=True))) if trace else None,
    )


def _optimum(problem: Problem) -> Fraction:
    found = best_allocation(problem, time_limit=OPTIMUM_SECONDS)
    if not found.complete:
        raise InputError(f"regret needs the exact optimum, which takes over {OPTIMUM_SECONDS} s")
    return found.welfare


def _player(learner: Any, options: dict[str, Any]) -> Callable[..., Exploration | None]:
    if isinstance(learner, list | tuple):
        raise InputError("a welfare problem has one learner for all agents")
    if not isinstance(learner, str):
        return partial(_follow_protocol, partial(learner, **options))
    if choice("learner for a welfare problem", learner, ("ma-cmab", "ucb")) == "ma-cmab":
        return partial(explore_then_commit, **options)
    from hsgcheck.learning.repeated_allocation.ucb import ucb

    require_known_options("ucb", ucb, options)
    return partial(ucb, **options)


def _follow_protocol(
    factory: Callable[..., Allocator], market: Market, rng: np.random.Generator
) -> None:
    deque(protocol_rounds(factory, market, rng), 0)


def protocol_rounds(
    factory: Callable[..., Allocator], market: Market, rng: np.random.Generator
) -> Iterator[Bundles]:
    if market.left > MAX_SEPARATE_ROUNDS:
        raise InputError(f"rounds: an allocator in Python is limited to {MAX_SEPARATE_ROUNDS:,}")
    turn = 1
    try:
        allocator = factory(market.setting, rng)
        for turn in range(1, market.left + 1):  # noqa: B007
            bundles = market.problem.masks(allocator.allocation())
            allocator.update(positions(bundles), market.play(bundles))
            yield bundles
    except (Exception, SystemExit) as error:
        raise LearnerError.at(f"allocator, round {turn}", error) from error
