"""Sets as bit masks."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from hsgcheck.errors import InputError

MAX_UNCERTAIN = 20


def bits(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(positions: Iterable[int]) -> int:
    return sum({1 << position for position in positions})


def independent_chances(given: Iterable[Fraction]) -> dict[int, Fraction]:
    """The distribution of a set that has each position independently, with the chance given."""
    shares = list(given)
    if sum(0 < share < 1 for share in shares) > MAX_UNCERTAIN:
        raise InputError(f"an exact mean over sets is limited to {MAX_UNCERTAIN} uncertain members")
    chances = {0: Fraction(1)}
    for place, share in enumerate(shares):
        options = [(bit, p) for bit, p in ((0, 1 - share), (1 << place, share)) if p]
        chances = {b | bit: chance * p for b, chance in chances.items() for bit, p in options}
    return chances
