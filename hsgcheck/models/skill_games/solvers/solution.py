"""Equilibria against the optimum: the prices of anarchy and stability."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.solvers.optimum import BestProfile, best_profile, improved_by
from hsgcheck.models.skill_games.solvers.pure import PureEquilibria, tally_equilibria
from hsgcheck.models.skill_games.solvers.table import table_within
from hsgcheck.notebook import Displayed
from hsgcheck.runtime.deadlines import Deadline


@dataclass(frozen=True)
class Solution(Displayed):
    """A price is None without a pure equilibrium or a complete search, and inf if unbounded."""

    pure: PureEquilibria
    optimum: BestProfile
    price_of_anarchy: Fraction | float | None
    price_of_stability: Fraction | float | None


def solve_game(
    game: Game, deadline: Deadline, optimum_found: Callable[[BestProfile], None] = lambda best: None
) -> Solution:
    """The optimum may take half of the time, and the equilibria the rest."""
    table = table_within(game, deadline)
    best = best_profile(game, deadline.share(0.5), table)
    optimum_found(best)
    return solution_of(tally_equilibria(game, table, deadline), best)


def solution_of(pure: PureEquilibria, best: BestProfile) -> Solution:
    best = improved_by(pure.game, best, pure.best)
    extremes = (pure.worst, pure.best) if pure.complete and best.complete else (None, None)
    return Solution(pure, best, *(price(best, equilibrium) for equilibrium in extremes))


def price(best: Any, equilibrium: Any) -> Any:
    if equilibrium is None:
        return None
    if equilibrium.welfare > 0:
        return best.welfare / equilibrium.welfare
    return math.inf if best.welfare > 0 else Fraction(1)
