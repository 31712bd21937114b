"""Every support that carries a mixed equilibrium, each with an exact point."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

from hsgcheck.concepts.rules import Mixed
from hsgcheck.models.skill_games.model import Game, plain_game
from hsgcheck.models.skill_games.solvers.support_solver import (
    Answer,
    Chance,
    SupportSolver,
    variables_of,
)
from hsgcheck.models.skill_games.solvers.supports import Support, supports, tidied
from hsgcheck.models.skill_games.solvers.two_agents import extreme_equilibria
from hsgcheck.notebook import Displayed
from hsgcheck.options import deadline_within
from hsgcheck.runtime.deadlines import Deadline, before_answering
from hsgcheck.runtime.workers import Workers

if TYPE_CHECKING:
    import sympy

MAX_AGENTS, MAX_COALITIONS, MAX_SUPPORTS, SUPPORTS_PER_BATCH = 12, 12, 10**6, 5000
FIRST_SLICE = 0.5  # seconds for a support, so that a hard one does not hold up the others
NEVER_PLAYED = Chance(Fraction(0), 0.0)


@dataclass(frozen=True)
class MixedEquilibrium:
    """`isolated` says that the support has finitely many equilibria; None, that this is unknown.

    If it is false, `point` lies on a continuum of them. `exact` has Fractions and sympy numbers.
    """

    support: Support
    isolated: bool | None
    point: tuple[tuple[float, ...], ...]
    exact: tuple[tuple["Fraction | sympy.Expr", ...], ...]


@dataclass(frozen=True)
class MixedEquilibria(Displayed):
    """What `mixed_equilibria` gives: the `supports` that carry one, up to renaming labels.

    Each has a `point` in floats, the same point `exact`, and says whether it is `isolated`.
    `extreme` lists the extreme equilibria, for two agents only.

    If not `complete`, the `undecided` supports were given up on, or others were not reached.
    `failures` has the cause for each support on which a worker was lost.
    """

    complete: bool
    supports: tuple[MixedEquilibrium, ...]
    undecided: tuple[Support, ...]
    extreme: tuple[Mixed, ...] | None
    failures: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[MixedEquilibrium]:
        return iter(self.supports)


def mixed_equilibria(game: Game, *, time_limit: float | None = 60) -> MixedEquilibria:
    """List the supports that carry a mixed Nash equilibrium, each with an exact point on it.

    Uniform play is always among them. The list is not `complete` if `time_limit` seconds ran out,
    or if some support was too large to decide.

    >>> twins = Game([["a"], ["a"]], [(["a"], 1)])
    >>> [entry.point for entry in mixed_equilibria(twins)]
    [((1.0, 0.0), (0.0, 1.0)), ((0.5, 0.5), (0.5, 0.5))]
    """
    with Workers(1) as pool:
        found = mixed_until(plain_game(game), deadline_within(time_limit), pool)
    before_answering(found.complete)
    return found


def mixed_until(game: Game, deadline: Deadline, pool: Workers) -> MixedEquilibria:
    """The mixed equilibria that can be found by the deadline."""
    search = _Search(game, SupportSolver(game, pool, deadline), deadline)
    agents, labels = len(game.agents), game.coalitions
    small = agents <= MAX_AGENTS and labels <= MAX_COALITIONS
    exhausted = False
    if small or labels == 1:
        all_together = ((0,),) * agents
        exhausted = search.try_each(supports(agents, labels) if small else iter([all_together]))
        search.return_to_the_hard()
    return search.result(exhausted)


class _Search:
    """Alike supports share one entry of `answers`. `reached` has each with its renaming."""

    def __init__(self, game: Game, solver: SupportSolver, deadline: Deadline) -> None:
        self.game, self.solver, self.deadline = game, solver, deadline
        agents, labels = len(game.agents), tuple(range(game.coalitions))
        full, even = (labels,) * agents, Chance(Fraction(1, len(labels)), 1 / len(labels))
        self.answers = {full: Answer([dict.fromkeys(labels, even)] * agents, None, False)}
        self.reached = {full: tidied(game, full)}

    def try_each(self, coming: Iterator[Support]) -> bool:
        """Give each support a first slice of time. Returns whether all were reached."""
        while len(self.reached) < MAX_SUPPORTS:
            batch = sorted(islice(coming, SUPPORTS_PER_BATCH), key=_size)
            for support in batch:
                if self.deadline.passed:
                    return False
                renaming = self.reached[support] = tidied(self.game, support)
                if renaming.support not in self.answers:
                    answer = self.solver.answer(renaming.support, None, FIRST_SLICE)
                    self.answers[renaming.support] = answer
            if len(batch) < SUPPORTS_PER_BATCH:
                return True
        return False

    def return_to_the_hard(self) -> None:
        """The undecided supports take turns, in slices that grow fourfold with each round."""
        seconds = FIRST_SLICE
        hard = [s for s, answer in self.answers.items() if not (answer.decided or answer.failure)]
        while hard and not self.deadline.passed:
            seconds *= 4 ** (1 / len(hard))
            support, turn = hard.pop(0), Deadline(seconds)
            allowed = seconds if hard else self.deadline.seconds_left
            answer = self.solver.answer(support, self.answers[support].chances, allowed)
            self.answers[support] = answer
            # A support that failed with time to spare was too large, and would fail again.
            if hard and turn.passed and not (answer.decided or answer.failure):
                hard.append(support)

    def result(self, exhausted: bool) -> MixedEquilibria:
        agents, labels = range(len(self.game.agents)), range(self.game.coalitions)
        found, undecided = [], []
        for support, (name, places, renamed) in self.reached.items():
            chances, isolated, decided, _ = self.answers[name]
            if not decided:
                undecided.append(support)
            if chances:
                rows = [
                    [chances[places[agent]].get(renamed[label], NEVER_PLAYED) for label in labels]
                    for agent in agents
                ]
                point = tuple(tuple(chance.approximate for chance in row) for row in rows)
                exact = tuple(tuple(chance.exact for chance in row) for row in rows)
                found.append(MixedEquilibrium(support, isolated, point, exact))
        return MixedEquilibria(
            exhausted and not undecided,
            tuple(sorted(found, key=lambda entry: _size(entry.support))),
            tuple(sorted(undecided, key=_size)),
            extreme_equilibria(self.game) if exhausted else None,
            tuple(
                f"support {[list(own) for own in support]}: {answer.failure}"
                for support, answer in self.answers.items()
                if answer.failure
            ),
        )


def _size(support: Support) -> tuple[int, Support]:
    return variables_of(support), support
