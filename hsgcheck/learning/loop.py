"""The rounds of the repeated game. Uncompiled, the same loop serves learners written in Python.

Kernels of other files arrive as typed arguments: called directly, they would be frozen into this
file's cache, and without the types the loop could not be cached at all.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import boolean, float64, int64, njit, types, void

from hsgcheck.learning.compiled import HIGH, LOW, STRATEGY

GAP, REALISED_GAP, WELFARE = range(3)  # rows of `scores`
REWARD, UTILITY, GAIN = 0, 1, 0  # rows of `outcomes`, and of the memo
PLAYS, TRUE_TOTAL = range(2)  # rows of `history`


def _array(dtype: Any, dimensions: int) -> Any:
    return types.Array(dtype, dimensions, "C")


_F1, _F2, _F3, _F4 = (_array(float64, dimensions) for dimensions in (1, 2, 3, 4))
_I1, _I2, _I3 = (_array(int64, dimensions) for dimensions in (1, 2, 3))
_B1, _B2 = _array(boolean, 1), _array(boolean, 2)
_SIGNATURE = void(
    types.FunctionType(void(_F3, _F1, _I1, _F1, _F2)),
    types.FunctionType(float64(float64, float64, float64, float64)),
    types.FunctionType(void(_I1, _B2, _B2, _F1, _F1, _F2)),
    types.FunctionType(void(_F2, _F1, _B2, _B2, _F2, _F1, _F2)),
    types.Tuple((_B2, _B2, _F1, _F1, _B2, _B2, _F2, _I2, _F3)),
    types.Tuple((_F1, float64, float64)),
    types.Tuple((_F3, _F3, _F4)),
    types.Tuple((_F4, _F4, _F2, _B1)),
    types.Tuple((_F3, _I3, _F4)),
)


@njit(cache=True, inline="always")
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


@njit(cache=True, inline="always")
def _memo_slot(memo_labels: np.ndarray, labels: np.ndarray, coalitions: int) -> tuple[int, bool]:
    """The profile's slot, and whether it is there already. The slot is claimed for it."""
    slot = 0
    for agent in range(len(labels)):
        slot = (slot * (coalitions | 1) + labels[agent]) & (len(memo_labels) - 1)
    known = True
    for agent in range(len(labels)):
        known &= memo_labels[slot, agent] == labels[agent]
        memo_labels[slot, agent] = labels[agent]
    return slot, known


@njit(cache=True, inline="always")
def _copy_strategies(state: np.ndarray, chance: np.ndarray) -> bool:
    """Copy the strategies to `chance`, and say whether that changed it."""
    changed = False
    for agent in range(len(chance)):
        for label in range(chance.shape[1]):
            changed |= chance[agent, label] != state[agent, STRATEGY, label]
            chance[agent, label] = state[agent, STRATEGY, label]
    return changed


@njit(cache=True)
def _assess(table: np.ndarray, chance: np.ndarray, out: np.ndarray) -> None:
    """Each agent's utility and gain. Summed as shortfalls, a gain is never below zero."""
    for agent in range(len(table)):
        top = table[agent].max()
        out[GAIN, agent] = out[UTILITY, agent] = 0
        for label in range(table.shape[1]):
            out[GAIN, agent] += chance[agent, label] * (top - table[agent, label])
            out[UTILITY, agent] += chance[agent, label] * table[agent, label]


@njit(cache=True, inline="always")
def _covered(state: np.ndarray, history: np.ndarray, slack: float) -> bool:
    """Whether each played label's interval holds the average true mean of its plays."""
    covered = True
    for agent in range(len(state)):
        for label in range(state.shape[2]):
            plays, total = history[agent, PLAYS, label], history[agent, TRUE_TOTAL, label]
            low, high = state[agent, LOW, label] - slack, state[agent, HIGH, label] + slack
            covered &= (plays == 0) | ((low * plays <= total) & (total <= high * plays))
    return covered


@njit(_SIGNATURE, cache=True, error_model="numpy")
def play(
    learn: Callable[..., None],
    noise: Callable[..., float],
    pure_deviations: Callable[..., None],
    mixed_deviations: Callable[..., None],
    game: tuple[np.ndarray, ...],
    options: tuple[np.ndarray, float, float],
    draws: tuple[np.ndarray, ...],
    carried: tuple[np.ndarray, ...],
    record: tuple[np.ndarray, ...],
) -> None:
    """Play a stretch of rounds in each of some runs. `carried` lasts from stretch to stretch."""
    holds, needs, pots, split, absent, sharing, weights, memo_labels, memo = game
    parameters, deviation, max_utility = options
    label_draws, noise_draws, learner_draws = draws
    states, histories, gains, covered = carried
    scores, played, outcomes = record
    runs, rounds, agents = played.shape
    coalitions = states.shape[3]
    labels, rewards, certain = np.empty(agents, np.int64), np.empty(agents), np.ones(agents)
    shape = (agents, coalitions)
    table, sampled, chance = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    mixed = np.empty((2, agents))
    for run in range(runs):
        state, history = states[run], histories[run]
        for turn in range(rounds):
            pure = _draw_labels(state, label_draws[run, turn], labels)
            slot, known = _memo_slot(memo_labels, labels, coalitions)
            if not known:
                pure_deviations(labels, holds, needs, pots, split, table)
                sampled[:] = 0
                for agent in range(agents):
                    sampled[agent, labels[agent]] = 1
                _assess(table, sampled, memo[slot])
            if not pure and _copy_strategies(state, chance):
                mixed_deviations(chance, certain, absent, sharing, weights, split, table)
                _assess(table, chance, mixed)
            gap = realised_gap = welfare = 0.0
            for agent in range(agents):
                label, utility = labels[agent], memo[slot, UTILITY, agent]
                gain = memo[slot, GAIN, agent] if pure else mixed[GAIN, agent]
                gains[run, agent] += gain
                gap, realised_gap = max(gap, gain), max(realised_gap, memo[slot, GAIN, agent])
                welfare += utility if pure else mixed[UTILITY, agent]
                reward = noise(utility, noise_draws[run, turn, agent], deviation, max_utility)
                rewards[agent] = outcomes[REWARD, run, turn, agent] = reward
                played[run, turn, agent], outcomes[UTILITY, run, turn, agent] = label, utility
                history[agent, PLAYS, label] += 1
                history[agent, TRUE_TOTAL, label] += utility
            scores[GAP, run, turn], scores[REALISED_GAP, run, turn] = gap, realised_gap
            scores[WELFARE, run, turn] = welfare
            learn(state, parameters, labels, rewards, learner_draws[run, turn])
            covered[run] &= _covered(state, history, max_utility * 1e-9)
