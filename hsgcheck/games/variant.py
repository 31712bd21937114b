"""Games whose coalitions share a task's value by a user's rule. Only claims can solve them."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from numbers import Rational
from typing import Any

from hsgcheck.exact import over_common_denominator
from hsgcheck.games.model import Game
from hsgcheck.games.structure import Structure
from hsgcheck.masks import bits

Skills = frozenset[str]
# From a performed task's skills, a member's, and the other members', to that member's fraction.
Sharing = Callable[[Skills, Skills, tuple[Skills, ...]], Any]


class VariantStructure(Structure):
    by_equation_1 = False

    def __init__(self, game: Game, rule: Sharing) -> None:
        super().__init__(game.structure.agents, game.structure.tasks)
        self.rule, self.names = rule, game.skills

    def share(self, members: int, agent: int) -> tuple[tuple[int, ...], int]:
        """The others come sorted by their skills, so that the rule cannot tell twins apart."""
        held = self.agents[agent], *sorted(self.agents[i] for i in bits(members) if i != agent)
        if held not in self._shares:
            named = cache(lambda mask: frozenset(self.names[skill] for skill in bits(mask)))
            own, *others = map(named, held)
            parts = [
                self.rule(named(needs), own, tuple(others)) if performed else 0
                for needs, performed in zip(self.tasks, self.performed(members), strict=True)
            ]
            if not all(isinstance(part, Rational) for part in parts):
                raise TypeError("a sharing rule must return an int or a Fraction")
            whole, denominator = over_common_denominator(map(Fraction, parts))
            self._shares[held] = tuple(whole), denominator
        return self._shares[held]


def with_sharing(game: Game, rule: Sharing | None) -> Game:
    if rule is None:
        return game
    variant = game.with_values(task.value for task in game.tasks)
    variant.structure = VariantStructure(game, rule)
    return variant
