"""The formula behind a quantity, and its text in the language that certificates use."""

from fractions import Fraction
from typing import NamedTuple

_STRENGTH = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}
_ATOM = 4  # the strength of what never needs brackets
MAX_LENGTH = 5000


class Call(NamedTuple):
    """A primitive that the certificate checker defines for itself."""

    name: str
    arguments: tuple[object, ...] = ()


# A rational, a Call, or (operator, left, right). None if the formula is not known.
Term = int | Fraction | Call | tuple[str, "Term", "Term"] | None


class Unwritable(Exception):
    """The term has a part that no certificate can express."""


def term_text(term: object) -> str:
    """The text of a Term, or of a quantity's."""
    try:
        text = _text(term, 0)
    except RecursionError:
        raise Unwritable from None
    return text


def _text(term: object, context: int) -> str:
    """`context` is the least strength that needs no brackets here."""
    term = getattr(term, "term", term)
    if isinstance(term, Call):
        text, strength = f"{term.name}({', '.join(map(_argument, term.arguments))})", _ATOM
    elif isinstance(term, int | Fraction):
        text = str(Fraction(term))
        strength = 0 if term < 0 else _STRENGTH["/"] if term.denominator > 1 else _ATOM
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


def _argument(argument: object) -> str:
    if isinstance(argument, list | tuple) and not isinstance(argument, Call):
        return f"[{', '.join(map(_argument, argument))}]"
    return repr(argument) if isinstance(argument, str) else _text(argument, 0)
