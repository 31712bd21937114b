"""All hedonic skill games within some bounds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any, ClassVar, Self

import numpy as np

from hsgcheck.checking import traced_solvers  # noqa: F401  (it registers with the solvers)
from hsgcheck.checking.domains import Size, ValuedDomain, listed_values, traced
from hsgcheck.checking.probe import Constraint
from hsgcheck.checking.skill_structures import skill_sets, skill_structures
from hsgcheck.checking.traced_game import TracedGame
from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_whole
from hsgcheck.games.generate import random_game, skill_names
from hsgcheck.games.model import Game
from hsgcheck.games.variant import Sharing, with_sharing

MAX_AGENTS, MAX_SKILLS, MAX_TASKS = 16, 6, 63
GRID_VALUES, GRID_TASKS = (1, 2, 3, Fraction(1, 2)), 2

traced.register(Game, TracedGame)


@dataclass(frozen=True)
class GameFamily:
    """Fixed agents and q, with one value per possible task. A value of 0 leaves the task out."""

    agents: tuple[int, ...]
    tasks: tuple[int, ...]
    coalitions: int
    most_parts: int | None
    sharing: Sharing | None = None

    @property
    def start(self) -> tuple[Fraction, ...]:
        places = range(len(self.tasks))
        return tuple(Fraction(j + 1 if j < (self.most_parts or 0) else 0) for j in places)

    @property
    def constraints(self) -> Sequence[Constraint]:
        return [((0, *[1] * len(self.tasks)), ">")]

    @cached_property
    def _with_all_tasks(self) -> Game:
        return self.instance([Fraction(1)] * len(self.tasks))

    def symbolic(self, values: Sequence[Fraction]) -> TracedGame:
        return TracedGame(self._with_all_tasks.with_values(values), symbolic=True)

    def instance(self, values: Sequence[Fraction]) -> Game:
        tasks = [(skill_names(needs), v) for needs, v in zip(self.tasks, values, strict=True) if v]
        return with_sharing(
            Game(map(skill_names, self.agents), tasks, self.coalitions), self.sharing
        )


@dataclass(frozen=True, kw_only=True)
class Games(ValuedDomain):
    """Games with at most `agents` agents, `skills` skills and `tasks` tasks.

    `coalitions` is q, or None for every q from `least_coalitions` to n. `values` limits the task
    values to a list. `where` is a filter, and `sharing` replaces Eq 1.
    Tasks need different skill sets, as two that need the same act as one. A statement that
    singles out an agent or a skill by its position or name needs `up_to_renaming=False`.
    """

    BOUNDS: ClassVar[frozenset[str]] = frozenset({"agents", "skills", "tasks", "values"})
    UNIT: ClassVar[str] = "game"
    FAMILY: ClassVar[str] = "skill structure"
    VALUES: ClassVar[str] = "all positive values of distinct tasks"
    ORDER: ClassVar[str] = "agents, then skills, then tasks"

    agents: int = 4
    skills: int = 3
    tasks: int | None = None
    coalitions: int | None = None
    least_coalitions: int = 1
    singleton_agents: bool = False
    singleton_tasks: bool = False
    sharing: Sharing | None = None

    def configured(self, settings: Mapping[str, Any]) -> Self:
        checked = dict(settings)
        limits = {"agents": MAX_AGENTS, "skills": MAX_SKILLS, "tasks": MAX_TASKS}
        for name, most in (
            limits | dict.fromkeys(("coalitions", "least_coalitions"), MAX_AGENTS)
        ).items():
            if checked[name] is not None or name not in ("tasks", "coalitions"):
                with located(name):
                    checked[name] = to_whole(checked[name], 1, most)
        checked["values"] = listed_values(checked["values"], positive=True)
        return replace(self, **checked)

    def describe(self) -> str:
        least = f"{self.least_coalitions} ≤ " if self.least_coalitions > 1 else ""
        parts = {
            "singleton agents": self.singleton_agents,
            "singleton tasks": self.singleton_tasks,
            f"n ≤ {self.agents}, k ≤ {self.skills}": True,
            f"m ≤ {self.tasks}": self.tasks,
            f"q = {self.coalitions}" if self.coalitions else f"{least}q ≤ n": True,
            "another sharing rule": self.sharing,
            "filtered": self.where,
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    def contains(self, instance: Any) -> bool:
        return (
            isinstance(instance, Game)
            and instance.coalitions in self.coalition_counts(len(instance.agents))
            and len(instance.agents) <= self.agents
            and len(instance.skills) <= self.skills
            and 0 < len(instance.tasks) <= (self.tasks or MAX_TASKS)
            and all(
                task.value in self.values if self.values else task.value > 0
                for task in instance.tasks
            )
            and not (self.singleton_agents and any(len(a.skills) > 1 for a in instance.agents))
            and not (self.singleton_tasks and any(len(t.skills) > 1 for t in instance.tasks))
        )

    def adopted(self, instance: Any) -> Any:
        return with_sharing(instance, self.sharing)

    @property
    def has_own_rules(self) -> bool:
        return self.sharing is not None

    def coalition_counts(self, agents: int) -> range:
        """The paper requires q <= n."""
        if self.coalitions:
            return range(self.coalitions, min(self.coalitions, agents) + 1)
        return range(self.least_coalitions, agents + 1)

    def families(self) -> Iterator[Size]:
        for agents, skills in product(range(1, self.agents + 1), range(1, self.skills + 1)):
            yield Size(f"n = {agents}, k = {skills}", self._families(agents, skills))

    def _families(self, agents: int, skills: int) -> Iterator[GameFamily]:
        tasks = tuple(skill_sets(skills, self.singleton_tasks))
        most = min(self.tasks or len(tasks), len(tasks))
        for coalitions in self.coalition_counts(agents):
            for held in skill_structures(
                agents, skills, self.singleton_agents, self.up_to_renaming
            ):
                yield GameFamily(held, tasks, coalitions, most, self.sharing)

    def _grid_tasks(self) -> int:
        return self.tasks or (self.skills if self.singleton_tasks else GRID_TASKS)

    def describe_grid(self) -> str:
        values = f"values in {{{', '.join(map(str, self.values or GRID_VALUES))}}}"
        return values if self.tasks or self.singleton_tasks else f"m ≤ {GRID_TASKS}, {values}"

    def sizes(self) -> Iterator[Size]:
        return (Size(name, self._on_grid(families)) for name, families in self.families())

    def _on_grid(self, families: Any) -> Iterator[Game]:
        listed = list(families)
        for count in range(1, self._grid_tasks() + 1):
            for values, family in product(
                product(self.values or GRID_VALUES, repeat=count), listed
            ):
                for chosen in combinations(family.tasks, count):
                    yield replace(family, tasks=chosen).instance(values)

    def strategy(self) -> Any:
        from hsgcheck.checking.strategies import games

        return games(
            min_agents=self.coalitions or self.least_coalitions,
            max_agents=self.agents,
            max_skills=self.skills,
            max_tasks=self.tasks,
            coalitions=self.coalitions,
            min_coalitions=self.least_coalitions,
            singleton_agents=self.singleton_agents,
            singleton_tasks=self.singleton_tasks,
            values=self.values,
        ).map(self.adopted)

    def sample(self, rng: np.random.Generator) -> Game:
        """A random game in which some task can be performed. The filter is not applied."""
        fewest = self.coalitions or max(self.least_coalitions, min(2, self.agents))
        if fewest > self.agents:
            raise InputError(f"no game has q >= {fewest} and n <= {self.agents}")
        while True:
            agents = int(rng.integers(fewest, self.agents + 1))
            counts = self.coalition_counts(agents)
            game = random_game(
                agents,
                self.skills,
                int(rng.integers(1, (self.tasks or self.skills) + 1)),
                int(rng.choice([q for q in counts if q > 1] or counts)),
                singleton_agents=self.singleton_agents,
                singleton_tasks=self.singleton_tasks,
                seed=rng,
            )
            if self.values:
                game = game.with_values(
                    self.values[int(rng.integers(len(self.values)))] for _ in game.tasks
                )
            if game.max_utility > 0:
                return self.adopted(game)
