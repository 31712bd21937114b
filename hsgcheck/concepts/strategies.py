"""Hypothesis strategies for the profiles of any game."""

from fractions import Fraction

from hypothesis import strategies as st

from hsgcheck.concepts.game import AnyGame
from hsgcheck.concepts.profiles import Profile
from hsgcheck.concepts.rules import Mixed


def profiles(game: AnyGame) -> st.SearchStrategy[Profile]:
    """Pure profiles of the game: a label, or an action, per agent."""
    space = game._rules.space
    return st.tuples(*(st.sampled_from(space.options(agent)) for agent in space.agents))


def mixed_profiles(game: AnyGame) -> st.SearchStrategy[Mixed]:
    """Rational mixed profiles of the game. They shrink towards pure ones."""
    space = game._rules.space
    return st.tuples(*(_distributions(len(space.options(agent))) for agent in space.agents))


def _distributions(options: int) -> st.SearchStrategy[tuple[Fraction, ...]]:
    def leaning(favourite: int, weights: list[int]) -> tuple[Fraction, ...]:
        total = sum(weights) + 1
        return tuple(Fraction(w + (place == favourite), total) for place, w in enumerate(weights))

    weights = st.lists(st.integers(0, 6), min_size=options, max_size=options)
    return st.builds(leaning, st.integers(0, options - 1), weights)
