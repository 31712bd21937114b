"""Handing a sweep's tasks to workers in batches, so that a worker's loss costs one task."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from hsgcheck.runtime.clock import CLOCK
from hsgcheck.runtime.deadlines import enclosing_deadline
from hsgcheck.runtime.jobs import Job, WorkerDied, cause_of
from hsgcheck.runtime.workers import Workers
from hsgcheck.sweeps.journal import Journal
from hsgcheck.sweeps.tasks import BATCH_SECONDS, Done, Task, Work

MAX_BATCH, MAX_BATCH_BYTES = 2000, 2**23


class Batch(NamedTuple):
    """Consecutive tasks, from `position` on. If it is a `retry`, a worker died in the first."""

    position: int
    tasks: list[Task]
    retry: bool = False


class Batches:
    """Batches grow until each takes a moment. Their sizes change no row."""

    def __init__(
        self, work: Work, tasks: Iterator[Task], journal: Journal, progress: Callable[[int], None]
    ) -> None:
        self.work, self.journal, self.progress = work, journal, progress
        self._size = 1
        self._fresh = self._batched(journal.unfinished(tasks))
        self._left_over: deque[Batch] = deque()
        self._running: dict[Job[None], tuple[Batch, list[Done], float]] = {}

    def run(self, pool: Workers) -> None:
        """Until all is done or the enclosing deadline passes. What ends is recorded at once."""
        for job in pool.finishing(partial(self._next_job, pool)):
            self._record(job)
            self.progress(self.journal.done)

    def _batched(self, tasks: Iterator[tuple[int, Task]]) -> Iterator[Batch]:
        batch, held = Batch(0, []), 0
        for position, task in tasks:
            consecutive = position == batch.position + len(batch.tasks)
            if not consecutive or len(batch.tasks) >= self._size or held > MAX_BATCH_BYTES:
                if batch.tasks:
                    yield batch
                batch, held = Batch(position, []), 0
            batch.tasks.append(task)
            held += len(task.source)
        if batch.tasks:
            yield batch

    def _next_job(self, pool: Workers) -> Job[None] | None:
        if enclosing_deadline().passed or (self._running and not pool.worth_spreading):
            return None
        batch = self._left_over.popleft() if self._left_over else next(self._fresh, None)
        if batch is None:
            return None
        results: list[Done] = []
        job = Job(partial(self.work.run, batch.tasks), results.append)
        self._running[job] = batch, results, CLOCK.now()
        return job

    def _record(self, job: Job[None]) -> None:
        batch, results, started = self._running.pop(job)
        if count := len(results):
            self.journal.append(batch.position, batch.tasks[:count], results)
            fitting = count * BATCH_SECONDS / max(CLOCK.now() - started, 1e-6)
            self._size = int(min(fitting + 1, 4 * count, MAX_BATCH))
        position, rest = batch.position + count, batch.tasks[count:]
        if not rest or job.deadline.passed:
            return
        second_try = batch.retry and not count
        if isinstance(job.error, WorkerDied) and not second_try:
            # It may have been killed from outside, through no fault of this task.
            self._left_over.append(Batch(position, rest[:1], retry=True))
        elif job.error:
            self.journal.note_lost(position, self.work.lost(rest[0], cause_of(job.error)))
        if job.error:
            position, rest = position + 1, rest[1:]
        pieces = range(0, len(rest), self._size)
        self._left_over.extend(Batch(position + i, rest[i : i + self._size]) for i in pieces)
