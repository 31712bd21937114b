"""The paper's formulas, in exact arithmetic."""

from fractions import Fraction
from typing import Any

from hsgcheck import log, sqrt
from hsgcheck.symbolic.quantities import Quantity, quantity

DELTA = Fraction(1, 10)  # of the experiments
EPSILON = Fraction(1, 10)  # scaling the task values turns it into any other


def confidence_term(agents: Any, rounds: Any, delta: Any) -> Quantity:
    """4 (n^2 + 1) T / delta, whose logarithm Eq 4 takes."""
    return 4 * (agents**2 + 1) * quantity(rounds) / delta


def bonus(agents: Any, rounds: Any, delta: Any, plays: Any = 1) -> Quantity:
    """Eq 4."""
    return sqrt(agents**3 * log(confidence_term(agents, rounds, delta)) / plays)


def regret_bound(agents: int, rounds: int, delta: Any) -> Quantity:
    """Theorem 2 with the constant 1."""
    horizon = quantity(rounds)
    return sqrt(agents**3 * horizon * log(agents**2 * horizon / delta)) * (sqrt(agents**3) + 1)


def step_bound(game: Any, epsilon: Any) -> Any:
    """n u_max / epsilon, whose ceiling bounds the steps of Theorem 1 and Algorithm 2."""
    return len(game.agents) * game.max_utility / epsilon
