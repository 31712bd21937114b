"""A user's learner behind checks, so that whatever goes wrong names its agent and round."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.learning.protocol import LearnerError, LearnerFactory, Setting

T = TypeVar("T")


class GuardedLearner:
    def __init__(self, factory: LearnerFactory, setting: Setting, rng: np.random.Generator) -> None:
        self.setting, self.round = setting, 1
        self.learner = self._guard(factory, setting, rng)
        self._intervals = getattr(self.learner, "intervals", None)
        self.has_intervals = self._intervals is not None

    def strategy(self) -> list[float]:
        return self._guard(self._strategy)

    def update(self, label: int, reward: float) -> list[tuple[float, float]] | None:
        """Returns the intervals, if it offers any."""
        intervals = self._guard(self._update, label, reward)
        self.round += 1
        return intervals

    def _guard(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            place = f"learner of agent {self.setting.agent + 1}, round {self.round}"
            raise LearnerError.at(place, error) from error

    def _strategy(self) -> list[float]:
        given = self.learner.strategy()
        if not hasattr(given, "__iter__"):
            raise InputError(f"strategy() gave {given}, not a probability per label")
        chances = list(map(float, given))
        labels, total = self.setting.coalitions, sum(chances)
        # Wide enough for single-precision arithmetic. A NaN fails the comparison.
        if len(chances) != labels or not abs(total - 1) <= 1e-6 or min(chances) < 0:
            raise InputError(f"strategy() gave {chances}, not {labels} probabilities that sum to 1")
        return chances if total == 1 else [chance / total for chance in chances]

    def _update(self, label: int, reward: float) -> list[tuple[float, float]] | None:
        self.learner.update(label, reward)
        if self._intervals is None:
            return None
        pairs = [(float(low), float(high)) for low, high in self._intervals()]
        if len(pairs) != self.setting.coalitions or not all(a <= b for a, b in pairs):
            raise InputError(f"intervals() gave {pairs}, not a (low, high) pair per label")
        return pairs
