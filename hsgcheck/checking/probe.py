"""The record of one run of a statement: where it was run, and what it branched on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from operator import mul
from typing import Any

# Whole coefficients, the constant first, and how their sum compares with 0: ">" or ">=".
Constraint = tuple[tuple[int, ...], str]


def satisfied(constraint: Constraint, point: tuple[int, ...]) -> bool:
    margin = sum(map(mul, constraint[0], point))
    return margin > 0 if constraint[1] == ">" else margin >= 0


@dataclass(frozen=True)
class Acyclic:
    """The values at which no cycle has all its edges (source, target, constraints) satisfied."""

    edges: tuple[tuple[Any, Any, tuple[Constraint, ...]], ...]


Wall = Constraint | Acyclic


class NotLinear(BaseException):
    """The statement needs actual values. No Exception, so that users' code cannot swallow it."""


class Vacuous(BaseException):
    """The statement says nothing about this instance."""


class Undecided(BaseException):
    """Interval bounds could not separate two numbers, or a solver gave up."""


@dataclass
class Probe:
    """`point` is a common denominator, then the numerators of the instance's values."""

    point: tuple[int, ...] = (1,)
    # What must stay true for the statement to take the same branches.
    region: list[Wall] = field(default_factory=list)
    branches: list[Any] = field(default_factory=list)
    # Which item decided each quantifier. A second run goes straight to it, and so branches less.
    decisive: dict[Any, int] = field(default_factory=dict)
    position: tuple[Any, ...] = ()
    detoured: bool = False
    inside_primitive: bool = False


CURRENT: ContextVar[Probe | None] = ContextVar("probe", default=None)


def current() -> Probe:
    """Outside an engine, what a statement branches on is of no interest."""
    return CURRENT.get() or Probe()


@contextmanager
def primitive() -> Iterator[None]:
    """Comparisons made inside are the checker's to repeat, so no certificate lists them."""
    probe = current()
    before, probe.inside_primitive = probe.inside_primitive, True
    try:
        yield
    finally:
        probe.inside_primitive = before
