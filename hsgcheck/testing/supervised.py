"""Running checks so that a subject that hangs or dies in one of them costs only that one."""

from collections.abc import Callable, Sequence
from functools import partial

from hsgcheck.runtime.deadlines import Stopped, enclosing_deadline
from hsgcheck.runtime.jobs import Job, Supervisor, WorkerDied
from hsgcheck.runtime.workers import Workers
from hsgcheck.testing.checks import Check, CheckResult

Run = Callable[[Check], CheckResult]


def results_of(
    checks: Sequence[Check], run: Run, pool: Workers, seconds: float
) -> list[CheckResult]:
    """One job does them all, since checks share their runs. If it is lost, another goes on."""
    results: list[CheckResult] = []
    deadline = enclosing_deadline()
    while len(results) < len(checks) and not deadline.passed:
        left = checks[len(results) :]
        try:
            pool.run(Job(partial(_in_turn, left, run, seconds), results.append))
        except (Stopped, WorkerDied) as error:
            if not deadline.passed and len(results) < len(checks):
                results.append(_lost(checks[len(results)], error))
    return results + [_lost(check, Stopped("it was cut short")) for check in checks[len(results) :]]


def _in_turn(checks: Sequence[Check], run: Run, seconds: float, supervisor: Supervisor) -> None:
    for check in checks:
        with supervisor.time_limit(seconds):
            result = run(check)
        supervisor.tell(result)


def _lost(check: Check, error: Stopped | WorkerDied) -> CheckResult:
    if isinstance(error, WorkerDied):
        return CheckResult(check.name, False, "failed", str(error))
    return CheckResult(check.name, None, "inconclusive", str(error))
