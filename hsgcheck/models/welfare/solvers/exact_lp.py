"""Linear programs that HiGHS solves in floats, and that are then confirmed in rationals."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hsgcheck.exact import over_common_denominator
from hsgcheck.runtime.deadlines import enclosing_deadline
from hsgcheck.runtime.outside_solvers import own_limit


class Confirmed(NamedTuple):
    """`point` attains `value`. The `multipliers` of the rows show that nothing exceeds it."""

    value: Fraction
    point: list[Fraction]
    multipliers: list[Fraction]


class Program:
    """Over x >= 0 with rows . x <= limits, all in small whole numbers."""

    def __init__(self, rows: np.ndarray, limits: np.ndarray) -> None:
        from scipy.sparse import csc_array

        self.rows, self.limits = csc_array(rows), limits

    def maximise(self, gains: np.ndarray) -> Confirmed | None:
        """None if no rationals near the solver's answer are feasible for primal and dual.

        Raises Stopped if the enclosing deadline passes.
        """
        from scipy.optimize import linprog

        deadline = enclosing_deadline()
        for presolve in deadline.timed((False, True)):
            options = {"presolve": presolve, "time_limit": own_limit(deadline)}
            found = linprog(-gains, self.rows, self.limits, method="highs-ds", options=options)
            for largest in (1000, 100_000) if found.status == 0 else ():
                point, duals = (_near(v, largest) for v in (found.x, -found.ineqlin.marginals))
                if (value := self.common_value(gains, point, duals)) is not None:
                    return Confirmed(value, point, duals)
        deadline.check()
        return None

    def common_value(
        self, gains: np.ndarray, point: list[Fraction], duals: list[Fraction]
    ) -> Fraction | None:
        """The value of both solutions, if both are feasible and their values are equal."""
        (x, x_scale), (y, y_scale) = map(over_common_denominator, (point, duals))
        if min(*x, *y) < 0 or max(*x, *y, x_scale, y_scale) > 2**40:  # so that no sum overflows
            return None
        primal, dual = np.array(x), np.array(y)
        feasible = (self.rows @ primal <= self.limits * x_scale).all()
        feasible &= (dual @ self.rows >= gains * y_scale).all()
        value = Fraction(int(gains @ primal), x_scale)
        return value if feasible and value == Fraction(int(self.limits @ dual), y_scale) else None


def _near(floats: np.ndarray, largest_denominator: int) -> list[Fraction]:
    rounded = floats.round(11).tolist()
    nearest = {x: Fraction(x).limit_denominator(largest_denominator) for x in set(rounded)}
    return [nearest[x] for x in rounded]
