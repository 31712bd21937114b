"""Running a list of checks: the selection, the report, replay files and baselines."""

import hashlib
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from hsgcheck.checking.effort import EFFORTS
from hsgcheck.checking.parallel import time_limited
from hsgcheck.errors import InputError, located, unknown
from hsgcheck.exact import to_whole
from hsgcheck.formats.documents import read_json, to_json
from hsgcheck.formats.evidence import aligned
from hsgcheck.formats.files import require_new, write_new_json
from hsgcheck.formats.instances import instance_document
from hsgcheck.formats.schema import FORMAT, Format, Section
from hsgcheck.options import choice, real
from hsgcheck.testing.checks import Case, Check, CheckResult, Trial, attempt, run_check

FilePath = str | PathLike[str]

BASELINE_RUNS, BASELINE_TOLERANCE = 200, 0.1


class Suite(NamedTuple):
    """`score(seed)` is a cost of one run on `scored`, for baselines."""

    subject: str
    checks: list[Check]
    scored: Any
    score: Callable[[int], float]


@dataclass(frozen=True)
class CheckReport:
    """`passed` is false if any check failed or was inconclusive."""

    passed: bool
    checks: tuple[CheckResult, ...]

    def __getitem__(self, name: str) -> CheckResult:
        return {check.name: check for check in self.checks}[name]

    def __bool__(self) -> bool:
        return self.passed

    @property
    def failed(self) -> list[str]:
        return [check.name for check in self.checks if check.passed is False]

    def __str__(self) -> str:
        rows = [
            (c.name, c.status, c.message + (f". Replay: {c.replay}" if c.replay else ""))
            for c in self.checks
        ]
        return aligned(rows)


class CheckFailure(AssertionError):
    def __init__(self, report: CheckReport) -> None:
        super().__init__(report)
        self.report = report


class _Baseline(Section):
    kind: str
    format: Format
    subject: str
    costs: list[float]


class _Replay(Section):
    kind: str
    format: Format
    check: str
    case: int
    label: str
    seed: int
    message: str
    instance: Any


def run_suite(
    suite: Suite,
    *,
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    effort: str = "standard",
    seed: int = 0,
    time_limit: float = 600,
    out: FilePath = "hsgcheck-failures",
    baseline: FilePath | None = None,
    save_baseline: FilePath | None = None,
    replay: FilePath | None = None,
    raises: bool = True,
) -> CheckReport:
    """Unless `raises` is false, a failure raises CheckFailure, and too little evidence warns."""
    __tracebackhide__ = True
    effort, limit = choice("effort", effort, EFFORTS), real("time limit", time_limit, positive=True)
    with located("seed"):
        seed = to_whole(seed, 0, 2**63)
    if save_baseline:
        require_new(Path(save_baseline))
    checks = selected(suite, only, skip, baseline)
    if replay:
        results = [_replayed(checks, Path(replay))]
    else:
        results = [_saved(c, _within_time(c, effort, seed, limit), Path(out)) for c in checks]
    report = CheckReport(all(result.passed for result in results), tuple(results))
    if save_baseline and not report.failed:
        costs = [float(f"{suite.score(run):.6g}") for run in range(1, BASELINE_RUNS + 1)]
        document = {"kind": "baseline", "format": FORMAT, "subject": suite.subject, "costs": costs}
        write_new_json(Path(save_baseline), document)
    if raises and report.failed:
        raise CheckFailure(report)
    if raises and not report.passed:
        warnings.warn(f"some checks are inconclusive:\n{report}", stacklevel=3)
    return report


def selected(
    suite: Suite,
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    baseline: FilePath | None = None,
) -> list[Check]:
    checks = [*suite.checks, *([_against(suite, Path(baseline))] if baseline else [])]
    names = [check.name for check in checks]
    wanted, unwanted = (
        [
            choice("or undeclared check", name, names)
            for name in (given.split(",") if isinstance(given, str) else given)
        ]
        for given in (only, skip)
    )
    if not (kept := [c for c in checks if c.name in (wanted or names) and c.name not in unwanted]):
        raise InputError("no check is left to run")
    return kept


def _within_time(check: Check, effort: str, seed: int, seconds: float) -> CheckResult:
    with time_limited(seconds) as expired:
        try:
            return run_check(check, effort, seed)
        except KeyboardInterrupt:
            if not expired.is_set():
                raise
    return CheckResult(check.name, None, "inconclusive", f"it took over {seconds:g} s")


def _saved(check: Check, result: CheckResult, folder: Path) -> CheckResult:
    """The file is named after its content, so it never replaces another."""
    if result.failure is None:
        return result
    place, seed = result.failure
    document = {
        "kind": "failure",
        "format": FORMAT,
        "check": check.name,
        "case": place,
        "label": check.cases[place].label,
        "seed": str(seed),
        "message": result.message,
        "instance": instance_document(check.cases[place].instance),
    }
    path = (
        folder / f"{check.name}-{hashlib.sha256(to_json(document).encode()).hexdigest()[:8]}.json"
    )
    with suppress(InputError):  # a folder that cannot be written must not hide the failure
        write_new_json(path, document)
    return replace(result, replay=str(path) if path.is_file() else None)


def _replayed(checks: list[Check], path: Path) -> CheckResult:
    document = read_json(path)
    with located(path):
        file, by_name = _Replay.read(document), {check.name: check for check in checks}
        if file.check not in by_name:
            raise unknown("check", file.check, by_name)
        cases = by_name[file.check].cases
        case = cases[file.case] if 0 <= file.case < len(cases) else None
        if case is None or case.label != file.label or file.seed < 0:
            raise InputError(
                "case: it is not among these checks; give the options of the first run"
            )
    trial = attempt(case, file.seed)
    passed = trial.loss <= case.allowed
    message = f"{case.label}: {'this run is fine now' if passed else trial.what}"
    return CheckResult(file.check, passed, "passed" if passed else "failed", message, 1)


def _against(suite: Suite, path: Path) -> Check:
    """A sign test on runs that share their seeds with the saved ones."""
    document = read_json(path)
    with located(path):
        saved = _Baseline.read(document)
        if saved.subject != suite.subject or len(saved.costs) != BASELINE_RUNS:
            raise InputError(f"subject: expected {BASELINE_RUNS} costs of a {suite.subject}")

    def trial(seed: int) -> Trial:
        run = seed % 2**32
        if run > BASELINE_RUNS:  # an even bet, so that the test runs out as inconclusive
            return Trial(0.5)
        before, now = saved.costs[run - 1], suite.score(run)
        worse = now > before * (1 + BASELINE_TOLERANCE) + 1e-9
        return Trial(worse, f"a run lost {now:.4g} against the optimum, and {before:.4g} before")

    case = Case("Against the baseline", suite.scored, trial, 0.5)
    return Check(
        "no-worse-than-baseline",
        "at most half of the runs are over 10% worse",
        partial(list, [case]),
    )
