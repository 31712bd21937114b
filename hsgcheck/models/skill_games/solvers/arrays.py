"""A game as the arrays that compiled kernels read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from hsgcheck.models.skill_games.model import Game


def skill_matrix(masks: Sequence[int], skills: int) -> np.ndarray:
    """One row of booleans per bit mask."""
    width = (skills + 7) // 8
    packed = np.frombuffer(b"".join([mask.to_bytes(width, "little") for mask in masks]), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), 1, skills, "little").view(np.bool_)


def skill_pots(game: Game) -> dict[int, int]:
    """Per distinct skill set of tasks, what each of its skills is paid: v(j)/|S_j|.

    The amounts are whole, in units of 1 / (skill_scale * the values' denominator).
    """
    structure = game.structure
    pots: dict[int, int] = {}
    for needs, value in zip(structure.tasks, game.whole_values[0], strict=True):
        if value:
            pots[needs] = pots.get(needs, 0) + value * (structure.skill_scale // needs.bit_count())
    return pots


def splits(game: Game, dtype: DTypeLike) -> np.ndarray:
    """Entry h is 1/h in units of 1 / holder_scale, for every possible number h of holders."""
    structure = game.structure
    counts = range(1, structure.most_holders + 1)
    return np.array([0] + [structure.holder_scale // holders for holders in counts], dtype)
