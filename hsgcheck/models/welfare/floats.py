"""Reading floats that a user's code computed, and that therefore carry rounding errors."""

import math
from fractions import Fraction
from typing import TypeGuard

from hsgcheck.exact import to_fraction

SMALL_DENOMINATORS = math.lcm(*range(1, 21))
NEAR = 4  # units in the last place


def intended(number: object) -> Fraction:
    """0.1 + 0.2 is 3/10, and 1 / 3 a third. A float near no such number keeps all its digits."""
    if not (is_rounded(number) and abs(number) < 1e12):
        return to_fraction(number)
    reach, short = NEAR * math.ulp(number), f"{number:.12g}"
    if abs(float(short) - number) <= reach:
        return Fraction(short)
    parts = round(number * SMALL_DENOMINATORS)
    # Among larger floats, too many would lie near such a fraction by chance.
    if abs(number) < 1e4 and abs(parts / SMALL_DENOMINATORS - number) <= reach:
        return Fraction(parts, SMALL_DENOMINATORS)
    return to_fraction(number)


def is_rounded(number: object) -> TypeGuard[float]:
    """Whether it is a float that may be off. Sums of small whole numbers never are."""
    return isinstance(number, float) and not (number.is_integer() and abs(number) < 2**53)


def precision(items: int) -> int:
    """Rounding is taken to explain an error of one part in this many. Longer sums err more."""
    return 2**50 // max(items, 16)


def lift(size: int, items: int) -> int:
    """A function of a bundle's size whose marginals are at least 1, and fall by 1 with each item.

    So a valuation that misses the axioms by at most d meets them exactly with d times this added.
    """
    return size * (2 * items + 1 - size) // 2
