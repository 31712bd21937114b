"""Deciding one support. FLINT cannot be stopped and aborts when memory runs out, so a support that
may be hard goes to a worker.
"""

import pickle
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial, reduce
from operator import add
from typing import TYPE_CHECKING, NamedTuple

import cloudpickle

from hsgcheck.engines.polynomials.cells import GaveUp, Splitter, definite_sign
from hsgcheck.engines.polynomials.points import Algebraic
from hsgcheck.engines.polynomials.solutions import solutions
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.solvers.supports import Conditions, Support, weights
from hsgcheck.runtime.deadlines import Deadline, Stopped
from hsgcheck.runtime.jobs import Job, Supervisor, WorkerDied, cause_of
from hsgcheck.runtime.workers import Workers

if TYPE_CHECKING:
    import sympy

# By the number of agents, the most variables with which each step of FLINT takes a moment at most.
EASY_VARIABLES = {1: 12, 2: 24, 3: 6, 4: 5, 5: 5}
EASY_VALUE = 2**64


class Chance(NamedTuple):
    exact: "Fraction | sympy.Expr"
    approximate: float


Chances = list[dict[int, Chance]]  # per agent and label of its support


class Answer(NamedTuple):
    """`chances` is an equilibrium, if one is known. `failure` is why a worker was lost on it."""

    chances: Chances | None
    isolated: bool | None
    decided: bool
    failure: str = ""


def variables_of(support: Support) -> int:
    return sum(map(len, support)) - len(support)


class SupportSolver:
    def __init__(self, game: Game, pool: Workers, deadline: Deadline) -> None:
        self.game, self.pool, self.deadline = game, pool, deadline
        self._conditions = Conditions(game)
        short_values = max(game.whole_values[0], default=0) < EASY_VALUE
        self._easy = EASY_VARIABLES.get(len(game.agents), 0) if short_values else 0

    def answer(self, support: Support, known: Chances | None, seconds: float) -> Answer:
        """What can be found in this many seconds, given an equilibrium that is `known` already."""
        if variables_of(support) <= self._easy:
            return _solve(self._conditions, support, known, self.deadline.at_most(seconds))
        work = partial(_solve_in_worker, self._pickled_game, support, known, seconds)
        try:
            return self.pool.run(Job(work, deadline=self.deadline.share(1)))
        except Stopped:
            return Answer(known, None, False)
        except (WorkerDied, MemoryError) as error:
            return Answer(known, None, False, cause_of(error))

    @cached_property
    def _pickled_game(self) -> bytes:
        """A copy without what has been worked out. Its sharing rule may be a user's lambda."""
        game = self.game
        return cloudpickle.dumps(
            Game(game.agents, game.tasks, game.coalitions, sharing=game.sharing)
        )


def _solve_in_worker(
    game: bytes, support: Support, known: Chances | None, seconds: float, supervisor: Supervisor
) -> Answer:
    with supervisor.time_limit(seconds) as deadline:
        return _solve(_conditions_of(game), support, known, deadline)


@lru_cache(1)
def _conditions_of(game: bytes) -> Conditions:
    return Conditions(pickle.loads(game))


def _solve(
    conditions: Conditions, support: Support, chances: Chances | None, deadline: Deadline
) -> Answer:
    splitter = Splitter(variables_of(support), deadline, points_wanted=not chances)
    equations, inequalities = [], []
    try:
        for equal, leads in conditions(support, deadline):
            # Dominance: most supports fail for one agent, whatever the others' weights.
            if any(map(definite_sign, equal)) or -1 in map(definite_sign, leads):
                return Answer(None, None, True)
            equations += equal
            inequalities += leads
        for point, isolated in solutions(splitter, equations, inequalities):
            chances = [
                {label: _as_chance(point(w, reduce(add, row.values()))) for label, w in row.items()}
                for row in weights(support)
            ]
            if not isolated:
                return Answer(chances, False, True)
    except GaveUp:
        return Answer(chances, None, False)
    return Answer(chances, True, True)


@cache
def _as_chance(number: Algebraic) -> Chance:
    if len(number.coefficients) == 2:
        exact = Fraction(-number.coefficients[0], number.coefficients[1])
    else:
        import sympy

        polynomial = sympy.Poly(number.coefficients[::-1], sympy.Symbol("x"))
        exact = sympy.rootof(polynomial, number.index, radicals=polynomial.degree() == 2)
    return Chance(exact, float(exact))
