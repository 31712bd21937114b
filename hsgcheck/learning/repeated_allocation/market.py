"""One run of the allocation bandit: allocations go in, and only their total reward comes out."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.learning import noise
from hsgcheck.masks import bits
from hsgcheck.models.welfare.model import Bundles, Problem
from hsgcheck.runtime.deadlines import check_deadline

MAX_SEPARATE_ROUNDS, ROUNDS_PER_DRAW = 10**9, 2**14


@dataclass(frozen=True)
class AllocationSetting:
    """All that an allocator knows before the first round.

    `agents` and `items` are counts, and `quotas` has each agent's most items. No bundle is worth
    more than `max_value`.
    """

    agents: int
    items: int
    quotas: tuple[int, ...]
    rounds: int
    max_value: float


@dataclass(frozen=True, eq=False)
class AllocationTrace:
    """Arrays [run, round]. `owners` is also by item, with -1 for an item left out."""

    welfare: np.ndarray
    rewards: np.ndarray
    owners: np.ndarray


class OutOfRounds(BaseException):
    """The horizon came first. No Exception, so that an algorithm cannot swallow it."""


class Market:
    """Each agent's value gets noise of its own. `plays` counts the rounds of each allocation."""

    def __init__(
        self,
        problem: Problem,
        setting: AllocationSetting,
        noise_model: noise.NoiseModel,
        deviation: float,
        rng: np.random.Generator,
        keep_trace: bool,
    ) -> None:
        self.problem, self.setting, self.rng = problem, setting, rng
        self.noise_model, self.deviation, self.keep_trace = noise_model, deviation, keep_trace
        self.left = setting.rounds
        self.plays: Counter[Bundles] = Counter()
        self._means: dict[Bundles, list[float]] = {}
        self._history: list[tuple[Bundles, float]] = []

    def means(self, bundles: Bundles) -> list[float]:
        if bundles not in self._means:
            self._means[bundles] = [float(self.problem.worth(*pair)) for pair in enumerate(bundles)]
        return self._means[bundles]

    def play(self, bundles: Bundles, times: int = 1) -> float:
        """The mean reward of that many rounds."""
        check_deadline()
        rounds = min(times, self.left)
        total = None if self.keep_trace or rounds == 1 else self._sum_at_once(bundles, rounds)
        if total is None:
            total = self._sum_by_rounds(bundles, rounds)
        self.record(bundles, rounds)
        if rounds < times:
            raise OutOfRounds
        return total / rounds

    def commit(self, bundles: Bundles) -> None:
        """Play this to the end. Nobody looks at the rewards, unless there is a trace."""
        if self.keep_trace:
            self._sum_by_rounds(bundles, self.left)
        self.record(bundles, self.left)

    def record(self, bundles: Bundles, rounds: int) -> None:
        self.plays[bundles] += rounds
        self.left -= rounds

    def note(self, bundles: Bundles, reward: float) -> None:
        if self.keep_trace:
            self._history.append((bundles, reward))

    def _sum_at_once(self, bundles: Bundles, rounds: int) -> float | None:
        means, most = self.means(bundles), self.setting.max_value
        if self.noise_model is noise.gaussian:
            spread = self.deviation * math.sqrt(rounds * len(means))
            return rounds * sum(means) + spread * self.rng.standard_normal()
        if self.noise_model is noise.bernoulli:
            return most * sum(float(self.rng.binomial(rounds, mean / most)) for mean in means)
        return None

    def _sum_by_rounds(self, bundles: Bundles, rounds: int) -> float:
        if rounds and self.setting.rounds - self.left + rounds > MAX_SEPARATE_ROUNDS:
            raise InputError(
                f"rounds: this noise model is drawn round by round, which is limited to "
                f"{MAX_SEPARATE_ROUNDS:,} rounds; gaussian and bernoulli noise have no such limit"
            )
        means, most, total = self.means(bundles), self.setting.max_value, 0.0
        for done in range(0, rounds, ROUNDS_PER_DRAW):
            check_deadline()
            shape = min(ROUNDS_PER_DRAW, rounds - done), len(means)
            for draws in self.rng.standard_normal(shape).tolist():
                pairs = zip(means, draws, strict=True)
                reward = sum(self.noise_model(mean, z, self.deviation, most) for mean, z in pairs)
                self.note(bundles, reward)
                total += reward
        return total

    def welfare(self) -> Fraction:
        """Summed over the rounds so far, exactly."""
        return sum((self.problem.total(b) * times for b, times in self.plays.items()), Fraction())

    def trace(self) -> tuple[list[float], list[float], list[list[int]]]:
        """This run's part of each array of an AllocationTrace."""
        owners = {bundles: [-1] * self.setting.items for bundles in self.plays}
        for bundles, row in owners.items():
            for agent, bundle in enumerate(bundles):
                for item in bits(bundle):
                    row[item] = agent
        return (
            [sum(self.means(bundles)) for bundles, _ in self._history],
            [reward for _, reward in self._history],
            [owners[bundles] for bundles, _ in self._history],
        )
