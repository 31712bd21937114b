"""The value oracle: all that an offline algorithm learns about the valuations."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from hsgcheck.models.welfare.model import Problem, bundle_mask
from hsgcheck.runtime.deadlines import check_deadline

Answer = Callable[[int, int], Any]  # from an agent and a bit mask of items


class Oracle:
    """`agents` and `items` are counts, and both are numbered from 0.

    A bundle has one answer, however often it is asked for.
    """

    def __init__(self, problem: Problem, answer: Answer | None = None) -> None:
        self.agents, self.items = len(problem.agents), len(problem.items)
        self.quotas = problem.quotas
        self.calls = 0
        self.answers: dict[tuple[int, int], Any] = {}
        self._answer = answer or problem.worth

    def value(self, agent: int, bundle: Iterable[int]) -> Any:
        """What the agent's bundle is worth, perhaps with noise."""
        if not 0 <= agent < self.agents:
            raise IndexError(f"there is no agent {agent}")
        return self.ask(int(agent), bundle_mask(bundle, self.items, {}))

    def ask(self, agent: int, bundle: int, times: int = 1) -> Any:
        """The same for a bit mask. `times` counts calls that would only repeat this one."""
        self.calls += times
        if (agent, bundle) not in self.answers:
            check_deadline()
            self.answers[agent, bundle] = self._answer(agent, bundle)
        return self.answers[agent, bundle]

    @property
    def infeasible(self) -> list[tuple[int, int]]:
        """The queries over quota, which a bandit could not play."""
        return [(i, bundle) for i, bundle in self.answers if bundle.bit_count() > self.quotas[i]]


def with_errors(problem: Problem, error: Answer) -> Oracle:
    return Oracle(
        problem, lambda agent, bundle: problem.worth(agent, bundle) + error(agent, bundle)
    )


def random_errors(epsilon: Fraction, rng: np.random.Generator) -> Answer:
    """Uniform on a fine grid in [-epsilon, epsilon], so that answers stay exact."""
    return lambda agent, bundle: epsilon * Fraction(int(rng.integers(-1000, 1001)), 1000)
