"""Whether equations and inequalities have no positive solution, finitely many, or a continuum."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq_mpoly

from hsgcheck.engines.polynomials.cells import Cell, Splitter, definite_sign
from hsgcheck.engines.polynomials.points import Point, find_point


class Solution(NamedTuple):
    """If it is not `isolated`, it lies on a continuum of solutions."""

    point: Point
    isolated: bool


def solutions(
    splitter: Splitter,
    equations: list[fmpq_mpoly],
    inequalities: list[fmpq_mpoly],
    nonzero: tuple[fmpq_mpoly, ...] = (),
) -> Iterator[Solution]:
    """Points x > 0 with all `equations` 0 and no inequality below 0.

    There is one unless there are no solutions, and one that is not isolated if they are infinite.
    """
    if any(definite_sign(g) == -1 for g in inequalities):
        return
    inequalities = [g for g in inequalities if definite_sign(g) is None]
    variables, deadline = splitter.variables, splitter.deadline
    for cell in splitter.cells(equations, Cell((), nonzero)):
        finite = len(cell.equations) == variables
        if finite and not splitter.points_wanted:
            continue
        if finite:
            if point := find_point(variables, cell, inequalities, False, deadline):
                splitter.points_wanted = False
                yield Solution(point, True)
        elif inside := find_point(variables, cell, inequalities, True, deadline):
            yield Solution(inside, False)
        else:  # every solution makes some inequality tight
            for place, tight in enumerate(inequalities):
                more = [*(equation for equation, _ in cell.equations), tight]
                others = inequalities[:place] + inequalities[place + 1 :]
                yield from solutions(splitter, more, others, cell.nonzero)
