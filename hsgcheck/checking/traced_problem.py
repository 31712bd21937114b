"""The welfare problem that a statement is given: its values are quantities."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from hsgcheck.checking.conditions import Cases, Condition
from hsgcheck.checking.probe import NotLinear, primitive
from hsgcheck.checking.quantities import Extreme, Quantity, largest, quantity, smallest
from hsgcheck.checking.terms import Call
from hsgcheck.masks import bits
from hsgcheck.solvers import ProblemSolution, optimum, solve
from hsgcheck.welfare.adversary import Errors
from hsgcheck.welfare.greedy import greedy_outcomes
from hsgcheck.welfare.model import Allocation, Bundles, Problem, feasible_bundles, positions
from hsgcheck.welfare.oracle import with_errors


class _Unknown:
    """Stands for a valuation whose numbers are variables."""

    def __getattr__(self, name: str) -> Any:
        raise NotLinear


class TracedProblem(Problem):
    """`formula(agent, bundle)` gives w_i in terms of variables. Without it, values are fixed."""

    def __init__(
        self, problem: Problem, formula: Callable[[int, int], Quantity] | None = None
    ) -> None:
        self._items, self._place, self._agents = problem.items, problem._place, problem.agents
        if formula:
            self._agents = tuple(replace(a, valuation=_Unknown()) for a in problem.agents)
        # The values being tried may guide a search, and must never decide an answer.
        self.tried, self.symbolic = problem, formula is not None
        worth = formula or (lambda *query: quantity(problem.worth(*query)))
        self._worth = cache(lambda i, b: worth(i, b).named("value", i, tuple(bits(b))))

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def concrete(self) -> Problem:
        """The plain problem. A statement that asks for it is not linear."""
        if self.symbolic:
            raise NotLinear
        return self.tried

    @property
    def forms(self) -> Any:  # type: ignore[override]
        return self.concrete.forms

    def worth(self, agent: int, bundle: int) -> Any:
        return self._worth(range(len(self.agents))[agent], bundle)

    def total(self, bundles: Iterable[int]) -> Any:
        listed = tuple(bundles)
        return quantity(super().total(listed)).named("welfare", positions(listed))

    def allocations(self) -> Any:
        def listing(listed: list[Allocation]) -> Condition:
            return quantity(1).named("covers_allocations", listed) == 1

        return Cases(self.tried.allocations, listing)

    def full_allocations(self) -> Iterator[Bundles]:
        """Those to which nothing can be added. One of them is optimal."""
        size = min(sum(self.quotas), len(self.items))
        everything = feasible_bundles(self.quotas, len(self.items))
        return (bundles for bundles in everything if sum(bundles).bit_count() == size)

    def worst_greedy(self, errors: Errors | None = None, slack: Any = 0) -> Quantity:
        """Greedy's welfare under the worst tie rule, if gains within `slack` count as ties."""
        given = errors or {}
        with primitive():
            oracle = with_errors(self, lambda *query: given.get(query, 0))
            least = smallest(map(self.total, greedy_outcomes(oracle, slack)))
        noise = (slack, self._listed(given)) if given or slack else ()
        return least.named("worst_greedy", *noise)

    def _listed(self, errors: Errors) -> Sequence[Sequence[Fraction | int]]:
        bundles = range(1 << len(self.items))
        return [[errors.get((agent, b), 0) for b in bundles] for agent in range(len(self.agents))]

    def additions(self, smaller: Allocation, larger: Allocation) -> Quantity:
        """How many of the pairs of `larger` could each be added to `smaller`."""
        held = self.masks(smaller)
        count = sum(
            (bundle & ~sum(held)).bit_count()
            for bundle, own, quota in zip(self.masks(larger), held, self.quotas, strict=True)
            if own.bit_count() < quota
        )
        return quantity(count).named("additions", smaller, larger)

    def _mirrored(self, bundle: int) -> int:
        return sum(1 << len(self.items) - 1 - item for item in bits(bundle))

    @cached_property
    def mirror_distance(self) -> Quantity:
        """The most that any value changes when the items are put in reverse order."""
        changes = (
            self.worth(agent, bundle) - self.worth(agent, self._mirrored(bundle))
            for agent in range(len(self.agents))
            for bundle in range(1 << len(self.items))
        )
        return largest(changes).named("mirror_distance")

    @cached_property
    def mirror_optimum(self) -> Quantity:
        """The best mean welfare of one allocation, over this problem and its mirror image."""
        both = (
            self.total(bundles) + self.total(map(self._mirrored, bundles))
            for bundles in self.full_allocations()
        )
        return (largest(both) / 2).named("mirror_optimum")


class TracedBestAllocation:
    complete = True

    def __init__(self, problem: TracedProblem, time_limit: float | None = None) -> None:
        self.problem = problem
        self.bound = self.welfare = Extreme(
            lambda: map(problem.total, problem.full_allocations()),
            True,
            Call("optimum"),
            likely=lambda: [quantity(problem.welfare(optimum(problem.tried).bundles))],
            known=None if problem.symbolic else lambda: optimum(problem.concrete).welfare,
        )

    @property
    def bundles(self) -> tuple[tuple[str, ...], ...]:
        with primitive():
            best = max(self.problem.full_allocations(), key=self.problem.total)
        return tuple(map(self.problem.names, best))


optimum.register(TracedProblem, TracedBestAllocation)  # type: ignore[arg-type]
solve.register(TracedProblem, lambda problem, **_: ProblemSolution(optimum(problem)))
