"""Hypothesis strategies for skill games. They shrink to few agents and small values."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import or_
from typing import Any

from hypothesis import strategies as st

from hsgcheck.checking.strategies import task_values
from hsgcheck.concepts.profiles import Profile
from hsgcheck.masks import mask_of
from hsgcheck.models.skill_games.generate import skill_names
from hsgcheck.models.skill_games.model import Game


@st.composite
def games(
    draw: st.DrawFn,
    *,
    min_agents: int = 1,
    max_agents: int = 5,
    max_skills: int = 3,
    max_tasks: int | None = None,
    coalitions: int | None = None,
    min_coalitions: int = 1,
    singleton_agents: bool = False,
    singleton_tasks: bool = False,
    values: Sequence[Any] | st.SearchStrategy[Any] | None = None,
    unheld_skills: bool = False,
) -> Game:
    """Games in which no two tasks need the same skills.

    Every skill has a holder, unless `unheld_skills` lets tasks need any.
    """

    def skill_set(singleton: bool) -> st.SearchStrategy[int]:
        if singleton:
            return st.integers(0, max_skills - 1).map(lambda skill: 1 << skill)
        return st.lists(st.integers(0, max_skills - 1), min_size=1, max_size=2 * max_skills).map(
            mask_of
        )

    fewest = max(min_agents, coalitions or min_coalitions)
    agents = draw(st.lists(skill_set(singleton_agents), min_size=fewest, max_size=max_agents))
    held = (1 << max_skills) - 1 if unheld_skills else reduce(or_, agents)
    if not isinstance(values, st.SearchStrategy):
        values = task_values() if values is None else st.sampled_from(values)
    # A task is drawn apart from the agents and then cut to fit, so each shrinks on its own.
    fitted = skill_set(singleton_tasks).map(lambda needs: needs & held or held & -held)
    tasks = list(
        dict(draw(st.lists(st.tuples(fitted, values), min_size=1, max_size=max_tasks))).items()
    )
    labels = coalitions or draw(st.integers(min_coalitions, len(agents)))
    return Game(map(skill_names, agents), [(skill_names(needs), v) for needs, v in tasks], labels)


def profiles(game: Game) -> st.SearchStrategy[Profile]:
    """Pure profiles of the game."""
    return st.tuples(*[st.integers(0, game.coalitions - 1)] * len(game.agents))


def mixed_profiles(game: Game) -> st.SearchStrategy[tuple[tuple[Fraction, ...], ...]]:
    """Rational mixed profiles of the game. They shrink towards pure ones."""

    def strategy(favourite: int, weights: list[int]) -> tuple[Fraction, ...]:
        total = sum(weights) + 1
        return tuple(Fraction(w + (label == favourite), total) for label, w in enumerate(weights))

    labels = game.coalitions
    weights = st.lists(st.integers(0, 6), min_size=labels, max_size=labels)
    return st.tuples(*[st.builds(strategy, st.integers(0, labels - 1), weights)] * len(game.agents))
