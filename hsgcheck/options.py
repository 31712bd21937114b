"""Checks on the numbers and names that users pass as options."""

import inspect
import math
from collections.abc import Callable, Collection, Iterable

import numpy as np

from hsgcheck.errors import InputError, located, unknown
from hsgcheck.exact import to_fraction, to_whole
from hsgcheck.runtime.deadlines import Deadline, enclosing_deadline

LARGEST = 1e150  # sums over rounds, and their squares, stay finite


def real(name: str, given: object, most: float = LARGEST, *, positive: bool = False) -> float:
    """A number in [0, most], or in (0, most] if `positive`."""
    if type(given) is float and 0 < given <= most:
        return given
    with located(name):
        exact = to_fraction(given)
        value = float(exact) if 0 <= exact <= most else math.nan
        if not (value > 0 if positive else value >= 0):
            raise InputError(f"expected a number in {'(' if positive else '['}0, {most:g}]")
    return value


def choice(name: str, given: str, choices: Collection[str]) -> str:
    chosen = str(given).strip().lower()
    if chosen not in choices:
        raise unknown(name, str(given), choices)
    return chosen


def generator(seed: int | np.random.Generator) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    with located("seed"):
        return np.random.Generator(np.random.SFC64(to_whole(seed, 0, 2**128)))


def deadline_within(time_limit: float | None) -> Deadline:
    """`time_limit` seconds from now, or the enclosing deadline if that comes first."""
    seconds = math.inf if time_limit is None else real("time limit", time_limit)
    return enclosing_deadline().at_most(seconds)


def require_known_options(
    name: str, function: Callable[..., object], given: Iterable[str], outer: Iterable[str] = ()
) -> None:
    """A built-in learner's or algorithm's options are its parameters after the first two.

    The name that was meant may also be among the caller's own, `outer`.
    """
    accepted = list(inspect.signature(function).parameters)[2:]
    for option in sorted(set(given) - set(accepted)):
        raise unknown(f"{name} option", option, [*accepted, *outer])
