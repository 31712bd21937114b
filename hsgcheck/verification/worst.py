"""Tight constants: the worst value of a ratio over a domain."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import cast

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.evaluation import StatementError
from hsgcheck.concepts.game import AnyGame
from hsgcheck.concepts.traced_solvers import TracedEquilibria
from hsgcheck.engines.outcome import Context
from hsgcheck.engines.supremum import Measure, Supremum, supremum
from hsgcheck.errors import InputError
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice
from hsgcheck.runtime.deadlines import check_deadline
from hsgcheck.solvers import Instance, solve
from hsgcheck.verification.attempts import search_on_all_cores
from hsgcheck.verification.notions import checked_notion

PRICES = ("price-of-anarchy", "price-of-stability")


@dataclass(frozen=True)
class Worst(Displayed):
    """What `worst` gives: the worst `value`, or None if nothing has one, and an `instance`.

    If the search is `complete`, nothing in `scope` is worse.
    Unless it is `attained`, `value` is a limit, and a complete search gives an instance near it.
    `cut_short` says why the search ended early, if it did.
    """

    value: Fraction | float | None
    instance: Instance | None
    complete: bool
    attained: bool
    scope: str
    cut_short: str = ""


def worst(
    ratio: str | Measure,
    domain: ValuedDomain,
    *,
    lowest: bool = False,
    stability: str | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Worst:
    """The highest, or `lowest`, value of `ratio`: a name, or a function written like a statement.

    The names are "price-of-anarchy" and "price-of-stability", of the outcomes that are stable under
    the notion `stability`, by default "nash". The function may return math.inf, and None for an
    instance that does not count.

    >>> worst("price-of-anarchy", Games(agents=2, skills=1), workers=1).value
    Fraction(1, 1)
    """
    if not isinstance(domain, ValuedDomain):
        raise InputError("a worst case needs a domain, such as Games(agents=4, skills=3)")
    measure: Measure
    if isinstance(ratio, str):
        field = choice("ratio", ratio, PRICES).replace("-", "_")
        measure = partial(_price, field, checked_notion(stability or "nash", domain))
    elif stability:
        raise InputError("stability: your own ratio states its notion itself")
    else:
        measure = ratio
    configured = domain.configured(domain.settings("standard"))

    def engine(context: Context) -> None:
        try:
            found = supremum(measure, -1 if lowest else 1, configured, context)
        except StatementError as error:
            raise InputError(f"{error.args[0]}, on {error.args[1][0]!r}") from error.__cause__
        context.found(found)
        if not found.complete:
            check_deadline()

    attempt = search_on_all_cores(engine, workers, scheduler, time_limit, progress)
    nothing = Supremum(None, None, False, False, f"{configured.describe()}: {attempt.coverage}")
    value, instance, complete, attained, scope = attempt.found[-1] if attempt.found else nothing
    value = -value if lowest and value else value
    cut_short = str(attempt.job.error or "")
    return attempt.conclude(Worst(value, instance, complete, attained, scope, cut_short), complete)


def _price(field: str, notion: str, game: AnyGame) -> Fraction | float | None:
    solution = solve(game, stability=notion, time_limit=None)
    if isinstance(solution.pure, TracedEquilibria):
        solution.pure.assume_some()
    return cast(Fraction | float | None, getattr(solution, field))
