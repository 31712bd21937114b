"""Hypothesis strategies for skill games. They shrink to few agents and small values."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from hypothesis import strategies as st

from hsgcheck.checking.strategies import task_values
from hsgcheck.exact import NumberLike
from hsgcheck.masks import mask_of
from hsgcheck.models.skill_games.generate import skill_names
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.sharing import Sharing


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
    values: Sequence[NumberLike] | st.SearchStrategy[NumberLike] | None = None,
    unheld_skills: bool = False,
    sharing: str | Sharing | None = None,
) -> Game:
    """A strategy for skill games in which no two tasks need the same skills.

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
    named = [(skill_names(needs), value) for needs, value in tasks]
    return Game(map(skill_names, agents), named, labels, sharing=sharing)
