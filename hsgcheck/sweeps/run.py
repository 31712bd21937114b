"""`sweep`: from a spec to its table and plots."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from hsgcheck.checking.parallel import Workers
from hsgcheck.errors import InputError, located
from hsgcheck.formats.documents import read_bytes, read_json
from hsgcheck.formats.owned import OwnedFolder
from hsgcheck.formats.python_files import run_file
from hsgcheck.learning.protocol import LearnerError
from hsgcheck.notebook import Displayed
from hsgcheck.sweeps import plots
from hsgcheck.sweeps.journal import Journal, digest, journal_line, opened_journal
from hsgcheck.sweeps.spec import read_spec
from hsgcheck.sweeps.tables import Summary, csv_parts
from hsgcheck.sweeps.tasks import Task, Work, instances, tasks, tasks_per_instance

FilePath = str | PathLike[str]

BATCH_SECONDS, MAX_BATCH, MAX_BATCH_BYTES, POOL_ATTEMPTS = 0.3, 2000, 2**23, 3


@dataclass(frozen=True)
class Sweep(Displayed):
    """`errors` counts the rows that have one. `resumed` counts tasks that an earlier run did."""

    table: Path
    summary: Path
    plots: tuple[Path, ...]
    rows: int
    errors: int
    first_errors: tuple[str, ...]
    resumed: int


def sweep(
    spec: FilePath | Mapping[str, Any],
    out: FilePath,
    *,
    code: FilePath | Iterable[FilePath] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Sweep:
    """Run a spec, or what is left of it. `code` is the Python files with the learners it names."""
    files = [Path(file) for file in ([code] if isinstance(code, str | PathLike) else code)]
    names = {name: value for file in files for name, value in run_file(file).items()}
    document = dict(spec) if isinstance(spec, Mapping) else read_json(Path(spec))
    folder = OwnedFolder(Path(out))
    inside = str(folder.path.resolve())
    with located("the spec" if isinstance(spec, Mapping) else spec):
        read = read_spec(document, Path() if isinstance(spec, Mapping) else Path(spec).parent)
        used = {str(v.get(key)) for v in read.variants for key in ("learner", "offline")}
        work = Work(read, {name: names[name] for name in used & names.keys()})
        wanted = {plots.plot_file(*axes): axes for axes in plots.wanted_plots(read, work.columns)}
        _try_settings(work, inside)
    total = sum(1 for _ in instances(read, inside)) * tasks_per_instance(read)
    # What is plotted changes no row, so it may change between runs.
    defining = {
        name: value for name, value in vars(read).items() if name not in ("folder", "plots")
    }
    identity = digest([version("hsgcheck"), defining, *map(read_bytes, files)])
    folder.require_room_for(["results.csv", "summary.csv", *wanted])

    with opened_journal(folder.path, identity) as journal:
        resumed = None
        for attempt in range(1, POOL_ATTEMPTS + 1):
            left = journal.resume(tasks(read, inside))
            resumed = journal.done if resumed is None else resumed
            try:
                with Workers(workers, scheduler) as pool:
                    _run(work, left, pool, journal, lambda done: progress(done, total))
                break
            except BrokenExecutor:
                if attempt == POOL_ATTEMPTS:
                    raise InputError("workers keep dying; the same command resumes") from None
        summary = Summary(work.columns, read.axes)
        table = csv_parts(work.columns, summary.passing(journal.rows()))
        folder.write({"results.csv": table, "summary.csv": summary.parts()}, lambda name: False)
        pictures = {name: plots.drawn(summary, *axes) for name, axes in wanted.items()}
        folder.write(pictures, lambda name: name.startswith("plots/"))
    if not summary.rows:
        raise InputError("instances: there is no instance file among them")
    return Sweep(
        folder.path / "results.csv",
        folder.path / "summary.csv",
        tuple(folder.path / name for name in wanted),
        summary.rows,
        summary.errors,
        tuple(summary.first_errors),
        resumed or 0,
    )


def _try_settings(work: Work, out: str) -> None:
    """One round of each learner on the first instance finds a misspelling before any work."""
    instance = None
    for task in islice(tasks(work.spec, out), 1000 * bool(work.spec.variants)):
        with suppress(InputError):
            if instance := work.instance(task):
                break
    for variant in work.spec.variants[:100] if instance else ():
        with located("learners and parameters"), suppress(LearnerError):
            try:
                work.play(instance, variant | {"rounds": 1}, 0)
            except InputError as error:
                if str(error).startswith("unknown learner"):
                    raise InputError(f"{error}. Give your own with --code FILE.py") from None
                raise


def _batch(work: Work, batch: list[Task]) -> tuple[int, bytes, float]:
    start, columns = time.monotonic(), work.columns
    rows = [list(map(row.get, columns)) for row in work.rows(batch)]
    return len(batch), journal_line(batch, rows), time.monotonic() - start


def _run(
    work: Work,
    left: Iterator[Task],
    pool: Workers,
    journal: Journal,
    progress: Callable[[int], None],
) -> None:
    """Batches grow until each takes a moment. Their sizes change no row."""
    size = 1

    def batches() -> Iterator[list[Task]]:
        batch: list[Task] = []
        held = 0
        for task in left:
            batch.append(task)
            held += len(task.source)
            if len(batch) >= size or held > MAX_BATCH_BYTES:
                yield batch
                batch, held = [], 0
        yield from [batch] if batch else []

    progress(journal.done)
    for count, line, seconds in pool.map(partial(_batch, work), batches()):
        journal.append(count, line)
        progress(journal.done)
        size = int(min(count * BATCH_SECONDS / max(seconds, 1e-6) + 1, 4 * count, MAX_BATCH))
