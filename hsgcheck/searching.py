"""`search`: the smallest counterexample to a property, and as many more as are wanted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from hsgcheck.checking.claim import Claim, claim
from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.engines.linear import counterexamples
from hsgcheck.checking.game_domain import Games
from hsgcheck.checking.judge import judge
from hsgcheck.checking.parallel import Workers
from hsgcheck.checking.probe import NotLinear
from hsgcheck.checking.results import Result
from hsgcheck.checking.runner import searching
from hsgcheck.claims.properties import PROPERTIES
from hsgcheck.errors import located
from hsgcheck.exact import to_whole
from hsgcheck.formats.instances import read_instance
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
        make = claim(Games(**bounds), id=f"hsg.search.{name}", title=title, statement=title)
        what, bounds = make(statement), {}
    elif not isinstance(what, Claim):
        what, bounds = claim(Games(**bounds))(what), {}
    with searching(Workers(workers, scheduler), time_limit, progress) as context:
        wanted = replace(what.configured("standard", bounds), budget=context.budget)
        result = judge(wanted, context)
        stored = result.witness.instance if result.certificate and result.witness else None
        found = [wanted.domain.adopted(read_instance(stored))] if stored else []
        domain = wanted.domain
        if found and count > 1 and isinstance(domain, ValuedDomain) and not result.interrupted:
            with suppress(KeyboardInterrupt, NotLinear):
                others = (x for x in counterexamples(wanted, domain, context) if x != found[0])
                for other in islice(others, (count - 1) * (not domain.on_grid_only())):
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
