"""The solvers, for the game that a statement is given."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cached_property
from math import inf, perm, prod
from typing import Any

from hsgcheck.checking.conditions import Cases
from hsgcheck.checking.probe import primitive
from hsgcheck.checking.quantities import Extreme, Guarded, Quantity, largest, quantity
from hsgcheck.checking.terms import Call
from hsgcheck.checking.traced_game import TracedGame
from hsgcheck.exact import over_common_denominator
from hsgcheck.games.deviations import mixed_terms
from hsgcheck.games.gap import expected_table, mixed_profile, nash_gap
from hsgcheck.games.profiles import Move, Profile
from hsgcheck.games.pure import pure_equilibria
from hsgcheck.games.solution import price
from hsgcheck.masks import bits, independent_chances, mask_of
from hsgcheck.solvers import optimum, solve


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
        if not game.solvable:
            labels = range(game.coalitions)
            return [[self._by_definition(i, x) for x in labels] for i in range(len(game.agents))]
        pots: dict[int, Any] = {}
        for needs, value in zip(structure.tasks, game.values, strict=True):
            pots[needs] = pots.get(needs, 0) + value / (needs.bit_count() * structure.holder_scale)
        chance, certain = zip(*map(over_common_denominator, self.profile), strict=True)
        table = expected_table(game, mixed_terms(structure, pots), inf, chance, certain)
        rows = zip(table, certain, strict=True)
        return [[quantity(u) * Fraction(own, prod(certain)) for u in row] for row, own in rows]

    def _by_definition(self, agent: int, label: int) -> Quantity:
        others = [other for other in range(len(self.profile)) if other != agent]
        chances = independent_chances(self.profile[other][label] for other in others)
        coalitions = {
            mask_of([agent, *(others[k] for k in bits(c))]): p for c, p in chances.items()
        }
        return quantity(sum(p * self.game.share(c, agent) for c, p in coalitions.items()))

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
    def __init__(self, game: TracedGame, time_limit: float | None = None) -> None:
        self.game = game
        self.welfare = Extreme(lambda: map(game.welfare, game.shapes()), True, Call("optimum"))
        if game.solvable and game.symbolic:
            self.welfare.likely = lambda: [game.welfare(optimum(game.tried).profile)]
        elif game.solvable:
            self.welfare.known = lambda: optimum(game.concrete).welfare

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
    def worst(self) -> "TracedOutcome | None":
        return TracedOutcome(self, False) if self else None

    @property
    def best(self) -> "TracedOutcome | None":
        return TracedOutcome(self, True) if self else None


class TracedOutcome:
    """The equilibrium of most, or of least, welfare."""

    def __init__(self, equilibria: TracedEquilibria, most: bool) -> None:
        game, self._equilibria, self._pick = equilibria.game, equilibria, max if most else min
        parts = [
            Guarded(game.welfare(x), cache(lambda x=x: game.gap(x) <= 0))  # type: ignore[misc]
            for x in game.shapes()
        ]
        name = f"{'best' if most else 'worst'}_equilibrium_welfare"
        self.welfare = Extreme(lambda: parts, most, Call(name))

    @property
    def profile(self) -> Profile:
        with primitive():
            return self._pick(self._equilibria, key=self._equilibria.game.welfare)


class TracedSolution:
    def __init__(self, game: TracedGame, time_limit: float | None = None) -> None:
        self.pure, self.optimum = TracedEquilibria(game), TracedOptimum(game)

    @property
    def price_of_anarchy(self) -> Any:
        return price(self.optimum, self.pure.worst)

    @property
    def price_of_stability(self) -> Any:
        return price(self.optimum, self.pure.best)


_TRACED: dict[Any, Any] = {
    nash_gap: TracedGap,
    optimum: TracedOptimum,
    pure_equilibria: TracedEquilibria,
    solve: TracedSolution,
}
for solver, traced_form in _TRACED.items():
    solver.register(TracedGame, traced_form)
