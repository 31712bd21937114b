"""Who holds and who needs which skills: all of a game but its task values."""

from functools import cached_property
from math import lcm

from hsgcheck.masks import bits

MAX_CACHED_PORTIONS = 1_000_000

Rivals = tuple[tuple[int, int], ...]


class Structure:
    """Skill sets as bit masks. A coalition is a bit mask too, over agents.

    Utilities are linear in the task values, and `share` gives the coefficients.
    """

    by_equation_1 = True

    def __init__(self, agents: tuple[int, ...], tasks: tuple[int, ...]) -> None:
        self.agents = agents
        self.tasks = tasks
        self.skills = max(agents + tasks).bit_length()
        holders = [0] * self.skills
        for agent, held in enumerate(agents):
            for skill in bits(held):
                holders[skill] |= 1 << agent
        self.holders = tuple(holders)
        self.most_holders = max(map(int.bit_count, holders))
        # Any split among a task's skills, then among a skill's holders, comes out whole.
        self.skill_scale = lcm(*map(int.bit_count, tasks))
        self.holder_scale = lcm(*range(1, self.most_holders + 1))
        self.denominator = self.skill_scale * self.holder_scale
        self._shares: dict[tuple[int, ...], tuple[tuple[int, ...], int]] = {}
        self._portions: dict[tuple[int, Rivals], tuple[int, ...]] = {}

    @cached_property
    def kinds(self) -> tuple[tuple[int, ...], ...]:
        """The agents, grouped by equal skills."""
        groups: dict[int, list[int]] = {}
        for agent, held in enumerate(self.agents):
            groups.setdefault(held, []).append(agent)
        return tuple(map(tuple, groups.values()))

    def cover(self, members: int) -> int:
        """The skills that the coalition holds between them: S(C)."""
        return sum(1 << skill for skill, holders in enumerate(self.holders) if holders & members)

    def performed(self, members: int) -> tuple[bool, ...]:
        """Per task, whether the coalition performs it: M(C)."""
        missing = ~self.cover(members)
        return tuple(not needs & missing for needs in self.tasks)

    def share(self, members: int, agent: int) -> tuple[tuple[int, ...], int]:
        """Per task, the part of its value that Eq 1 gives a member, and their denominator."""
        key = members, self.agents[agent]
        if key not in self._shares:
            if len(self._shares) * len(self.tasks) > MAX_CACHED_PORTIONS:
                self._shares.clear()
            portions = self.portions_given(self.cover(members), self.rivals(members, agent))
            self._shares[key] = portions, self.denominator
        return self._shares[key]

    def rivals(self, members: int, agent: int) -> Rivals:
        """Each of the agent's skills, with how many members hold it: n_s(C)."""
        return tuple((s, (self.holders[s] & members).bit_count()) for s in bits(self.agents[agent]))

    def portions_given(self, cover: int, rivals: Rivals) -> tuple[int, ...]:
        """The portions of an agent with these rivals, in a coalition that holds `cover`."""
        if (cover, rivals) not in self._portions:
            if len(self._portions) * len(self.tasks) > MAX_CACHED_PORTIONS:
                self._portions.clear()
            self._portions[cover, rivals] = tuple(
                0
                if needs & ~cover
                else sum(
                    self.denominator // (needs.bit_count() * holders)
                    for skill, holders in rivals
                    if needs >> skill & 1
                )
                for needs in self.tasks
            )
        return self._portions[cover, rivals]
