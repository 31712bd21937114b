"""Holding CP-SAT and z3 to a deadline. Each is stopped through its own call, never by a signal."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from hsgcheck.runtime.deadlines import TICK_SECONDS, Deadline, enclosing_deadline

if TYPE_CHECKING:
    import z3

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


def z3_answer(solver: "z3.Solver | z3.Optimize", *assumptions: object) -> "z3.CheckSatResult":
    """What a z3 Solver or Optimize says. Raises Stopped if the enclosing deadline passes."""
    deadline = enclosing_deadline()
    deadline.check()
    solver.set("timeout", math.ceil(1000 * own_limit(deadline)), "ctrl_c", False)
    answer = run_stoppably(partial(solver.check, *assumptions), solver.ctx.interrupt, deadline)
    deadline.check()
    return answer
