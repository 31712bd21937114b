"""An allocation in shares, which is still to be rounded."""

from dataclasses import dataclass
from fractions import Fraction

from hsgcheck.models.welfare.algorithms import pipage
from hsgcheck.models.welfare.model import Allocation, Problem, positions


@dataclass(frozen=True)
class Fractional:
    """An allocation in shares, `point[agent][item]`. If an algorithm returns one, it is rounded.

    >>> half = Fraction(1, 2)
    >>> sorted(Fractional(((half,), (half,))).roundings().items())
    [(((), (0,)), Fraction(1, 2)), (((0,), ()), Fraction(1, 2))]
    """

    point: pipage.Point

    def roundings(self) -> dict[Allocation, Fraction]:
        """Each allocation that pipage rounding can end in, with its exact chance."""
        chances = pipage.rounding_chances(self.point)
        return {positions(bundles): chance for bundles, chance in chances.items()}

    def multilinear(self, problem: Problem) -> Fraction:
        """F(y): the mean welfare if each agent gets each item independently, by its share."""
        return pipage.multilinear(problem, self.point)
