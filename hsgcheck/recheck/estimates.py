"""Primitives about estimates, which need no instance."""

import math
from collections.abc import Sequence
from fractions import Fraction

from hsgcheck.recheck import numbers
from hsgcheck.recheck.numbers import fraction, require, span, whole


def miss_probability(
    max_utility: object, chance: object, rounds: object, delta: object
) -> Fraction:
    """How likely Eq 4 is to miss at some round, for n = q = 1 and a reward of u_max or 0."""
    size, p, horizon = fraction(max_utility), fraction(chance), whole(rounds, 1, 300)
    require(size > 0 and 0 <= p <= 1 and 0 < fraction(delta) <= 1, "a parameter is out of range")
    logarithm = numbers.log(span(8 * horizon / fraction(delta)))
    unmissed = {0: Fraction(1)}  # by the number of rewards of u_max so far
    for plays in range(1, horizon + 1):
        unmissed = {
            wins: unmissed.get(wins, 0) * (1 - p) + unmissed.get(wins - 1, 0) * p
            for wins in range(plays + 1)
            if numbers.sign(
                numbers.subtract(logarithm, span(plays * (size * wins / plays - size * p) ** 2))
            )
            >= 0
        }
    return 1 - sum(unmissed.values(), Fraction())


def algorithm_2(
    estimates: Sequence[Sequence[object]], start: Sequence[object], epsilon: object, last: object
) -> tuple[list[int], bool]:
    """Algorithm 2 line by line: its last profile, and whether it returned that profile."""
    rows = [[fraction(estimate) for estimate in row] for row in estimates]
    profile = [whole(label, 0, len(row) - 1) for label, row in zip(start, rows, strict=True)]
    for _ in range(whole(last, 0, 10**5) + 1):
        gains = [max(row) - row[label] for row, label in zip(rows, profile, strict=True)]
        if max(gains) <= fraction(epsilon):
            return profile, True
        mover = gains.index(max(gains))
        profile[mover] = rows[mover].index(max(rows[mover]))
    return profile, False


def algorithm_2_returns(
    estimates: Sequence[Sequence[object]], start: Sequence[object], epsilon: object, last: object
) -> bool:
    return algorithm_2(estimates, start, epsilon, last)[1]


def algorithm_2_shortfall(
    estimates: Sequence[Sequence[object]], start: Sequence[object], epsilon: object, last: object
) -> Fraction:
    """The most that any agent's estimate in the last profile is below its best estimate."""
    profile, _ = algorithm_2(estimates, start, epsilon, last)
    rows = zip(estimates, profile, strict=True)
    return max(max(map(fraction, row)) - fraction(row[label]) for row, label in rows)


def binomial_mass(trials: object, chance: object, least: object, most: object) -> Fraction:
    """The probability of from `least` to `most` successes."""
    n, p, low, high = whole(trials, 1, 5000), fraction(chance), fraction(least), fraction(most)
    require(0 <= p <= 1 and p.denominator <= 1000, "a chance is out of range")
    inside = (k for k in range(n + 1) if low <= k <= high)
    return sum((math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in inside), Fraction())


PRIMITIVES = (binomial_mass, miss_probability, algorithm_2_returns, algorithm_2_shortfall)
