"""The exact numbers that statements compute with.

A quantity knows its formula, for certificates, and how it depends on the instance's values, so
that one run of a statement covers a whole region of values. Floats are refused.
"""

import math
import numbers
import operator
from collections.abc import Callable, Iterable
from copy import copy
from fractions import Fraction
from functools import cache
from itertools import zip_longest
from typing import Any

from hsgcheck.checking import intervals
from hsgcheck.checking.conditions import Condition, Fact, fold
from hsgcheck.checking.probe import NotLinear, current, primitive
from hsgcheck.checking.terms import Call, Term

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
NO_FLOATS = (
    "floats cannot decide an exact claim: write Fraction(1, 3) for 1/3, use hsgcheck's sqrt, log "
    "and exp, and state claims about simulations over Runs"
)


def _operator(symbol: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: "Quantity", other: Any) -> Any:
        if not isinstance(other, Quantity | numbers.Number):
            return NotImplemented
        left, right = (quantity(other), self) if reflected else (self, quantity(other))
        if symbol in OPPOSITE:
            return _compare(left, symbol, right)
        result = _calculate(left, symbol, right)
        result.term = (symbol, left.term, right.term)
        return result

    return method


class Quantity:
    """Arithmetic gives quantities, and comparison gives a Condition."""

    __slots__ = ("term",)
    term: Term

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __pow__, __rpow__ = _operator("**"), _operator("**", True)
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("<", "<=", ">", ">="))
    __eq__, __ne__ = _operator("=="), _operator("!=")  # type: ignore[assignment]

    def settled(self) -> "Linear | Irrational":
        """One formula for this number, valid on the current region, which may have to shrink."""
        raise NotImplementedError

    @property
    def exact(self) -> Fraction:
        """The plain number. A statement that asks for it is not linear."""
        number = self.settled()
        if not isinstance(number, Linear):
            raise TypeError("an irrational number has no exact fraction")
        if not number.is_constant:
            raise NotLinear
        return Fraction(number.coefficients[0], number.denominator)

    def named(self, name: str, *arguments: Any) -> "Quantity":
        """The same number, as a primitive that the certificate checker computes for itself."""
        renamed = copy(self)
        renamed.term = Call(name, arguments)
        return renamed

    def __neg__(self) -> "Quantity":
        return self * -1

    def __pos__(self) -> "Quantity":
        return self

    def __abs__(self) -> "Quantity":
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:
        return hash(self.exact)

    def __float__(self) -> float:
        raise TypeError(NO_FLOATS)

    def __index__(self) -> int:
        if self.exact.denominator != 1:
            raise TypeError(f"{self.exact} is not a whole number")
        return int(self.exact)

    def __int__(self) -> int:
        return int(self.exact)

    def __ceil__(self) -> "Quantity":
        number = self.settled()
        if isinstance(number, Irrational):
            return quantity(intervals.ceiling(number.enclose)).named("ceil", self)
        return quantity(math.ceil(number.exact)).named("ceil", self)

    def __floor__(self) -> "Quantity":
        return -(-self).__ceil__()

    def __floordiv__(self, other: Any) -> "Quantity":
        return (self / other).__floor__()

    def __mod__(self, other: Any) -> "Quantity":
        return self - self // other * other

    def __repr__(self) -> str:
        return shown(self)


class Linear(Quantity):
    """(c_0 + c_1 v_1 + c_2 v_2 + ...) / denominator, in the instance's values v."""

    __slots__ = ("coefficients", "denominator")

    def __init__(self, coefficients: tuple[int, ...], denominator: int, term: Term = None) -> None:
        self.coefficients, self.denominator, self.term = coefficients, denominator, term

    def settled(self) -> "Linear":
        return self

    @property
    def is_constant(self) -> bool:
        return not any(self.coefficients[1:])

    def value(self) -> Fraction:
        """Its value at the instance being tried. For engines: it leaves no trace on the region."""
        point = current().point
        return Fraction(
            sum(map(operator.mul, self.coefficients, point)), self.denominator * point[0]
        )

    def plus(self, other: "Linear", sign: int) -> "Linear":
        denominator = math.lcm(self.denominator, other.denominator)
        ours, theirs = denominator // self.denominator, sign * denominator // other.denominator
        pairs = zip_longest(self.coefficients, other.coefficients, fillvalue=0)
        return Linear(tuple([ours * a + theirs * b for a, b in pairs]), denominator)

    def times(self, factor: Fraction) -> "Linear":
        scaled = tuple([c * factor.numerator for c in self.coefficients])
        return Linear(scaled, self.denominator * factor.denominator)


class Irrational(Quantity):
    """A constant known through interval bounds, as tight as a comparison needs."""

    __slots__ = ("enclose",)

    def __init__(self, enclose: intervals.Enclosure, term: Term = None) -> None:
        self.enclose, self.term = enclose, term

    def settled(self) -> "Irrational":
        return self


class Guarded(Quantity):
    """A part of an Extreme that counts only where its `guard` holds."""

    __slots__ = ("guard", "part")

    def __init__(self, part: Quantity, guard: Callable[[], Condition]) -> None:
        self.part, self.guard, self.term = part, guard, None


class Extreme(Quantity):
    """The largest or the smallest of some parts, which are made only when needed.

    "largest <= b" holds wherever all parts are at most b, whichever of them is the largest. So
    comparing it covers a much wider region than settling it would. `likely` lists parts to try
    first, and `known` gives the value outright where the instance's values are fixed.
    """

    __slots__ = ("_settled", "known", "largest", "likely", "parts")

    def __init__(
        self,
        parts: Callable[[], Iterable[Quantity]],
        largest: bool,
        term: Term = None,
        likely: Callable[[], Iterable[Quantity]] = tuple,
        known: Callable[[], Fraction] | None = None,
    ) -> None:
        self.parts, self.largest, self.term = parts, largest, term
        self.likely, self.known = likely, known
        self._settled: Linear | Irrational | None = None

    def candidates(self) -> Iterable[Quantity]:
        if self.known:
            yield self.settled()
        else:
            yield from self.likely()
            yield from self.parts()

    def settled(self) -> Linear | Irrational:
        if self._settled is None:
            with primitive():
                self._settled = quantity(self.known()).settled() if self.known else self._pick()
        return self._settled

    def present(self, holds: Callable[[Condition], bool]) -> Iterable[Quantity]:
        for part in self.parts():
            if not isinstance(part, Guarded):
                yield part
            elif holds(part.guard()):
                yield part.part

    def compared(self, compare: Callable[[Quantity], Condition], decisive: bool) -> Condition:
        """The first part whose comparison is `decisive` settles it."""

        def test(part: Quantity) -> Condition:
            if not isinstance(part, Guarded):
                return compare(part)
            guard = part.guard() if decisive else ~part.guard()
            if guard.holds != decisive:
                return guard
            return fold((guard, compare(part.part)), not decisive)

        return fold(map(test, self.candidates()), decisive)

    def _pick(self) -> Linear | Irrational:
        parts = [part.settled() for part in self.present(bool)]
        best = parts[0]
        for part in parts[1:]:
            best = part if _below(*self._ordered(best, part), strictly=True).holds else best
        for part in parts:
            current().region += _below(*self._ordered(part, best), strictly=False).region
        return best

    def _ordered(self, a: Quantity, b: Quantity) -> tuple[Quantity, Quantity]:
        return (a, b) if self.largest else (b, a)

    def scaled(self, factor: Fraction) -> "Extreme":
        def parts() -> Iterable[Quantity]:
            return (part * factor for part in self.candidates())

        return Extreme(parts, self.largest == (factor > 0))


class Ratio(Quantity):
    """A quotient whose divisor depends on the values and is positive on the current region.

    Comparing it with a constant is still linear.
    """

    __slots__ = ("dividend", "divisor")

    def __init__(self, dividend: Quantity, divisor: Quantity) -> None:
        self.dividend, self.divisor, self.term = dividend, divisor, None

    def settled(self) -> Linear | Irrational:
        raise NotLinear


def quantity(number: Any) -> Quantity:
    """An integer or a Fraction as a quantity."""
    if isinstance(number, Quantity):
        return number
    if not isinstance(number, int | Fraction):
        if not isinstance(number, numbers.Integral):
            raise TypeError(NO_FLOATS)
        number = int(number)
    return Linear((number.numerator,), number.denominator, number)


def _constant(number: Quantity) -> Fraction | None:
    return number.exact if isinstance(number, Linear) and number.is_constant else None


def _calculate(left: Quantity, symbol: str, right: Quantity) -> Quantity:
    if symbol in ("*", "/"):
        if symbol == "*" and _constant(right) is None:
            left, right = right, left
        if (factor := _constant(right)) is not None:
            factor = factor if symbol == "*" else 1 / factor
            if isinstance(left, Extreme):
                return left.scaled(factor)
            if isinstance(left, Ratio):
                return Ratio(left.dividend * factor, left.divisor)
            if isinstance(left, Guarded):
                return Guarded(left.part * factor, left.guard)
        elif symbol == "/" and len(current().point) > 1 and not isinstance(right, Irrational):
            return _ratio(left, right)
    a, b = left.settled(), right.settled()
    if isinstance(a, Linear) and isinstance(b, Linear):
        if symbol in ("+", "-"):
            return a.plus(b, 1 if symbol == "+" else -1)
        if symbol == "*":
            return a.times(b.exact) if b.is_constant else b.times(a.exact)
        if symbol == "/":
            return a.times(1 / b.exact)
        if (rational := intervals.rational_power(a.exact, b.exact)) is not None:
            return quantity(rational)
    return Irrational(intervals.combined(ARITHMETIC[symbol], _enclosure(a), _enclosure(b)))


def _ratio(dividend: Quantity, divisor: Quantity) -> Ratio:
    with primitive():
        if divisor > 0:
            return Ratio(dividend, divisor)
        if divisor < 0:
            return Ratio(-dividend, -divisor)
    raise ZeroDivisionError("division by zero")


def _enclosure(number: Linear | Irrational) -> intervals.Enclosure:
    return number.enclose if isinstance(number, Irrational) else intervals.of(number.exact)


def _compare(left: Quantity, relation: str, right: Quantity) -> Condition:
    if relation in ("==", "!="):
        sides = (_below(a, b, strictly=False) for a, b in ((left, right), (right, left)))
        result = fold(sides, False)
        result.holds ^= relation == "!="
    else:
        smaller, larger = (left, right) if "<" in relation else (right, left)
        result = _below(smaller, larger, strictly="=" not in relation)
        result.bounds = ((smaller, larger),)
    result.facts = (Fact(left, relation if result.holds else OPPOSITE[relation], right),)
    return result


def _below(a: Quantity, b: Quantity, strictly: bool) -> Condition:
    """a < b or a <= b, with the widest region that is cheap to name."""
    if isinstance(a, Extreme):
        return a.compared(lambda part: _below(part, b, strictly), not a.largest)
    if isinstance(b, Extreme):
        return b.compared(lambda part: _below(a, part, strictly), b.largest)
    if isinstance(a, Ratio):
        return _below(a.dividend, b * a.divisor, strictly)
    if isinstance(b, Ratio):
        return _below(a * b.divisor, b.dividend, strictly)
    if not (isinstance(a, Linear) and isinstance(b, Linear)):
        return Condition(
            intervals.is_below(_enclosure(a.settled()), _enclosure(b.settled()), strictly)
        )
    room = b.plus(a, -1).coefficients
    margin = sum(map(operator.mul, room, current().point))
    holds = margin > 0 if strictly else margin >= 0
    if not any(room[1:]):
        return Condition(holds)
    side = room if holds else tuple([-c for c in room])
    return Condition(holds, ((side, ">" if strictly == holds else ">="),))


def largest(parts: Iterable[Any]) -> Quantity:
    """Like max(), but comparing the result is much quicker to decide for all values."""
    return _extreme(parts, True)


def smallest(parts: Iterable[Any]) -> Quantity:
    """Like min(), but comparing the result is much quicker to decide for all values."""
    return _extreme(parts, False)


def _extreme(parts: Iterable[Any], is_largest: bool) -> Extreme:
    listed = tuple(map(quantity, parts))
    if not listed:
        raise ValueError("there is no largest or smallest of nothing")
    pick = max if is_largest else min

    def likely() -> list[Linear]:
        """The part that leads here settles the widest region."""
        plain = [part for part in listed if isinstance(part, Linear)]
        return [pick(plain, key=Linear.value)] if plain else []

    return Extreme(lambda: listed, is_largest, Call(pick.__name__, listed), cache(likely))


def sqrt(number: Any) -> Quantity:
    return (quantity(number) ** Fraction(1, 2)).named("sqrt", number)


def log(number: Any) -> Quantity:
    """The natural logarithm."""
    return _transcendental("log", number, rational_at=(1, 0))


def exp(number: Any) -> Quantity:
    return _transcendental("exp", number, rational_at=(0, 1))


def _transcendental(name: str, number: Any, rational_at: tuple[int, int]) -> Quantity:
    argument = quantity(number).settled()
    if _constant(argument) == rational_at[0]:
        return quantity(rational_at[1]).named(name, number)
    return Irrational(intervals.applied(name, _enclosure(argument)), Call(name, (number,)))


def approximate(number: Any) -> float:
    """A float near the value at the instance being tried, for steering and plots alone."""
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
    value = plain.value()
    return float(value) if abs(value) < 10**300 else 1e300 if value > 0 else -1e300


def shown(number: Quantity) -> str:
    """The exact value at the instance being tried, or nine digits after a tilde."""
    if isinstance(number, Ratio):
        return f"{shown(number.dividend)} / {shown(number.divisor)}"
    plain = number.settled()
    return (
        str(plain.value()) if isinstance(plain, Linear) else f"~{intervals.digits(plain.enclose)}"
    )
