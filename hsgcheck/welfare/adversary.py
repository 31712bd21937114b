"""A search for bounded oracle errors that hurt an algorithm. It need not find the worst."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.welfare.model import Problem
from hsgcheck.welfare.optimum import best_allocation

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

    def hiding(empty: int, by_majority: bool) -> Errors:
        def sign(agent: int, bundle: int) -> int:
            wanted = (bundle & optimal[agent]).bit_count()
            if not bundle:
                return empty
            return -1 if wanted * (1 + by_majority) > bundle.bit_count() * by_majority else 1

        return {query: epsilon * sign(*query) for query in queries}

    starts = [hiding(empty, by_majority) for empty in (-1, 1) for by_majority in (False, True)]
    least, errors = min(((score(start), start) for start in starts), key=lambda pair: pair[0])
    for _ in range(attempts):
        places = rng.integers(len(queries), size=rng.integers(1, 4)).tolist()
        changed = {**errors, **{queries[p]: epsilon * int(rng.integers(-1, 2)) for p in places}}
        if changed != errors and (value := score(changed)) <= least:
            least, errors = value, changed
    return errors
