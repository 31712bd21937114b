"""A skill game's payoffs, behind the interface that all concepts are written over."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import mul

from hsgcheck.concepts.profiles import Profile
from hsgcheck.concepts.rules import CoalitionRules, Rules
from hsgcheck.concepts.spaces import Partitions
from hsgcheck.masks import bits
from hsgcheck.models.skill_games.shapes import shape_of, shapes
from hsgcheck.models.skill_games.structure import Structure


class SkillRules(CoalitionRules):
    """`values` are the tasks' values as whole numbers, and the denominator that they share."""

    def __init__(
        self,
        structure: Structure,
        coalitions: int,
        values: tuple[list[int], int],
        tried: Rules | None = None,
    ) -> None:
        super().__init__(Partitions(len(structure.agents), coalitions), tried)
        self.structure, self.coalitions, self.values = structure, coalitions, values

    def worth(self, portions: Sequence[int], denominator: int) -> Fraction:
        """The sum over the tasks of these portions of their values."""
        values, scale = self.values
        return Fraction(sum(map(mul, portions, values)), denominator * scale)

    def work_out_share(self, members: int, agent: int) -> Fraction:
        return self.worth(*self.structure.share(members, agent))

    def types(self) -> tuple[int, ...]:
        return self.structure.agents

    def payoffs(self) -> Iterator[Fraction]:
        everyone, share = (1 << len(self.structure.agents)) - 1, self.structure.share
        coalitions = range(1, everyone + 1) if self.coalitions > 1 else [everyone]
        distinct = dict.fromkeys(share(c, i) for c in coalitions for i in bits(c))
        return (self.worth(*portions) for portions in distinct)

    def representatives(self) -> list[Profile]:
        return shapes(self.structure.agents, self.coalitions)

    def representative(self, profile: Profile) -> Profile:
        return shape_of(self.structure.agents, profile)
