"""All the agents' learners, in the form that the loop drives."""

import inspect
from functools import partial
from typing import Any

import numpy as np

from hsgcheck.errors import InputError, unknown
from hsgcheck.learning.baselines import EpsilonGreedy, Thompson, Uniform
from hsgcheck.learning.compiled import HIGH, LOW, OWN, STRATEGY, CompiledLearner
from hsgcheck.learning.protocol import LearnerError, LearnerFactory, Setting
from hsgcheck.learning.ucb_ne import UcbNe
from hsgcheck.options import choice

LEARNERS: dict[str, Any] = {
    "ucb-ne": UcbNe,
    "eps-greedy": EpsilonGreedy,
    "thompson": Thompson,
    "uniform": Uniform,
}


class CompiledPopulation:
    """Agents that all use one built-in learner, and advance in a single call."""

    compiled = True

    def __init__(self, learners: list[CompiledLearner]) -> None:
        self.learn, self.mixes = type(learners[0]).learn, learners[0].mixes
        self.parameters, self.draws = learners[0].parameters, learners[0].draws
        self.has_intervals = hasattr(learners[0], "intervals")
        self.state = np.concatenate([learner.state for learner in learners])

    def start(self, runs: int) -> np.ndarray:
        return np.repeat(self.state[None], runs, axis=0)


class ProtocolPopulation:
    """Agents that are Python objects, made anew for each run, each with its own generator."""

    compiled = False
    mixes = True
    parameters = np.empty(0)
    draws = 0

    def __init__(
        self, factory: LearnerFactory, settings: list[Setting], rng: np.random.Generator
    ) -> None:
        self.factory, self.settings, self.rng = factory, settings, rng
        self.learners: list[Any] = []
        self.has_intervals = False
        self.round = 1

    def start(self, runs: int) -> np.ndarray:
        assert runs == 1, "Python learners play one run at a time"
        state = np.empty((len(self.settings), OWN, self.settings[0].coalitions))
        state[:, LOW], state[:, HIGH] = -np.inf, np.inf
        self.round, self.learners = 1, []
        for agent, rng in enumerate(self.rng.spawn(len(self.settings))):
            try:
                self.learners.append(self.factory(self.settings[agent], rng))
                state[agent, STRATEGY] = self._strategy(agent)
            except Exception as error:
                raise self._failure(agent, error) from error
        self.has_intervals = any(hasattr(learner, "intervals") for learner in self.learners)
        return state[None]

    def learn(
        self, state: np.ndarray, _: Any, labels: np.ndarray, rewards: np.ndarray, draws: Any
    ) -> None:
        agent = 0
        try:
            for agent, outcome in enumerate(zip(labels.tolist(), rewards.tolist(), strict=True)):
                self.learners[agent].update(*outcome)
                if hasattr(self.learners[agent], "intervals"):
                    state[agent, LOW], state[agent, HIGH] = self._intervals(agent)
            self.round += 1
            for agent in range(len(state)):
                state[agent, STRATEGY] = self._strategy(agent)
        except Exception as error:
            raise self._failure(agent, error) from error

    def _strategy(self, agent: int) -> list[float]:
        chances = [float(chance) for chance in self.learners[agent].strategy()]
        labels, total = self.settings[agent].coalitions, sum(chances)
        # Wide enough for single-precision arithmetic. A NaN fails the comparison.
        if len(chances) != labels or not abs(total - 1) <= 1e-6 or min(chances) < 0:
            raise InputError(f"strategy() gave {chances}, not {labels} probabilities that sum to 1")
        return chances if total == 1 else [chance / total for chance in chances]

    def _intervals(self, agent: int) -> tuple[tuple[float, ...], ...]:
        pairs = list(self.learners[agent].intervals())
        if len(pairs) != self.settings[agent].coalitions or not all(a <= b for a, b in pairs):
            raise InputError(f"intervals() gave {pairs}, not a (low, high) pair per label")
        return tuple(zip(*pairs, strict=True))

    def _failure(self, agent: int, error: Exception) -> LearnerError:
        return LearnerError.at(f"learner of agent {agent + 1}, round {self.round}", error)


def population(
    learner: str | LearnerFactory,
    options: dict[str, Any],
    settings: list[Setting],
    rng: np.random.Generator,
) -> CompiledPopulation | ProtocolPopulation:
    chosen = LEARNERS[choice("learner", learner, LEARNERS)] if isinstance(learner, str) else learner
    factory: partial[Any] = partial(chosen, **options)
    if factory.func not in LEARNERS.values():
        return ProtocolPopulation(factory, settings, rng)
    accepted = list(inspect.signature(factory.func).parameters)[2:]
    for name in factory.keywords:
        if name not in accepted:
            raise unknown(f"{factory.func.__name__} option", name, accepted)
    return CompiledPopulation([factory(setting, rng) for setting in settings])
