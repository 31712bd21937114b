"""Holding CP-SAT and z3 to a deadline. Each is stopped through its own call, never by a signal."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from hsgcheck.runtime.deadlines import TICK_SECONDS, Deadline

T = TypeVar("T")

LONGEST_LIMIT = 10**6  # seconds; the solvers take no infinite limit


def own_limit(deadline: Deadline) -> float:
    """The seconds to give a solver. They are never 0, which z3 takes for no limit."""
    return min(max(deadline.seconds_left, 0.001), LONGEST_LIMIT)


def run_stoppably(solve: Callable[[], T], stop: Callable[[], object], deadline: Deadline) -> T:
    """Call `solve` on a second thread, so that this one can `stop` it at the deadline or Ctrl-C."""
    with ThreadPoolExecutor(1) as thread:
        solving = thread.submit(solve)
        try:
            while not deadline.passed and not wait([solving], TICK_SECONDS).done:
                pass
        finally:
            # A solver that has not begun yet misses the call, so it is repeated.
            while not solving.done():
                stop()
                wait([solving], TICK_SECONDS)
    return solving.result()
