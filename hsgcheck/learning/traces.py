"""Per-round traces as CSV. Agents are numbered, so a trace holds none of the user's text."""

import csv
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hsgcheck.formats.files import new_file
from hsgcheck.runtime.deadlines import check_deadline

if TYPE_CHECKING:
    from hsgcheck.learning.repeated_allocation.market import AllocationTrace
    from hsgcheck.learning.results import Trace

ROWS_PER_WRITE = 10_000


def write_trace(trace: "Trace | AllocationTrace", path: Path) -> None:
    """A row per run and round. An array that is also by agent gets a column for each."""
    columns: dict[str, np.ndarray] = {}
    for field in fields(trace):
        array = getattr(trace, field.name)
        if array.ndim == 2:
            columns[field.name] = array
        else:
            columns |= {f"{field.name}_{i + 1}": array[:, :, i] for i in range(array.shape[2])}
    runs, rounds = array.shape[:2]
    with new_file(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["run", "round", *columns])
        for run in range(runs):
            for done in range(0, rounds, ROWS_PER_WRITE):
                check_deadline()
                parts = (c[run, done : done + ROWS_PER_WRITE].tolist() for c in columns.values())
                rows = enumerate(zip(*parts, strict=True), done + 1)
                writer.writerows((run + 1, turn, *row) for turn, row in rows)
