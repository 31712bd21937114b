"""Jobs on a Dask cluster. Each task runs its job in a process of its own, which it can kill."""

import logging
import pickle
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

import cloudpickle

from hsgcheck.errors import InputError
from hsgcheck.runtime.ctrl_c import cancelled_by_ctrl_c
from hsgcheck.runtime.deadlines import TICK_SECONDS, Deadline, Stopped
from hsgcheck.runtime.jobs import ClusterError, Ending, Job, Supervisor, WorkerDied
from hsgcheck.runtime.processes import Processes

if TYPE_CHECKING:
    from distributed import Client, Future

# How long a scheduler may be silent, or have no workers. Dask restarts a worker in a few seconds.
PATIENCE_SECONDS = 15.0
COUNT_EVERY_SECONDS = 0.5
JOBS_PER_THREAD = 2  # one waits while the other runs, which hides the network's delay

_of_this_thread = threading.local()


class Cluster:
    """A connection to a scheduler. It waits at most `time_limit` seconds for a first worker."""

    def __init__(self, address: str, time_limit: float) -> None:
        self.address = address
        self._running: dict[Job[object], Future] = {}  # each with its future
        # Dask blames every task of a worker that keeps dying, so each gets a last try on its own.
        self._suspects: list[Job[object]] = []
        self._on_trial: Job[object] | None = None
        self._news, self._closed = threading.Event(), threading.Event()
        self._threads: int | None = None  # of all its workers, once they are counted
        with ExitStack() as cleanup, cancelled_by_ctrl_c(Deadline(), KeyboardInterrupt):
            self._client = _connected(address)
            cleanup.enter_context(_dask_silenced())
            cleanup.callback(self._disconnect)
            self._answered = Deadline(PATIENCE_SECONDS)
            self._staffed = Deadline(min(PATIENCE_SECONDS, time_limit))
            threading.Thread(target=self._keep_counting, daemon=True).start()
            while not self._threads:
                self._require_working()
                time.sleep(TICK_SECONDS / 10)
            self._cleanup: ExitStack = cleanup.pop_all()

    @property
    def room(self) -> int:
        if self._suspects or self._on_trial in self._running:
            return 0
        return JOBS_PER_THREAD * (self._threads or 1) - len(self._running)

    def start(self, job: Job[object]) -> None:
        try:
            pickled = cloudpickle.dumps(job.work)
        except Exception as error:
            job.ending = Ending(error=InputError(f"it cannot be sent to a cluster: {error}"))
            return
        self._require_working()
        future = self._client.submit(_supervise, pickled, job.deadline.seconds_left, pure=False)
        future.add_done_callback(lambda _: self._news.set())
        self._running[job] = future

    def attend(self) -> None:
        self._news.wait(TICK_SECONDS)
        self._news.clear()
        self._require_working()
        for job, future in list(self._running.items()):
            if future.done():
                self._collect(job, self._running.pop(job))
            elif job.deadline.passed:
                self._running.pop(job).release()  # which cancels the task
                job.ending = Ending(error=Stopped())
        if self._suspects and not self._running:
            self._on_trial = self._suspects.pop(0)
            self.start(self._on_trial)

    def close(self) -> None:
        self._cleanup.close()

    def _disconnect(self) -> None:
        self._closed.set()
        with suppress(OSError):
            self._client.close(timeout=1)

    def _collect(self, job: Job[object], future: "Future") -> None:
        from distributed import KilledWorker

        try:
            told, job.ending = pickle.loads(future.result())
        except KilledWorker:
            if job is self._on_trial:
                job.ending = Ending(error=WorkerDied("each Dask worker that it was given to died"))
            else:
                self._suspects.append(job)
            return
        except Exception as error:
            self._require_working()
            raise ClusterError.of(self.address, f"{type(error).__name__}: {error}") from None
        for news in told:
            job.hear(news)

    def _require_working(self) -> None:
        if self._client.status != "running" or self._answered.passed:
            raise ClusterError.of(self.address, "the connection was lost")
        if self._threads == 0 and self._staffed.passed:
            raise ClusterError.of(self.address, "it has no workers; start some with `dask worker`")

    def _keep_counting(self) -> None:
        """This has its own thread, since a scheduler that hangs never answers."""
        with suppress(Exception):  # `_require_working` reports the silence
            while not self._closed.is_set():
                threads = sum(self._client.nthreads().values())
                self._answered = Deadline(PATIENCE_SECONDS)
                if threads:
                    self._staffed = Deadline(PATIENCE_SECONDS)
                self._threads = threads
                self._closed.wait(COUNT_EVERY_SECONDS)


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs tracebacks when it loses a connection, where we give one line."""
    handlers = list(logging.getLogger("distributed").handlers)

    def never(record: logging.LogRecord) -> bool:
        return False

    for handler in handlers:
        handler.addFilter(never)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(never)


def _connected(address: str) -> "Client":
    try:
        from distributed import Client

        return Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise ClusterError.of(address, 'it needs Dask: pip install "hsgcheck[dask]"') from None
    except (OSError, ValueError) as error:
        raise ClusterError.of(address, f"cannot connect: {error}") from None


def _supervise(pickled: bytes, seconds: float) -> bytes:
    """The Dask task. It gives all that the job told, and how the job ended."""
    from distributed import get_worker

    dask_worker = get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]
    if not hasattr(_of_this_thread, "processes"):
        _of_this_thread.processes = Processes(1)
    told: list[object] = []
    job = Job(partial(_unpickled_and_run, pickled), told.append, Deadline(seconds))
    _of_this_thread.processes.start(job)
    while job.ending is None:
        if task.state == "cancelled":  # the client gave it up, or has gone
            job.deadline.cancel()
        _of_this_thread.processes.attend()
    return bytes(cloudpickle.dumps((told, job.ending)))


def _unpickled_and_run(pickled: bytes, supervisor: Supervisor) -> object:
    """Unpickling can run users' code, so it too is kept out of Dask's own process."""
    return pickle.loads(pickled)(supervisor)
