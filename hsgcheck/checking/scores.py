"""Comparing a simulation's floats with bounds, so that rounding alone fails nothing."""

import math
from fractions import Fraction
from numbers import Real

from hsgcheck.symbolic.conditions import Truth
from hsgcheck.symbolic.probe import current
from hsgcheck.symbolic.quantities import Irrational


class Score(float):
    """A simulation's number. It equals whatever differs from it by rounding alone."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Real | Irrational):
            return False
        return math.isclose(self, other, rel_tol=1e-9, abs_tol=1e-12)

    def __le__(self, other: float | Fraction) -> bool:
        return self == other or bool(float(self) < other)

    def __ge__(self, other: float | Fraction) -> bool:
        return self == other or bool(float(self) > other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: float | Fraction) -> bool:
        return not self >= other

    def __gt__(self, other: float | Fraction) -> bool:
        return not self <= other

    __hash__ = float.__hash__


def at_most(measured: float | Fraction, bound: float | Fraction) -> Truth:
    """`measured <= bound`, for claims about runs, with no failure by a float's rounding alone.

    Both numbers are kept for the report's plots.
    """
    probe = current()
    if probe.exact:
        return measured <= bound
    if math.isnan(measured) or math.isnan(bound):
        raise ValueError("at_most was given NaN")
    probe.bounds.append((float(measured), float(bound)))
    return Score(measured) <= bound
