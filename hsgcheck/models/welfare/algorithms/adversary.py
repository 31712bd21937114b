"""A search for bounded oracle errors that hurt an algorithm. It need not find the worst."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.models.welfare.model import Problem
from hsgcheck.models.welfare.solvers.optimum import best_allocation

Errors = Mapping[tuple[int, int], Fraction]  # by agent and bit mask of items

MAX_BUNDLES, ATTEMPTS = 4096, 40


def worst_errors(
    problem: Problem,
    epsilon: Fraction,
    score: Callable[[Errors], Fraction],
    rng: np.random.Generator,
    attempts: int = ATTEMPTS,
) -> Errors:
    """Start from errors that hide the optimum's items, and climb by changing a few at a time."""
    if len(problem.agents) << len(problem.items) > MAX_BUNDLES:
        raise InputError(f"adversarial noise is limited to {MAX_BUNDLES:,} bundles over all agents")
    optimal = problem.masks(best_allocation(problem).bundles)
    queries = list(product(range(len(optimal)), range(1 << len(problem.items))))

    def hiding(lure: Fraction) -> Errors:
        """The share `lure` of the range makes wrong items look good, the rest right ones bad."""

        def error(agent: int, bundle: int) -> Fraction:
            right, wrong = optimal[agent], everything & ~optimal[agent]
            missing = Fraction((right & ~bundle).bit_count(), right.bit_count() or 1)
            taken = Fraction((wrong & bundle).bit_count(), wrong.bit_count() or 1)
            return epsilon * (2 * lure * taken + 2 * (1 - lure) * missing - 1)

        return {query: error(*query) for query in queries}

    everything = (1 << len(problem.items)) - 1
    starts = [hiding(Fraction(lure, 32)) for lure in (1, 8, 16, 31)]
    least, errors = min(((score(start), start) for start in starts), key=lambda pair: pair[0])
    for _ in range(attempts):
        places = rng.integers(len(queries), size=rng.integers(1, 4)).tolist()
        changed = {**errors, **{queries[p]: epsilon * int(rng.integers(-1, 2)) for p in places}}
        if changed != errors and (value := score(changed)) <= least:
            least, errors = value, changed
    return errors
