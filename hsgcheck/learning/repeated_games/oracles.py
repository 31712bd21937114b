"""The kernels that tell the loop a game's true payoffs, with the arrays that they read."""

from typing import NamedTuple, TypeGuard

import numpy as np

from hsgcheck.concepts.game import AnyGame
from hsgcheck.learning.repeated_games import tables
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.solvers.arrays import skill_matrix, skill_pots
from hsgcheck.models.skill_games.solvers.deviations import mixed_deviations, pure_deviations
from hsgcheck.models.skill_games.solvers.gap import float_terms
from hsgcheck.runtime.compiling import Kernel

Arrays = tuple[np.ndarray, ...]

# As shares of u_max. Eq 1 sums many terms, while a table's gain is the difference of two entries.
SUM_ROUNDING, TABLE_ROUNDING = 1e-12, 1e-15


class Oracle(NamedTuple):
    """`pure(labels, *pure_arrays, out)` and `mixed(chance, *mixed_arrays, out)` fill in `out`.

    Its entry [i, l] is what agent i would get from option l. If the oracle `gives_welfare`, that
    is in a further row. `rounding` bounds the error in a pure profile's gap, and `steps` is about
    the work of one mixed profile, where that can be great.
    """

    pure: Kernel
    mixed: Kernel
    pure_arrays: Arrays
    mixed_arrays: Arrays
    gives_welfare: bool = False
    rounding: float = TABLE_ROUNDING
    steps: int = 1


def is_by_equation_1(game: AnyGame) -> TypeGuard[Game]:
    return isinstance(game, Game) and game.structure.by_equation_1


def oracle_of(game: AnyGame) -> Oracle:
    if is_by_equation_1(game):
        return _by_equation_1(game)
    table = tables.table_of(game)
    arrays, steps = tuple(table), table.payoffs.size
    if isinstance(table, tables.ProfileTable):
        kernels = tables.pure_by_profile, tables.mixed_by_profile
        return Oracle(*kernels, arrays, arrays, gives_welfare=True, steps=steps)
    kernels = tables.pure_by_coalition, tables.mixed_by_coalition
    return Oracle(*kernels, arrays, arrays, steps=steps * game._rules.space.option_counts()[0])


def _by_equation_1(game: Game) -> Oracle:
    """It needs no table, and so serves any number of agents."""
    structure, agents = game.structure, len(game.agents)
    scale = structure.skill_scale * game.whole_values[1]
    pots = {needs: pot / scale for needs, pot in skill_pots(game).items()}
    holds = skill_matrix(structure.agents, structure.skills)
    needs = skill_matrix(list(pots), structure.skills)
    split = 1 / np.maximum(np.arange(agents + 2), 1)
    return Oracle(
        pure_deviations,
        mixed_deviations,
        (holds, needs, np.array(list(pots.values()), float), split),
        (np.ones(agents), *game.derived(float_terms), split),
        rounding=SUM_ROUNDING,
    )
