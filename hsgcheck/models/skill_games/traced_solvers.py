"""The solvers, for the game of a traced run. Each field is worked out only if it is used."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, cached_property, partial
from math import inf, perm, prod
from operator import mul
from typing import Any

from hsgcheck.concepts.profiles import Move, Profile
from hsgcheck.concepts.traced_results import TracedResult
from hsgcheck.exact import over_common_denominator
from hsgcheck.models.skill_games.sharing import expected_share
from hsgcheck.models.skill_games.solvers.deviations import mixed_terms
from hsgcheck.models.skill_games.solvers.gap import Mixed, expected_table, mixed_profile, nash_gap
from hsgcheck.models.skill_games.solvers.pure import MAX_SORTED, pure_equilibria
from hsgcheck.models.skill_games.solvers.solution import price
from hsgcheck.models.skill_games.traced import TracedGame
from hsgcheck.solvers import optimum, solve
from hsgcheck.symbolic.conditions import Condition
from hsgcheck.symbolic.functions import largest
from hsgcheck.symbolic.orders import Watched
from hsgcheck.symbolic.probe import current, primitive
from hsgcheck.symbolic.quantifiers import Cases
from hsgcheck.symbolic.quantities import Extreme, Guarded, Quantity, compare, quantity
from hsgcheck.symbolic.terms import Call

MAX_AGENTS_SORTED = 9  # more agents can have over MAX_SORTED partitions


class TracedGap(TracedResult):
    def __init__(self, game: TracedGame, profile: Iterable[Any]) -> None:
        self._game = game
        self._entries = profile if isinstance(profile, Watched) else tuple(profile)
        self._pure = isinstance(profile, Watched) or all(type(x) is int for x in self._entries)
        super().__init__(lambda: nash_gap(game.concrete, self._entries))

    @cached_property
    def _profile(self) -> Any:
        if self._pure:
            return self._game.profile(self._entries)
        return mixed_profile(self._game._tried, self._entries)

    @cached_property
    def _options(self) -> list[list[Any]]:
        """Per agent and label, the expected utility."""
        game, profile = self._game, self._profile
        agents, labels = range(len(profile)), range(game.coalitions)
        if self._pure:
            return [[game.utility(Move(profile, i, x).after, i) for x in labels] for i in agents]
        if not game._tried.structure.by_equation_1:
            return [[expected_share(game, profile, i, x) for x in labels] for i in agents]
        return _expected_options(game, profile)

    @cached_property
    def _utilities(self) -> tuple[Any, ...]:
        if self._pure:
            return self._game.utilities(self._profile)
        pairs = enumerate(zip(self._profile, self._options, strict=True))
        return tuple(
            quantity(sum(map(mul, strategy, row))).named("expected_utility", self._profile, agent)
            for agent, (strategy, row) in pairs
        )

    @cached_property
    def _gains(self) -> tuple[Quantity, ...]:
        if len(set(self._profile)) > 1:
            current().read.add("agents")
        return tuple(
            largest(u - self._utilities[agent] for u in row).named(
                "best_gain", self._profile, agent
            )
            for agent, row in enumerate(self._options)
        )

    @property
    def utilities(self) -> tuple[Quantity, ...]:
        current().read.add("agents")
        return self._utilities

    @property
    def gains(self) -> tuple[Quantity, ...]:
        current().read.add("agents")
        return self._gains

    @property
    def best_responses(self) -> tuple[int, ...]:
        current().read.add("agents")
        with primitive():
            return tuple(max(range(len(row)), key=row.__getitem__) for row in self._options)

    @property
    def gap(self) -> Quantity:
        if self._pure:
            return self._game.gap(self._entries)
        return largest(self._gains).named("gap", self._profile)

    @property
    def nash_conv(self) -> Quantity:
        return sum(self._gains[1:], self._gains[0])


def _expected_options(game: TracedGame, strategies: Mixed) -> list[list[Quantity]]:
    """The plain solver's kernel, run uncompiled on quantities."""
    structure = game._tried.structure
    pots: dict[int, Any] = {}
    for needs, value in zip(structure.tasks, game._values, strict=True):
        pots[needs] = pots.get(needs, 0) + value / (needs.bit_count() * structure.holder_scale)
    chance, certain = zip(*map(over_common_denominator, strategies), strict=True)
    table = expected_table(game._tried, mixed_terms(structure, pots), inf, chance, certain)
    rows = zip(table, certain, strict=True)
    return [[quantity(u) * Fraction(own, prod(certain)) for u in row] for row, own in rows]


class TracedOptimum(TracedResult):
    complete = True

    def __init__(self, game: TracedGame) -> None:
        super().__init__(lambda: optimum(game.concrete))
        tried = game._tried
        self.welfare = self.bound = Extreme(
            lambda: map(game._welfare, tried.shapes()),
            True,
            Call("optimum"),
            likely=lambda: [game._welfare(optimum(tried).profile)],
            known=None if game._symbolic else lambda: optimum(tried).welfare,
        )


class TracedEquilibria(TracedResult, Cases[Profile]):
    """`forall` and `exists` over it settle far more values at once than a Python loop does."""

    complete = True

    def __init__(self, game: TracedGame) -> None:
        TracedResult.__init__(self, lambda: pure_equilibria(game.concrete))
        Cases.__init__(self, game.partitions().candidates, game._covering, "agents", self._stable)
        self.game = game

    def _stable(self, profile: Profile) -> Condition:
        return compare(self.game.gap(profile), "<=", 0)

    def __bool__(self) -> bool:
        return bool(self.game.least_pure_gap <= 0)

    def __contains__(self, profile: Profile) -> bool:
        return bool(self._stable(profile))

    def __iter__(self) -> Any:
        if len(self.game.agents) > MAX_AGENTS_SORTED and self.partitions > MAX_SORTED:
            return iter(self._plain())
        return Cases.__iter__(self)

    @property
    def partitions(self) -> int:
        return len(list(self._members()))

    @property
    def profiles(self) -> int:
        used = (len(set(self.game._partition(profile))) for profile in self._members())
        return sum(perm(self.game.coalitions, labels) for labels in used)

    @property
    def worst(self) -> "TracedOutcome | None":
        return TracedOutcome(self.game, lambda: self._plain().worst, most=False) if self else None

    @property
    def best(self) -> "TracedOutcome | None":
        return TracedOutcome(self.game, lambda: self._plain().best, most=True) if self else None


class TracedOutcome(TracedResult):
    """The equilibrium of `most`, or else of least, welfare."""

    def __init__(self, game: TracedGame, plain: Callable[[], object], most: bool) -> None:
        super().__init__(plain)
        parts = [
            Guarded(game._welfare(x), cache(partial(compare, game._gap(x), "<=", 0)))
            for x in game._tried.shapes()
        ]
        name = f"{'best' if most else 'worst'}_equilibrium_welfare"
        self.welfare = Extreme(lambda: parts, most, Call(name))


class TracedSolution(TracedResult):
    def __init__(self, game: TracedGame) -> None:
        super().__init__(lambda: solve(game.concrete))
        self.pure, self.optimum = TracedEquilibria(game), TracedOptimum(game)

    @property
    def price_of_anarchy(self) -> Any:
        return price(self.optimum, self.pure.worst)

    @property
    def price_of_stability(self) -> Any:
        return price(self.optimum, self.pure.best)


nash_gap.register(TracedGame, TracedResult.unless_options(nash_gap, TracedGap))
optimum.register(TracedGame, TracedResult.unless_options(optimum, TracedOptimum))
pure_equilibria.register(TracedGame, TracedResult.unless_options(pure_equilibria, TracedEquilibria))
solve.register(TracedGame, TracedResult.unless_options(solve, TracedSolution))
