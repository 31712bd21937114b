"""The classes from which a user derives a model of their own."""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any, ClassVar

from hsgcheck.checking.registry import register_model

Key = tuple[Hashable, ...]


class Model:
    """What `CoalitionModel` and `StrategicModel` have in common. hsgcheck makes the instances.

    `self.agents` is range(n), and `self.value(*key)` is a real parameter. Optionally:

    - `signed = True` lets values be negative.
    - `costs = True` makes payoffs and welfare something to minimise.
    - `least_agents` is the smallest n for which the model makes sense.
    - `constraints()` yields linear comparisons that the values must satisfy.
    - `structures()` yields the cases of a discrete part, such as a graph, as `self.structure`.
    """

    signed: ClassVar[bool] = False
    costs: ClassVar[bool] = False
    least_agents: ClassVar[int] = 1
    built_in_name: ClassVar[str] = ""

    agents: range
    structure: Any
    _read: Callable[[Key], Fraction]

    def __init_subclass__(cls, built_in_name: str = "") -> None:
        cls.built_in_name = built_in_name
        if built_in_name:
            register_model(built_in_name, cls)

    def value(self, *key: Hashable) -> Fraction:
        """The parameter with this key, which exists by being read.

        A key is made of numbers and strings, and tuples and frozensets of them.
        """
        return self._read(key)

    def constraints(self) -> Iterable[bool]:
        """Comparisons of sums of values, such as `self.value(0) >= self.value(1)`."""
        return ()

    def structures(self) -> Iterable[object]:
        """Each is tried in turn as `self.structure`. They are made like keys."""
        return [None]


class CoalitionModel(Model):
    """A model in which the agents form a partition, and each cares only for its own coalition.

    Define `payoff`. `welfare(self, partition)`, of a tuple of frozensets, may replace the sum of
    the payoffs. See `Model` for the other options.

    >>> class Friends(CoalitionModel):
    ...     def payoff(self, agent, coalition):
    ...         return self.value(agent) * (len(coalition) - 1)
    >>> ModelGame(Friends, agents=3, values={0: 5}).utilities([0, 0, 1])
    (Fraction(5, 1), Fraction(0, 1), Fraction(0, 1))
    """

    def payoff(self, agent: int, coalition: frozenset[int]) -> Fraction | float:
        """What the agent gets in a coalition that holds it: exact, or the float 0.0."""
        raise NotImplementedError


class StrategicModel(Model):
    """A model in which each agent picks an action.

    Define `actions` and `payoff`. `welfare(self, profile)` may replace the sum of the payoffs.
    See `Model` for the other options.

    >>> class Matching(StrategicModel):
    ...     def actions(self, agent):
    ...         return ["left", "right"]
    ...     def payoff(self, agent, profile):
    ...         return self.value(profile[agent]) * (profile.count(profile[agent]) - 1)
    >>> ModelGame(Matching, agents=2, values={"left": 2}).welfare(["left", "left"])
    Fraction(4, 1)
    """

    def actions(self, agent: int) -> Iterable[Hashable]:
        """The agent's actions, which do not depend on the values. They are made like keys."""
        raise NotImplementedError

    def payoff(self, agent: int, profile: tuple[Any, ...]) -> Fraction | float:
        """What the agent gets from a tuple with an action per agent: exact, or the float 0.0."""
        raise NotImplementedError
