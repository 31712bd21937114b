"""Every support that carries a mixed equilibrium, each with an exact point."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from hsgcheck.algebra.cells import GaveUp, Splitter, definite_sign
from hsgcheck.algebra.points import Algebraic
from hsgcheck.algebra.solutions import solutions
from hsgcheck.games.gap import Mixed
from hsgcheck.games.model import Game, plain_game
from hsgcheck.games.supports import Conditions, Support, supports, tidied, weights
from hsgcheck.games.two_agents import extreme_equilibria
from hsgcheck.notebook import Displayed
from hsgcheck.options import deadline_after

MAX_AGENTS, MAX_COALITIONS, MAX_SUPPORTS, SUPPORTS_PER_BATCH = 12, 12, 10**6, 5000
FIRST_SLICE = 0.5  # seconds for a support, so that a hard one does not hold up the others


@dataclass(frozen=True)
class MixedEquilibrium:
    """`isolated` says that the support has finitely many equilibria; None, that this is unknown.

    If it is false, `point` lies on a continuum of them. `exact` has Fractions and sympy numbers.
    """

    support: Support
    isolated: bool | None
    point: tuple[tuple[float, ...], ...]
    exact: tuple[tuple[Any, ...], ...]


@dataclass(frozen=True)
class MixedEquilibria(Displayed):
    """One entry per support, up to renaming labels. `extreme` is for two agents only.

    If not `complete`, the `undecided` supports were given up on, or others were not reached.
    """

    complete: bool
    supports: tuple[MixedEquilibrium, ...]
    undecided: tuple[Support, ...]
    extreme: tuple[Mixed, ...] | None

    def __iter__(self) -> Iterator[MixedEquilibrium]:
        return iter(self.supports)


class _Answer(NamedTuple):
    chances: list[dict[int, Any]] | None
    isolated: bool | None
    decided: bool


def mixed_equilibria(game: Game, *, time_limit: float | None = 60) -> MixedEquilibria:
    """Uniform play is always among them."""
    game = plain_game(game)
    deadline, conditions = deadline_after(time_limit), Conditions(game)
    agents, labels = len(game.agents), tuple(range(game.coalitions))
    full = (labels,) * agents
    answers = {
        full: _Answer([dict.fromkeys(labels, Fraction(1, len(labels)))] * agents, None, False)
    }
    reached, exhausted = {full: tidied(game, full)}, False

    def attempt(support: Support, seconds: float) -> None:
        known, until = answers.get(support), min(deadline, time.monotonic() + seconds)
        if not (known and known.decided):
            answers[support] = _solve(conditions, support, known and known.chances, until)

    with suppress(KeyboardInterrupt):
        small = agents <= MAX_AGENTS and len(labels) <= MAX_COALITIONS
        coming = supports(agents, len(labels)) if small else iter([full])
        while not exhausted and time.monotonic() < deadline and len(reached) < MAX_SUPPORTS:
            batch = sorted(islice(coming, SUPPORTS_PER_BATCH), key=_size)
            for support in batch:
                if time.monotonic() > deadline:
                    break
                renaming = tidied(game, support)
                if renaming.support not in answers:
                    attempt(renaming.support, FIRST_SLICE)
                reached[support] = renaming
            else:
                exhausted = len(batch) < SUPPORTS_PER_BATCH
        seconds, hard = FIRST_SLICE, [s for s, answer in answers.items() if not answer.decided]
        # A support that failed with time to spare was too large, and would fail again.
        while hard and (small or len(labels) == 1) and time.monotonic() < deadline:
            seconds, support, before = seconds * 4 ** (1 / len(hard)), hard.pop(0), time.monotonic()
            attempt(support, seconds if hard else deadline - before)
            if not answers[support].decided and hard and time.monotonic() > before + seconds:
                hard.append(support)

    found, undecided = [], []
    for support in sorted(reached, key=_size):
        name, places, renamed = reached[support]
        chances, isolated, decided = answers[name]
        undecided += [] if decided else [support]
        if chances:
            rows = [chances[places[agent]] for agent in range(agents)]
            exact = tuple(tuple(row.get(renamed[x], Fraction(0)) for x in labels) for row in rows)
            point = tuple(tuple(map(_as_float, row)) for row in exact)
            found.append(MixedEquilibrium(support, isolated, point, exact))
    complete = exhausted and not undecided and (small or len(labels) == 1)
    return MixedEquilibria(complete, tuple(found), tuple(undecided), extreme_equilibria(game))


def _size(support: Support) -> tuple[int, Support]:
    return sum(map(len, support)), support


def _solve(conditions: Conditions, support: Support, chances: Any, deadline: float) -> _Answer:
    splitter = Splitter(_size(support)[0] - len(support), deadline, points_wanted=not chances)
    equations, inequalities = [], []
    try:
        for equal, leads in conditions(support, deadline):
            # Dominance: most supports fail for one agent, whatever the others' weights.
            if any(map(definite_sign, equal)) or -1 in map(definite_sign, leads):
                return _Answer(None, None, True)
            equations += equal
            inequalities += leads
        for point, isolated in solutions(splitter, equations, inequalities):
            chances = [
                {label: _as_number(point(w, sum(row.values()))) for label, w in row.items()}
                for row in weights(support)
            ]
            if not isolated:
                return _Answer(chances, False, True)
    except GaveUp:
        return _Answer(chances, None, False)
    return _Answer(chances, True, True)


def _as_number(number: Algebraic) -> Any:
    if len(number.coefficients) == 2:
        return Fraction(-number.coefficients[0], number.coefficients[1])
    import sympy

    polynomial = sympy.Poly(number.coefficients[::-1], sympy.Symbol("x"))
    return sympy.rootof(polynomial, number.index, radicals=polynomial.degree() == 2)


@cache
def _as_float(number: Any) -> float:
    return float(number)
