"""One call, or one pytest parameter per check, for each kind of subject."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from hsgcheck.options import choice
from hsgcheck.testing.algorithm_checks import algorithm_suite
from hsgcheck.testing.allocator_checks import allocator_suite
from hsgcheck.testing.learner_checks import learner_suite
from hsgcheck.testing.suite import CheckReport, Suite, run_suite, selected

SUITES: dict[str, Callable[..., Suite]] = {
    "learner": learner_suite,
    "algorithm": algorithm_suite,
    "allocator": allocator_suite,
}


def _prepared(kind: str, subject: Any, settings: dict[str, Any]) -> tuple[Suite, dict[str, Any]]:
    running = {k: v for k, v in settings.items() if k in signature(run_suite).parameters}
    declared = {k: v for k, v in settings.items() if k not in running}
    return SUITES[choice("kind", kind, SUITES)](subject, **declared), running


def check(kind: str, subject: Any, **settings: Any) -> CheckReport:
    __tracebackhide__ = True
    suite, running = _prepared(kind, subject, settings)
    return run_suite(suite, **running)


def check_learner(learner: Any, **settings: Any) -> CheckReport:
    """Check a coalition learner, and raise CheckFailure if it fails. See docs/testing.md."""
    __tracebackhide__ = True
    return check("learner", learner, **settings)


def check_algorithm(algorithm: Any, **settings: Any) -> CheckReport:
    """The same for an offline algorithm: a function of (oracle, rng)."""
    __tracebackhide__ = True
    return check("algorithm", algorithm, **settings)


def check_allocator(allocator: Any, **settings: Any) -> CheckReport:
    """The same for a bandit allocator."""
    __tracebackhide__ = True
    return check("allocator", allocator, **settings)


def parametrize_checks(subject: Any, kind: str = "learner", **settings: Any) -> Any:
    """Decorate `def test_x(check): check()`. A check that is inconclusive is skipped."""
    import pytest

    suite, running = _prepared(kind, subject, settings)
    choosing = {name: running.pop(name) for name in ("only", "skip") if name in running}

    def runner(name: str) -> Callable[[], None]:
        def run() -> None:
            __tracebackhide__ = True
            report = run_suite(suite, **running, only=[name], raises=False)
            if report.failed:
                pytest.fail(str(report), pytrace=False)
            if report[name].status != "passed":
                pytest.skip(report[name].message)

        return run

    names = [c.name for c in selected(suite, baseline=running.get("baseline"), **choosing)]
    return pytest.mark.parametrize("check", list(map(runner, names)), ids=names)
