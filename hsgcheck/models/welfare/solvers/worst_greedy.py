"""Greedy's worst case over all monotone submodular valuations of one size.

Fix the order in which greedy serves the agents, and the allocation that it is compared with. All
else is a linear program in the valuations. Items are named in the order that greedy takes them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import NumberLike, over_common_denominator, to_whole
from hsgcheck.models.welfare.algorithms.adversary import Errors
from hsgcheck.models.welfare.algorithms.greedy import open_pairs
from hsgcheck.models.welfare.generate import item_names
from hsgcheck.models.welfare.model import Bidder, Bundles, Problem, given_to, owned
from hsgcheck.models.welfare.solvers.cone import submodular_walls
from hsgcheck.models.welfare.solvers.exact_lp import Confirmed, Program
from hsgcheck.models.welfare.valuations import ValueTable
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice, deadline_within
from hsgcheck.runtime.deadlines import Deadline, Stopped, before_answering, check_deadline

MAX_AGENTS, MAX_ITEMS, MAX_ALLOCATIONS = 8, 8, 500_000


@dataclass(frozen=True)
class WorstCase(Displayed):
    """The worst `value` that greedy has on problems of one size, with an `instance` that has it.

    Ties are broken in the worst way. If `complete`, no problem in the `scope` is worse.
    """

    value: Fraction
    instance: Problem
    complete: bool
    attained: bool
    scope: str
    errors: Errors = field(default_factory=dict, repr=False)


def worst_greedy_ratio(
    agents: int,
    items: int,
    quotas: Sequence[int] | None = None,
    *,
    time_limit: float | None = None,
    progress: Callable[[int], None] = lambda programs: None,
) -> WorstCase:
    """The least ratio of greedy's welfare to the optimum, over all problems of this size.

    All monotone submodular valuations and all tie rules count. A result that `time_limit` (in
    seconds) cuts short is not `complete`. `progress` gets the number of linear programs so far.

    >>> worst_greedy_ratio(2, 2).value
    Fraction(1, 2)
    """
    case = greedy_ratio_until(agents, items, quotas, deadline_within(time_limit), progress)
    before_answering(case.complete)
    return case


def greedy_ratio_until(
    agents: int,
    items: int,
    quotas: Sequence[NumberLike] | None,
    deadline: Deadline,
    progress: Callable[[int], None],
    worse_found: Callable[[WorstCase], None] = lambda case: None,
) -> WorstCase:
    """The least ratio that can be found by the deadline. `worse_found` gets each on the way."""
    search = _Search(agents, items, quotas, None)
    told = None

    def case(complete: bool) -> WorstCase:
        ratio = 1 / search.best.value if search.best.point else Fraction(1)
        return WorstCase(ratio, search.instance(), complete, True, search.scope)

    def report(programs: int) -> None:
        nonlocal told
        progress(programs)
        if told is not search.best:
            told = search.best
            worse_found(case(complete=False))

    report(0)
    try:
        with deadline.applied():
            return case(search.run(report))
    except Stopped:
        return case(complete=False)


def worst_greedy_loss(agents: int, items: int, noise: str) -> WorstCase:
    """The least delta with which greedy gets OPT/2 - delta eps on all problems of this size.

    The oracle errs by up to eps on each agent's value ("per-agent" `noise`) or on the total
    ("aggregate"). The instance is for eps = 1, and scales with it.
    """
    noise = choice("noise", noise, ("per-agent", "aggregate"))
    search = _Search(agents, items, None, noise)
    complete = search.run(lambda programs: None)
    errors = {
        (agent, bundle): search.best.point[search.size + (agent << items) + bundle] - 1
        for agent, bundle in product(range(agents), range(1 << items))
        if noise == "per-agent"
    }
    return WorstCase(search.best.value / 2, search.instance(), complete, True, search.scope, errors)


class _Search:
    """Variable (i << N) + s is w_i(s). Under per-agent noise, 1 + its error follows `size` on."""

    def __init__(
        self, agents: int, items: int, quotas: Sequence[NumberLike] | None, noise: str | None
    ) -> None:
        with located("agents"):
            self.agents = to_whole(agents, 1, MAX_AGENTS)
        with located("items"):
            self.items = to_whole(items, 1, MAX_ITEMS)
        with located("quotas"):
            given = [items] * agents if quotas is None else quotas
            self.quotas = tuple(min(to_whole(quota, 0, 10**9), items) for quota in given)
            if len(self.quotas) != agents or not any(self.quotas):
                raise InputError(f"expected one per agent, {agents} in all, and not all 0")
        self.takers = [agent for agent, quota in enumerate(self.quotas) if quota]
        self.picks = min(sum(self.quotas), items)
        if (len(self.takers) + (self.picks < items)) ** items > MAX_ALLOCATIONS:
            raise InputError(f"the search is limited to {MAX_ALLOCATIONS:,} allocations")
        self.noise, self.size, self.programs = noise, agents << items, 0
        self.width = self.size * (2 if noise == "per-agent" else 1)
        self.best = Confirmed(Fraction(-1), [], [])

    @property
    def scope(self) -> str:
        return (
            f"all monotone submodular valuations and tie rules ({self.programs:,} linear programs)"
        )

    def run(self, progress: Callable[[int], None]) -> bool:
        """Returns whether every case was settled. Raises Stopped at the enclosing deadline."""
        complete = True
        for order in self._orders(()):
            for confirmed in self._cases(order):
                complete &= confirmed
                self.programs += 1
                progress(self.programs)
        return complete

    def _orders(self, start: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        """Agents with equal quotas are interchangeable, so they are first served in turn."""
        if len(start) == self.picks:
            yield start
            return
        for agent, quota in enumerate(self.quotas):
            waiting = any(self.quotas[a] == quota and a not in start for a in range(agent))
            if start.count(agent) < quota and not waiting:
                yield from self._orders((*start, agent))

    def _cases(self, order: tuple[int, ...]) -> Iterator[bool]:
        """Solve programs until no rival can do better. Yields whether each was confirmed."""
        taken = owned(order, self.agents)
        program = self._program(order, taken)
        # With noise the objective is OPT - 2 ALG, and without it OPT, where ALG <= 1.
        base = -2 * self._welfare(taken) * bool(self.noise)
        for union, rivals in self._rivals(order).items():
            # Valuations are monotone, so one program for the union bounds the whole group.
            ceiling = program.maximise(base + self._welfare(union)) if len(rivals) > 1 else None
            if ceiling:
                yield True
            for rival in rivals:
                if ceiling and ceiling.value <= self.best.value:
                    break
                found = program.maximise(base + self._welfare(rival))
                if found and found.value > self.best.value:
                    self.best = found
                yield found is not None

    def _rivals(self, order: tuple[int, ...]) -> dict[Bundles, list[Bundles]]:
        """Maximal allocations, in groups that differ only where some agree with greedy."""
        groups: dict[tuple[int, ...], list[Bundles]] = {}
        others = [next((a for a in self.takers if a != own), own) for own in order]
        choices = [*self.takers, -1] if self.picks < self.items else self.takers
        for owners in product(choices, repeat=self.items):
            check_deadline()
            fits = all(owners.count(agent) <= self.quotas[agent] for agent in self.takers)
            if fits and owners.count(-1) == self.items - self.picks:
                moved = (
                    o if o != own else other
                    for o, own, other in zip(owners, order, others, strict=False)
                )
                groups.setdefault((*moved, *owners[self.picks :]), []).append(
                    owned(owners, self.agents)
                )
        taken = owned(order, self.agents)
        unions: dict[Bundles, list[Bundles]] = {}
        for rivals in groups.values():
            check_deadline()
            rivals.sort(
                key=lambda rival: sum(
                    (a & b).bit_count() for a, b in zip(rival, taken, strict=True)
                )
            )
            union = tuple(np.bitwise_or.reduce(rivals).tolist())
            unions.setdefault(union, []).extend(rivals)
        return unions

    def _welfare(self, bundles: Bundles) -> np.ndarray:
        row = np.zeros(self.width, np.int64)
        row[[(agent << self.items) + bundle for agent, bundle in enumerate(bundles) if bundle]] = 1
        return row

    def _seen_gain(self, bundles: Bundles, agent: int, item: int) -> np.ndarray:
        row = self._welfare(given_to(bundles, agent, item)) - self._welfare(bundles)
        if self.noise == "per-agent":
            before = self.size + (agent << self.items) + bundles[agent]
            row[[before + (1 << item), before]] = 1, -1
        return row

    def _program(self, order: tuple[int, ...], taken: Bundles) -> Program:
        walls = np.kron(np.eye(self.agents, dtype=np.int64), -submodular_walls(self.items))
        blocks = [(np.pad(walls, ((0, 0), (0, self.width - self.size))), 0)]
        bundles: Bundles = (0,) * self.agents
        for item, agent in enumerate(order):
            passed = [
                self._seen_gain(bundles, *p) for p in open_pairs(bundles, self.quotas, self.items)
            ]
            # Under aggregate noise each candidate's total has an error of its own.
            blocks.append(
                (passed - self._seen_gain(bundles, agent, item), 2 * (self.noise == "aggregate"))
            )
            bundles = given_to(bundles, agent, item)
        if self.noise == "per-agent":
            blocks.append((np.eye(self.size, self.width, self.size, np.int64), 2))
        elif not self.noise:
            blocks.append((self._welfare(taken)[None], 1))
        limits = np.concatenate([np.full(len(rows), limit) for rows, limit in blocks])
        return Program(np.concatenate([rows for rows, _ in blocks]), limits)

    def instance(self) -> Problem:
        values: Sequence[Fraction | int] = self.best.point[: self.size]
        if not values:  # no program has been solved; where all items are alike, greedy is optimal
            values = [bundle.bit_count() for bundle in range(1 << self.items)] * self.agents
        elif not self.noise:
            values, _ = over_common_denominator(self.best.point[: self.size])
        agents = []
        for agent, quota in enumerate(self.quotas):
            table = [0, *values[(agent << self.items) + 1 : agent + 1 << self.items]]
            agents.append(Bidder(ValueTable(table), quota if quota < self.items else None))
        return Problem(item_names(self.items), agents)
