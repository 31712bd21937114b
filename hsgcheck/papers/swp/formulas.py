"""The paper's formulas, in exact arithmetic."""

from fractions import Fraction
from typing import Any

from hsgcheck import Problem, exp, log, sqrt
from hsgcheck.learning.repeated_allocation.ma_cmab import printed_delta, printed_eta
from hsgcheck.symbolic.quantities import Quantity, quantity

ALPHA = 1 - exp(-1)
BELOW_ALPHA = Fraction(632, 1000)  # rational, so that a claim stays linear in the values


def sizes(problem: Problem) -> tuple[int, int]:
    return len(problem.agents), len(problem.items)


def largest_epsilon(agents: int, items: int) -> Fraction:
    """Theorem 4.2's limit on the noise, which is also the step 1/K."""
    return Fraction(1, (agents * items) ** 2)


def concluded_delta(agents: Any, items: Any) -> Any:
    """The factor in Theorem 4.2's last sentence."""
    return 4 * agents * items + 2 * agents


def radius(plays: Any, rounds: Any) -> Quantity:
    return sqrt(log(rounds) / (2 * plays))


def regret_bound(agents: int, items: int, rounds: int) -> Quantity:
    """Eq 2 with the constant 1, and C = M."""
    delta, eta = printed_delta(agents, items), printed_eta(agents, items)
    return (quantity((delta * agents * rounds) ** 2 * eta) * log(rounds)) ** Fraction(1, 3)
