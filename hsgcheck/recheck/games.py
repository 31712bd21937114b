"""Hedonic skill games, straight from the paper's definitions."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations

from hsgcheck.recheck.numbers import Document, fraction, require, whole
from hsgcheck.recheck.stability import MAX_PROFILES, AnyGame, Profile, members

Coalition = tuple[int, ...]


class Game(AnyGame):
    """Each public method is a primitive that certificates may call."""

    def __init__(self, document: Document) -> None:
        self._agents = [_skills(agent) for agent in document["agents"]]
        self._tasks = [(_skills(task), fraction(task["value"])) for task in document["tasks"]]
        agents = whole(len(self._agents), 1, 500)
        self._q = whole(document.get("coalitions", agents), 1, 500)
        super().__init__([self._q] * agents, has_coalitions=True)
        require(all(value >= 0 for _, value in self._tasks), "a task's value is negative")
        rules = {
            "equation-1": self._equation_1,
            "equal-split": self._equal,
            "shapley": self._shapley,
        }
        self._share = cache(rules[document.get("sharing", "equation-1")])

    def coalitions(self) -> int:
        return self._q

    def singleton_agents(self) -> bool:
        return all(len(skills) == 1 for skills in self._agents)

    def singleton_tasks(self) -> bool:
        return all(len(skills) == 1 for skills, _ in self._tasks)

    def value(self, task: object) -> Fraction:
        return self._tasks[whole(task, 0, len(self._tasks) - 1)][1]

    def coalition_value(self, coalition: Sequence[object]) -> Fraction:
        held = set().union(*(self._agents[self._agent(member)] for member in coalition))
        return sum((value for needs, value in self._tasks if needs <= held), Fraction())

    def _equation_1(self, coalition: Coalition, agent: int) -> Fraction:
        held = [skill for member in coalition for skill in self._agents[member]]
        total = Fraction()
        for needs, value in self._tasks:
            if needs <= set(held):
                for skill in needs & self._agents[agent]:
                    total += value / (len(needs) * held.count(skill))
        return total

    def _equal(self, coalition: Coalition, agent: int) -> Fraction:
        held = set().union(*(self._agents[member] for member in coalition))
        total = Fraction()
        for needs, value in self._tasks:
            helpers = [member for member in coalition if needs & self._agents[member]]
            if needs <= held and agent in helpers:
                total += value / len(helpers)
        return total

    def _shapley(self, coalition: Coalition, agent: int) -> Fraction:
        """The mean of what the agent adds to those before it, over all orders of the members."""
        others, total = [member for member in coalition if member != agent], Fraction()
        require(len(others) < 16, "too many orders to check")
        for size in range(len(coalition)):
            weight = Fraction(1, len(coalition) * math.comb(len(others), size))
            for before in combinations(others, size):
                added = self.coalition_value([*before, agent]) - self.coalition_value(before)
                total += weight * added
        return total

    def _utility(self, x: Profile, agent: int) -> Fraction:
        return self._share(members(x, agent), agent)

    def least_utility(self, agent: object) -> Fraction:
        return min(self.utility(x, agent) for x in self._outcomes())

    def most_utility(self, agent: object) -> Fraction:
        return max(self.utility(x, agent) for x in self._outcomes())

    def least_lockstep_gap(self) -> Fraction:
        """The least gap among pure profiles in which agents of equal skills share a label."""
        first_alike = [self._agents.index(skills) for skills in self._agents]
        together = (x for x in self._outcomes() if x == tuple(x[i] for i in first_alike))
        return min(map(self._gap, together))

    def nearest_gap(self, start: Sequence[object], epsilon: object, rule: str) -> Fraction:
        """The least gap within ceil(n u_max / epsilon) steps of `start`, in any order of moves."""
        threshold = fraction(epsilon)
        seen, frontier = {self._profile(start)}, {self._profile(start)}
        steps_left = math.ceil(self._n * self.max_utility() / threshold)
        while frontier and steps_left > 0:
            frontier = {y for x in frontier for y in self._steps(x, threshold, rule)} - seen
            seen, steps_left = seen | frontier, steps_left - 1
            require(len(seen) <= MAX_PROFILES, "too many profiles to check")
        return min(map(self._gap, seen))

    def longest_chain(self, epsilon: object, cap: object) -> int:
        """The most single moves in a row that each gain more than epsilon, counted up to `cap`."""
        ends = set(self._outcomes())
        for length in range(whole(cap, 0, 10**6)):
            steps = (y for x in ends for y in self._steps(x, fraction(epsilon), "better"))
            ends, before = set(map(self._outcome, steps)), ends
            if not ends:
                return length
            if ends == before:
                break
        return whole(cap, 0, 10**6)


def _skills(owner: Document) -> frozenset[str]:
    skills = owner["skills"]
    named = isinstance(skills, list) and all(isinstance(skill, str) for skill in skills)
    require(named and skills, "skills must be a list of names that is not empty")
    return frozenset(skills)
