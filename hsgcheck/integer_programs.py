"""Running CP-SAT, which unlike HiGHS reasons in exact integers."""

import math
import time
from typing import Any

LARGEST_SUM = 2**50


def unit_for(total: int) -> int:
    """Values that are too large are rounded up to multiples of this, so that bounds stay true."""
    return total // LARGEST_SUM + 1


def maximise(model: Any, objective: Any, deadline: float) -> tuple[Any, int] | None:
    """The solver, holding its best solution, and a bound on the objective. None if it has none."""
    from ortools.sat.python import cp_model

    model.maximize(objective)
    solver = cp_model.CpSolver()
    # One worker gives the same solution on every run.
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.parameters.max_time_in_seconds = min(max(deadline - time.monotonic(), 0), 1e9)
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    return solver, math.ceil(solver.best_objective_bound)
