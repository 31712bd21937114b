"""The one way that work reaches other processes and machines."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Self, TypeVar

from hsgcheck.errors import located
from hsgcheck.exact import to_whole
from hsgcheck.runtime.ctrl_c import cancelled_by_ctrl_c
from hsgcheck.runtime.deadlines import Deadline, Stopped, check_deadline
from hsgcheck.runtime.jobs import Ending, Job, Limit, Place, Supervisor, Told

Item = TypeVar("Item")
T = TypeVar("T")

# A further worker takes about this long to be of use, so shorter work does without.
WORTH_STARTING_SECONDS = 1.0
# How many results per worker `map` may hold while it waits for an earlier one.
AHEAD_PER_WORKER = 8


class Workers:
    """`count` processes, by default one per core, or the workers of a Dask `scheduler`.

    Results never depend on which, or on how many. Nothing starts before the first job, and the
    end of a `with` block kills all that did. A cluster gets `time_limit` seconds at most to show
    a worker.
    """

    def __init__(
        self, count: int | None = None, scheduler: str | None = None, time_limit: float = math.inf
    ) -> None:
        if count is None:
            import loky

            count = loky.cpu_count()
        with located("workers"):
            self.count = to_whole(count, 1, 1024)
        self.scheduler, self._time_limit = scheduler, time_limit
        self._young = Deadline(WORTH_STARTING_SECONDS)

    def __enter__(self) -> Self:
        if self.scheduler:
            self._place  # noqa: B018  (a wrong address is refused before any work)
        return self

    def __exit__(self, *_: object) -> None:
        if "_place" in self.__dict__:
            self.__dict__.pop("_place").close()

    @cached_property
    def _place(self) -> Place:
        if self.scheduler:
            from hsgcheck.runtime.cluster import Cluster

            return Cluster(self.scheduler, self._time_limit)
        from hsgcheck.runtime.processes import Processes

        return Processes(self.count)

    @property
    def worth_spreading(self) -> bool:
        """Whether the work has shown itself to be long enough for several workers."""
        return bool(self.scheduler) or (self.count > 1 and self._young.passed)

    def finishing(self, next_job: Callable[[], Job[T] | None]) -> Iterator[Job[T]]:
        """Start `next_job()` whenever there is room, and yield the jobs as they end.

        It may give None for "none just now". When that is so and no job runs, this is over.
        """
        return chain.from_iterable(self._ticks(next_job))

    def _ticks(self, next_job: Callable[[], Job[T] | None]) -> Iterator[list[Job[T]]]:
        """Every moment, the jobs that have just ended. Those left behind are cancelled."""
        running: list[Job[T]] = []

        def fill() -> None:
            while self._place.room > 0 and (job := next_job()):
                self._place.start(job)
                running.append(job)

        try:
            fill()
            # With no room and no job of ours, workers are still busy with jobs left behind.
            while running or self._place.room <= 0:
                self._place.attend()
                ended = [job for job in running if job.ending]
                running[:] = [job for job in running if not job.ending]
                fill()  # so that no worker waits while the caller saves a result
                yield ended
                fill()
        finally:
            for job in running:
                job.deadline.cancel()

    def run(self, job: Job[T]) -> T:
        """Run one job to its end. Raises what it raised, or Stopped, or WorkerDied."""
        (ended,) = self.finishing(partial(next, iter([job]), None))
        return ended.result()

    def map(self, function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
        """Like map(): lazy and in order. It raises Stopped once the enclosing deadline passes."""
        remaining = iter(items)
        for item in remaining:
            check_deadline()
            if self.worth_spreading:
                yield from self._spread(function, chain([item], remaining))
            else:
                yield function(item)

    def _spread(self, function: Callable[[Item], T], items: Iterator[Item]) -> Iterator[T]:
        jobs = (Job(partial(_applied, function, item)) for item in items)
        in_order: deque[Job[T]] = deque()

        def next_job() -> Job[T] | None:
            running = sum(job.ending is None for job in in_order)
            if len(in_order) >= AHEAD_PER_WORKER * (running + self._place.room):
                return None
            if job := next(jobs, None):
                in_order.append(job)
            return job

        for _ in self._ticks(next_job):
            while in_order and in_order[0].ending:
                yield in_order.popleft().result()
            check_deadline()


class OnTheSpot(Workers):
    """Runs each job in the caller's thread, where a debugger can follow and nothing is killed."""

    def __init__(self) -> None:
        super().__init__(1)

    def finishing(self, next_job: Callable[[], Job[T] | None]) -> Iterator[Job[T]]:
        while job := next_job():
            try:
                with cancelled_by_ctrl_c(job.deadline, Stopped), job.deadline.applied():
                    job.ending = Ending(job.work(Supervisor(partial(_deliver, job))))
            except (Exception, Stopped) as error:
                job.ending = Ending(error=error)
            yield job


def _deliver(job: Job[object], message: Told | Limit) -> None:
    if isinstance(message, Told):
        job.hear(message.news)


def _applied(function: Callable[[Item], T], item: Item, supervisor: Supervisor) -> T:
    return function(item)
