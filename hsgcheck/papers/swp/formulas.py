"""The paper's formulas, in exact arithmetic."""

import math
from fractions import Fraction

from hsgcheck import Problem, exp, log, power, sqrt
from hsgcheck.authoring import Exact, recorded

ALPHA = 1 - exp(-1)
BELOW_ALPHA = Fraction(632, 1000)  # rational, so that a claim stays linear in the values


def sizes(problem: Problem) -> tuple[int, int]:
    return len(problem.agents), len(problem.items)


def largest_epsilon(agents: int, items: int) -> Fraction:
    """Theorem 4.2's limit on the noise, which is also the step 1/K."""
    return Fraction(1, (agents * items) ** 2)


def printed_delta(agents: int, items: int) -> Fraction:
    """The factor of the noise in Theorem 4.2: (4MN + N)(1 - 1/M)."""
    return (4 * agents * items + items) * (agents - 1) * Fraction(1) / agents


def printed_eta(agents: int, items: int) -> int:
    """Theorem 4.2's number of queries."""
    return (agents * items) ** 8


def printed_plays(agents: int, rounds: int, delta: float, eta: float) -> int:
    """Section 5.1's m, and at least 1."""
    best = (delta * rounds * agents / eta) ** (2 / 3) * math.log(rounds) ** (1 / 3) / 2
    return max(math.ceil(best), 1)


def concluded_delta(agents: int, items: int) -> int:
    """The factor in Theorem 4.2's last sentence."""
    return 4 * agents * items + 2 * agents


def radius(plays: Exact, rounds: int) -> Fraction:
    return sqrt(log(rounds) / (2 * plays))


def regret_bound(agents: int, items: int, rounds: int) -> Fraction:
    """Eq 2 with the constant 1, and C = M."""
    delta, eta = printed_delta(agents, items), printed_eta(agents, items)
    return power(recorded((delta * agents * rounds) ** 2 * eta) * log(rounds), Fraction(1, 3))
