"""The parts that `hsgcheck solve` prints. A worker that is lost costs only the part in hand."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from hsgcheck.cli.apart import one_worker
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.solvers.optimum import BestProfile, rough_profile
from hsgcheck.models.skill_games.solvers.pure import PureEquilibria, none_found, tally_equilibria
from hsgcheck.models.skill_games.solvers.solution import Solution, solution_of
from hsgcheck.models.skill_games.solvers.table import table_within
from hsgcheck.models.welfare.model import Problem
from hsgcheck.models.welfare.solvers.optimum import rough_allocation
from hsgcheck.runtime.deadlines import Deadline, Stopped
from hsgcheck.runtime.jobs import Job, Supervisor, WorkerDied, cause_of
from hsgcheck.runtime.workers import OnTheSpot
from hsgcheck.solvers import ProblemSolution, solve_until

if TYPE_CHECKING:
    from hsgcheck.models.skill_games.solvers.mixed import MixedEquilibria

T = TypeVar("T")

# An instance within these sizes is solved in a moment, and needs no worker.
SMALL_AGENTS, SMALL_TASKS, SMALL_ITEMS = 10, 1000, 10


class Parts(NamedTuple):
    """`losses` says of each part that lost its worker why it did."""

    solution: Solution | ProblemSolution
    mixed: "MixedEquilibria | None"
    losses: list[str]


def solved_parts(instance: Game | Problem, mixed: bool, deadline: Deadline) -> Parts:
    """Mixed equilibria, if they are wanted, get at least half of the time."""
    solving = _Solving(instance, deadline.share(0.5 if mixed else 1))
    solution = solving.solution()
    if not mixed or isinstance(instance, Problem):
        return Parts(solution, None, solving.losses)
    from hsgcheck.models.skill_games.solvers.mixed import mixed_until

    found = mixed_until(instance, deadline, one_worker())
    return Parts(solution, found, [*solving.losses, *found.failures])


class _Solving:
    def __init__(self, instance: Game | Problem, deadline: Deadline) -> None:
        self.instance, self.deadline = instance, deadline
        self.pool = OnTheSpot() if _is_small(instance) else one_worker()
        self.losses: list[str] = []
        self.best: BestProfile | None = None  # a game's optimum, once the worker has told it

    def solution(self) -> Solution | ProblemSolution:
        instance = self.instance
        if solution := self._attempt(partial(_solve, instance)):
            return solution
        if isinstance(instance, Problem):
            return ProblemSolution(rough_allocation(instance))
        pure = None
        if self.best is None:
            self.best = rough_profile(instance)
            if not self.deadline.passed:
                pure = self._attempt(partial(_equilibria, instance))
        return solution_of(none_found(instance) if pure is None else pure, self.best)

    def _attempt(self, work: Callable[[float, Supervisor], T]) -> T | None:
        def hear(best: BestProfile) -> None:
            self.best = best

        try:
            return self.pool.run(Job(partial(work, self.deadline.seconds_left), hear))
        except (Stopped, WorkerDied, MemoryError) as error:
            part = "optimum" if self.best is None else "pure equilibria"
            self.losses.append(f"the search for the {part} was lost: {cause_of(error)}")
            return None


def _is_small(instance: Game | Problem) -> bool:
    if len(instance.agents) > SMALL_AGENTS:
        return False
    if isinstance(instance, Problem):
        return len(instance.items) <= SMALL_ITEMS
    return len(instance.tasks) <= SMALL_TASKS


def _solve(
    instance: Game | Problem, seconds: float, supervisor: Supervisor
) -> Solution | ProblemSolution:
    with supervisor.time_limit(seconds) as deadline:
        return solve_until(instance, deadline, supervisor.tell)


def _equilibria(game: Game, seconds: float, supervisor: Supervisor) -> PureEquilibria:
    with supervisor.time_limit(seconds) as deadline:
        return tally_equilibria(game, table_within(game, deadline), deadline)
