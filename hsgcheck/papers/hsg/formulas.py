"""The paper's formulas, in exact arithmetic."""

from fractions import Fraction

from hsgcheck import Game, log, sqrt
from hsgcheck.authoring import Exact, recorded

DELTA = Fraction(1, 10)  # of the experiments
EPSILON = Fraction(1, 10)  # scaling the task values turns it into any other


def confidence_term(agents: int, rounds: int, delta: Fraction) -> Fraction:
    """4 (n^2 + 1) T / delta, whose logarithm Eq 4 takes."""
    return 4 * (agents**2 + 1) * recorded(rounds) / delta


def bonus(agents: int, rounds: int, delta: Fraction, plays: int = 1) -> Fraction:
    """Eq 4."""
    return sqrt(agents**3 * log(confidence_term(agents, rounds, delta)) / plays)


def regret_bound(agents: int, rounds: int, delta: Fraction) -> Fraction:
    """Theorem 2 with the constant 1."""
    horizon = recorded(rounds)
    return sqrt(agents**3 * horizon * log(agents**2 * horizon / delta)) * (sqrt(agents**3) + 1)


def step_bound(game: Game, epsilon: Exact) -> Fraction:
    """n u_max / epsilon, whose ceiling bounds the steps of Theorem 1 and Algorithm 2."""
    return len(game.agents) * game.max_utility / epsilon
