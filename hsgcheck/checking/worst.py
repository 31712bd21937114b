"""Tight constants: the worst value of a ratio over a domain."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.engines.supremum import Measure, supremum
from hsgcheck.checking.evaluation import StatementError
from hsgcheck.checking.parallel import Workers
from hsgcheck.checking.runner import searching
from hsgcheck.errors import InputError
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice
from hsgcheck.solvers import solve

RATIOS: dict[str, Measure] = {
    "price-of-anarchy": lambda game: solve(game).price_of_anarchy,
    "price-of-stability": lambda game: solve(game).price_of_stability,
}


@dataclass(frozen=True)
class Worst(Displayed):
    """If `complete`, nothing in `scope` is worse than `value`. It is None if nothing has one.

    Unless it is `attained`, `value` is a limit, and a complete search gives an instance near it.
    """

    value: Fraction | float | None
    instance: Any
    complete: bool
    attained: bool
    scope: str


def worst(
    ratio: str | Measure,
    domain: ValuedDomain,
    *,
    lowest: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Worst:
    """The highest, or `lowest`, value of `ratio`: a name, or a function written like a statement.

    The function may return math.inf, and None for an instance that does not count.
    """
    if not isinstance(domain, ValuedDomain):
        raise InputError("a worst case needs a domain, such as Games(agents=4, skills=3)")
    measure = RATIOS[choice("ratio", ratio, RATIOS)] if isinstance(ratio, str) else ratio
    configured = domain.configured(domain.settings("standard"))
    with searching(Workers(workers, scheduler), time_limit, progress) as context:
        try:
            found = supremum(measure, -1 if lowest else 1, configured, context)
        except StatementError as error:
            raise InputError(f"{error.args[0]}, on {error.args[1][0]!r}") from error.__cause__
    return Worst(-found.value if lowest and found.value else found.value, *found[1:])
