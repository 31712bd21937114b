"""How often the checks catch broken subjects, and fail correct ones, over many seeds."""

import os
import tempfile
from collections import Counter
from functools import partial
from statistics import median

from benchmarks.subjects import BROKEN, CORRECT
from benchmarks.timing import duration, timed
from hsgcheck.runtime.workers import Workers
from hsgcheck.testing.entry_points import check

CORRECT_SEEDS, BROKEN_SEEDS = 100, 5


def outcome(name: str, seed: int) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as out:
        job = partial(check, *(CORRECT | BROKEN)[name], seed=seed, out=out, raises=False)
        seconds, report = timed(job, repeats=1)
    return seconds, "failed" if report.failed else "passed" if report.passed else "inconclusive"


def run() -> None:
    print("\n| Subject | Correct | Outcomes | Median time |\n|---|---|---|---|")
    with Workers(os.cpu_count()) as pool:
        for name in CORRECT | BROKEN:
            seeds = range(CORRECT_SEEDS if name in CORRECT else BROKEN_SEEDS)
            times, results = zip(*pool.map(partial(outcome, name), seeds), strict=True)
            counts = ", ".join(f"{count} {result}" for result, count in Counter(results).items())
            print(
                f"| {name} | {name in CORRECT} | {counts} | {duration(median(times))} |", flush=True
            )
