"""When to stop, as a value that work looks at. Nothing here interrupts running code."""

import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from hsgcheck.runtime.clock import CLOCK

T = TypeVar("T")

TICK_SECONDS = 0.05  # how often a waiting thread looks at a deadline
OVERTIME_SECONDS = 0.7  # less than the grace that a worker gets


class Stopped(BaseException):
    """The work gave no answer, because its deadline passed or it was cancelled.

    Like KeyboardInterrupt, it is not caught by `except Exception`.
    """

    def __init__(self, cause: str = "it was stopped") -> None:
        super().__init__(cause)


class Deadline:
    """A time at which to stop, `seconds` from now. Any thread can `cancel` it earlier.

    It also passes when the deadline that it lies `within` does. Once passed, it stays so.

    >>> deadline = Deadline(30)
    >>> with deadline.applied():  # solvers, simulations and searches in here keep to it
    ...     deadline.passed
    False
    """

    def __init__(self, seconds: float = math.inf, *, within: "Deadline | None" = None) -> None:
        self._end: float = min(CLOCK.now() + seconds, within._end if within else math.inf)
        self._outer = within
        self._cancelled = False
        self.incomplete_answers = 0  # how many solvers gave while it was the enclosing deadline

    def cancel(self) -> None:
        """Make it pass now."""
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._outer is not None and self._outer.cancelled)

    @property
    def passed(self) -> bool:
        return CLOCK.now() >= self._end or self.cancelled

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.cancelled else max(self._end - CLOCK.now(), 0.0)

    def check(self) -> None:
        """Raise Stopped if it has passed."""
        if self.passed:
            raise Stopped

    def timed(self, items: Iterable[T]) -> Iterator[T]:
        """The items, with a `check` before each."""
        for item in items:
            self.check()
            yield item

    def at_most(self, seconds: float) -> "Deadline":
        """This deadline or `seconds` from now, whichever comes first."""
        return Deadline(seconds, within=self)

    def share(self, fraction: float) -> "Deadline":
        """The deadline for a step that may take this fraction of the time left."""
        return self.at_most(fraction * self.seconds_left)

    @contextmanager
    def applied(self) -> Iterator["Deadline"]:
        """Make it the enclosing deadline of all that this thread calls inside the block."""
        token = _enclosing.set(self)
        try:
            yield self
        finally:
            _enclosing.reset(token)


_enclosing: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def enclosing_deadline() -> Deadline:
    """The deadline of the work in hand. So it reaches even a solver that a user's claim calls."""
    return _enclosing.get() or Deadline()


def check_deadline() -> None:
    """Raise Stopped if the enclosing deadline has passed. It is cheap enough for any loop."""
    if deadline := _enclosing.get():
        deadline.check()


def overtime() -> AbstractContextManager[Deadline]:
    """Apply a deadline a moment after the enclosing one, to confirm what was found in time."""
    return Deadline(enclosing_deadline().seconds_left + OVERTIME_SECONDS).applied()


def before_answering(complete: bool) -> None:
    """A solver calls this last, since its caller may take what it returns for the whole truth.

    It raises Stopped if the enclosing deadline has passed, and else counts an incomplete answer.
    """
    if deadline := _enclosing.get():
        deadline.check()
        deadline.incomplete_answers += not complete
