"""Exact numbers, with rational bounds where a root or a logarithm makes one irrational."""

import math
import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

Document = dict[str, Any]  # a JSON object

DIGITS = 120
MAX_BITS = 100_000


class Invalid(Exception):
    """The certificate does not show what it says."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


def fraction(given: object) -> Fraction:
    text = str(given).strip()
    shape = r"-?\d{1,4000}(/\d{1,4000}|(\.\d{1,4000})?([eE][-+]?\d{1,3})?)"
    require(re.fullmatch(shape, text), f"{text[:40]!r} is not a number")
    return Fraction(text)


def whole(given: object, least: int, most: int) -> int:
    value = fraction(given)
    require(value.denominator == 1 and least <= value <= most, f"{value} is not in {least}..{most}")
    return int(value)


class Interval(NamedTuple):
    low: Fraction
    high: Fraction


def span(*values: Fraction) -> Interval:
    largest = max(max(abs(v.numerator), v.denominator) for v in values)
    require(largest.bit_length() <= MAX_BITS, "a number is too large to check")
    return Interval(min(values), max(values))


def add(a: Interval, b: Interval) -> Interval:
    return span(a.low + b.low, a.high + b.high)


def subtract(a: Interval, b: Interval) -> Interval:
    return span(a.low - b.high, a.high - b.low)


def multiply(a: Interval, b: Interval) -> Interval:
    return span(*(x * y for x in a for y in b))


def divide(a: Interval, b: Interval) -> Interval:
    require(b.low > 0 or b.high < 0, "a division by zero")
    return span(*(x / y for x in a for y in b))


def power(base: Interval, exponent: Interval) -> Interval:
    if exponent.low != exponent.high or exponent.low.denominator > 2:
        return exp(multiply(exponent, log(base)))
    result = span(Fraction(1))
    for _ in range(whole(abs(exponent.low.numerator), 0, 5000)):
        result = multiply(result, base)
    result = sqrt(result) if exponent.low.denominator == 2 else result
    return result if exponent.low >= 0 else divide(span(Fraction(1)), result)


def sqrt(a: Interval) -> Interval:
    require(a.low >= 0, "the root of a negative number")
    ends = []
    for x in a:
        square, scale = x.numerator * x.denominator * 100**DIGITS, x.denominator * 10**DIGITS
        root = math.isqrt(square)
        ends += [Fraction(root, scale), Fraction(root + (root * root != square), scale)]
    return span(*ends)


def _rising(function: Callable[[Context, Decimal], Decimal], a: Interval) -> Interval:
    """`decimal` rounds ln and exp correctly, so one step outwards bounds the true value."""
    down, up = (Context(DIGITS, rounding) for rounding in ("ROUND_FLOOR", "ROUND_CEILING"))
    low = function(down, down.divide(a.low.numerator, a.low.denominator))
    high = function(up, up.divide(a.high.numerator, a.high.denominator))
    # A zero result is ln(1), which is exact.
    return span(Fraction(low and down.next_minus(low)), Fraction(high and up.next_plus(high)))


def log(a: Interval) -> Interval:
    require(a.low > 0, "the logarithm of a number that is not positive")
    return _rising(Context.ln, a)


def exp(a: Interval) -> Interval:
    require(max(map(abs, a)) < 50_000, "an exponent is too large to check")
    return span(Fraction(1)) if a == (0, 0) else _rising(Context.exp, a)


def ceil(a: Interval) -> Interval:
    return span(*(Fraction(math.ceil(x)) for x in a))


def sign(a: Interval) -> int:
    require(a.low > 0 or a.high < 0 or a.low == a.high, "two numbers are too close to tell apart")
    return (a.low > 0) - (a.high < 0)
