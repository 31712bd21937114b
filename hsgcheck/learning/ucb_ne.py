"""UCB-NE as printed: Algorithms 1 and 2, on the estimates of Eq 3 and 4."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numba import njit

from hsgcheck.errors import located
from hsgcheck.exact import to_fraction, to_whole
from hsgcheck.learning.compiled import HIGH, LOW, OWN, STRATEGY, CompiledLearner
from hsgcheck.learning.options import choice
from hsgcheck.learning.protocol import Setting

# HIGH holds the UCB estimates. The rows from FIRST on hold one number each, in column 0.
PLAYS, TOTAL, FIRST, CHOSEN, TARGET, GAIN = range(OWN, OWN + 6)


@njit(cache=True, inline="always")
def best_response_loop(state: np.ndarray, epsilon: Any, last: int, tie_draws: np.ndarray) -> int:
    """Algorithm 2 from the profile in CHOSEN: the iteration at which it returns, or -1.

    An estimate depends on the agent's own label alone, so lines 3 to 6 give the same gain and
    target in every iteration until that agent moves.
    """
    agents = len(state)
    for agent in range(agents):
        target, top = 0, state[agent, HIGH, 0]
        for label in range(1, state.shape[2]):
            estimate = state[agent, HIGH, label]
            target = label if estimate > top else target
            top = max(top, estimate)
        for label in range(tie_draws.shape[1]):
            if state[agent, HIGH, label] == top and tie_draws[agent, label] > tie_draws[agent, target]:
                target = label
        state[agent, TARGET, 0] = target
        state[agent, GAIN, 0] = top - state[agent, HIGH, int(state[agent, CHOSEN, 0])]
    for iteration in range(last + 1):
        mover, largest = 0, state[0, GAIN, 0]
        for agent in range(1, agents):
            mover = agent if state[agent, GAIN, 0] > largest else mover
            largest = max(largest, state[agent, GAIN, 0])
        if largest <= epsilon:
            return iteration
        state[mover, CHOSEN, 0], state[mover, GAIN, 0] = state[mover, TARGET, 0], 0
    return -1


@njit(cache=True, error_model="numpy")
def _learn(
    state: np.ndarray,
    parameters: np.ndarray,
    labels: np.ndarray,
    rewards: np.ndarray,
    draws: np.ndarray,
) -> None:
    first_bonus, epsilon, last, restart = parameters[0], parameters[1], parameters[2], parameters[3]
    for agent in range(len(state)):
        label = labels[agent]
        state[agent, PLAYS, label] += 1
        state[agent, TOTAL, label] += rewards[agent]
        mean = state[agent, TOTAL, label] / state[agent, PLAYS, label]
        bonus = first_bonus / math.sqrt(state[agent, PLAYS, label])
        state[agent, LOW, label], state[agent, HIGH, label] = mean - bonus, mean + bonus
        if state[agent, FIRST, 0] < 0:
            state[agent, FIRST, 0] = label
        state[agent, CHOSEN, 0] = state[agent, FIRST, 0] if restart else label
    # Where the printed loop ends with no return, its last iterate is played.
    best_response_loop(state, epsilon, int(last), draws)
    for agent in range(len(state)):
        for label in range(state.shape[2]):
            state[agent, STRATEGY, label] = label == state[agent, CHOSEN, 0]


class UcbNe(CompiledLearner):
    """The paper's learner. Its options are the choices that the paper leaves open.

    `first` is the label of round 1, or "uniform". `ties` goes to the "lowest" label or a
    "random" one. Algorithm 2 starts from the "previous" or the "first" profile played
    (`restart`). `scaled` multiplies the bonus by u_max, as the proof of Lemma 2 suggests.
    """

    learn = _learn
    own_rows = 6

    def __init__(
        self,
        setting: Setting,
        rng: np.random.Generator,
        *,
        first: int | str = "uniform",
        ties: str = "lowest",
        restart: str = "previous",
        scaled: bool = False,
    ) -> None:
        agents, labels = setting.agents, setting.coalitions
        logarithm = math.log(4 * (agents**2 + 1) * setting.rounds) - math.log(setting.delta)
        bonus = math.sqrt(agents**3 * logarithm) * (setting.max_utility if scaled else 1)
        last = math.ceil(agents * to_fraction(setting.max_utility) / to_fraction(setting.epsilon))
        super().__init__(
            setting,
            rng,
            bonus,
            setting.epsilon,
            min(last, agents),  # it has returned by then, as each agent moves at most once
            choice("restart", restart, ("previous", "first")) == "first",
            draws=labels if choice("tie rule", ties, ("lowest", "random")) == "random" else 0,
        )
        # An unplayed label has mean 0 and the bonus of one play: f v 1 in Eq 3 and 4.
        self.state[0, [LOW, HIGH, FIRST]] = [[-bonus], [bonus], [-1]]
        if str(first).strip().lower() != "uniform":
            with located('first (a label, or "uniform")'):
                self.state[0, STRATEGY] = np.arange(labels) == to_whole(first, 0, labels - 1)

    def intervals(self) -> Sequence[tuple[float, float]]:
        return list(zip(self.state[0, LOW].tolist(), self.state[0, HIGH].tolist(), strict=True))


def algorithm_2(
    estimates: Sequence[Sequence[Fraction]], start: Sequence[int], epsilon: Fraction, last: int
) -> tuple[int, ...] | None:
    """What the simulator's own Algorithm 2 returns on exact estimates, or None if nothing."""
    state = np.zeros((len(start), GAIN + 1, len(estimates[0])), object)
    state[:, HIGH], state[:, CHOSEN, 0] = estimates, start
    returned = best_response_loop.py_func(state, epsilon, last, np.empty((len(start), 0))) >= 0
    return tuple(state[:, CHOSEN, 0]) if returned else None
