"""The game that a statement is given: its numbers are quantities, not plain fractions.

`nash_gap`, `optimum` and `pure_equilibria` accept it, so a statement reads like any other code.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any

from hsgcheck.checking.conditions import Cases, Condition
from hsgcheck.checking.probe import NotLinear, primitive
from hsgcheck.checking.quantities import Extreme, Linear, Quantity, quantity, smallest
from hsgcheck.checking.terms import Call
from hsgcheck.checking.traced_cycles import converges
from hsgcheck.games.dynamics import successors
from hsgcheck.games.model import Game, Task
from hsgcheck.games.profiles import Move, Profile, canonical, members_of
from hsgcheck.games.pure import stable_partitions
from hsgcheck.masks import bits


class TracedGame(Game):
    """If `symbolic`, task j's value is variable j, and a task of value 0 counts as absent."""

    def __init__(self, game: Game, symbolic: bool = False) -> None:
        self._agents, self._tasks, self._skills = game.agents, game.tasks, game.skills
        self._coalitions, self.structure = game.coalitions, game.structure
        # The values being tried may guide a search, and must never decide an answer.
        self.tried, self.symbolic = game, symbolic

    # Each is one run's view of one game, so a cache that is keyed by it never outlives the run.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def concrete(self) -> Game:
        """The plain game. A statement that asks for it is not linear."""
        if self.symbolic:
            raise NotLinear
        return self.tried

    @property
    def solvable(self) -> bool:
        """Whether the fast solvers apply to `tried`."""
        return self.structure.by_equation_1

    @property
    def whole_values(self) -> tuple[list[int], int]:  # type: ignore[override]
        return self.concrete.whole_values

    @cached_property
    def values(self) -> tuple[Any, ...]:
        places = range(len(self._tasks))
        return tuple(self._worth([j == k for k in places], 1).named("value", j) for j in places)

    @cached_property
    def tasks(self) -> tuple[Task, ...]:  # type: ignore[override]
        with primitive():
            pairs = zip(self._tasks, self.values, strict=True)
            present = [replace(task, value=v) for task, v in pairs if not self.symbolic or v > 0]
        if self.symbolic:
            return tuple(replace(task, name=str(j + 1)) for j, task in enumerate(present))
        return tuple(present)

    def _worth(self, portions: Sequence[int], denominator: int) -> Any:
        if self.symbolic:
            return Linear((0, *portions), denominator)
        value = self.tried._worth(portions, denominator)
        return Linear((value.numerator,), value.denominator)

    def share(self, members: int, agent: int) -> Any:
        return super().share(members, agent)

    def utility(self, profile: Iterable[int], agent: int) -> Any:
        labels = self.profile(profile)
        worth = self.share(members_of(labels, labels[agent]), agent)
        worth.term = Call("utility", (labels, agent % len(labels)))
        return worth

    def welfare(self, profile: Iterable[int]) -> Any:
        labels = self.profile(profile)
        return quantity(super().welfare(labels)).named("welfare", labels)

    def gain(self, move: Move) -> Any:
        before, agent, label = move
        joined = members_of(self.profile(move.after), label)
        change = self.share(joined, agent).plus(
            self.share(members_of(before, before[agent]), agent), -1
        )
        change.term = Call("gain", move)
        return change

    def coalition_value(self, members: Iterable[int]) -> Any:
        listed = list(members)
        return quantity(super().coalition_value(listed)).named("coalition_value", listed)

    def partitions(self) -> Any:
        return Cases(self.tried.partitions, self.listing)

    def profiles(self) -> Any:
        return Cases(self.tried.profiles, self.listing)

    def listing(self, profiles: list[Profile]) -> Condition:
        return quantity(1).named("covers_partitions", profiles) == 1

    @cached_property
    def max_utility(self) -> Any:
        def parts() -> Iterator[Quantity]:
            everyone = (1 << len(self.agents)) - 1
            coalitions = range(1, everyone + 1) if self.coalitions > 1 else [everyone]
            distinct = {self.structure.share(c, i): (c, i) for c in coalitions for i in bits(c)}
            return (self.share(*place) for place in distinct.values())

        known = None if self.symbolic else lambda: self.tried.max_utility
        return Extreme(parts, True, Call("max_utility"), known=known)

    def utility_range(self, agent: int) -> tuple[Quantity, Quantity]:
        """The least and the most that the agent gets in any profile."""

        def parts() -> Iterator[Quantity]:
            return (self.utility(profile, agent) for profile in self.partitions())

        least, most = Call("least_utility", (agent,)), Call("most_utility", (agent,))
        return Extreme(parts, False, least), Extreme(parts, True, most)

    def gap(self, profile: Profile) -> Quantity:
        """The Nash gap of a pure profile."""

        def parts() -> Iterator[Quantity]:
            coalitions = {members_of(profile, label) for label in range(self.coalitions)}
            yield quantity(0)
            # Twins in one coalition have the same moves.
            movers = dict(zip(zip(profile, self.structure.agents, strict=True), count()))
            for (label, _), agent in movers.items():
                own = members_of(profile, label)
                held = self.share(own, agent)
                for other in coalitions - {own}:
                    yield self.share(other | 1 << agent, agent).plus(held, -1)

        return Extreme(parts, True, Call("gap", (profile,)))

    @cached_property
    def least_pure_gap(self) -> Quantity:
        """The least Nash gap of any pure profile: 0 exactly if there is a pure equilibrium."""
        return Extreme(
            lambda: map(self.gap, self.shapes()),
            False,
            Call("least_pure_gap"),
            likely=lambda: map(self.gap, stable_partitions(self.tried) if self.solvable else ()),
        )

    @cached_property
    def least_lockstep_gap(self) -> Quantity:
        """The same among profiles in which agents of equal skills share a label."""
        kinds = self.structure.kinds
        together = (x for x in self.partitions() if all(x[i] == x[k[0]] for k in kinds for i in k))
        return smallest(map(self.gap, together)).named("least_lockstep_gap")

    def converges(self, rule: str = "better") -> Condition:
        """Whether every path of "better", "best" or "largest-gain" moves ends."""
        return converges(self, rule)

    def nearest_gap(self, start: Profile, epsilon: Fraction, rule: str) -> Quantity:
        """The least gap within ceil(n u_max / epsilon) steps of `rule`, in any order of moves."""
        seen, frontier, steps = {start}, {start}, 0
        with primitive():
            while frontier and steps * epsilon < len(self.agents) * self.max_utility:
                frontier = {y for x in frontier for y in successors(self, x, rule, epsilon)} - seen
                seen, steps = seen | frontier, steps + 1
        return smallest(map(self.gap, sorted(seen))).named("nearest_gap", start, epsilon, rule)

    def longest_chain(self, epsilon: Fraction, cap: Any) -> Quantity:
        """The most single moves in a row that each gain more than epsilon, counted up to `cap`."""
        most, game = int(math.ceil(cap)), self.concrete  # noqa: RUF046
        following = {x: successors(game, x, "better", epsilon) for x in game.partitions()}
        ends, length = set(following), 0
        while length < most and (ends := {canonical(y) for x in ends for y in following[x]}):
            length += 1
        return quantity(length).named("longest_chain", epsilon, most)
