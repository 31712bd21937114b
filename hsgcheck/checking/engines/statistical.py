"""Exact binomial tests of "on every game, a run satisfies this with probability at least p".

The number of runs is fixed beforehand, and the claim's chance of error is split among its games.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hsgcheck.checking.engines.bounds import Pair, bound_evidence
from hsgcheck.checking.engines.outcome import Context, Outcome, Status
from hsgcheck.checking.evaluation import Statement, evaluate
from hsgcheck.checking.experiments import Experiments
from hsgcheck.checking.run_domain import Runs
from hsgcheck.formats.evidence import Constant

METHOD = "exact binomial test"


class Sample(NamedTuple):
    failures: int
    informative: int
    pairs: list[Pair]
    game: Any


def _sample(statement: Statement, domain: Runs | Experiments, job: tuple[Any, int]) -> Sample:
    results = [evaluate(statement, domain, run) for run in domain.play(*job)]
    pairs = [(float(a), float(b)) for result in results for a, b in result.condition.bounds]
    failures = sum(not result.holds for result in results)
    return Sample(failures, sum(result.informative for result in results), pairs, job[0])


def failure_interval(failures: int, runs: int, miss: float = 0.05) -> tuple[float, float]:
    """The Clopper-Pearson interval for a probability."""
    from scipy.special import betaincinv

    low = betaincinv(failures, runs - failures + 1, miss / 2) if failures else 0.0
    high = betaincinv(failures + 1, runs - failures, 1 - miss / 2) if failures < runs else 1.0
    return float(low), float(high)


def count_failures(statement: Statement, domain: Runs | Experiments, context: Context) -> Outcome:
    from scipy.special import bdtrc

    games, rng = domain.chosen_games(context.seed), np.random.default_rng([context.seed, 1])
    jobs = list(zip(games, rng.integers(2**62, size=len(games)).tolist(), strict=True))
    samples: list[Sample] = []
    try:
        for sample in context.map(partial(_sample, statement, domain), jobs):
            samples.append(sample)
            context.progress(f"{len(samples)} of {len(games)} {domain.noun}s")
    except KeyboardInterrupt:
        scope = f"{domain.describe()}: stopped after {len(samples)} {domain.noun}s"
        return Outcome("unfinished", METHOD, scope, len(samples), interrupted=True)
    checked = sum(sample.informative for sample in samples)
    if not checked:
        return Outcome("sampled", METHOD, domain.describe(), 0)

    allowed, runs = 1 - domain.probability, domain.runs
    worst = max(samples, key=lambda s: (s.failures, -len(repr(s.game))))
    p_value = float(bdtrc(worst.failures - 1, runs, float(allowed))) if worst.failures else 1.0
    low, high = failure_interval(worst.failures, runs)
    rate = f"{worst.failures}/{runs} (95% interval {low:.2g} to {high:.2g})"
    evidence = [
        *bound_evidence((pair for sample in samples for pair in sample.pairs), "run"),
        Constant(f"Failure rate on the worst {domain.noun}", f"≤ {float(allowed):g}", rate),
    ]
    scope, level = domain.describe(), context.error / len(games)
    status: Status = "sampled"
    if p_value <= level:
        status, scope = "contradicted", f"{scope}; p = {p_value:.1g}, tested at {level:.1g}"
        evidence.insert(0, evidence.pop())
    elif worst.failures > allowed * runs:
        status, scope = (
            "unfinished",
            f"{scope}: too many failures to support it, too few to be sure",
        )
    witness = None if status == "sampled" else worst.game
    return Outcome(status, METHOD, scope, checked, witness, evidence=evidence)
