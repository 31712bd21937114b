"""Quantities that single arguments about the paper need. The certificate checker has each too."""

from fractions import Fraction

from hsgcheck import Problem, largest
from hsgcheck.masks import bits
from hsgcheck.models.welfare.model import Allocation, full_bundles
from hsgcheck.symbolic.quantities import named


def additions(problem: Problem, smaller: Allocation, larger: Allocation) -> int:
    """How many of the pairs of `larger` could each be added to `smaller`."""
    taken = {item for bundle in smaller for item in bundle}
    count = sum(
        len(set(bundle) - taken)
        for bundle, own, quota in zip(larger, smaller, problem.quotas, strict=True)
        if len(own) < quota
    )
    return named(count, "additions", smaller, larger)


def _mirrored(problem: Problem, bundle: int) -> int:
    return sum(1 << len(problem.items) - 1 - item for item in bits(bundle))


def mirror_distance(problem: Problem) -> Fraction:
    """The most that any value changes when the items are put in reverse order."""
    changes = (
        problem.worth(agent, bundle) - problem.worth(agent, _mirrored(problem, bundle))
        for agent in range(len(problem.agents))
        for bundle in range(1 << len(problem.items))
    )
    return named(largest(changes), "mirror_distance")


def mirror_optimum(problem: Problem) -> Fraction:
    """The best mean welfare of one allocation, over this problem and its mirror image."""
    both = (
        problem.total(bundles) + problem.total(_mirrored(problem, bundle) for bundle in bundles)
        for bundles in full_bundles(problem.quotas, len(problem.items))
    )
    return named(largest(both) / 2, "mirror_optimum")
