"""Whole numbers that divide exactly."""

import operator
from collections.abc import Callable
from fractions import Fraction


class Whole(int):
    """An int for which `/` and negative powers give a Fraction, not a float.

    A statement gets the whole numbers of its domain in this form, so that `2 / rounds` is exact.
    """

    def __truediv__(self, other: object) -> Fraction:  # type: ignore[override]
        return Fraction(int(self)).__truediv__(other)  # type: ignore[operator]

    def __rtruediv__(self, other: object) -> Fraction:  # type: ignore[override]
        return Fraction(int(self)).__rtruediv__(other)  # type: ignore[operator]

    def __neg__(self) -> "Whole":
        return Whole(-int(self))

    def __abs__(self) -> "Whole":
        return Whole(abs(int(self)))


def _power(base: int, exponent: int) -> int | Fraction:
    return base**exponent if exponent >= 0 else Fraction(base) ** exponent


def _define(name: str, operation: Callable[[int, int], int | Fraction]) -> None:
    def apply(left: object, right: object) -> object:
        if not (isinstance(left, int) and isinstance(right, int)):
            return NotImplemented
        result = operation(int(left), int(right))
        return Whole(result) if isinstance(result, int) else result

    setattr(Whole, f"__{name}__", apply)
    setattr(Whole, f"__r{name}__", lambda self, other: apply(other, self))


_define("pow", _power)
for _name in ("add", "sub", "mul", "floordiv", "mod"):
    _define(_name, getattr(operator, _name))
