"""The allocation of greatest welfare, by whichever exact method suits the problem."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import integer_type
from hsgcheck.notebook import Displayed
from hsgcheck.options import deadline_after
from hsgcheck.welfare.assignment import best_assignment
from hsgcheck.welfare.forms import CappedSum, Cover
from hsgcheck.welfare.greedy import lazy_greedy
from hsgcheck.welfare.milp import solve_program
from hsgcheck.welfare.model import Bundles, Problem, owned
from hsgcheck.welfare.offers import lean_offers
from hsgcheck.welfare.oracle import Oracle
from hsgcheck.welfare.subset_search import best_bundles
from hsgcheck.welfare.valuations import MAX_TABLE_ITEMS

MAX_BUNDLES = 2**24  # over all agents


@dataclass(frozen=True)
class BestAllocation(Displayed):
    """No allocation beats `bound`. The search is `complete` if `welfare` meets it."""

    welfare: Fraction
    bundles: tuple[tuple[str, ...], ...]
    complete: bool
    bound: Fraction
    method: str


def best_allocation(problem: Problem, *, time_limit: float | None = None) -> BestAllocation:
    deadline = deadline_after(time_limit)
    forms, items = problem.forms, len(problem.items)
    if all(isinstance(form, CappedSum) and form.cap == sum(form.values) for form in forms):
        method, (bundles, bound) = "assignment", _by_assignment(problem)
    elif items <= MAX_TABLE_ITEMS and len(forms) << items <= MAX_BUNDLES:
        method, (bundles, bound) = "subset DP", _by_subsets(problem, deadline)
    elif all(isinstance(form, CappedSum | Cover) for form in forms):
        method, (bundles, bound) = "CP-SAT", _by_program(problem, deadline)
    else:
        raise InputError(
            f"with a table or a function, the optimum is limited to {MAX_TABLE_ITEMS} items and "
            f"{MAX_BUNDLES:,} bundles over all agents"
        )
    welfare = problem.total(bundles)
    return BestAllocation(
        welfare, tuple(map(problem.names, bundles)), welfare == bound, bound, method
    )


def _scales(denominators: Sequence[int]) -> tuple[list[int], int]:
    common = math.lcm(*denominators)
    return [common // own for own in denominators], common


def _by_assignment(problem: Problem) -> tuple[Bundles, Fraction]:
    scales, _ = _scales([form.denominator for form in problem.forms])
    rows = [[v * scale for v in f.values] for f, scale in zip(problem.forms, scales, strict=True)]
    owners = best_assignment(np.array(rows, integer_type(max(map(max, rows)))), problem.quotas)
    bundles = owned(owners.tolist(), len(rows))
    return bundles, problem.total(bundles)


def _by_subsets(problem: Problem, deadline: float) -> tuple[Bundles, Fraction]:
    offers, denominators, items = [], [], len(problem.items)
    for agent, (form, quota) in enumerate(zip(problem.forms, problem.quotas, strict=True)):
        with located(f"agents[{agent}].valuation"):
            listed, denominator = lean_offers(form, items, quota)
        offers.append(listed)
        denominators.append(denominator)
    scales, common = _scales(denominators)
    bundles, bound = best_bundles(offers, scales, items, deadline)
    return bundles, Fraction(bound, common)


def _by_program(problem: Problem, deadline: float) -> tuple[Bundles, Fraction]:
    scales, common = _scales([form.denominator for form in problem.forms])
    bundles, bound = solve_program(
        problem, scales, problem.masks(lazy_greedy(Oracle(problem))), deadline
    )
    return bundles, Fraction(bound, common)
