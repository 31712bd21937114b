"""Splitting the positive solutions of equations into smooth pieces, by eliminating variables.

In a cell each equation has a variable of its own that no later one has, and its derivative in that
variable is not 0. So by the implicit function theorem, the cell has the dimension `variables -
equations` at each of its real points.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import mul
from typing import NamedTuple

from flint import fmpq_mpoly

from hsgcheck.runtime.deadlines import Deadline

MAX_PRODUCT = 4_000_000  # terms x terms, since FLINT cannot be interrupted


class GaveUp(Exception):
    """Out of time, or the polynomials grew too large."""


class Cell(NamedTuple):
    """`equations` are irreducible, each with its own variable."""

    equations: tuple[tuple[fmpq_mpoly, int], ...] = ()
    nonzero: tuple[fmpq_mpoly, ...] = ()


def definite_sign(polynomial: fmpq_mpoly) -> int | None:
    """Its sign at all positive points, if its coefficients show it."""
    coefficients = polynomial.coeffs()
    if not coefficients:
        return 0
    return 1 if min(coefficients) > 0 else -1 if max(coefficients) < 0 else None


def _factors(polynomial: fmpq_mpoly, nonzero: tuple[fmpq_mpoly, ...]) -> list[fmpq_mpoly]:
    """The irreducible factors that may vanish."""
    if definite_sign(polynomial):
        return []
    factors = (factor for factor, _ in polynomial.factor()[1])
    return [f for f in factors if not definite_sign(f) and f not in nonzero]


def _excluding(cell: Cell, polynomials: Iterable[fmpq_mpoly]) -> Cell | None:
    """The cell without the zeros of these. None if nothing is left."""
    for polynomial in polynomials:
        if polynomial.is_zero():
            return None
        cell = cell._replace(nonzero=(*cell.nonzero, *_factors(polynomial, cell.nonzero)))
    return cell


def split(polynomial: fmpq_mpoly, variable: int) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    """The leading coefficient in this variable, and the lower terms."""
    power = polynomial.context().gen(variable) ** polynomial.degrees()[variable]
    return divmod(polynomial, power)


def remainder(polynomial: fmpq_mpoly, pivot: fmpq_mpoly, variable: int) -> fmpq_mpoly:
    """Where the pivot is 0 and its leading coefficient is not, this has the same zeros."""
    lead, lower = split(pivot, variable)
    x, degree = pivot.context().gen(variable), pivot.degrees()[variable]
    while (excess := polynomial.degrees()[variable] - degree) >= 0:
        if len(polynomial) * len(pivot) > MAX_PRODUCT:
            raise GaveUp
        top, rest = split(polynomial, variable)
        common = lead.gcd(top)
        polynomial = lead / common * rest - top / common * x**excess * lower
    return polynomial


@dataclass
class Splitter:
    """Once `points_wanted` is turned off, it may leave out any finite set of solutions."""

    variables: int
    deadline: Deadline
    points_wanted: bool = True

    def cells(
        self, equations: list[fmpq_mpoly], start: Cell, variable: int | None = None
    ) -> Iterator[Cell]:
        """`start` holds what is settled, and `variable` is the one being eliminated."""
        if self.deadline.passed:
            raise GaveUp
        options = []
        for equation in sorted((e for e in equations if not e.is_zero()), key=len):
            options.append(_factors(equation, start.nonzero))
            if not options[-1]:
                return
        single = [factors[0] for factors in options if len(factors) == 1]
        single = [e for place, e in enumerate(single) if e not in single[:place]]
        if products := [fs for fs in options if not any(factor in single for factor in fs)]:
            first, *others = products
            rest = single + [reduce(mul, factors) for factors in others]
            for place, factor in enumerate(first):
                narrowed = start._replace(nonzero=(*start.nonzero, *first[:place]))
                yield from self.cells([*rest, factor], narrowed, variable)
        elif single:
            yield from self._eliminate(single, start, variable)
        else:
            yield start

    def _eliminate(
        self, equations: list[fmpq_mpoly], start: Cell, variable: int | None
    ) -> Iterator[Cell]:
        pairs = [(e, x) for e in equations for x, degree in enumerate(e.degrees()) if degree > 0]

        def cost(pair: tuple[fmpq_mpoly, int]) -> tuple[int, ...]:
            equation, x = pair
            spread = sum(other.degrees()[x] for other in equations)
            # A plane, such as twins playing alike, simplifies all else at no cost.
            return (
                equation.total_degree() > 1,
                x != variable,
                equation.degrees()[x],
                len(equation) * spread,
            )

        pivot, x = min(pairs, key=cost)
        free = self.variables - len(start.equations)
        if not self.points_wanted and free == len({x for _, x in pairs}):
            if free <= min(len(equations), 2):  # two irreducible curves meet in points
                return
            if free == 3 <= len(equations) and variable is None and pivot.degrees()[x] > 1:
                yield from self._curves(equations, start, x)
                return
        others = [equation for equation in equations if equation is not pivot]
        lead, lower = split(pivot, x)
        leading = _excluding(start, [lead])
        assert leading is not None
        settled = leading._replace(equations=(*start.equations, (pivot, x)))
        if pivot.degrees()[x] == 1:
            # As x > 0, `lower` is not 0 either. The rest of what is not 0 loses x too.
            known = (remainder(g, pivot, x) for g in start.nonzero if g.degrees()[x] > 0)
            if solved := _excluding(settled, [lower, *known]):
                yield from self.cells([remainder(e, pivot, x) for e in others], solved)
        elif any(other.degrees()[x] > 0 for other in others):
            yield from self.cells([pivot, *(remainder(e, pivot, x) for e in others)], leading, x)
        else:
            slope = pivot.derivative(x)
            if smooth := _excluding(settled, [slope]):
                yield from self.cells(others, smooth)
            if sum(degree > 0 for degree in pivot.degrees()) > 1:
                yield from self.cells([*equations, slope], leading, x)
        if len(leading.nonzero) > len(start.nonzero):
            yield from self.cells([*others, lead, lower], start, x)

    def _curves(self, equations: list[fmpq_mpoly], start: Cell, x: int) -> Iterator[Cell]:
        """In space, a curve lies over a factor that all resultants share, or is parallel to x."""
        sloped = [e for e in equations if e.degrees()[x] > 0]
        if max(len(a) * len(b) for a, b in combinations(equations, 2)) > MAX_PRODUCT // 10:
            raise GaveUp
        shadows = [e for e in equations if e not in sloped]
        shadows += [a.resultant(b, x) for a, b in combinations(sloped[:3], 2)]
        yield from self.cells([*equations, reduce(lambda a, b: a.gcd(b), shadows)], start, x)
        coefficients = []
        for equation in equations:
            while not equation.is_zero():
                lead, equation = split(equation, x)
                coefficients.append(lead)
        yield from self.cells(coefficients, start)
