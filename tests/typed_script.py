"""A user's script, for mypy to read. Each mistake names the error that it must cause."""

from fractions import Fraction
from typing import assert_type

import hsgcheck as h


def games(game: h.Game) -> None:
    assert_type(game.welfare((0, 1)), Fraction)
    assert_type(h.pure_equilibria(game), h.PureEquilibria)
    h.Gmae()  # error: attr-defined
    game.wellfare((0, 1))  # error: attr-defined
