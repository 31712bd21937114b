"""Equilibria against the optimum: the prices of anarchy and stability."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hsgcheck.games.model import Game
from hsgcheck.games.optimum import best_packing
from hsgcheck.games.pure import Outcome, PureEquilibria, tally_equilibria
from hsgcheck.games.table import BlockTable
from hsgcheck.notebook import Displayed


@dataclass(frozen=True)
class Solution(Displayed):
    """A price is None without a pure equilibrium or a complete search, and inf if unbounded."""

    pure: PureEquilibria
    optimum: Outcome
    price_of_anarchy: Fraction | float | None
    price_of_stability: Fraction | float | None


def solve_game(game: Game, *, time_limit: float | None = None) -> Solution:
    """All pure equilibria, the optimum and their ratios. `time_limit` bounds the first."""
    table = BlockTable(game)
    pure, best = tally_equilibria(game, table, time_limit), best_packing(table)
    extremes = (pure.worst, pure.best) if pure.complete else (None, None)
    return Solution(pure, best, *(price(best, equilibrium) for equilibrium in extremes))


def price(best: Any, equilibrium: Any) -> Any:
    if equilibrium is None:
        return None
    if equilibrium.welfare > 0:
        return best.welfare / equilibrium.welfare
    return math.inf if best.welfare > 0 else Fraction(1)
