"""Games whose coalitions share a task's value by a user's rule, solved from the definitions."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from math import perm
from numbers import Rational
from operator import attrgetter, mul

from hsgcheck.concepts.profiles import Profile
from hsgcheck.exact import over_common_denominator
from hsgcheck.masks import bits, independent_chances, mask_of
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.solvers.gap import Mixed, NashGap, mixed_profile, nash_gap
from hsgcheck.models.skill_games.solvers.optimum import BestProfile
from hsgcheck.models.skill_games.solvers.pure import Outcome, PureEquilibria, pure_equilibria
from hsgcheck.models.skill_games.solvers.solution import Solution, price
from hsgcheck.models.skill_games.structure import Structure
from hsgcheck.symbolic.probe import primitive

Skills = frozenset[str]
# From a performed task's skills, a member's, and the other members', to that member's fraction.
Sharing = Callable[[Skills, Skills, tuple[Skills, ...]], Fraction | int]


class VariantStructure(Structure):
    rule: Sharing

    def __init__(self, game: Game, rule: Sharing) -> None:
        super().__init__(game.structure.agents, game.structure.tasks)
        self.rule, self.names = rule, game.skills

    def share(self, members: int, agent: int) -> tuple[tuple[int, ...], int]:
        """The others come sorted by their skills, so that the rule cannot tell twins apart."""
        held = self.agents[agent], *sorted(self.agents[i] for i in bits(members) if i != agent)
        if held not in self._shares:
            named = cache(lambda mask: frozenset(self.names[skill] for skill in bits(mask)))
            own, *others = map(named, held)
            with primitive():
                parts = [
                    self.rule(named(needs), own, tuple(others)) if performed else 0
                    for needs, performed in zip(self.tasks, self.performed(members), strict=True)
                ]
            if not all(isinstance(part, Rational) for part in parts):
                raise TypeError("a sharing rule must return an int or a Fraction")
            whole, denominator = over_common_denominator(map(Fraction, parts))
            self._shares[held] = tuple(whole), denominator
        return self._shares[held]


class VariantGame(Game):
    """The tuned solvers rely on Eq 1, so for this game those below stand in."""

    def __init__(self, game: Game, rule: Sharing) -> None:
        super().__init__(game.agents, game.tasks, game.coalitions)
        self.structure = VariantStructure(game, rule)


def with_sharing(game: Game, rule: Sharing | None) -> Game:
    return game if rule is None else VariantGame(game, rule)


class _ListedEquilibria(PureEquilibria):
    def __iter__(self) -> Iterator[Profile]:
        return filter(self.__contains__, self.game.partitions())

    def __contains__(self, profile: object) -> bool:
        return isinstance(profile, Iterable) and self.game.gap(profile) == 0


@pure_equilibria.register
def _equilibria(game: VariantGame, *, time_limit: float | None = None) -> PureEquilibria:
    stable = [Outcome(game.welfare(x), x) for x in game.partitions() if game.gap(x) == 0]
    profiles = sum(perm(game.coalitions, max(outcome.profile) + 1) for outcome in stable)
    worst = min(stable, key=attrgetter("welfare"), default=None)
    best = max(stable, key=attrgetter("welfare"), default=None)
    return _ListedEquilibria(len(stable), profiles, True, worst, best, game)


def variant_optimum(game: VariantGame, *, time_limit: float | None = None) -> BestProfile:
    profile = max(game.shapes(), key=game.welfare)
    return BestProfile(game.welfare(profile), profile, True, game.welfare(profile))


def variant_solution(game: VariantGame, *, time_limit: float | None = None) -> Solution:
    pure, best = _equilibria(game), variant_optimum(game)
    return Solution(pure, best, price(best, pure.worst), price(best, pure.best))


def expected_share(game: Game, strategies: Mixed, agent: int, label: int) -> Fraction:
    """What the agent can expect with this label, while the others draw theirs."""
    others = [other for other in range(len(strategies)) if other != agent]
    chances = independent_chances(strategies[other][label] for other in others)
    shares = (
        chance * game.share(mask_of([agent, *(others[k] for k in bits(joining))]), agent)
        for joining, chance in chances.items()
    )
    return sum(shares, Fraction(0))


@nash_gap.register
def _gap(game: VariantGame, profile: Iterable[object], *, exact: bool = True) -> NashGap:
    strategies, labels = mixed_profile(game, profile), range(game.coalitions)
    options = [
        [expected_share(game, strategies, agent, label) for label in labels]
        for agent in range(len(strategies))
    ]
    utilities = tuple(
        sum(map(mul, *pair), Fraction(0)) for pair in zip(strategies, options, strict=True)
    )
    gains = tuple(max(row) - utility for row, utility in zip(options, utilities, strict=True))
    responses = tuple(row.index(max(row)) for row in options)
    return NashGap(utilities, gains, responses, max(gains), sum(gains, Fraction(0)))
