"""Pipage rounding along the cycles and paths of the graph of fractional (agent, item) pairs.

A step moves weight alternately up and down a cycle or a maximal path, one way or the other, so
that y keeps its mean. Inner vertices keep their sums, so no quota is passed. F is convex along
the step, so no value is lost on average.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import ROUNDING, over_common_denominator
from hsgcheck.masks import independent_chances, mask_of
from hsgcheck.models.welfare.floats import intended, is_rounded
from hsgcheck.models.welfare.model import Bundles, Problem

MAX_STATES = 20_000

Point = tuple[tuple[Fraction, ...], ...]  # y: each agent's share of each item
State = tuple[tuple[int, ...], ...]  # y in units of one over a common denominator


def feasible_point(problem: Problem, given: Iterable[Iterable[object]]) -> Point:
    """Floats that pass a limit by rounding alone are brought within it."""
    with located("the fractional allocation"):
        rows = [list(row) for row in given]
        slack = ROUNDING if any(is_rounded(share) for row in rows for share in row) else 0
        point = tuple(tuple(map(intended, row)) for row in rows)
        if [len(row) for row in point] != [len(problem.items)] * len(problem.agents):
            raise InputError("expected a share per agent and item")
        if min(map(min, point)) < -slack or max(map(sum, zip(*point, strict=True))) > 1 + slack:
            raise InputError("an item's shares must be at least 0, and sum to at most 1")
        if any(sum(row) > quota + slack for row, quota in zip(point, problem.quotas, strict=True)):
            raise InputError("an agent's shares pass its quota")
    if not slack:
        return point
    by_item = [_within(column, 1) for column in zip(*point, strict=True)]
    return tuple(map(_within, zip(*by_item, strict=True), problem.quotas))


def _within(shares: Iterable[Fraction], most: int) -> tuple[Fraction, ...]:
    """The largest shares give up the excess, since scaling would make denominators huge."""
    kept = [max(share, Fraction(0)) for share in shares]
    while (excess := sum(kept) - most) > 0:
        largest = kept.index(max(kept))
        kept[largest] -= min(excess, kept[largest])
    return tuple(kept)


def round_randomly(point: Point, rng: np.random.Generator) -> Bundles:
    return _round(point, lambda steps, _: steps[rng.random() >= steps[0][0]][1])


def round_greedily(problem: Problem, point: Point) -> Bundles:
    """Take the better end of each step, which surely gives at least F(y)."""

    def better(steps: list[tuple[Fraction, State]], whole: int) -> State:
        ends = {s: [[Fraction(share, whole) for share in row] for row in s] for _, s in steps}
        return max(ends, key=lambda state: multilinear(problem, ends[state]))

    return _round(point, better)


def _round(point: Point, pick: Callable[[list[tuple[Fraction, State]], int], State]) -> Bundles:
    state, whole = _scaled(point)
    while steps := _steps(state, whole):
        state = pick(steps, whole)
    return _bundles(state)


def rounding_chances(point: Point, most_states: int = MAX_STATES) -> dict[Bundles, Fraction]:
    """The exact distribution of `round_randomly`."""
    start, whole = _scaled(point)
    states, ends = {start: Fraction(1)}, defaultdict[Bundles, Fraction](Fraction)
    while states:
        following = defaultdict[State, Fraction](Fraction)
        for state, chance in states.items():
            steps = _steps(state, whole)
            for share, after in steps:
                following[after] += chance * share
            if not steps:
                ends[_bundles(state)] += chance
        if len(states := following) > most_states:
            raise InputError(f"rounding has over {most_states:,} outcomes, too many to list")
    return dict(ends)


def expected_welfare(problem: Problem, point: Point, most_states: int = MAX_STATES) -> Fraction:
    chances = rounding_chances(point, most_states)
    first, *others = (problem.total(bundles) * chance for bundles, chance in chances.items())
    return sum(others, first)


def multilinear(problem: Problem, point: Iterable[Iterable[Fraction]]) -> Fraction:
    """F(y), exactly."""
    first, *others = (
        problem.worth(agent, bundle) * chance
        for agent, row in enumerate(point)
        for bundle, chance in independent_chances(row).items()
    )
    return sum(others, first)


def _scaled(point: Point) -> tuple[State, int]:
    _, whole = over_common_denominator(share for row in point for share in row)
    return tuple(tuple(int(share * whole) for share in row) for row in point), whole


def _bundles(state: State) -> Bundles:
    return tuple(mask_of(item for item, share in enumerate(row) if share) for row in state)


def _steps(state: State, whole: int) -> list[tuple[Fraction, State]]:
    """The two ends of the next step, with their chances. There are none once y is whole."""
    pairs = _walk(state, whole)
    if not pairs:
        return []
    moves = []
    for direction in (1, -1):
        signs = {pair: direction * (-1) ** place for place, pair in enumerate(pairs)}
        room = min(
            whole - state[i][j] if sign > 0 else state[i][j] for (i, j), sign in signs.items()
        )
        rows = [list(row) for row in state]
        for (agent, item), sign in signs.items():
            rows[agent][item] += sign * room
        moves.append((room, tuple(map(tuple, rows))))
    (up, raised), (down, lowered) = moves
    return [(Fraction(down, up + down), raised), (Fraction(up, up + down), lowered)]


def _walk(state: State, whole: int) -> list[tuple[int, int]]:
    """The pairs along a cycle, or along a path between two vertices with one such pair each."""
    neighbours: dict[int, list[int]] = defaultdict(list)  # item j is the vertex ~j
    for agent, row in enumerate(state):
        for item, share in enumerate(row):
            if 0 < share < whole:
                neighbours[agent].append(~item)
                neighbours[~item].append(agent)
    if not neighbours:
        return []
    path = [min(neighbours, key=lambda vertex: len(neighbours[vertex]))]
    while onward := [v for v in neighbours[path[-1]] if v not in path[-2:]]:
        if onward[0] in path:
            path = [*path[path.index(onward[0]) :], onward[0]]
            break
        path.append(onward[0])
    return [(max(edge), ~min(edge)) for edge in pairwise(path)]
