"""Runs the statement plainly on every listed instance of a domain, smallest first."""

from functools import partial
from itertools import islice
from typing import NamedTuple

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.evaluation import Evaluator
from hsgcheck.engines.bounds import Pair, bound_evidence
from hsgcheck.engines.outcome import Context, Outcome, chunks, counted
from hsgcheck.engines.renamings import BY_REQUEST
from hsgcheck.runtime.deadlines import Stopped
from hsgcheck.symbolic.probe import Undecided

INSTANCES_PER_CHUNK = 100
METHOD = "exhaustive search"
# Without a traced run or z3, an instance is cheap. So a budget buys more where they decide a claim.
LISTED_VALUES_PER_RUN = 5


class Tally(NamedTuple):
    """`doubt` says why some instance was left undecided, if one was."""

    tried: int
    checked: int
    doubt: str
    pairs: set[Pair]
    failures: list[object]


def try_all(evaluator: Evaluator, instances: list[object], measured: bool = False) -> Tally:
    """If `measured`, also find how near each instance comes to failing."""
    checked, doubt = 0, ""
    pairs: set[Pair] = set()
    for instance in instances:
        try:
            run = evaluator.check(instance)
        except Undecided as reason:
            doubt = doubt or reason.args[0]
            continue
        if not run.holds:
            return Tally(len(instances), checked, doubt, pairs, [instance])
        checked += run.informative
        if measured and run.informative and (pair := evaluator.tightest(instance)):
            pairs.add(pair)
    return Tally(len(instances), checked, doubt, pairs, [])


def try_every_instance(evaluator: Evaluator, context: Context) -> Outcome:
    domain, budget = evaluator.domain, context.budget
    bounds, order = domain.describe(), "the order listed"
    if isinstance(domain, ValuedDomain):
        bounds, order = f"{bounds}; {domain.describe_grid()}", domain.ORDER
        if domain.on_grid_only():
            budget *= LISTED_VALUES_PER_RUN
            bounds += f"; {BY_REQUEST}" if domain.up_to_renaming else ""
    is_sampled_next = isinstance(domain, ValuedDomain) and not domain.on_grid_only()
    attempt = partial(try_all, evaluator, measured=not is_sampled_next)
    tried, checked, doubt = 0, 0, ""
    pairs: set[Pair] = set()
    name = "the first size"

    def unfinished(reason: str, interrupted: bool = False) -> Outcome:
        scope = f"{bounds}: holds on {counted(checked, domain.UNIT)}; {reason}"
        return Outcome("unfinished", METHOD, scope, checked, interrupted=interrupted, doubt=doubt)

    try:
        for name, members in domain.sizes():
            instances = iter(members)
            allowed = islice(instances, budget - tried)
            for tally in context.map(attempt, chunks(allowed, INSTANCES_PER_CHUNK)):
                tried, checked = tried + tally.tried, checked + tally.checked
                doubt = doubt or tally.doubt
                pairs |= tally.pairs
                context.progress(f"{name}: {counted(checked, domain.UNIT)}", checked)
                if tally.failures:
                    minimality = "" if doubt else f"It is the first by {order}, among: {bounds}."
                    return Outcome("fails", METHOD, bounds, checked, tally.failures[0], minimality)
            if any(True for _ in instances):
                return unfinished(f"the budget ran out within {name}")
    except Stopped:
        return unfinished(f"stopped within {name}", interrupted=True)
    scope, evidence = (
        f"{bounds} ({counted(checked, domain.UNIT)})",
        bound_evidence(pairs, domain.UNIT),
    )
    return Outcome("holds", METHOD, scope, checked, evidence=evidence, doubt=doubt)
