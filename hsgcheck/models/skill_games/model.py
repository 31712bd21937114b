"""The hedonic skill game and its utilities (Eq 1)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from operator import mul
from typing import Any

from hsgcheck.concepts.profiles import Move, Profile, members_of, partitions
from hsgcheck.errors import InputError, located
from hsgcheck.exact import over_common_denominator, to_fraction, to_whole
from hsgcheck.listing import Listing
from hsgcheck.models.skill_games.shapes import shapes
from hsgcheck.models.skill_games.structure import Structure
from hsgcheck.notebook import Displayed

LIMITS = {"agents": 500, "coalitions": 500, "skills": 500, "tasks": 20_000}


@dataclass(frozen=True)
class Agent:
    skills: frozenset[str]
    name: str = ""


@dataclass(frozen=True)
class Task:
    skills: frozenset[str]
    value: Fraction
    name: str = ""


class Game(Displayed):
    """Agents with skills pick one of `coalitions` (q) labels and share what their coalition earns.

    >>> chase = Game([["a"], ["a", "b"]], [(["a", "b"], 1)], coalitions=2)
    >>> chase.utilities([0, 0])
    (Fraction(1, 4), Fraction(3, 4))
    """

    def __init__(
        self,
        agents: Iterable[Agent | Iterable[str]],
        tasks: Iterable[Task | tuple[Iterable[str], Any]],
        coalitions: int | None = None,
    ) -> None:
        self._agents = tuple(_agent(index, agent) for index, agent in enumerate(agents))
        self._tasks = tuple(_task(index, task) for index, task in enumerate(tasks))
        owners: tuple[Agent | Task, ...] = (*self._agents, *self._tasks)
        self._skills = tuple(sorted(frozenset().union(*(owner.skills for owner in owners))))
        if not self._agents:
            raise InputError("agents: a game needs at least one agent")
        sized = {"agents": self._agents, "tasks": self._tasks, "skills": self._skills}
        for field, items in sized.items():
            if len(items) > LIMITS[field]:
                raise InputError(f"{field}: {len(items):,} is past the limit of {LIMITS[field]:,}")
        with located("coalitions"):
            labels = len(self._agents) if coalitions is None else coalitions
            self._coalitions = to_whole(labels, 1, LIMITS["coalitions"])
        bit = {skill: 1 << index for index, skill in enumerate(self._skills)}
        masks = tuple([sum(map(bit.__getitem__, owner.skills)) for owner in owners])
        self.structure = Structure(masks[: len(self._agents)], masks[len(self._agents) :])

    @property
    def agents(self) -> tuple[Agent, ...]:
        return self._agents

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self._tasks

    @property
    def skills(self) -> tuple[str, ...]:
        return self._skills

    @property
    def coalitions(self) -> int:
        return self._coalitions

    @cached_property
    def whole_values(self) -> tuple[list[int], int]:
        """The task values as integers, and the denominator they share."""
        return over_common_denominator(task.value for task in self.tasks)

    def derived(self, function: Callable[["Game"], Any]) -> Any:
        """`function(self)`, worked out once."""
        known = vars(self).setdefault("_derived", {})
        if function not in known:
            known[function] = function(self)
        return known[function]

    def with_values(self, values: Iterable[Fraction]) -> "Game":
        """The same game with other task values. It shares what was worked out from the skills."""
        game = object.__new__(type(self))
        game._agents, game._skills, game._coalitions = self._agents, self._skills, self._coalitions
        game.structure = self.structure
        game._tasks = tuple(
            Task(task.skills, value, task.name)
            for task, value in zip(self._tasks, values, strict=True)
        )
        return game

    def profile(self, labels: Iterable[object]) -> Profile:
        """`labels` as a profile of this game, or an error that names the agent at fault."""
        profile: tuple[Any, ...] = tuple(labels)
        self.require_one_per_agent(profile)
        if all(type(label) is int and 0 <= label < self.coalitions for label in profile):
            return profile
        return tuple(self.label(agent, label) for agent, label in enumerate(profile))

    def label(self, agent: int, label: object) -> int:
        with located(f"label of agent {self.agents[agent].name}"):
            return to_whole(label, 0, self.coalitions - 1)

    def require_one_per_agent(self, entries: Sequence[object]) -> None:
        if len(entries) != len(self.agents):
            raise InputError(
                f"a profile needs one entry per agent: {len(self.agents)}, not {len(entries)}"
            )

    def shapes(self) -> list[Profile]:
        """One profile per partition up to swapping agents of equal skills."""
        return shapes(self.structure.agents, self.coalitions)

    def profiles(self) -> Iterator[Profile]:
        """All q^n pure profiles."""
        return Listing(partial(product, range(self.coalitions), repeat=len(self.agents)))

    def partitions(self) -> Iterator[Profile]:
        """One profile per partition. Labels are interchangeable, so these stand for all."""
        return Listing(partial(partitions, len(self.agents), self.coalitions))

    def moves(self, profile: Iterable[int]) -> list[Move]:
        """Every change of label by one agent."""
        before = self.profile(profile)
        return [
            Move(before, agent, label)
            for agent, current in enumerate(before)
            for label in range(self.coalitions)
            if label != current
        ]

    def utility(self, profile: Iterable[int], agent: int) -> Fraction:
        """u_i(x), where `agent` is a position in `agents`."""
        labels = self.profile(profile)
        return self.share(members_of(labels, labels[agent]), agent)

    def utilities(self, profile: Iterable[int]) -> tuple[Fraction, ...]:
        labels = self.profile(profile)
        return tuple(self.utility(labels, agent) for agent in range(len(labels)))

    def welfare(self, profile: Iterable[int]) -> Fraction:
        """SW(x), the sum of the utilities."""
        first, *others = self.utilities(profile)
        return sum(others, first)

    def gain(self, move: Move) -> Fraction:
        """What the moving agent gains."""
        before, agent = self.profile(move.profile), move.agent
        joined = members_of(self.profile(move.after), move.label)
        return self.share(joined, agent) - self.share(members_of(before, before[agent]), agent)

    def gap(self, profile: Iterable[int]) -> Fraction:
        """The most that one agent can gain by changing its label. It is 0 at an equilibrium."""
        gains = (
            self.share(joined, agent) - self.share(left, agent)
            for agent, left, joined in self._distinct_moves(self.profile(profile))
        )
        return max([Fraction(0), *gains])

    def _distinct_moves(self, profile: Profile) -> Iterator[tuple[int, int, int]]:
        """Each mover, with the coalition that it leaves and the one that it then is in."""
        coalitions = {members_of(profile, label) for label in range(self.coalitions)}
        # Agents of equal skills in one coalition have the same moves.
        places = zip(profile, self.structure.agents, strict=True)
        for agent in {place: agent for agent, place in enumerate(places)}.values():
            left = members_of(profile, profile[agent])
            yield from ((agent, left, other | 1 << agent) for other in coalitions - {left})

    @cached_property
    def least_pure_gap(self) -> Fraction:
        """The least gap of any pure profile. It is 0 exactly if there is a pure equilibrium."""
        from hsgcheck.models.skill_games.solvers.pure import stable_partitions

        if self.structure.by_equation_1 and any(stable_partitions(self)):
            return Fraction(0)
        return min(map(self.gap, self.shapes()))

    def converges(self, rule: str = "better") -> bool:
        """Whether every path of "better", "best" or "largest-gain" moves ends."""
        from hsgcheck.concepts.dynamics import has_cycle

        return not has_cycle(self, rule)

    def coalition_value(self, members: Iterable[int]) -> Fraction:
        """The value of the tasks that these agents can perform together."""
        return self._worth(self.structure.performed(sum({1 << agent for agent in members})), 1)

    def share(self, members: int, agent: int) -> Fraction:
        """The agent's utility in the coalition with the bit mask `members`."""
        return self._worth(*self.structure.share(members, agent))

    def _worth(self, portions: Sequence[int], denominator: int) -> Fraction:
        values, scale = self.whole_values
        return Fraction(sum(map(mul, portions, values)), denominator * scale)

    @cached_property
    def max_utility(self) -> Fraction:
        """The least valid u_max: the most that any agent gets in any profile."""
        from hsgcheck.models.skill_games.solvers.ceiling import highest_utility

        return highest_utility(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        return self._agents, self._tasks, self._coalitions, self.structure.rule

    def __repr__(self) -> str:
        agents = [sorted(agent.skills) for agent in self._agents]
        tasks = [(sorted(task.skills), str(task.value)) for task in self._tasks]
        return f"Game({agents}, {tasks}, coalitions={self.coalitions})"


def _agent(index: int, given: Agent | Iterable[str]) -> Agent:
    skills, name = (given.skills, given.name) if isinstance(given, Agent) else (given, "")
    return Agent(_skills(skills, "agents", index), name or str(index + 1))


def _task(index: int, given: Task | tuple[Iterable[str], Any]) -> Task:
    skills, number, name = (
        (given.skills, given.value, given.name) if isinstance(given, Task) else (*given, "")
    )
    try:
        value = to_fraction(number)
        if value.numerator < 0:
            raise InputError(f"a value cannot be negative, and this is {number}")
    except InputError as error:
        raise InputError(f"tasks[{index}].value: {error}") from None
    return Task(_skills(skills, "tasks", index), value, name or str(index + 1))


def _skills(given: Iterable[str], owners: str, index: int) -> frozenset[str]:
    if isinstance(given, str):
        raise InputError(
            f"{owners}[{index}].skills: expected a list of skills, such as [{given!r}]"
        )
    skills = frozenset(map(str, given))
    if not skills:
        raise InputError(f"{owners}[{index}].skills: at least one skill is needed")
    return skills


def plain_game(given: object) -> Game:
    """For solvers that need actual values and Eq 1. Inside a claim, that makes it not linear."""
    if not isinstance(given, Game):
        raise InputError(f"expected a Game, as `load` gives for a game's file, not {given!r:.40}")
    game: Game = getattr(given, "concrete", given)
    if not game.structure.by_equation_1:
        raise InputError("this solver is for Eq 1, and the game has another sharing rule")
    return game
