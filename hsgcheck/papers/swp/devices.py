"""Quantities that single arguments about the paper need. The certificate checker has each too."""

from collections.abc import Iterable
from fractions import Fraction

from hsgcheck import Allocation, Problem, largest
from hsgcheck.authoring import named


def additions(problem: Problem, smaller: Allocation, larger: Allocation) -> int:
    """How many of the pairs of `larger` could each be added to `smaller`."""
    taken = {item for bundle in smaller for item in bundle}
    count = sum(
        len(set(bundle) - taken)
        for bundle, own, quota in zip(larger, smaller, problem.quotas, strict=True)
        if len(own) < quota
    )
    return named(count, "additions", smaller, larger)


def _mirrored(problem: Problem, bundle: Iterable[int]) -> list[int]:
    return [len(problem.items) - 1 - item for item in bundle]


def mirror_distance(problem: Problem) -> Fraction:
    """The most that any value changes when the items are put in reverse order."""
    items = range(len(problem.items))
    bundles = [[item for item in items if mask >> item & 1] for mask in range(1 << len(items))]
    changes = (
        problem.value(agent, bundle) - problem.value(agent, _mirrored(problem, bundle))
        for agent in range(len(problem.agents))
        for bundle in bundles
    )
    return named(largest(changes), "mirror_distance")


def mirror_optimum(problem: Problem) -> Fraction:
    """The best mean welfare of one allocation, over this problem and its mirror image."""
    # Values are monotone, so only the allocations to which nothing can be added matter.
    full_size = min(sum(problem.quotas), len(problem.items))
    both = (
        problem.welfare(bundles) + problem.welfare(_mirrored(problem, each) for each in bundles)
        for bundles in problem.allocations()
        if sum(map(len, bundles)) == full_size
    )
    return named(largest(both) / 2, "mirror_optimum")
