"""Additive and fractional hedonic games. `value(i, j)` is what agent j's company is worth to i."""

from fractions import Fraction

from hsgcheck import CoalitionModel


class Additive(CoalitionModel, built_in_name="additive"):
    signed = True

    def worth(self, agent: int, other: int) -> Fraction:
        return self.value(agent, other)

    def payoff(self, agent: int, coalition: frozenset[int]) -> Fraction:
        return sum((self.worth(agent, other) for other in coalition - {agent}), Fraction(0))


class SymmetricAdditive(Additive, built_in_name="symmetric-additive"):
    def worth(self, agent: int, other: int) -> Fraction:
        return self.value(min(agent, other), max(agent, other))


class Fractional(Additive, built_in_name="fractional"):
    def payoff(self, agent: int, coalition: frozenset[int]) -> Fraction:
        return super().payoff(agent, coalition) / len(coalition)


class SymmetricFractional(Fractional, SymmetricAdditive, built_in_name="symmetric-fractional"):
    pass
