"""Hedonic skill games, straight from the paper's definitions."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from hsgcheck.recheck.numbers import fraction, require, whole

MAX_PROFILES = 300_000

Profile = tuple[int, ...]


class Game:
    """Each public method is a primitive that certificates may call."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._agents = [_skills(agent) for agent in document["agents"]]
        self._tasks = [(_skills(task), fraction(task["value"])) for task in document["tasks"]]
        self._n = whole(len(self._agents), 1, 500)
        self._q = whole(document.get("coalitions", self._n), 1, 500)
        require(all(value >= 0 for _, value in self._tasks), "a task's value is negative")
        self._share = cache(self._equation_1)

    def agents(self) -> int:
        return self._n

    def coalitions(self) -> int:
        return self._q

    def singleton_agents(self) -> bool:
        return all(len(skills) == 1 for skills in self._agents)

    def singleton_tasks(self) -> bool:
        return all(len(skills) == 1 for skills, _ in self._tasks)

    def value(self, task: Any) -> Fraction:
        return self._tasks[whole(task, 0, len(self._tasks) - 1)][1]

    def coalition_value(self, members: Sequence[Any]) -> Fraction:
        held = set().union(*(self._agents[self._agent(member)] for member in members))
        return sum((value for needs, value in self._tasks if needs <= held), Fraction())

    def _equation_1(self, coalition: tuple[int, ...], agent: int) -> Fraction:
        held = [skill for member in coalition for skill in self._agents[member]]
        total = Fraction()
        for needs, value in self._tasks:
            if needs <= set(held):
                for skill in needs & self._agents[agent]:
                    total += value / (len(needs) * held.count(skill))
        return total

    def _utility(self, x: Profile, agent: int) -> Fraction:
        return self._share(tuple(i for i in range(self._n) if x[i] == x[agent]), agent)

    def _gain(self, x: Profile, agent: int, label: int) -> Fraction:
        return self._utility(_moved(x, agent, label), agent) - self._utility(x, agent)

    def _gap(self, x: Profile) -> Fraction:
        return max(self._gain(x, i, label) for i in range(self._n) for label in range(self._q))

    def utility(self, profile: Any, agent: Any) -> Fraction:
        return self._utility(self._profile(profile), self._agent(agent))

    def welfare(self, profile: Any) -> Fraction:
        x = self._profile(profile)
        return sum((self._utility(x, agent) for agent in range(self._n)), Fraction())

    def gain(self, profile: Any, agent: Any, label: Any) -> Fraction:
        return self._gain(self._profile(profile), self._agent(agent), whole(label, 0, self._q - 1))

    def effect(self, profile: Any, agent: Any, label: Any, other: Any) -> Fraction:
        """The change in `other`'s utility when `agent` moves to `label`."""
        after = _moved(self._profile(profile), self._agent(agent), label)
        return self.utility(after, other) - self.utility(profile, other)

    def welfare_change(self, profile: Any, agent: Any, label: Any) -> Fraction:
        return sum((self.effect(profile, agent, label, j) for j in range(self._n)), Fraction())

    def expected_utility(self, profile: Any, agent: Any) -> Fraction:
        """Eq 2. Each entry of `profile` is a label or a distribution over labels."""
        require(isinstance(profile, list) and len(profile) == self._n, "a profile has n entries")
        supports = [self._support(entry) for entry in profile]
        require(math.prod(map(len, supports)) <= MAX_PROFILES, "too many profiles to check")
        index, total = self._agent(agent), Fraction()
        for x in product(*supports):
            chance = math.prod(support[label] for support, label in zip(supports, x, strict=True))
            total += chance * self._utility(x, index)
        return total

    def best_gain(self, profile: Any, agent: Any) -> Fraction:
        """What a best response to a pure or mixed profile gains."""
        i = self._agent(agent)
        options = ([*profile[:i], label, *profile[i + 1 :]] for label in range(self._q))
        best = max(self.expected_utility(option, i) for option in options)
        return best - self.expected_utility(profile, i)

    def gap(self, profile: Any) -> Fraction:
        return max(self.best_gain(profile, agent) for agent in range(self._n))

    def optimum(self) -> Fraction:
        return max(map(self.welfare, self._partitions()))

    def max_utility(self) -> Fraction:
        return max(self._utility(x, agent) for x in self._partitions() for agent in range(self._n))

    def least_utility(self, agent: Any) -> Fraction:
        return min(self.utility(x, agent) for x in self._partitions())

    def most_utility(self, agent: Any) -> Fraction:
        return max(self.utility(x, agent) for x in self._partitions())

    def least_pure_gap(self) -> Fraction:
        return min(map(self._gap, self._partitions()))

    def least_optimal_gap(self) -> Fraction:
        best = self.optimum()
        return min(self._gap(x) for x in self._partitions() if self.welfare(x) == best)

    def worst_equilibrium_welfare(self) -> Fraction:
        return min(self.welfare(x) for x in self._partitions() if self._gap(x) == 0)

    def best_equilibrium_welfare(self) -> Fraction:
        return max(self.welfare(x) for x in self._partitions() if self._gap(x) == 0)

    def least_lockstep_gap(self) -> Fraction:
        """The least gap among pure profiles in which agents of equal skills share a label."""
        first_alike = [self._agents.index(skills) for skills in self._agents]
        together = (x for x in self._partitions() if x == tuple(x[i] for i in first_alike))
        return min(map(self._gap, together))

    def covers_partitions(self, profiles: Sequence[Any]) -> bool:
        return set(self._partitions()) <= {_renumbered(self._profile(x)) for x in profiles}

    def _steps(self, x: Profile, epsilon: Fraction, rule: str) -> list[Profile]:
        """The profiles that may follow x, when only gains above epsilon cause a move."""
        require(rule in ("better", "best", "largest-gain", "simultaneous"), "an unknown rule")
        gains = [[self._gain(x, i, label) for label in range(self._q)] for i in range(self._n)]
        top = max(map(max, gains))
        if rule == "simultaneous" and top > epsilon:
            best = (
                row.index(max(row)) if max(row) > epsilon else x[i] for i, row in enumerate(gains)
            )
            return [tuple(best)]
        return [
            _moved(x, i, label)
            for i, row in enumerate(gains)
            for label, gain in enumerate(row)
            if gain > epsilon and gain >= {"better": gain, "best": max(row)}.get(rule, top)
        ]

    def nearest_gap(self, start: Any, epsilon: Any, rule: str) -> Fraction:
        """The least gap within ceil(n u_max / epsilon) steps of `start`, in any order of moves."""
        threshold = fraction(epsilon)
        seen, frontier = {self._profile(start)}, {self._profile(start)}
        steps_left = math.ceil(self._n * self.max_utility() / threshold)
        while frontier and steps_left > 0:
            frontier = {y for x in frontier for y in self._steps(x, threshold, rule)} - seen
            seen, steps_left = seen | frontier, steps_left - 1
            require(len(seen) <= MAX_PROFILES, "too many profiles to check")
        return min(map(self._gap, seen))

    def longest_chain(self, epsilon: Any, cap: Any) -> int:
        """The most single moves in a row that each gain more than epsilon, counted up to `cap`."""
        ends = set(self._partitions())
        for length in range(whole(cap, 0, 10**6)):
            steps = (y for x in ends for y in self._steps(x, fraction(epsilon), "better"))
            ends, before = set(map(_renumbered, steps)), ends
            if not ends:
                return length
            if ends == before:
                break
        return whole(cap, 0, 10**6)

    def is_cycle(self, profiles: Sequence[Any], epsilon: Any, rule: str) -> bool:
        """Whether the rule allows each profile to follow the one before, and the first the last."""
        cycle = [self._profile(x) for x in profiles]
        pairs = zip(cycle, cycle[1:] + cycle[:1], strict=True)
        require(fraction(epsilon) >= 0, "epsilon cannot be negative")
        return bool(cycle) and all(y in self._steps(x, fraction(epsilon), rule) for x, y in pairs)

    def _partitions(self) -> Iterator[Profile]:
        """Renaming labels changes no utility, so labels appear in order of first use."""
        profiles: list[Profile] = [(0,)]
        for _ in range(self._n - 1):
            profiles = [(*x, label) for x in profiles for label in range(min(max(x) + 2, self._q))]
            require(len(profiles) <= MAX_PROFILES, "too many partitions to check")
        return iter(profiles)

    def _agent(self, agent: Any) -> int:
        return whole(agent, 0, self._n - 1)

    def _profile(self, labels: Any) -> Profile:
        require(
            isinstance(labels, list | tuple) and len(labels) == self._n, "a profile has n labels"
        )
        return tuple(whole(label, 0, self._q - 1) for label in labels)

    def _support(self, strategy: Any) -> dict[int, Fraction]:
        if not isinstance(strategy, list):
            return {whole(strategy, 0, self._q - 1): Fraction(1)}
        chances = [fraction(chance) for chance in strategy]
        valid = len(chances) == self._q and min(chances) >= 0 and sum(chances) == 1
        require(valid, "a strategy is not a distribution over the labels")
        return {label: chance for label, chance in enumerate(chances) if chance}


def _skills(owner: dict[str, Any]) -> frozenset[str]:
    skills = owner["skills"]
    named = isinstance(skills, list) and all(isinstance(skill, str) for skill in skills)
    require(named and skills, "skills must be a list of names that is not empty")
    return frozenset(skills)


def _moved(x: Profile, agent: int, label: int) -> Profile:
    return (*x[:agent], label, *x[agent + 1 :])


def _renumbered(x: Profile) -> Profile:
    order = list(dict.fromkeys(x))
    return tuple(order.index(label) for label in x)
