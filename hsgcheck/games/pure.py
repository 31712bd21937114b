"""All pure Nash equilibria (Definition 1): counted at once, listed on demand."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import singledispatch
from itertools import combinations, groupby
from math import factorial, perm, prod

import numpy as np
from numba import njit

from hsgcheck.exact import exact_path
from hsgcheck.games.model import Game
from hsgcheck.games.profiles import Profile, from_blocks
from hsgcheck.games.stable_search import stable_batches
from hsgcheck.games.table import BlockTable
from hsgcheck.notebook import Displayed


@dataclass(frozen=True)
class Outcome:
    """A profile with its welfare."""

    welfare: Fraction
    profile: Profile


@dataclass(frozen=True)
class PureEquilibria(Displayed):
    """Counts with agents distinct, and the equilibria of least and most welfare.

    Iterating gives one profile per stable partition. If a time limit ended the search,
    `complete` is false and the other fields describe what was found until then.
    """

    partitions: int
    profiles: int
    complete: bool
    worst: Outcome | None
    best: Outcome | None
    game: Game = field(repr=False)

    def __iter__(self) -> Iterator[Profile]:
        return stable_partitions(self.game)

    def __bool__(self) -> bool:
        return self.partitions > 0


@singledispatch
def pure_equilibria(game: Game, *, time_limit: float | None = None) -> PureEquilibria:
    """Find every pure equilibrium, giving up after `time_limit` seconds if one is set."""
    return tally_equilibria(game, BlockTable(game), time_limit)


def tally_equilibria(game: Game, table: BlockTable, time_limit: float | None) -> PureEquilibria:
    deadline = time.monotonic() + (np.inf if time_limit is None else time_limit)
    orderings = prod(factorial(len(kind)) for kind in table.kinds)
    partitions = profiles = 0
    extremes: list[tuple[int, list[int]]] = []
    for rows, complete in stable_batches(table):  # noqa: B007
        if len(rows):
            most = max(orderings, min(orderings * len(rows), table.coalitions**table.agents))
            kernel, dtype = exact_path(_count_by_size, most)
            by_size = np.zeros(rows.shape[1] + 1, dtype)
            kernel(rows, table.counts, np.array([orderings], dtype), by_size)
            for size, count in enumerate(by_size.tolist()):
                partitions += count
                profiles += count * perm(table.coalitions, size)
            welfare = table.value[rows.T].sum(axis=0)
            for row in (welfare.argmin(), welfare.argmax()):
                extremes.append((int(welfare[row]), rows[row].tolist()))
            extremes = [min(extremes), max(extremes)]
        if time.monotonic() > deadline:
            break
    outcomes = [Outcome(Fraction(w, table.denominator), table.profile(row)) for w, row in extremes]
    worst, best = outcomes or (None, None)
    return PureEquilibria(partitions, profiles, complete, worst, best, game)


@njit(cache=True)
def _count_by_size(
    rows: np.ndarray, counts: np.ndarray, orderings: np.ndarray, by_size: np.ndarray
) -> None:
    """Add up the partitions that each row stands for, by their number of coalitions."""
    for row in range(len(rows)):
        symmetries, size, repeats = 1, 0, 0
        while size < rows.shape[1] and rows[row, size]:
            block = rows[row, size]
            repeats = repeats + 1 if size and block == rows[row, size - 1] else 1
            symmetries *= repeats
            for kind in range(len(counts)):
                for factor in range(2, counts[kind, block] + 1):
                    symmetries *= factor
            size += 1
        by_size[size] += orderings[0] // symmetries


def stable_partitions(game: Game) -> Iterator[Profile]:
    """The canonical profile of each stable partition, found only as it is asked for."""
    table = BlockTable(game)
    for rows, _ in stable_batches(table, first_batch=1):
        for row in rows:
            blocks = table.counts[:, row[row > 0]].T.tolist()
            runs = [(counts, len(list(same))) for counts, same in groupby(blocks)]
            for coalitions in _fill(runs, table.kinds):
                yield from_blocks(coalitions, table.agents)


Pools = Sequence[Sequence[int]]


def _fill(runs: list[tuple[list[int], int]], pools: Pools) -> Iterator[list[list[int]]]:
    """Every way to put named agents into runs of equal blocks."""
    if not runs:
        yield []
        return
    counts, repeats = runs[0]
    for chosen, others in _draws([count * repeats for count in counts], pools):
        for coalitions in _split_evenly(counts, chosen):
            for later in _fill(runs[1:], others):
                yield coalitions + later


def _split_evenly(counts: list[int], pools: Pools) -> Iterator[list[list[int]]]:
    """Equal blocks have no order, so the first agent left always opens the next one."""
    lead = next((kind for kind, pool in enumerate(pools) if pool), None)
    if lead is None:
        yield []
        return
    rest = [pool[kind == lead :] for kind, pool in enumerate(pools)]
    for chosen, others in _draws([n - (kind == lead) for kind, n in enumerate(counts)], rest):
        coalition = [pools[lead][0], *(agent for pool in chosen for agent in pool)]
        for later in _split_evenly(counts, others):
            yield [coalition, *later]


def _draws(counts: list[int], pools: Pools) -> Iterator[tuple[Pools, Pools]]:
    """Every choice of `counts[k]` agents from pool k, with the agents that remain."""
    if not pools:
        yield [], []
        return
    for chosen in combinations(pools[0], counts[0]):
        left = [agent for agent in pools[0] if agent not in chosen]
        for later, others in _draws(counts[1:], pools[1:]):
            yield [chosen, *later], [left, *others]
