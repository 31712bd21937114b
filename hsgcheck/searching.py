"""`search`: the smallest counterexample to a property, and as many more as are wanted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from hsgcheck.checking.claim import Claim, claim
from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.engines.linear import counterexamples
from hsgcheck.checking.evaluation import Evaluator
from hsgcheck.checking.game_domain import Games
from hsgcheck.checking.judge import judge
from hsgcheck.checking.parallel import Workers
from hsgcheck.checking.results import Result
from hsgcheck.checking.runner import searching
from hsgcheck.claims.properties import PROPERTIES
from hsgcheck.errors import located
from hsgcheck.exact import to_whole
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice


@dataclass(frozen=True)
class Search(Displayed):
    """`instance` is the first of `counterexamples`, no two of which are alike up to renaming."""

    verdict: str
    scope: str
    instance: Any
    minimality: str
    counterexamples: tuple[Any, ...]
    certificate: dict[str, Any] | None
    result: Result = field(repr=False)


def search(
    what: str | Claim | Callable[[Any], Any],
    *,
    count: int = 1,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] = lambda text: None,
    **bounds: Any,
) -> Search:
    """Find up to `count` counterexamples to a named property, a claim or a statement on games.

    `bounds` are the settings of its domain. For a property, that is Games.
    """
    with located("count"):
        count = to_whole(count, 1, 10**6)
    if isinstance(what, str):
        name = choice("property", what, PROPERTIES)
        title, statement = PROPERTIES[name]
        # The certificate checker knows the properties under Eq 1 alone.
        id = name if bounds.get("sharing") else f"hsg.search.{name}"
        make = claim(Games(**bounds), id=id, title=title, statement=title)
        what, bounds = make(statement), {}
    elif not isinstance(what, Claim):
        what, bounds = claim(Games(**bounds))(what), {}
    wanted = what.configured("standard", bounds)
    domain, found = wanted.domain, []
    result = Result.of(wanted, "inconclusive", "stopped before the search began")
    with (
        suppress(KeyboardInterrupt),
        searching(Workers(workers, scheduler), time_limit, progress) as context,
    ):
        result = judge(replace(wanted, budget=context.budget), context)
        if result.certificate and result.witness and result.witness.instance:
            found.append(domain.read(result.witness.instance))
        going_on = found and count > 1 and not result.interrupted
        if going_on and isinstance(domain, ValuedDomain):
            first = domain.shape_of(found[0])
            further = counterexamples(Evaluator(wanted, domain), domain, context)
            for other in islice((x for x in further if domain.shape_of(x) != first), count - 1):
                found.append(other)
                progress(f"{len(found):,} counterexamples")
    minimality = result.witness.minimality if result.witness else ""
    return Search(
        result.verdict,
        result.error or result.scope,
        found[0] if found else None,
        minimality,
        tuple(found),
        result.certificate_document,
        result,
    )
