"""The solvers that take either kind of instance."""

from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from hsgcheck.games.model import Game, plain_game
from hsgcheck.games.optimum import best_profile
from hsgcheck.games.solution import solve_game
from hsgcheck.games.variant import VariantGame, variant_optimum, variant_solution
from hsgcheck.options import deadline_after
from hsgcheck.welfare.model import Problem
from hsgcheck.welfare.optimum import BestAllocation, best_allocation


@dataclass(frozen=True)
class ProblemSolution:
    optimum: BestAllocation


@singledispatch
def optimum(instance: Game | Problem, *, time_limit: float | None = None) -> Any:
    """The greatest `welfare`, with a game's `profile` or a problem's `bundles` that attain it."""
    if isinstance(instance, Problem):
        return best_allocation(instance, time_limit=time_limit)
    return best_profile(plain_game(instance), deadline_after(time_limit))


@singledispatch
def solve(instance: Game | Problem, *, time_limit: float | None = 60) -> Any:
    """All that `hsgcheck solve` prints. What `time_limit` cuts short is marked incomplete."""
    if isinstance(instance, Problem):
        return ProblemSolution(best_allocation(instance, time_limit=time_limit))
    return solve_game(plain_game(instance), deadline_after(time_limit))


optimum.register(VariantGame, variant_optimum)
solve.register(VariantGame, variant_solution)
