"""Hypothesis strategies, valid by construction. They shrink to few agents and small values."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from hsgcheck.checking.skill_structures import skill_sets
from hsgcheck.games.generate import skill_names
from hsgcheck.games.model import Game
from hsgcheck.games.profiles import Profile


def task_values() -> st.SearchStrategy[Fraction]:
    """Mostly small whole numbers, which make ties, and some large or fractional ones."""
    fractions = st.builds(Fraction, st.integers(1, 1000), st.integers(1, 20))
    return st.integers(1, 12).map(Fraction) | fractions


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
) -> Game:
    """Games in which every skill has a holder, and no two tasks need the same skills."""
    held = st.sampled_from(skill_sets(max_skills, singleton_agents))
    fewest = max(min_agents, coalitions or min_coalitions)
    agents = draw(st.lists(held, min_size=fewest, max_size=max_agents))
    possible = [
        needs
        for needs in skill_sets(max_skills, singleton_tasks)
        if all(
            any(agent >> skill & 1 for agent in agents)
            for skill in range(max_skills)
            if needs >> skill & 1
        )
    ]
    if not isinstance(values, st.SearchStrategy):
        values = task_values() if values is None else st.sampled_from(values)
    task = st.tuples(st.sampled_from(possible), values)
    tasks = draw(st.lists(task, min_size=1, max_size=max_tasks, unique_by=lambda pair: pair[0]))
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
