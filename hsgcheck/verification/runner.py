"""Checking many claims, so that one which crashes or hangs leaves the others whole."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hsgcheck.checking.claim import Claim
from hsgcheck.checking.domains import ChanceDomain
from hsgcheck.checking.results import Result
from hsgcheck.engines.outcome import Context
from hsgcheck.runtime.deadlines import Stopped, enclosing_deadline
from hsgcheck.runtime.jobs import ClusterError, Job, cause_of
from hsgcheck.runtime.workers import Workers
from hsgcheck.verification.attempts import Attempt, Cores, place_to_lead_from
from hsgcheck.verification.judge import judge

# The chance of any false "contradicted" in a report. It is split among at least 100 claims, so
# that a claim's test does not depend on which others are selected.
OVERALL_ERROR, ERROR_SHARES = 1e-6, 100


class Checked(NamedTuple):
    """A result is not `finished` if Ctrl-C, the time limit or a lost worker ended its check."""

    claim: Claim
    result: Result
    finished: bool


def check_all(
    claims: Sequence[Claim],
    effort: str,
    seed: int,
    cores: Cores,
    seconds: float,
    killable: bool,
    progress: Callable[[str], None],
) -> Generator[Checked, None, None]:
    """The results as they end. Once the enclosing deadline has passed, no further claim starts.

    Several claims share the cores among them, and a single one gets them all. Unless it has to be
    `killable`, work that goes one claim at a time is led from this process.
    """
    tests = sum(isinstance(claim.domain, ChanceDomain) for claim in claims)
    context = Context(effort, seed, 0, OVERALL_ERROR / max(tests, ERROR_SHARES))
    if len(claims) > 1 and (cores.workers > 1 or cores.scheduler):
        pool, cores_of_each = Workers(*cores, time_limit=seconds), Cores(1)
    else:
        pool, cores_of_each = place_to_lead_from(killable), cores
    waiting, deadline = iter(claims), enclosing_deadline()
    running: dict[Job[None], tuple[Claim, Attempt]] = {}

    def next_job() -> Job[None] | None:
        if deadline.passed or (claim := next(waiting, None)) is None:
            return None
        attempt = Attempt(partial(judge_and_tell, claim), context, cores_of_each, seconds, progress)
        running[attempt.job] = claim, attempt
        return attempt.job

    with pool:
        for job in pool.finishing(next_job):
            yield _checked(*running.pop(job), seconds)


def judge_and_tell(claim: Claim, context: Context) -> Result:
    result = judge(claim, context)
    context.found(result)
    if result.interrupted:
        raise Stopped
    return result


def result_of(claim: Claim, attempt: Attempt) -> Result:
    """The result that the attempt told, or else what is known of the claim without it."""
    if attempt.found:
        told: Result = attempt.found[0]
        return told
    error = attempt.job.error
    assert error is not None
    if isinstance(error, Stopped):
        return Result.of(
            claim, "inconclusive", attempt.coverage, checked=attempt.checked, interrupted=True
        )
    return Result.of(claim, "error", "the check crashed", error=cause_of(error))


def _checked(claim: Claim, attempt: Attempt, seconds: float) -> Checked:
    if isinstance(attempt.job.error, ClusterError):
        raise attempt.job.error
    result = result_of(claim, attempt)
    if not result.interrupted:
        return Checked(claim, result, finished=bool(attempt.found))
    by_ctrl_c = attempt.job.deadline.passed
    scope = f"{result.scope} ({'interrupted' if by_ctrl_c else f'time limit of {seconds:g} s'})"
    return Checked(claim, replace(result, scope=scope, interrupted=by_ctrl_c), finished=False)
