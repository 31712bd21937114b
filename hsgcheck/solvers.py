"""The solvers that take either kind of instance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from hsgcheck.models.skill_games.model import Game, plain_game
from hsgcheck.models.skill_games.sharing import VariantGame, variant_optimum, variant_solution
from hsgcheck.models.skill_games.solvers.optimum import BestProfile, best_profile
from hsgcheck.models.skill_games.solvers.solution import Solution, solve_game
from hsgcheck.models.welfare.model import Problem
from hsgcheck.models.welfare.solvers.optimum import (
    BestAllocation,
    allocation_until,
    best_allocation,
)
from hsgcheck.options import deadline_within
from hsgcheck.runtime.deadlines import Deadline, before_answering


@dataclass(frozen=True)
class ProblemSolution:
    optimum: BestAllocation


@singledispatch
def optimum(instance: Game | Problem, *, time_limit: float | None = None) -> Any:
    """The greatest `welfare`, with a game's `profile` or a problem's `bundles` that attain it."""
    if isinstance(instance, Problem):
        return best_allocation(instance, time_limit=time_limit)
    best = best_profile(plain_game(instance), deadline_within(time_limit))
    before_answering(best.complete)
    return best


@singledispatch
def solve(instance: Game | Problem, *, time_limit: float | None = 60) -> Any:
    """All that `hsgcheck solve` prints. What `time_limit` cuts short is marked incomplete."""
    if isinstance(instance, Problem):
        return ProblemSolution(best_allocation(instance, time_limit=time_limit))
    solution = solve_game(plain_game(instance), deadline_within(time_limit))
    before_answering(solution.optimum.complete and solution.pure.complete)
    return solution


def solve_until(
    instance: Game | Problem,
    deadline: Deadline,
    optimum_found: Callable[[BestProfile], None] = lambda best: None,
) -> Solution | ProblemSolution:
    """What `solve` can find by the deadline. A game's optimum is known before the rest."""
    if isinstance(instance, Problem):
        return ProblemSolution(allocation_until(instance, deadline))
    return solve_game(instance, deadline, optimum_found)


optimum.register(VariantGame, variant_optimum)
solve.register(VariantGame, variant_solution)
