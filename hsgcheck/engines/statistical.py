"""Exact binomial tests of "on every game, a run satisfies this with probability at least p".

The number of runs is fixed beforehand, and the claim's chance of error is split among its games.
Only the runs that the statement says something of count.
"""

from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from hsgcheck.checking.domains import ChanceDomain
from hsgcheck.checking.evaluation import Evaluator
from hsgcheck.checking.evidence import Constant
from hsgcheck.engines.bounds import Pair, bound_evidence
from hsgcheck.engines.outcome import Context, Outcome, counted
from hsgcheck.exact import to_fraction
from hsgcheck.runtime.deadlines import Stopped

METHOD = "exact binomial test"
CONFIDENCE = 0.95


class Sample(NamedTuple):
    failures: int
    informative: int
    pairs: list[Pair]
    game: object


def _sample(evaluator: Evaluator, domain: ChanceDomain, job: tuple[object, int]) -> Sample:
    failures = informative = 0
    pairs: list[Pair] = []
    for member in domain.play(*job):
        run = evaluator.plain(member)
        pairs += run.probe.bounds
        failures += not run.holds
        if run.holds and False in run.probe.premises:
            # Real bools cannot say whether that false premise is why the statement holds.
            run = evaluator.explain(member, holds=True) or run
        informative += run.informative
    return Sample(failures, informative, pairs, job[0])


def _chance_of_so_many(sample: Sample, allowed: Fraction) -> float:
    """Of at least this many failures, if each run fails with the chance allowed."""
    from scipy.special import bdtrc

    if not sample.failures:
        return 1.0
    return float(bdtrc(sample.failures - 1, sample.informative, float(allowed)))


def _failure_ceiling(sample: Sample) -> float:
    """The one-sided upper confidence bound on the chance of a failure."""
    return failure_interval(sample.failures, sample.informative, 2 * (1 - CONFIDENCE))[1]


def failure_interval(failures: int, runs: int, miss: float = 0.05) -> tuple[float, float]:
    """The Clopper-Pearson interval for a probability, from its `failures` in some `runs`.

    It misses the true probability with a chance of at most `miss`.
    """
    from scipy.special import betaincinv

    low = betaincinv(failures, runs - failures + 1, miss / 2) if failures else 0.0
    high = betaincinv(failures + 1, runs - failures, 1 - miss / 2) if failures < runs else 1.0
    return float(low), float(high)


def count_failures(evaluator: Evaluator, domain: ChanceDomain, context: Context) -> Outcome:
    games, rng = domain.chosen_games(context.seed), np.random.default_rng([context.seed, 1])
    jobs = list(zip(games, rng.integers(2**62, size=len(games)).tolist(), strict=True))
    samples: list[Sample] = []
    try:
        for sample in context.map(partial(_sample, evaluator, domain), jobs):
            samples.append(sample)
            context.progress(f"{len(samples)} of {len(games)} {domain.noun}s", len(samples))
    except Stopped:
        scope = f"{domain.describe()}: stopped after {len(samples)} {domain.noun}s"
        return Outcome("unfinished", METHOD, scope, len(samples), interrupted=True)
    telling = [sample for sample in samples if sample.informative]
    if not telling:
        return Outcome("sampled", METHOD, domain.describe(), 0)
    return _weigh(telling, domain, len(games), context.error / len(games))


def _weigh(samples: list[Sample], domain: ChanceDomain, games: int, level: float) -> Outcome:
    allowed, checked = (
        1 - to_fraction(domain.probability),
        sum(sample.informative for sample in samples),
    )
    scope = domain.describe()
    if checked < games * domain.runs:
        scope += f", of which {checked:,} on {counted(len(samples), domain.noun)} say something"
    worst = min(samples, key=lambda s: (_chance_of_so_many(s, allowed), len(repr(s.game))))
    p_value = _chance_of_so_many(worst, allowed)
    if p_value > level:
        worst = max(samples, key=lambda s: (_failure_ceiling(s), -len(repr(s.game))))
    low, high = failure_interval(worst.failures, worst.informative)
    rate = f"{worst.failures}/{worst.informative} (95% interval {low:.2g} to {high:.2g})"
    failing = Constant(f"Failure rate on the worst {domain.noun}", f"≤ {float(allowed):g}", rate)
    bounds = bound_evidence((pair for sample in samples for pair in sample.pairs), "run")

    if p_value <= level:
        scope += f"; p = {p_value:.1g}, tested at {level:.1g}"
        return Outcome("contradicted", METHOD, scope, checked, worst.game, "", [failing, *bounds])
    if _failure_ceiling(worst) <= allowed:
        return Outcome("sampled", METHOD, scope, checked, evidence=[*bounds, failing])
    scope += (
        f": too few to tell, as {worst.informative - worst.failures} of {worst.informative} show "
        f"a probability of only {1 - _failure_ceiling(worst):.3g} with 95% confidence"
    )
    return Outcome("unfinished", METHOD, scope, checked, worst.game, evidence=[*bounds, failing])
