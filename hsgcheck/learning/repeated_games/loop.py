"""The rounds of the repeated game. Uncompiled, the same loop serves learners written in Python.

Kernels of other files arrive as typed arguments: called directly, they would be frozen into this
file's cache, and without the types the loop could not be cached at all. Labels are unsigned so
that indexing needs no test for negative positions.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numba import boolean, float64, from_dtype, int16, types, uint64, void
from numba.core.dispatcher import Dispatcher

from hsgcheck.learning.repeated_games.compiled import HIGH, LOW, PER_ROUND, STRATEGY
from hsgcheck.runtime.compiling import jit

GAP, REALISED_GAP, WELFARE = range(3)  # rows of `scores`
LABEL, REWARD, TRUE_UTILITY = range(3)  # rows of `details`
GAIN, UTILITY = range(2)  # rows of an assessment
FINAL, FREQUENCY = range(2)  # rows of `endings`
PLAYS, TRUE_TOTAL = range(2)  # last axis of `history`

MEMO_ENTRIES = 2**19


def _array(dtype: Any, dimensions: int) -> Any:
    return types.Array(dtype, dimensions, "C")


_F1, _F2, _F3, _F4 = (_array(float64, dimensions) for dimensions in (1, 2, 3, 4))
_U1, _U2, _B1 = _array(uint64, 1), _array(uint64, 2), _array(boolean, 1)

Layout = tuple[tuple[np.dtype, int], ...]  # the type and the dimensions of each of some arrays


@cache
def compiled_with(
    kernels: tuple[Dispatcher, ...], pure: Layout, mixed: Layout
) -> Callable[..., None]:
    """`play` with its four kernels given, for an oracle whose arrays have these layouts.

    The kernels' addresses are looked up once here: numba would otherwise do so on every call.
    """
    pure_arrays, mixed_arrays = (
        [_array(from_dtype(dtype), dimensions) for dtype, dimensions in layout]
        for layout in (pure, mixed)
    )
    of_kernels = (
        void(_F3, _F1, _U1, _F1, _F2),
        float64(float64, float64, float64, float64),
        void(_U1, *pure_arrays, _F2),
        void(_F2, *mixed_arrays, _F2),
    )
    signature = void(
        *map(types.FunctionType, of_kernels),
        types.Tuple(pure_arrays),
        types.Tuple(mixed_arrays),
        types.Tuple((_U1, _F1, _F2, _F2, _F2, _F2, _array(int16, 2), _F3)),
        types.Tuple((_F1, float64, float64, float64, boolean, boolean)),
        types.Tuple((_F3, _F3, _F4)),
        types.Tuple((_F4, _U2, _F4, _F2, _B1)),
        types.Tuple((_F3, _F4, _F2)),
    )
    typed = [
        types.CompileResultWAP(kernel.get_compile_result(own))
        for kernel, own in zip(kernels, of_kernels, strict=True)
    ]
    return partial(play.compile(signature), *typed)


def scratch(agents: int, coalitions: int, gives_welfare: bool) -> tuple[np.ndarray, ...]:
    """The working arrays of `play`, which may not allocate. The last two are its empty memo.

    A welfare that the oracle gives is kept like the utility of one more agent.
    """
    rows = agents + gives_welfare
    slots = 1 << (min((coalitions | 1) ** agents, MEMO_ENTRIES // agents) - 1).bit_length()
    return (
        np.zeros(agents, np.uint64),
        np.zeros(agents),
        np.zeros((rows, coalitions)),
        np.zeros((agents, coalitions)),
        np.zeros((agents, coalitions)),
        np.zeros((2, rows)),
        np.full((slots, agents), -1, np.int16),
        np.empty((slots, 2, rows)),
    )


@jit(**PER_ROUND, inline="always")
def _draw_labels(state: np.ndarray, draws: np.ndarray, labels: np.ndarray) -> bool:
    """Sample each agent's label, and say whether the whole profile was pure."""
    pure = True
    for agent in range(len(labels)):
        below, chosen = 0.0, 0
        for label in range(state.shape[2]):
            chance = state[agent, STRATEGY, label]
            chosen = label if (below <= draws[agent]) & (chance > 0) else chosen
            below += chance
        labels[agent] = chosen
        pure &= state[agent, STRATEGY, chosen] == 1
    return pure


@jit(**PER_ROUND, inline="always")
def _memo_slot(memo_labels: np.ndarray, labels: np.ndarray, coalitions: int) -> tuple[Any, bool]:
    """The profile's slot in the memo, and whether it is there already."""
    slot = np.int64(0)
    for agent in range(len(labels)):
        slot = (slot * (coalitions | 1) + np.int64(labels[agent])) & (len(memo_labels) - 1)
    differences = 0
    for agent in range(len(labels)):
        differences |= memo_labels[np.uint64(slot), agent] ^ np.int64(labels[agent])
    return np.uint64(slot), differences == 0


@jit(**PER_ROUND, inline="always")
def _copy_strategies(state: np.ndarray, chance: np.ndarray) -> bool:
    """Copy the strategies to `chance`, and say whether that changed it."""
    changed = False
    for agent in range(len(chance)):
        for label in range(chance.shape[1]):
            changed |= chance[agent, label] != state[agent, STRATEGY, label]
            chance[agent, label] = state[agent, STRATEGY, label]
    return changed


@jit(**PER_ROUND)
def _assess(table: np.ndarray, chance: np.ndarray, out: np.ndarray) -> None:
    """Each agent's utility and gain. Summed as shortfalls, a gain is never below zero."""
    agents = len(chance)
    if len(table) > agents:
        out[UTILITY, agents] = table[agents, 0]
    for agent in range(agents):
        top, gain, utility = table[agent, 0], 0.0, 0.0
        for label in range(table.shape[1]):
            top = max(top, table[agent, label])
        for label in range(table.shape[1]):
            gain += chance[agent, label] * (top - table[agent, label])
            utility += chance[agent, label] * table[agent, label]
        out[GAIN, agent], out[UTILITY, agent] = gain, utility


@jit(**PER_ROUND, inline="always")
def _covers(state: np.ndarray, history: np.ndarray, agent: int, label: Any, slack: float) -> bool:
    """Whether the label's interval holds the average true utility of its plays."""
    plays, total = history[agent, label, PLAYS], history[agent, label, TRUE_TOTAL]
    low, high = state[agent, LOW, label] - slack, state[agent, HIGH, label] + slack
    return (low * plays <= total) & (total <= high * plays)


@jit(**PER_ROUND)
def _covers_all(state: np.ndarray, history: np.ndarray, slack: float) -> bool:
    for agent in range(len(state)):
        for label in range(state.shape[2]):
            if history[agent, label, PLAYS] and not _covers(state, history, agent, label, slack):
                return False
    return True


@jit(**PER_ROUND, inline="always")
def _account(
    assessment: np.ndarray, gains: np.ndarray, realised: np.ndarray
) -> tuple[float, float, float]:
    """Add to each agent's total gain, and return the gap, the realised gap and the welfare."""
    gap = realised_gap = welfare = 0.0
    for agent in range(len(gains)):
        gains[agent] += assessment[GAIN, agent]
        gap = max(gap, assessment[GAIN, agent])
        realised_gap = max(realised_gap, realised[GAIN, agent])
        welfare += assessment[UTILITY, agent]
    if assessment.shape[1] > len(gains):
        welfare = assessment[UTILITY, len(gains)]
    return gap, realised_gap, welfare


@jit(**PER_ROUND, nogil=True)
def play(
    learn: Callable[..., None],
    noise: Callable[..., float],
    pure_deviations: Callable[..., None],
    mixed_deviations: Callable[..., None],
    pure_arrays: tuple[np.ndarray, ...],
    mixed_arrays: tuple[np.ndarray, ...],
    working: tuple[np.ndarray, ...],
    options: tuple[np.ndarray, float, float, float, bool, bool],
    draws: tuple[np.ndarray, ...],
    carried: tuple[np.ndarray, ...],
    record: tuple[np.ndarray, ...],
) -> None:
    """Play a stretch of rounds in each of some runs. `carried` lasts from stretch to stretch.

    Labels are sampled in the rounds that have label draws; in others the learner has set them.
    """
    played, rewards, table, sampled, chance, mixed, memo_labels, memo = working
    parameters, deviation, shift, max_utility, mixes, check_all = options
    label_draws, noise_draws, learner_draws = draws
    states, next_labels, histories, gains, covered = carried
    scores, details, endings = record
    runs, rounds, agents = noise_draws.shape
    coalitions, slack = states.shape[3], max_utility * 1e-9
    for run in range(runs):
        state, labels, history = states[run], next_labels[run], histories[run]
        for turn in range(rounds):
            pure = True
            if turn < label_draws.shape[1]:
                pure = _draw_labels(state, label_draws[run, turn], labels)
            slot, known = _memo_slot(memo_labels, labels, coalitions)
            realised = memo[slot]
            if not known:
                pure_deviations(labels, *pure_arrays, table)
                for agent in range(agents):
                    memo_labels[slot, agent] = labels[agent]
                    sampled[agent] = 0
                    sampled[agent, labels[agent]] = 1
                _assess(table, sampled, realised)
            if not pure and _copy_strategies(state, chance):
                mixed_deviations(chance, *mixed_arrays, table)
                _assess(table, chance, mixed)
            gap, realised_gap, welfare = _account(realised if pure else mixed, gains[run], realised)
            scores[GAP, run, turn], scores[REALISED_GAP, run, turn] = gap, realised_gap
            scores[WELFARE, run, turn] = welfare
            for agent in range(agents):
                played[agent] = label = labels[agent]
                utility = realised[UTILITY, agent] + shift
                rewards[agent] = noise(
                    utility, noise_draws[run, turn, agent], deviation, max_utility
                )
                history[agent, label, PLAYS] += 1
                history[agent, label, TRUE_TOTAL] += utility
            for agent in range(details.shape[3]):
                details[LABEL, run, turn, agent] = labels[agent]
                details[REWARD, run, turn, agent] = rewards[agent]
                details[TRUE_UTILITY, run, turn, agent] = realised[UTILITY, agent]
            learn(state, parameters, labels, rewards, learner_draws[run, turn])
            if check_all:
                covered[run] &= _covers_all(state, history, slack)
            else:
                for agent in range(agents):
                    if not _covers(state, history, agent, played[agent], slack):
                        covered[run] = False
        for ending in (FINAL, FREQUENCY):
            for agent in range(agents):
                plays = 0.0
                for option in range(coalitions):
                    plays += history[agent, option, PLAYS]
                for option in range(coalitions):
                    final = state[agent, STRATEGY, option] if mixes else option == labels[agent]
                    frequency = history[agent, option, PLAYS] / plays
                    chance[agent, option] = final if ending == FINAL else frequency
            mixed_deviations(chance, *mixed_arrays, table)
            _assess(table, chance, mixed)
            endings[ending, run] = 0
            for agent in range(agents):
                endings[ending, run] = max(endings[ending, run], mixed[GAIN, agent])
