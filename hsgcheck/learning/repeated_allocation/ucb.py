"""The baseline that treats every feasible allocation as an arm of its own."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numba import float64, int64, types, void
from numba.extending import is_jitted

from hsgcheck.errors import InputError
from hsgcheck.learning.repeated_allocation.market import MAX_SEPARATE_ROUNDS, Market
from hsgcheck.models.welfare.model import feasible_bundles
from hsgcheck.options import real
from hsgcheck.runtime.compiling import jit
from hsgcheck.runtime.deadlines import check_deadline

MAX_ARMS, ROUNDS_PER_CALL = 200_000, 2**15
PLAYS, TOTAL, INDEX = range(3)  # rows of `arms`


def ucb(market: Market, rng: np.random.Generator, *, width: float = 1) -> None:
    """Play each allocation once, and then the highest mean + width M max_value sqrt(log T / f)."""
    setting = market.setting
    if _too_many_arms(setting.quotas, setting.items) or setting.rounds > MAX_SEPARATE_ROUNDS:
        raise InputError(
            f"ucb is limited to {MAX_ARMS:,} allocations and {MAX_SEPARATE_ROUNDS:,} rounds"
        )
    listed = list(feasible_bundles(setting.quotas, setting.items))
    means, leaves = np.array(list(map(market.means, listed))), 1 << (len(listed) - 1).bit_length()
    arms = np.zeros((3, leaves))
    arms[INDEX] = np.where(np.arange(leaves) < len(listed), np.inf, -np.inf)
    # winners[node] is the best arm below that node of a binary tree, and ties go left.
    winners = np.arange(2 * leaves) - leaves
    for node in reversed(range(1, leaves)):
        winners[node] = winners[2 * node]
    radius = real("width", width) * setting.agents * setting.max_value
    numbers = np.array([market.deviation, setting.max_value, radius])
    numbers[2] *= math.sqrt(math.log(setting.rounds))
    kernel = _play if is_jitted(market.noise_model) else _play.py_func
    for done in range(0, setting.rounds, ROUNDS_PER_CALL):
        check_deadline()
        length = min(ROUNDS_PER_CALL, setting.rounds - done)
        draws = market.rng.standard_normal((length, setting.agents))
        played, rewards = np.empty(length, np.int64), np.empty(length)
        kernel(market.noise_model, means, draws, numbers, arms, winners, played, rewards)
        for turn in range(length if market.keep_trace else 0):
            market.note(listed[played[turn]], rewards[turn])
    for bundles, plays in zip(listed, arms[PLAYS].tolist(), strict=False):
        market.record(bundles, int(plays))


def _too_many_arms(quotas: Sequence[int], items: int) -> bool:
    """Counts the allocations, since even the start of their list can fill memory."""
    ways_to_leave = Counter({items: 1})
    for quota in quotas:
        before, ways_to_leave = ways_to_leave, Counter()
        for left, ways in before.items():
            for taken in range(min(quota, left) + 1):
                ways_to_leave[left - taken] += ways * math.comb(left, taken)
        if ways_to_leave.total() > MAX_ARMS:
            return True
    return False


_NOISE = types.FunctionType(float64(float64, float64, float64, float64))
_F1, _F2, _I1 = float64[::1], float64[:, ::1], int64[::1]


@jit(void(_NOISE, _F2, _F2, _F1, _F2, _I1, _I1, _F1))
def _play(
    noise: Callable[..., float],
    means: np.ndarray,
    draws: np.ndarray,
    numbers: np.ndarray,
    arms: np.ndarray,
    winners: np.ndarray,
    played: np.ndarray,
    rewards: np.ndarray,
) -> None:
    deviation, most, radius = numbers
    for turn in range(len(draws)):
        arm, reward = winners[1], 0.0
        for agent in range(draws.shape[1]):
            reward += noise(means[arm, agent], draws[turn, agent], deviation, most)
        played[turn], rewards[turn] = arm, reward
        arms[PLAYS, arm] += 1
        arms[TOTAL, arm] += reward
        plays = arms[PLAYS, arm]
        arms[INDEX, arm] = arms[TOTAL, arm] / plays + radius / math.sqrt(plays)
        node = (arms.shape[1] + arm) // 2
        while node:
            left, right = winners[2 * node], winners[2 * node + 1]
            winners[node] = right if arms[INDEX, right] > arms[INDEX, left] else left
            node //= 2
