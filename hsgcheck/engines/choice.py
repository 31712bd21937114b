"""Which engines a claim goes to."""

from dataclasses import replace

from hsgcheck.checking.domains import ChanceDomain, Constructed, Domain, ValuedDomain
from hsgcheck.checking.effort import GUARDING_MEMBERS, SAMPLED_MEMBERS, at_effort
from hsgcheck.checking.evaluation import DIFFERS, Evaluator
from hsgcheck.engines.exhaustive import try_every_instance
from hsgcheck.engines.linear import decide_for_all_values
from hsgcheck.engines.outcome import Context, Outcome
from hsgcheck.engines.random_members import try_random_members
from hsgcheck.engines.sampling import sample_and_shrink
from hsgcheck.engines.statistical import count_failures
from hsgcheck.symbolic.conditions import Statement


def decide(statement: Statement, domain: Domain, context: Context) -> Outcome:
    """The status is "holds" only if every member of the domain was covered."""
    evaluator = Evaluator(statement, domain)
    if isinstance(domain, ChanceDomain):
        outcome = count_failures(evaluator, domain, context)
    elif isinstance(domain, ValuedDomain):
        outcome = _decide_with_values(evaluator, domain, context)
    else:
        outcome = try_every_instance(evaluator, context)
        if isinstance(domain, Constructed) and domain.sampled:
            outcome = replace(outcome, method="a sample, in exact arithmetic", minimality="")
            outcome = replace(outcome, status="sampled") if outcome.status == "holds" else outcome
    if outcome.doubt and outcome.status != "fails":
        scope = f"{outcome.scope}; some were left undecided: {outcome.doubt}"
        return replace(outcome, status="unfinished", scope=scope)
    return outcome


def _decide_with_values(evaluator: Evaluator, domain: ValuedDomain, context: Context) -> Outcome:
    traced = decide_for_all_values(evaluator, domain, context)
    if traced.status == "fails" or traced.interrupted:
        return traced
    if traced.status == "unfinished":
        # It could have been decided, so a sample does not make up for a spent budget.
        return _then_sample(traced, evaluator, domain, context)
    if traced.status != "untraceable":
        guard = _guard(evaluator, domain, context)
        if guard.status != "fails":
            return replace(traced, doubt=guard.doubt) if guard.status == "sampled" else guard
        traced = replace(guard, scope=DIFFERS)
    plain = _decide_plainly(evaluator, domain, context)
    if plain.status != "fails" and traced.witness is not None:
        plain = replace(traced, status="fails", minimality="It is not proved to be smallest.")
    return replace(plain, method=f"{traced.scope}, so {plain.method}")


def _decide_plainly(evaluator: Evaluator, domain: ValuedDomain, context: Context) -> Outcome:
    listed = try_every_instance(evaluator, context)
    if listed.status == "fails" or listed.interrupted:
        return listed
    if listed.status == "holds" and domain.on_grid_only():
        guard = _guard(evaluator, domain, context)
        return listed if guard.status == "sampled" else guard
    return _then_sample(replace(listed, status="sampled"), evaluator, domain, context)


def _guard(evaluator: Evaluator, domain: ValuedDomain, context: Context) -> Outcome:
    count = at_effort(GUARDING_MEMBERS, context.effort)
    return try_random_members(evaluator, domain, context, count)


def _then_sample(
    outcome: Outcome, evaluator: Evaluator, domain: ValuedDomain, context: Context
) -> Outcome:
    """Hypothesis comes first, as it shrinks what it finds."""
    count = at_effort(SAMPLED_MEMBERS, context.effort)
    for engine in (
        lambda: sample_and_shrink(evaluator, domain, context),
        lambda: try_random_members(evaluator, domain, context, count),
    ):
        sampled = engine()
        method = f"{outcome.method}, then {sampled.method}"
        if sampled.status == "fails":
            return replace(sampled, method=method)
        outcome = replace(
            outcome,
            status="unfinished" if sampled.interrupted else outcome.status,
            method=method,
            scope=f"{outcome.scope}; {sampled.scope}",
            checked=outcome.checked + sampled.checked,
            interrupted=sampled.interrupted,
            doubt=outcome.doubt or sampled.doubt,
        )
        if outcome.interrupted:
            break
    return outcome
