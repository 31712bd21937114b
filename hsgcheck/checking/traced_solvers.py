"""`nash_gap`, `optimum` and `pure_equilibria` for the game that a statement is given."""

from collections.abc import Iterable
from functools import cached_property
from math import perm
from typing import Any

from hsgcheck.checking.conditions import Cases
from hsgcheck.checking.probe import primitive
from hsgcheck.checking.quantities import Extreme, Quantity, largest, quantity
from hsgcheck.checking.terms import Call
from hsgcheck.checking.traced_game import TracedGame
from hsgcheck.games.gap import expected_table, mixed_profile, nash_gap
from hsgcheck.games.profiles import Move, Profile
from hsgcheck.games.pure import Outcome, pure_equilibria
from hsgcheck.solvers import optimum


class TracedGap:
    """The attributes of NashGap, each worked out only if the statement uses it."""

    def __init__(self, game: TracedGame, profile: Iterable[Any]) -> None:
        self.game = game
        entries = tuple(profile)
        self.pure = all(isinstance(entry, int) for entry in entries)
        self.profile: Any = game.profile(entries) if self.pure else mixed_profile(game, entries)

    @cached_property
    def _options(self) -> list[list[Quantity]]:
        """Per agent and label, the expected utility."""
        game, structure = self.game, self.game.structure
        if self.pure:
            return [
                [
                    game.utility(Move(self.profile, agent, label).after, agent)
                    for label in range(game.coalitions)
                ]
                for agent in range(len(game.agents))
            ]
        pots: dict[int, Any] = {}
        for needs, value in zip(structure.tasks, game.values, strict=True):
            pots[needs] = pots.get(needs, 0) + value / (needs.bit_count() * structure.holder_scale)
        return [list(map(quantity, row)) for row in expected_table(game, pots, self.profile)]

    @cached_property
    def utilities(self) -> tuple[Any, ...]:
        if self.pure:
            return self.game.utilities(self.profile)
        return tuple(
            quantity(sum(p * u for p, u in zip(self.profile[agent], row, strict=True))).named(
                "expected_utility", self.profile, agent
            )
            for agent, row in enumerate(self._options)
        )

    @cached_property
    def gains(self) -> tuple[Quantity, ...]:
        return tuple(
            largest(u - self.utilities[agent] for u in row).named("best_gain", self.profile, agent)
            for agent, row in enumerate(self._options)
        )

    @property
    def best_responses(self) -> tuple[int, ...]:
        with primitive():
            return tuple(max(range(len(row)), key=row.__getitem__) for row in self._options)

    @property
    def gap(self) -> Quantity:
        if self.pure:
            return self.game.gap(self.profile)
        return largest(self.gains).named("gap", self.profile)

    @property
    def nash_conv(self) -> Quantity:
        return sum(self.gains[1:], self.gains[0])


class TracedOptimum:
    def __init__(self, game: TracedGame) -> None:
        self.game = game
        self.welfare = Extreme(
            lambda: map(game.welfare, game.partitions()),
            True,
            Call("optimum"),
            likely=lambda: [game.welfare(optimum(game.tried).profile)],
            known=None if game.symbolic else lambda: optimum(game.concrete).welfare,
        )

    @property
    def profile(self) -> Profile:
        with primitive():
            return max(self.game.partitions(), key=self.game.welfare)


class TracedEquilibria(Cases[Profile]):
    """`forall` and `exists` over it settle far more values at once than a Python loop does."""

    complete = True

    def __init__(self, game: TracedGame, time_limit: float | None = None) -> None:
        super().__init__(game.partitions().candidates, game.listing, lambda x: game.gap(x) <= 0)
        self.game = game

    def __bool__(self) -> bool:
        return bool(self.game.least_pure_gap <= 0)

    @property
    def partitions(self) -> int:
        return len(list(self))

    @property
    def profiles(self) -> int:
        return sum(perm(self.game.coalitions, max(profile) + 1) for profile in self)

    @property
    def worst(self) -> Outcome | None:
        return self._outcome(min)

    @property
    def best(self) -> Outcome | None:
        return self._outcome(max)

    def _outcome(self, pick: Any) -> Outcome | None:
        profile = pick(self, key=self.game.welfare, default=None)
        return None if profile is None else Outcome(self.game.welfare(profile), profile)


_TRACED: dict[Any, Any] = {
    nash_gap: TracedGap,
    optimum: TracedOptimum,
    pure_equilibria: TracedEquilibria,
}
for solver, traced_form in _TRACED.items():
    solver.register(TracedGame, traced_form)
