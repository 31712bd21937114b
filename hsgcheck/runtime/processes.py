"""Worker processes on this machine. Each has its own pipe, so one can be killed at any moment."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import cloudpickle
import psutil

from hsgcheck.runtime.deadlines import TICK_SECONDS, Deadline, Stopped
from hsgcheck.runtime.jobs import (
    GRACE_SECONDS,
    Ending,
    Job,
    Limit,
    Pause,
    Told,
    WorkerDied,
    out_of_time,
)
from hsgcheck.runtime.serving import CANCEL, Order, Work, allow_children, serve

# The workers are the parallelism, so their libraries need no threads of their own.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# While long jobs run, their messages pile up for this long. Waking for each would slow them.
NAP_SECONDS = 0.003


class Worker:
    """One process, and the job that it has in hand. To inherit work, it starts as a fork."""

    def __init__(self, inherited: Work | None = None) -> None:
        self.job: Job[object] | None = None
        self._limit = math.inf  # the seconds that the job last gave itself
        self._kill_time, self._asked_to_stop = Deadline(), False
        self._kept_seconds: float | None = None  # what is left to the job, while its clock stands
        self.pipe, other_end = multiprocessing.Pipe()
        arguments = (other_end, os.getpid(), sys.get_int_max_str_digits(), inherited)
        allow_children()
        self.process: BaseProcess
        if inherited:
            fork = multiprocessing.get_context("fork")
            self.process = fork.Process(target=serve, args=arguments, daemon=True)
        else:
            self.process = _fresh_process(arguments)
        with _ctrl_c_held_back():
            self.process.start()
        other_end.close()

    def start(self, job: Job[object], pickled: bytes | None) -> None:
        self.job = job
        self._kill_time, self._asked_to_stop, self._kept_seconds = Deadline(), False, None
        self._send(Order(pickled, job.deadline.seconds_left))

    def attend(self) -> None:
        """Take in the job's messages, and end it if the process has died or is overdue."""
        assert self.job is not None
        if self.job.deadline.passed and not self._asked_to_stop:
            self._asked_to_stop, self._kill_time = True, self._kill_time.at_most(GRACE_SECONDS)
            self._send(CANCEL)
        running = self.process.is_alive()
        turn = Deadline(TICK_SECONDS)  # a talkative job must not keep us from the others
        try:
            while self.job and self.pipe.poll():
                self._take(self.pipe.recv_bytes())
                if turn.passed and running and not self._kill_time.passed:
                    return
        except (EOFError, ConnectionError):
            self.process.join(GRACE_SECONDS)
            running = False
        if self.job and not running:
            self._lose(WorkerDied(_cause_of_death(self.process.exitcode)))
        elif self.job and self._kill_time.passed:
            self._lose(Stopped() if self._asked_to_stop else out_of_time(self._limit))

    def kill(self) -> None:
        """End the process, with any that it has started."""
        if self.process.is_alive():
            with suppress(psutil.NoSuchProcess):
                root = psutil.Process(self.process.pid)
                for process in (root, *root.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
        self.process.join()
        self.pipe.close()

    def _send(self, message: Order | None) -> None:
        with suppress(ConnectionError):  # `attend` will find the process dead, and say why
            self.pipe.send(message)

    def _take(self, pickled: bytes) -> None:
        assert self.job is not None
        match pickle.loads(pickled):
            case Told(news):
                self.job.hear(news)
            case Limit(seconds) if not self._asked_to_stop:
                self._limit, self._kill_time = seconds, Deadline(seconds + GRACE_SECONDS)
            case Pause(True) if self._kept_seconds is None and not self._asked_to_stop:
                self._kept_seconds, self._kill_time = self._kill_time.seconds_left, Deadline()
            case Pause(False) if self._kept_seconds is not None and not self._asked_to_stop:
                self._kill_time, self._kept_seconds = Deadline(self._kept_seconds), None
            case Ending() as ending:
                self.job.ending, self.job = ending, None

    def _lose(self, error: BaseException) -> None:
        assert self.job is not None
        self.kill()
        self.job.ending, self.job = Ending(error=error), None


class Processes:
    """Up to `count` workers, each started when a job needs it."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._workers: list[Worker] = []
        self._settled = Deadline()  # passes when no job has started for a moment

    @property
    def room(self) -> int:
        return self.count - sum(worker.job is not None for worker in self._workers)

    def start(self, job: Job[object]) -> None:
        self._settled = Deadline(TICK_SECONDS)
        idle = self._idle_worker()
        pickled = _pickled(job.work) if idle or not _fork_is_safe() else None
        if pickled:
            (idle or self._hired(Worker())).start(job, pickled)
            return
        if idle:
            self._dismiss(idle)
        self._hired(Worker(inherited=job.work)).start(job, None)

    def attend(self) -> None:
        busy = [worker for worker in self._workers if worker.job]
        if self._settled.passed:
            time.sleep(NAP_SECONDS)
        wait([worker.pipe for worker in busy], TICK_SECONDS)
        for worker in busy:
            worker.attend()

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)

    def _idle_worker(self) -> Worker | None:
        for worker in list(self._workers):
            if worker.job is None:
                if worker.process.is_alive():
                    return worker
                self._dismiss(worker)
        return None

    def _hired(self, worker: Worker) -> Worker:
        self._workers.append(worker)
        return worker

    def _dismiss(self, worker: Worker) -> None:
        worker.kill()
        self._workers.remove(worker)


def _fork_is_safe() -> bool:
    """A fork starts in milliseconds with all modules loaded, but would lack any other threads."""
    return sys.platform == "linux" and psutil.Process().num_threads() == 1


def _pickled(work: Work) -> bytes | None:
    """None if it holds something like a lock or an open file, so that only a fork can run it."""
    try:
        return bytes(cloudpickle.dumps(work))
    except (TypeError, ValueError, RuntimeError, pickle.PicklingError):
        return None


def _fresh_process(arguments: tuple[object, ...]) -> BaseProcess:
    """Unlike Python's own spawn, loky's does not run the user's script again."""
    from multiprocessing import resource_tracker

    import loky.backend
    import loky.backend.resource_tracker

    if os.name == "posix":
        # If these started along with the worker, they would end `_ctrl_c_held_back` too early.
        resource_tracker.ensure_running()
        loky.backend.resource_tracker.ensure_running()
    context = loky.backend.get_context("loky")
    return context.Process(target=serve, args=arguments, daemon=True, env=ONE_THREAD)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that starts inside does not get Ctrl-C before it has begun to ignore it."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _cause_of_death(status: int | None) -> str:
    if status is None:
        return "its process closed its pipe"
    if status >= 0:
        return f"its process died, with exit status {status}"
    hint = ", as happens when memory runs out" if -status == signal.SIGKILL else ""
    return f"its process died of signal {-status} ({signal.strsignal(-status)}){hint}"
