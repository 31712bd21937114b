"""The monotone submodular valuations of N items form a cone. These are its walls."""

from functools import cache
from itertools import combinations

import numpy as np


@cache
def submodular_walls(items: int) -> np.ndarray:
    """Rows r with r . w >= 0, where entry s of w is the bundle with the bit mask s.

    It is enough that the last marginals are not negative, and that none grows with one more item.
    """
    everything = (1 << items) - 1
    terms = [[(everything, 1), (everything ^ 1 << item, -1)] for item in range(items)]
    for a, b in combinations([1 << item for item in range(items)], 2):
        bases = (s for s in range(everything) if not s & (a | b))
        terms += [[(s | a, 1), (s | b, 1), (s | a | b, -1), (s, -1)] for s in bases]
    walls = np.zeros((len(terms), 1 << items), np.int64)
    for row, entries in zip(walls, terms, strict=True):
        for bundle, sign in entries:
            row[bundle] = sign if bundle else 0
    walls.flags.writeable = False
    return walls
