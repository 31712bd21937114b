"""The extreme equilibria of a game of two agents: found by nashpy, and confirmed exactly."""

from fractions import Fraction

import numpy as np

from hsgcheck.concepts.rules import Mixed
from hsgcheck.models.skill_games.model import Game

MAX_COALITIONS = 7


def extreme_equilibria(game: Game) -> tuple[Mixed, ...] | None:
    """Every equilibrium is a mixture of these. None for other games, or for too many labels."""
    labels = game.coalitions
    if len(game.agents) != 2 or labels > MAX_COALITIONS:
        return None
    if labels == 1:
        return (((Fraction(1),),) * 2,)
    import nashpy

    # Only whether company pays matters, so nashpy's floats see nothing but 1, 2 and 3.
    changes = (game.utility([0, 0], agent) - game.utility([0, 1], agent) for agent in range(2))
    payoffs = [2 + ((change > 0) - (change < 0)) * np.eye(labels) for change in changes]
    found = {
        tuple(tuple(Fraction(p).limit_denominator(labels) for p in strategy) for strategy in pair)
        for pair in nashpy.Game(*payoffs).vertex_enumeration()
    }
    if any(game._solvers().nash_gap(profile).gap for profile in found):
        raise RuntimeError("nashpy gave a profile that is not an equilibrium")
    return tuple(sorted(found, reverse=True))
