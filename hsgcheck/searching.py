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
from hsgcheck.games.model import Game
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
    wanted = what.configured("standard", bounds)
    domain, others = wanted.domain, []
    result = Result.of(wanted, "inconclusive", "stopped before the search began")
    with (
        suppress(KeyboardInterrupt, NotLinear),
        searching(Workers(workers, scheduler), time_limit, progress) as context,
    ):
        result = judge(replace(wanted, budget=context.budget), context)
        going_on = result.certificate and count > 1 and not result.interrupted
        if going_on and isinstance(domain, ValuedDomain) and not domain.on_grid_only():
            for other in islice(counterexamples(wanted, domain, context), count):
                others.append(other)
                progress(f"{len(others):,} counterexamples")
    stored = result.witness.instance if result.certificate and result.witness else None
    found = [domain.adopted(read_instance(stored))] if stored else []
    found = [*found, *(x for x in others if not _same_family(x, found[0]))][:count]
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


def _same_family(a: Any, b: Any) -> bool:
    """Whether they differ in their values alone."""
    if isinstance(a, Game):
        return (a.agents, a.coalitions) == (b.agents, b.coalitions)
    return (a.items, a.quotas) == (b.items, b.quotas)
