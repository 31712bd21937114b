"""Checking many claims, so that one which crashes or hangs leaves the others whole."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from hsgcheck.checking.claim import Claim
from hsgcheck.checking.engines.outcome import Context
from hsgcheck.checking.experiments import Experiments
from hsgcheck.checking.judge import judge
from hsgcheck.checking.parallel import Workers, time_limited, told_to_stop
from hsgcheck.checking.results import Result
from hsgcheck.checking.run_domain import Runs
from hsgcheck.errors import described
from hsgcheck.options import real

# The chance of any false "contradicted" in a report. It is split among at least 100 claims, so
# that a claim's test does not depend on which others are selected.
OVERALL_ERROR, ERROR_SHARES = 1e-6, 100


class Listener(NamedTuple):
    started: Callable[[int], None] = lambda claims: None
    progress: Callable[[str], None] = lambda text: None
    finished: Callable[[Result], None] = lambda result: None


def check_all(
    claims: Sequence[Claim],
    effort: str,
    seed: int,
    pool: Workers,
    time_limit: float,
    listener: Listener,
) -> list[Result]:
    """Many claims share the cores among them. A few take turns, each with all of the cores."""
    tests = sum(isinstance(claim.domain, Runs | Experiments) for claim in claims)
    context = Context(effort, seed, 0, OVERALL_ERROR / max(tests, ERROR_SHARES))
    results: dict[str, Result] = {}
    listener.started(len(claims))

    def record(result: Result) -> None:
        results[result.id] = result
        listener.finished(result)

    if pool.spreads and len(claims) > 1:
        stopped = _side_by_side(claims, context, pool, time_limit, record)
        # A worker died and took the pool with it: each claim left gets a process of its own.
        for claim in claims:
            if claim.id not in results and not stopped:
                stopped = _side_by_side(
                    [claim], context, Workers(1, pool.scheduler), time_limit, record
                )
                if claim.id not in results and not stopped:
                    record(Result.of(claim, "error", "the check crashed", error="its process died"))
    else:
        with pool:
            for claim in claims:
                record(
                    _within_time(
                        claim,
                        replace(context, map=pool.map, progress=listener.progress),
                        time_limit,
                    )
                )
                if results[claim.id].interrupted:
                    break
    return [results.get(claim.id) or _not_run(claim) for claim in claims]


@contextmanager
def searching(
    pool: Workers, time_limit: float | None, progress: Callable[[str], None]
) -> Iterator[Context]:
    """For one search on all cores, which only its time limit or Ctrl-C should end."""
    seconds = math.inf if time_limit is None else real("time limit", time_limit, positive=True)
    with pool, time_limited(seconds):
        yield Context("thorough", 0, 10**12, map=pool.map, progress=progress)


def _side_by_side(
    claims: Sequence[Claim],
    context: Context,
    pool: Workers,
    time_limit: float,
    record: Callable[[Result], None],
) -> bool:
    """Returns whether the user interrupted."""
    stopped = False
    pool.count = min(pool.count, len(claims))
    with pool:
        waiting = {pool.submit(_within_time, claim, context, time_limit): claim for claim in claims}
        while waiting:
            try:
                for future in as_completed(list(waiting)):
                    claim, error = waiting.pop(future), future.exception()
                    if error is None:
                        record(future.result())
                    elif not isinstance(error, BrokenExecutor | KeyboardInterrupt):
                        record(
                            Result.of(claim, "error", "the check crashed", error=described(error))
                        )
            except KeyboardInterrupt:
                # A second Ctrl-C does not wait for partial results, and a cluster sends none.
                if stopped or pool.scheduler:
                    return True
                stopped = True
                pool.stop()
    return stopped


def _within_time(claim: Claim, context: Context, seconds: float) -> Result:
    if told_to_stop():
        return _not_run(claim)
    with time_limited(seconds) as expired:
        result = judge(claim, context)
    if expired.is_set() and result.interrupted:
        return replace(
            result, scope=f"{result.scope} (time limit of {seconds:g} s)", interrupted=False
        )
    return result


def _not_run(claim: Claim) -> Result:
    return Result.of(claim, "inconclusive", "not run: interrupted", interrupted=True)
