"""Running an engine under a supervisor, so that what it has found outlives its worker."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from hsgcheck.engines.outcome import Context
from hsgcheck.options import real
from hsgcheck.runtime.ctrl_c import interruptible
from hsgcheck.runtime.deadlines import Stopped, before_answering
from hsgcheck.runtime.jobs import ClusterError, Job, Supervisor, WorkerDied
from hsgcheck.runtime.workers import OnTheSpot, Workers

T = TypeVar("T")

# It hands over all that it finds through `context.found`, and raises Stopped if it is cut short.
Engine = Callable[[Context], object]


class Cores(NamedTuple):
    """The arguments of the Workers that an engine's `context.map` uses."""

    workers: int
    scheduler: str | None = None


class Progress(NamedTuple):
    text: str
    checked: int


class Attempt:
    """One run of an engine. Once its `job` has ended, this holds all that came of it."""

    def __init__(
        self,
        engine: Engine,
        context: Context,
        cores: Cores,
        seconds: float,
        show_progress: Callable[[str], None],
    ) -> None:
        self.job = Job(partial(_run, engine, context, cores, seconds), self._hear)
        self.found: list[Any] = []
        self._progress: Progress | None = None
        self._show_progress = show_progress

    @property
    def checked(self) -> int:
        return self._progress.checked if self._progress else 0

    @property
    def coverage(self) -> str:
        """How far it had come, for when it could not say so itself."""
        if self._progress is None:
            return "stopped before the check ended"
        return f"stopped after {self._progress.text}"

    def conclude(self, result: T, complete: bool) -> T:
        """Return a search's result, unless the cluster was lost or the caller's deadline passed."""
        if isinstance(error := self.job.error, ClusterError):
            error.found = result if self.found else None
            raise error
        before_answering(complete)
        return result

    def _hear(self, news: object) -> None:
        if isinstance(news, Progress):
            self._progress = news
            self._show_progress(news.text)
        else:
            self.found.append(news)


def _run(
    engine: Engine, context: Context, cores: Cores, seconds: float, supervisor: Supervisor
) -> None:
    def progress(text: str, checked: int) -> None:
        supervisor.tell(Progress(text, checked))

    with Workers(*cores, time_limit=seconds) as pool, supervisor.time_limit(seconds):
        engine(replace(context, map=pool.map, progress=progress, found=supervisor.tell))


def place_to_lead_from(killable: bool) -> Workers:
    """Where an engine that shares out its own work runs. It too runs the user's statement."""
    return Workers(1) if killable else OnTheSpot()


def search_on_all_cores(
    engine: Engine,
    workers: int | None,
    scheduler: str | None,
    time_limit: float | None,
    progress: Callable[[str], None],
) -> Attempt:
    """Run a search that has no budget. What cut it short, if anything, is its job's `error`."""
    seconds = math.inf if time_limit is None else real("time limit", time_limit, positive=True)
    cores, context = Cores(Workers(workers).count, scheduler), Context("thorough", 0, 10**12)
    with interruptible(), place_to_lead_from(killable=time_limit is not None) as place:
        attempt = Attempt(engine, context, cores, seconds, progress)
        with suppress(Stopped, WorkerDied, ClusterError):
            place.run(attempt.job)
    return attempt
