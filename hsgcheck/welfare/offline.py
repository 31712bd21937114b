"""Running an offline algorithm through an oracle, with or without noise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_fraction
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice, generator, require_known_options
from hsgcheck.welfare import pipage
from hsgcheck.welfare.adversary import Errors, worst_errors
from hsgcheck.welfare.continuous import Fractional, Point, continuous_greedy
from hsgcheck.welfare.greedy import greedy, lazy_greedy
from hsgcheck.welfare.model import Bundles, Problem
from hsgcheck.welfare.oracle import Oracle, random_errors, with_errors

Algorithm = Callable[[Oracle, np.random.Generator], Any]

ALGORITHMS: dict[str, Any] = {
    "greedy": greedy,
    "lazy-greedy": lazy_greedy,
    "continuous-greedy": continuous_greedy,
}
STATES_WORTH_LISTING = 2000


@dataclass(frozen=True)
class Allocated(Displayed):
    """`expected_welfare` averages exactly over the rounding, unless it has too many outcomes.

    `queries` counts distinct bundles among the `calls`, and `infeasible_queries` those over quota.
    """

    bundles: tuple[tuple[str, ...], ...]
    welfare: Fraction
    expected_welfare: Fraction | None
    fractional: Point | None
    calls: int
    queries: int
    infeasible_queries: int
    masks: Bundles = field(repr=False)
    errors: Errors = field(repr=False)

    @property
    def mean_welfare(self) -> Fraction:
        """The expected welfare if it is known, and otherwise this draw of it."""
        return self.welfare if self.expected_welfare is None else self.expected_welfare


def allocate(
    problem: Problem,
    algorithm: str | Algorithm = "greedy",
    *,
    noise: Any = 0,
    noise_model: str | Errors = "random",
    seed: int | np.random.Generator = 0,
    **options: Any,
) -> Allocated:
    """Run a built-in algorithm or a function of (oracle, rng), with `options` passed to it.

    Each answer is off by at most `noise`: at `random`, or by the most `adversarial` errors that a
    search finds. `noise_model` may also give the errors, by (agent, bit mask of items).
    """
    if not isinstance(problem, Problem):
        raise InputError(f"expected a welfare Problem, not {problem!r:.40}")
    chosen, (stream, noise_rng) = algorithm_named(algorithm, options), generator(seed).spawn(2)
    own_seed = int(stream.integers(2**63))
    with located("noise"):
        epsilon = to_fraction(noise)
        if epsilon < 0:
            raise InputError("it cannot be negative")

    def run(errors: Errors) -> Allocated:
        oracle = (
            with_errors(problem, lambda *query: errors.get(query, 0)) if errors else Oracle(problem)
        )
        return run_algorithm(problem, chosen, oracle, generator(own_seed), errors)

    if not isinstance(noise_model, str):
        return run(noise_model)
    model = choice("noise model", noise_model, ("random", "adversarial"))
    if not epsilon:
        return run({})
    if model == "adversarial":
        return run(
            worst_errors(problem, epsilon, lambda errors: run(errors).mean_welfare, noise_rng)
        )
    drawn: dict[tuple[int, int], Fraction] = {}
    draw = random_errors(epsilon, noise_rng)
    oracle = with_errors(problem, lambda *query: drawn.setdefault(query, draw(*query)))
    return run_algorithm(problem, chosen, oracle, generator(own_seed), drawn)


def algorithm_named(algorithm: str | Algorithm, options: dict[str, Any]) -> Algorithm:
    if not isinstance(algorithm, str):
        return partial(algorithm, **options)
    function = ALGORITHMS[choice("algorithm", algorithm, ALGORITHMS)]
    require_known_options(algorithm, function, options)
    return partial(function, **options)


def run_algorithm(
    problem: Problem, algorithm: Algorithm, oracle: Oracle, rng: np.random.Generator, errors: Errors
) -> Allocated:
    output, point, expected = algorithm(oracle, rng), None, None
    with located("the algorithm's result"):
        if isinstance(output, Fractional):
            point = pipage.feasible_point(problem, output.point)
            bundles = pipage.round_randomly(point, rng)
            with suppress(InputError):
                expected = pipage.expected_welfare(problem, point, STATES_WORTH_LISTING)
        else:
            bundles = problem.masks(output)
            expected = problem.total(bundles)
    counts = oracle.calls, len(oracle.answers), len(oracle.infeasible)
    names = tuple(map(problem.names, bundles))
    return Allocated(names, problem.total(bundles), expected, point, *counts, bundles, errors)
