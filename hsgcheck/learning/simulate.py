"""`simulate`, for either kind of instance."""

from typing import Any

from hsgcheck.concepts.game import AnyGame, require_game
from hsgcheck.models.welfare.model import Problem


def simulate(instance: AnyGame | Problem, learner: Any = None, **settings: Any) -> Any:
    """Play `learner`, a built-in's name or a class, and score it with exact oracles.

    The settings are `rounds`, `runs`, `noise`, `noise_model`, `seed` and `trace`, and those in
    docs/learning.md for a game (default learner "ucb-ne") or a problem ("ma-cmab").
    """
    if isinstance(instance, Problem):
        from hsgcheck.learning.repeated_allocation.allocators import simulate_allocation

        return simulate_allocation(instance, learner or "ma-cmab", **settings)
    from hsgcheck.learning.repeated_games.play import simulate_game

    return simulate_game(require_game(instance)._plain(), learner or "ucb-ne", **settings)
