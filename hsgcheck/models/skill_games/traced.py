"""The game of a traced run: its numbers are quantities.

It offers what a plain Game does. Whatever would show the values being tried ends the run, and
whatever shows the order of agents or tasks, or the names of skills, is recorded.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, TypeVar

from hsgcheck.concepts.cycles import converges
from hsgcheck.concepts.profiles import Move, Profile, members_of
from hsgcheck.masks import bits
from hsgcheck.models.skill_games.model import Agent, Game, Task
from hsgcheck.models.skill_games.solvers.pure import stable_partitions
from hsgcheck.models.skill_games.structure import Structure
from hsgcheck.symbolic.conditions import Condition, handed_out
from hsgcheck.symbolic.orders import Watched
from hsgcheck.symbolic.probe import Aspect, Untraceable, current, halt, primitive
from hsgcheck.symbolic.quantifiers import Cases
from hsgcheck.symbolic.quantities import Extreme, Linear, Quantity, compare, quantity
from hsgcheck.symbolic.terms import Call

T = TypeVar("T")


def _revealing(field: str, aspect: Aspect) -> property:
    def read(self: object) -> object:
        current().read.add(aspect)
        return vars(self)[field]

    return property(read, lambda self, value: vars(self).update({field: value}))


def _watched_form(plain: type[T], order: Aspect) -> type[T]:
    """An Agent or a Task whose skills reveal their naming, and whose name reveals its position."""

    def unwatched(self: Any) -> T:
        return plain(*(getattr(self, field.name) for field in fields(self)))

    members = {
        "skills": _revealing("skills", "skills"),
        "name": _revealing("name", order),
        "__eq__": lambda self, other: other == unwatched(self),
        "__hash__": plain.__hash__,
    }
    return type(plain.__name__, (plain,), members)


_Agent, _Task = _watched_form(Agent, "agents"), _watched_form(Task, "tasks")


class TracedGame(Game):
    """If `symbolic`, task j's value is variable j, and a task of value 0 counts as absent."""

    def __init__(self, game: Game, symbolic: bool = False) -> None:
        # The values being tried may guide a search, and must never decide an answer.
        self._tried, self._symbolic, self._coalitions = game, symbolic, game.coalitions
        if not game.structure.by_equation_1:
            current().read.add("skills")  # a sharing rule is given their names

    @property
    def concrete(self) -> Game:
        """The plain game, for code that needs actual values."""
        if self._symbolic:
            halt(Untraceable("it needs the game's actual values"))
        return self._tried

    @property
    def structure(self) -> Structure:  # type: ignore[override]
        return self.concrete.structure

    @property
    def whole_values(self) -> tuple[list[int], int]:  # type: ignore[override]
        return self.concrete.whole_values

    def with_values(self, values: Iterable[Fraction]) -> Game:
        return self.concrete.with_values(values)

    def __repr__(self) -> str:
        return repr(self.concrete)

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Game) and other == self.concrete)

    def __hash__(self) -> int:
        return instance_hash(self, lambda: self.concrete)

    def _identity(self) -> tuple[object, ...]:
        return self.concrete._identity()

    @cached_property
    def agents(self) -> tuple[Agent, ...]:  # type: ignore[override]
        if not self._symbolic:
            return self._tried.agents
        agents = (_Agent(agent.skills, agent.name) for agent in self._tried.agents)
        return Watched(agents, "agents", separable=True)

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        places = range(len(self._tried.tasks))
        return tuple(self._worth([j == k for k in places], 1).named("value", j) for j in places)

    @cached_property
    def tasks(self) -> tuple[Task, ...]:  # type: ignore[override]
        pairs = list(zip(self._tried.tasks, self._values, strict=True))
        if not self._symbolic:
            return tuple(Task(task.skills, value, task.name) for task, value in pairs)
        with primitive():
            present = [(task.skills, value) for task, value in pairs if value > 0]
        tasks = (_Task(*task, str(number)) for number, task in enumerate(present, 1))
        return Watched(tasks, "tasks", separable=True)

    @property
    def skills(self) -> tuple[str, ...]:
        return Watched(self._tried.skills, "skills") if self._symbolic else self._tried.skills

    def _worth(self, portions: Sequence[int], denominator: int) -> Any:
        if self._symbolic:
            return Linear((0, *portions), denominator)
        value = self._tried._worth(portions, denominator)
        return Linear((value.numerator,), value.denominator)

    def _share(self, members: int, agent: int) -> Linear:
        return self._worth(*self._tried.structure.share(members, agent))

    def share(self, members: int, agent: int) -> Any:
        current().read.add("agents")
        return self._share(members, agent)

    def profile(self, labels: Iterable[object]) -> Profile:
        current().read.add("agents")
        return self._tried.profile(labels)

    def _partition(self, labels: Iterable[object]) -> Profile:
        """A profile of which only the coalitions matter, as for its welfare or its gap.

        That singles out no agent if all are together, all are apart, or it is one of
        `partitions()` that the statement has not looked into.
        """
        if isinstance(labels, Watched) and not labels.separable:
            return self._tried.profile(labels.content())
        profile = self._tried.profile(labels)
        return profile if len(set(profile)) in (1, len(profile)) else self.profile(profile)

    def utility(self, profile: Iterable[int], agent: int) -> Any:
        labels = self.profile(profile)
        worth = self._share(members_of(labels, labels[agent]), agent)
        worth.term = Call("utility", (labels, agent % len(labels)))
        return worth

    def welfare(self, profile: Iterable[int]) -> Any:
        return self._welfare(self._partition(profile))

    def _welfare(self, profile: Profile) -> Linear:
        total = Linear((0,), 1)
        for agent, label in enumerate(profile):
            total = total.plus(self._share(members_of(profile, label), agent), 1)
        total.term = Call("welfare", (profile,))
        return total

    def gain(self, move: Move) -> Any:
        change: Any = super().gain(move)
        change.term = Call("gain", move)
        return change

    def coalition_value(self, members: Iterable[int]) -> Any:
        listed = list(members)
        if set(listed) != set(range(len(self.agents))):
            current().read.add("agents")
        performed = self._tried.structure.performed(sum({1 << agent for agent in listed}))
        return self._worth(performed, 1).named("coalition_value", listed)

    def shapes(self) -> list[Profile]:
        current().read.update(("agents", "skills"))
        return self._tried.shapes()

    def partitions(self) -> Cases[Profile]:
        return Cases(partial(self._anonymous, self._tried.partitions), self._covering, "agents")

    def profiles(self) -> Cases[Profile]:
        return Cases(partial(self._anonymous, self._tried.profiles), self._covering, "agents")

    def _anonymous(self, profiles: Callable[[], Iterator[Profile]]) -> Iterator[Profile]:
        return (Watched(x, "agents") if self._symbolic else x for x in profiles())

    def _covering(self, profiles: list[Profile]) -> Condition:
        return compare(quantity(1).named("covers_partitions", profiles), "==", 1)

    @cached_property
    def max_utility(self) -> Any:
        def parts() -> Iterator[Quantity]:
            everyone, share = (1 << len(self.agents)) - 1, self._tried.structure.share
            coalitions = range(1, everyone + 1) if self.coalitions > 1 else [everyone]
            distinct = dict.fromkeys(share(c, i) for c in coalitions for i in bits(c))
            return (self._worth(*portions) for portions in distinct)

        known = None if self._symbolic else lambda: self._tried.max_utility
        return Extreme(parts, True, Call("max_utility"), known=known)

    def gap(self, profile: Iterable[int]) -> Any:
        return self._gap(self._partition(profile))

    def _gap(self, profile: Profile) -> Extreme:
        def parts() -> Iterator[Quantity]:
            yield quantity(0)
            for agent, left, joined in self._tried._distinct_moves(profile):
                yield self._share(joined, agent).plus(self._share(left, agent), -1)

        return Extreme(parts, True, Call("gap", (profile,)))

    @cached_property
    def least_pure_gap(self) -> Any:
        def likely() -> Iterator[Quantity]:
            if self._tried.structure.by_equation_1:
                yield from map(self._gap, stable_partitions(self._tried))

        every = self._tried.shapes
        return Extreme(lambda: map(self._gap, every()), False, Call("least_pure_gap"), likely)

    def converges(self, rule: str = "better") -> Any:
        return handed_out(converges(self._tried, self._share, rule))


def instance_hash(traced: object, plain: Callable[[], object]) -> int:
    """A traced instance is one run's view, so a cache keyed by it never outlives the run.

    Only a statement that holds instances of its own could look it up among them.
    """
    return hash(plain()) if current().holds_instances else object.__hash__(traced)
