"""The functions that statements apply to numbers. Each serves plain and traced ones alike."""

import math
import operator
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from numbers import Rational, Real
from typing import TypeGuard, overload

from hsgcheck.exact import Exact
from hsgcheck.symbolic import intervals
from hsgcheck.symbolic.probe import Mode, current, primitive
from hsgcheck.symbolic.quantities import (
    Extreme,
    Irrational,
    Linear,
    Quantity,
    Ratio,
    calculate,
    enclosure,
    quantity,
)
from hsgcheck.symbolic.terms import Call
from hsgcheck.symbolic.whole import Whole

# Statements see a Quantity as the Fraction that it imitates, and so do the overloads below.
Number = Fraction | float | Quantity


def _is_float(number: object) -> TypeGuard[float]:
    return isinstance(number, Real) and not isinstance(number, Rational)


@overload
def largest(parts: Iterable[Exact]) -> Fraction: ...
@overload
def largest(parts: Iterable[Fraction | float]) -> Fraction | float: ...
def largest(parts: Iterable[Number]) -> Number:
    """The largest of the numbers. Comparing it is much quicker to decide than with max()."""
    return _extreme(tuple(parts), is_largest=True)


@overload
def smallest(parts: Iterable[Exact]) -> Fraction: ...
@overload
def smallest(parts: Iterable[Fraction | float]) -> Fraction | float: ...
def smallest(parts: Iterable[Number]) -> Number:
    """The smallest of the numbers. Comparing it is much quicker to decide than with min()."""
    return _extreme(tuple(parts), is_largest=False)


def _extreme(parts: tuple[Number, ...], is_largest: bool) -> Number:
    if not parts:
        raise ValueError("there is no largest or smallest of nothing")
    pick, probe = max if is_largest else min, current()
    traced = probe.mode is not Mode.PLAIN and any(isinstance(part, Quantity) for part in parts)
    if not traced or not all(isinstance(part, Quantity | Rational) for part in parts):
        best = pick(parts)
        return Whole(best) if type(best) is int else best
    listed = tuple(map(quantity, parts))

    def likely() -> list[Linear]:
        """The part that leads here settles the widest region."""
        linear = [part for part in listed if isinstance(part, Linear)]
        return [pick(linear, key=lambda part: part.at(probe.point))] if linear else []

    return Extreme(lambda: listed, is_largest, Call(pick.__name__, listed), cache(likely))


@overload
def power(base: Exact, exponent: Exact) -> Fraction: ...
@overload
def power(base: Fraction | float, exponent: Fraction | float) -> Fraction | float: ...
def power(base: Number, exponent: Number) -> Number:
    """`base ** exponent`, kept exact for a fractional exponent, where Python gives a float."""
    if _is_float(base) or _is_float(exponent):
        return math.pow(base, exponent)
    return _for_this_run(calculate(quantity(base), "**", quantity(exponent)))


@overload
def sqrt(number: Exact) -> Fraction: ...
@overload
def sqrt(number: float) -> float: ...
def sqrt(number: Fraction | float) -> Number:
    """The square root. Comparisons with it are exact, unless `number` is a float.

    >>> Fraction(141, 100) < sqrt(2) < Fraction(142, 100)
    True
    """
    root = power(number, Fraction(1, 2))
    return root.named("sqrt", number) if isinstance(root, Quantity) else root


@overload
def log(number: Exact) -> Fraction: ...
@overload
def log(number: float) -> float: ...
def log(number: Fraction | float) -> Number:
    """The natural logarithm. Comparisons with it are exact, unless `number` is a float."""
    with primitive():
        if number <= 0:
            raise ValueError("only a positive number has a logarithm")
    return _transcendental("log", number, rational_at=(1, 0))


@overload
def exp(number: Exact) -> Fraction: ...
@overload
def exp(number: float) -> float: ...
def exp(number: Number) -> Number:
    """e to this power. Comparisons with it are exact, unless `number` is a float."""
    return _transcendental("exp", number, rational_at=(0, 1))


def _transcendental(name: str, number: Number, rational_at: tuple[int, int]) -> Number:
    if _is_float(number):
        return getattr(math, name)(number)
    argument = quantity(number).settled()
    if isinstance(argument, Linear) and argument.exact == rational_at[0]:
        return _for_this_run(quantity(rational_at[1]).named(name, number))
    return Irrational(intervals.applied(name, enclosure(argument)), Call(name, (number,)))


def _for_this_run(number: Quantity) -> Number:
    is_plain = current().mode is Mode.PLAIN and isinstance(number, Linear)
    return number.exact if is_plain else number


def approximate(number: Number) -> float:
    """A float near an exact or irrational number, for plots. No verdict should depend on it.

    >>> round(approximate(log(2)), 3)
    0.693
    """
    if isinstance(number, Ratio):
        return approximate(number.dividend) / approximate(number.divisor)
    if isinstance(number, Extreme) and not number.known:
        parts = number.present(operator.attrgetter("holds"))
        return (max if number.largest else min)(map(approximate, parts))
    if not isinstance(number, Quantity):
        return float(number)
    plain = number.settled()
    if isinstance(plain, Irrational):
        return float(intervals.middle(plain.enclose))
    value = plain.at(current().point)
    return float(value) if abs(value) < 10**300 else 1e300 if value > 0 else -1e300


def shown(number: Quantity) -> str:
    """A constant as certificates state it: exactly, or as nine digits after a tilde."""
    plain = number.settled()
    return str(plain.exact) if isinstance(plain, Linear) else f"~{intervals.digits(plain.enclose)}"
