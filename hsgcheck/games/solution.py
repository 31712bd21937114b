"""Equilibria against the optimum: the prices of anarchy and stability."""

import math
from dataclasses import dataclass
from fractions import Fraction

from hsgcheck.games.model import Game
from hsgcheck.games.optimum import best_packing
from hsgcheck.games.pure import Outcome, PureEquilibria, tally_equilibria
from hsgcheck.games.table import BlockTable


@dataclass(frozen=True)
class Solution:
    """A price is None without a pure equilibrium or a complete search, and inf if unbounded."""

    pure: PureEquilibria
    optimum: Outcome
    price_of_anarchy: Fraction | float | None
    price_of_stability: Fraction | float | None


def solve_game(game: Game, *, time_limit: float | None = None) -> Solution:
    """All pure equilibria, the optimum and their ratios. `time_limit` bounds the first."""
    table = BlockTable(game)
    pure, best = tally_equilibria(game, table, time_limit), best_packing(table)

    def price(equilibrium: Outcome | None) -> Fraction | float | None:
        if equilibrium is None or not pure.complete:
            return None
        if best.welfare == 0:
            return Fraction(1)
        return best.welfare / equilibrium.welfare if equilibrium.welfare else math.inf

    return Solution(pure, best, price(pure.worst), price(pure.best))
