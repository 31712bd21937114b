"""Which engines a claim goes to."""

from dataclasses import replace
from typing import Any

from hsgcheck.checking.domains import Constructed, Domain, ValuedDomain
from hsgcheck.checking.engines.exhaustive import try_every_instance
from hsgcheck.checking.engines.linear import decide_for_all_values
from hsgcheck.checking.engines.outcome import Context, Outcome
from hsgcheck.checking.engines.sampling import sample_and_shrink
from hsgcheck.checking.engines.statistical import count_failures
from hsgcheck.checking.evaluation import Statement
from hsgcheck.checking.experiments import Experiments
from hsgcheck.checking.probe import NotLinear
from hsgcheck.checking.run_domain import Runs


def decide(statement: Statement, domain: Domain, context: Context) -> Outcome:
    """All values if the statement is linear; if not, a grid of values and then a sample."""
    if isinstance(domain, Runs | Experiments):
        return count_failures(statement, domain, context)
    if not isinstance(domain, ValuedDomain):
        tried = try_every_instance(statement, domain, context)
        if isinstance(domain, Constructed) and domain.sampled:
            status: Any = "sampled" if tried.status == "holds" else tried.status
            return replace(
                tried, status=status, method="a sample, in exact arithmetic", minimality=""
            )
        return tried
    linear = not domain.on_grid_only()
    if linear:
        try:
            searched = decide_for_all_values(statement, domain, context)
        except NotLinear:
            linear = False
    if not linear:
        searched = try_every_instance(statement, domain, context)
        if not domain.on_grid_only():
            searched = replace(searched, method=f"not linear in the values, so {searched.method}")
    complete = searched.status == "holds" and (linear or domain.on_grid_only())
    if complete or searched.status == "fails" or searched.interrupted:
        return searched

    sampled = sample_and_shrink(statement, domain, context)
    method = f"{searched.method}, then {sampled.method}"
    if sampled.status == "fails":
        return replace(sampled, method=method)
    status = searched.status
    # A linear statement could have been decided, so a sample does not make up for a spent budget.
    if not linear and sampled.status == "sampled" and sampled.checked:
        status = "holds" if status == "holds" and searched.checked else "sampled"
    return replace(
        searched,
        status=status,
        method=method,
        scope=f"{searched.scope}; {sampled.scope}",
        checked=searched.checked + sampled.checked,
        interrupted=sampled.interrupted,
    )
