"""What the agents of a game can do, apart from what it pays them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import perm, prod

from hsgcheck.concepts.profiles import Move, Profile, canonical, partitions, to_blocks
from hsgcheck.errors import InputError
from hsgcheck.exact import to_whole
from hsgcheck.text import braced, key_text


class Space(ABC):
    """A profile has one option per agent. An outcome stands for all profiles that mean the same."""

    @property
    @abstractmethod
    def agents(self) -> range: ...

    @abstractmethod
    def options(self, agent: int) -> Sequence[Hashable]: ...

    @abstractmethod
    def option(self, agent: int, given: object) -> Hashable:
        """The option that a user means, or an InputError."""

    @abstractmethod
    def outcomes(self) -> Iterator[Profile]: ...

    @abstractmethod
    def count(self) -> int:
        """How many outcomes there are."""

    @abstractmethod
    def outcome_of(self, profile: Profile) -> Profile: ...

    @abstractmethod
    def profiles_of(self, outcome: Profile) -> int:
        """How many profiles it stands for."""

    @abstractmethod
    def text(self, profile: Profile, names: Sequence[str]) -> str: ...

    def option_counts(self) -> list[int]:
        return [len(self.options(agent)) for agent in self.agents]

    def profiles(self) -> Iterator[Profile]:
        return product(*map(self.options, self.agents))

    def moves(self, profile: Profile) -> list[Move]:
        return [
            Move(profile, agent, option)
            for agent, current in enumerate(profile)
            for option in self.options(agent)
            if option != current
        ]

    def positions(self, profile: Profile) -> tuple[int, ...]:
        """Each entry's place among its agent's options, as certificates give it."""
        return tuple(self.options(agent).index(entry) for agent, entry in enumerate(profile))


@dataclass(frozen=True)
class Partitions(Space):
    """Each agent picks a label, and those with one label form a coalition."""

    size: int
    labels: int

    @property
    def agents(self) -> range:
        return range(self.size)

    def options(self, agent: int) -> range:
        return range(self.labels)

    def option(self, agent: int, given: object) -> int:
        return to_whole(given, 0, self.labels - 1)

    def outcomes(self) -> Iterator[Profile]:
        return partitions(self.size, self.labels)

    def count(self) -> int:
        by_parts = [1] + [0] * min(self.labels, self.size)
        for _ in self.agents:
            by_parts = [0] + [k * by_parts[k] + by_parts[k - 1] for k in range(1, len(by_parts))]
        return sum(by_parts)

    def outcome_of(self, profile: Profile) -> Profile:
        return canonical(profile)

    def profiles_of(self, outcome: Profile) -> int:
        return perm(self.labels, len(set(outcome)))

    def text(self, profile: Profile, names: Sequence[str]) -> str:
        return " ".join(braced(names[i] for i in block) for block in to_blocks(profile))


@dataclass(frozen=True)
class Actions(Space):
    """Each agent picks one of its own actions."""

    actions: tuple[tuple[Hashable, ...], ...]

    @property
    def agents(self) -> range:
        return range(len(self.actions))

    def options(self, agent: int) -> tuple[Hashable, ...]:
        return self.actions[agent]

    def option(self, agent: int, given: object) -> Hashable:
        """A file or a command line gives an action as its text."""
        for action in self.actions[agent]:
            if action == given or key_text(action) == key_text(given):
                return action
        known = "; ".join(map(key_text, self.actions[agent]))
        raise InputError(f"expected one of the actions {known}, not {given!r:.60}")

    def outcomes(self) -> Iterator[Profile]:
        return self.profiles()

    def count(self) -> int:
        return prod(map(len, self.actions))

    def outcome_of(self, profile: Profile) -> Profile:
        return profile

    def profiles_of(self, outcome: Profile) -> int:
        return 1

    def text(self, profile: Profile, names: Sequence[str]) -> str:
        return f"({', '.join(map(key_text, profile))})"
