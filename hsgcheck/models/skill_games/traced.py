"""The skill game of a traced run.

Whatever shows the order of agents or tasks, or the names of skills, is recorded.
"""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from fractions import Fraction
from functools import cached_property
from math import inf, prod
from typing import Any, TypeVar, cast

from hsgcheck.concepts.game import AnyGame
from hsgcheck.concepts.rules import Mixed
from hsgcheck.concepts.traced import Traced
from hsgcheck.exact import over_common_denominator
from hsgcheck.models.skill_games.model import Agent, Game, Task
from hsgcheck.models.skill_games.rules import SkillRules
from hsgcheck.models.skill_games.solvers.deviations import mixed_terms
from hsgcheck.models.skill_games.solvers.gap import expected_table
from hsgcheck.models.skill_games.structure import Structure
from hsgcheck.symbolic.orders import Watched
from hsgcheck.symbolic.probe import Aspect, current, primitive
from hsgcheck.symbolic.quantities import Linear, quantity

T = TypeVar("T")


def _revealing(field: str, aspect: Aspect) -> property:
    def read(self: object) -> object:
        current().read.add(aspect)
        return vars(self)[field]

    return property(read, lambda self, value: vars(self).update({field: value}))


def _watched_form(plain: type[T], order: Aspect) -> type[T]:
    """An Agent or a Task whose skills reveal their naming, and whose name reveals its position."""

    def unwatched(self: Any) -> T:
        return plain(*(getattr(self, field.name) for field in fields(self)))

    members = {
        "skills": _revealing("skills", "skills"),
        "name": _revealing("name", order),
        "__eq__": lambda self, other: other == unwatched(self),
        "__hash__": plain.__hash__,
    }
    return type(plain.__name__, (plain,), members)


_Agent, _Task = _watched_form(Agent, "agents"), _watched_form(Task, "tasks")


class TracedSkillRules(SkillRules):
    """With variables, task j's value is variable j."""

    def __init__(self, game: Game, has_variables: bool) -> None:
        super().__init__(game.structure, game.coalitions, game.whole_values, game._rules)
        self._game, self.has_variables = game, has_variables

    def worth(self, portions: Sequence[int], denominator: int) -> Fraction:
        if self.has_variables:
            return cast(Fraction, Linear((0, *portions), denominator))
        return cast(Fraction, quantity(super().worth(portions, denominator)))

    def task_values(self) -> list[Fraction]:
        places = range(len(self.structure.tasks))
        return [self.worth([j == k for k in places], 1) for j in places]

    def expected_payoffs(self, strategies: Mixed) -> list[list[Fraction]]:
        """By the plain solver's kernel, run uncompiled on quantities."""
        structure = self.structure
        if not structure.by_equation_1:
            return super().expected_payoffs(strategies)
        pots: dict[int, Fraction] = {}
        for needs, value in zip(structure.tasks, self.task_values(), strict=True):
            pots[needs] = pots.get(needs, 0) + value / (needs.bit_count() * structure.holder_scale)
        chance, certain = zip(*map(over_common_denominator, strategies), strict=True)
        table = expected_table(self._game, mixed_terms(structure, pots), inf, chance, certain)
        rows = zip(table, certain, strict=True)
        return [[u * Fraction(own, prod(certain)) for u in row] for row, own in rows]


class TracedGame(Traced, Game):
    """With variables, a task of value 0 counts as absent."""

    _tried: Game
    _rules: TracedSkillRules

    def __init__(self, game: Game, has_variables: bool = False) -> None:
        self._tried, self._coalitions, self._sharing = game, game.coalitions, game.sharing
        self._rules = TracedSkillRules(game, has_variables)
        if callable(game.sharing):
            current().read.add("skills")  # the rule is given their names

    @property
    def structure(self) -> Structure:  # type: ignore[override]
        return self._plain().structure

    @property
    def whole_values(self) -> tuple[list[int], int]:
        return self._plain().whole_values

    def with_values(self, values: Iterable[Fraction]) -> Game:
        return self._plain().with_values(values)

    def _identity(self) -> tuple[object, ...]:
        return self._plain()._identity()

    @cached_property
    def agents(self) -> tuple[Agent, ...]:
        if not self._rules.has_variables:
            return self._tried.agents
        agents = (_Agent(agent.skills, agent.name) for agent in self._tried.agents)
        return Watched(agents, "agents", separable=True)

    @property
    def agent_names(self) -> Sequence[str]:
        return self._tried.agent_names

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        values = (self._named(x, "value", j) for j, x in enumerate(self._rules.task_values()))
        pairs = list(zip(self._tried.tasks, values, strict=True))
        if not self._rules.has_variables:
            return tuple(Task(task.skills, value, task.name) for task, value in pairs)
        with primitive():
            present = [(task.skills, value) for task, value in pairs if value > 0]
        tasks = (_Task(*task, str(number)) for number, task in enumerate(present, 1))
        return Watched(tasks, "tasks", separable=True)

    @property
    def skills(self) -> tuple[str, ...]:
        skills = self._tried.skills
        return Watched(skills, "skills") if self._rules.has_variables else skills

    def share(self, members: int, agent: int) -> Fraction:
        current().read.add("agents")
        return super().share(members, agent)

    def coalition_value(self, members: Iterable[int]) -> Fraction:
        listed = list(members)
        if set(listed) != set(range(len(self.agents))):
            current().read.add("agents")
        return self._named(super().coalition_value(listed), "coalition_value", listed)

    max_utility = AnyGame.max_utility  # Game's own search needs the actual values
