"""The Hypothesis strategy for games of any model."""

from collections.abc import Sequence
from fractions import Fraction
from typing import overload

from hypothesis import strategies as st

from hsgcheck.checking.registry import DEFAULT_MODEL
from hsgcheck.models.interface.domain import ModelGames
from hsgcheck.models.interface.game import ModelGame
from hsgcheck.models.interface.model import Model
from hsgcheck.models.interface.strategies import games_in
from hsgcheck.models.skill_games import strategies as skill_games
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.sharing import Sharing

Values = Sequence[Fraction | int | str] | st.SearchStrategy[Fraction]


@overload
def games(
    *,
    min_agents: int = 1,
    max_agents: int = 5,
    max_skills: int = 3,
    max_tasks: int | None = None,
    coalitions: int | None = None,
    min_coalitions: int = 1,
    singleton_agents: bool = False,
    singleton_tasks: bool = False,
    unheld_skills: bool = False,
    values: Values | None = None,
    sharing: str | Sharing | None = None,
) -> st.SearchStrategy[Game]: ...
@overload
def games(
    *,
    model: str | type[Model],
    min_agents: int = 1,
    max_agents: int = 5,
    coalitions: int | None = None,
    values: Sequence[Fraction | int | str] | None = None,
) -> st.SearchStrategy[ModelGame]: ...
def games(*, model=DEFAULT_MODEL, min_agents=1, max_agents=5, **bounds):  # type: ignore[no-untyped-def]
    """Skill games, or games of a `model`. They shrink to few agents and small whole values.

    In a skill game no two tasks need the same skills, and every skill has a holder unless
    `unheld_skills` is set.
    """
    if model == DEFAULT_MODEL:
        return skill_games.games(min_agents=min_agents, max_agents=max_agents, **bounds)
    domain = ModelGames(model=model, agents=max_agents, **bounds)
    sizes = domain.configured(domain.settings("standard")).families()
    return games_in([f for size in sizes for f in size.members if f.plan.agents >= min_agents])
