"""Hypothesis draws instances, steered by how near the statement comes to failing, and shrinks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import RLock
from unittest.mock import patch

import numpy as np

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.effort import HYPOTHESIS_EXAMPLES, at_effort
from hsgcheck.checking.evaluation import Evaluator, strain
from hsgcheck.engines.outcome import Context, Outcome, counted
from hsgcheck.runtime.deadlines import Stopped
from hsgcheck.symbolic.probe import Undecided

METHOD = "Hypothesis"
_ONE_AT_A_TIME = RLock()  # a Dask worker may run several claims in threads


class _Fails(Exception):
    """Carries the instance out of Hypothesis, which raises the smallest last."""


def sample_and_shrink(evaluator: Evaluator, domain: ValuedDomain, context: Context) -> Outcome:
    import hypothesis

    checked: set[object] = set()
    doubts: list[str] = []
    examples = min(at_effort(HYPOTHESIS_EXAMPLES, context.effort), context.budget)

    def attempt(instance: object) -> None:
        try:
            run = evaluator.check(instance)
        except Undecided as reason:
            doubts.append(reason.args[0])
            return
        if not run.holds:
            raise _Fails(instance)
        if run.informative:
            checked.add(instance)
            if pair := evaluator.tightest(instance):
                hypothesis.target(strain(pair))

    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=max(examples, 1),
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    try:
        if examples and domain.random_member(np.random.default_rng(0)) is not None:
            with _isolated(), suppress(hypothesis.errors.Unsatisfiable):
                test = hypothesis.given(domain.strategy())(attempt)
                hypothesis.seed(context.seed)(settings(test))()
    except _Fails as failure:
        minimality = "Hypothesis shrank it; it is not proved to be smallest."
        return Outcome(
            "fails", METHOD, domain.describe(), len(checked), failure.args[0], minimality
        )
    except Stopped:
        return Outcome("unfinished", METHOD, "sampling stopped", len(checked), interrupted=True)
    scope = f"{counted(len(checked), domain.UNIT)} from Hypothesis"
    return Outcome("sampled", METHOD, scope, len(checked), doubt=min(doubts, default=""))


@contextmanager
def _isolated() -> Iterator[None]:
    """Let the seed alone decide the draws, and leave no folder behind.

    Hypothesis has no setting for either: it also draws constants from whichever local modules
    happen to be loaded, and caches them in the working directory.
    """
    from hypothesis.internal.conjecture import providers

    with _ONE_AT_A_TIME, patch.object(providers, "_get_local_constants", providers.Constants):
        providers.CONSTANTS_CACHE.cache.clear()
        yield
        providers.CONSTANTS_CACHE.cache.clear()
