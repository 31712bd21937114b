"""The formula behind a quantity, and its text in the language that certificates use."""

from fractions import Fraction
from typing import Any, NamedTuple

# A term is a rational, a Call, or (operator, left, right).
Term = Any

_STRENGTH = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}
MAX_LENGTH = 5000


class Call(NamedTuple):
    """A primitive that the certificate checker defines for itself."""

    name: str
    arguments: tuple[Any, ...] = ()


class Unwritable(Exception):
    """The term has a part that no certificate can express."""


def term_text(term: Term) -> str:
    try:
        text = _text(term, 0)
    except RecursionError:
        raise Unwritable from None
    return text


def _text(term: Term, context: int) -> str:
    """`context` is the least strength that needs no brackets here."""
    term = getattr(term, "term", term)
    if isinstance(term, Call):
        text, strength = f"{term.name}({', '.join(map(_argument, term.arguments))})", 4
    elif isinstance(term, int | Fraction):
        text, strength = str(Fraction(term)), 0 if term < 0 else 2 if term.denominator > 1 else 4
    elif isinstance(term, tuple):
        operator, left, right = term
        strength = _STRENGTH[operator]
        text = (
            f"{_text(left, strength + (operator == '**'))} {operator} {_text(right, strength + 1)}"
        )
    else:
        raise Unwritable
    if len(text) > MAX_LENGTH:
        raise Unwritable
    return text if strength >= context else f"({text})"


def _argument(argument: Any) -> str:
    if isinstance(argument, list | tuple) and not isinstance(argument, Call):
        return f"[{', '.join(map(_argument, argument))}]"
    return repr(argument) if isinstance(argument, str) else _text(argument, 0)
