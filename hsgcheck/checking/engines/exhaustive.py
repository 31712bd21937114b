"""Tries every instance of a finite domain, smallest first, in exact arithmetic."""

from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from hsgcheck.checking.domains import Domain, ValuedDomain
from hsgcheck.checking.engines.bounds import Pair, bound_evidence
from hsgcheck.checking.engines.outcome import Context, Outcome, chunks, counted
from hsgcheck.checking.evaluation import Statement, evaluate
from hsgcheck.checking.probe import Undecided

INSTANCES_PER_CHUNK = 100
METHOD = "exhaustive search"


class Tally(NamedTuple):
    tried: int
    checked: int
    undecided: int
    pairs: set[Pair]
    failures: list[Any]


def _try_all(statement: Statement, domain: Domain, instances: list[Any]) -> Tally:
    checked = undecided = 0
    pairs: set[Pair] = set()
    for instance in instances:
        try:
            evaluation = evaluate(statement, domain, instance)
        except Undecided:
            undecided += 1
            continue
        if not evaluation.holds:
            return Tally(len(instances), checked, undecided, pairs, [instance])
        if evaluation.informative:
            checked += 1
            pairs |= {pair} if (pair := evaluation.tightest()) else set()
    return Tally(len(instances), checked, undecided, pairs, [])


def try_every_instance(statement: Statement, domain: Domain, context: Context) -> Outcome:
    bounds, order = domain.describe(), "the order listed"
    if isinstance(domain, ValuedDomain):
        bounds, order = f"{bounds}; {domain.describe_grid()}", domain.ORDER
    attempt = partial(_try_all, statement, domain)
    tried = checked = undecided = 0
    pairs: set[Pair] = set()
    name = "the first size"

    def unfinished(reason: str, interrupted: bool = False) -> Outcome:
        scope = f"{bounds}: holds on {counted(checked, domain.UNIT)}; {reason}"
        return Outcome("unfinished", METHOD, scope, checked, interrupted=interrupted)

    try:
        for name, members in domain.sizes():
            instances = iter(members)
            allowed = islice(instances, context.budget - tried)
            for tally in context.map(attempt, chunks(allowed, INSTANCES_PER_CHUNK)):
                tried, checked = tried + tally.tried, checked + tally.checked
                undecided += tally.undecided
                pairs |= tally.pairs
                context.progress(f"{name}: {counted(checked, domain.UNIT)}")
                if tally.failures:
                    minimality = (
                        "" if undecided else f"It is the first by {order}, among: {bounds}."
                    )
                    return Outcome("fails", METHOD, bounds, checked, tally.failures[0], minimality)
            if any(True for _ in instances):
                return unfinished(f"the budget ran out within {name}")
    except KeyboardInterrupt:
        return unfinished(f"stopped within {name}", interrupted=True)
    if undecided:
        return unfinished(f"{undecided:,} were too near a tie to decide")
    scope = f"{bounds} ({counted(checked, domain.UNIT)})"
    return Outcome("holds", METHOD, scope, checked, evidence=bound_evidence(pairs, domain.UNIT))
