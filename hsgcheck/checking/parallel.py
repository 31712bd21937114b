"""The one way that work reaches other cores, and the one way that it is stopped.

Ctrl-C and time limits both arrive as a KeyboardInterrupt, on which an engine reports what it
has covered so far.
"""

import _thread
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from traceback import walk_stack
from types import FrameType
from typing import Any

from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_whole

# Starting workers takes about this long, so shorter jobs are done on the spot.
WORTH_STARTING_SECONDS = 1.0

_stop_flag: Any = None  # in a worker, the Event by which the main process says "stop"
_interruptible = False
_put_off = threading.Event()
# A destructor swallows an interrupt, ctypes turns it into another error, and an import breaks.
_FRAGILE = ("__del__", "from_param", "_find_and_load")


class Workers:
    """Processes that start on first use, by default one per core, or the workers of a Dask cluster.

    Results never depend on which, or on how many.
    """

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        import loky

        with located("workers"):
            self.count = to_whole(loky.cpu_count() if count is None else count, 1, 1024)
        self.scheduler, self._created = scheduler, time.monotonic()
        self._client = _connected(scheduler) if scheduler else None

    @property
    def spreads(self) -> bool:
        return self.count > 1 or self._client is not None

    @cached_property
    def _pool(self) -> tuple[Any, Any]:
        if self._client:
            return self._client.get_executor(pure=False), None
        import loky.backend

        flag = loky.backend.get_context().Event()
        # The workers are the parallelism, so their libraries need no threads of their own.
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        return loky.ProcessPoolExecutor(
            self.count, initializer=_enlist, initargs=(flag, os.getpid()), env=threads
        ), flag

    def submit(self, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        return self._pool[0].submit(function, *arguments)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like map(): lazy and in order."""
        remaining = iter(items)
        for item in remaining:
            waited = time.monotonic() - self._created > WORTH_STARTING_SECONDS
            if self._client or (self.spreads and waited):
                yield from self._spread(function, chain([item], remaining))
            else:
                yield function(item)

    def _spread(self, function: Callable[[Any], Any], items: Iterator[Any]) -> Iterator[Any]:
        slots = sum(self._client.nthreads().values()) if self._client else self.count
        pending = deque(self.submit(function, item) for item in islice(items, 4 * max(slots, 1)))
        while pending:
            result = pending.popleft().result()
            pending.extend(self.submit(function, item) for item in islice(items, 1))
            yield result

    def stop(self) -> None:
        """Interrupt whatever the workers are doing within `time_limited`."""
        self._pool[1].set()

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.close()
        elif "_pool" in self.__dict__:
            self._pool[0].shutdown(kill_workers=True)


def _connected(scheduler: str) -> Any:
    with located(f"scheduler {scheduler}"):
        try:
            from distributed import Client

            return Client(scheduler, timeout=10, set_as_default=False)
        except ImportError:
            raise InputError('it needs Dask: pip install "hsgcheck[dask]"') from None
        except (OSError, ValueError) as error:
            raise InputError(f"cannot connect: {error}") from None


def _exit_with(parent: int) -> None:
    """After kill -9 of the main process, nobody else would end its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _enlist(flag: Any, parent: int) -> None:
    global _stop_flag
    _stop_flag = flag
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    sys.stdout = sys.stderr  # what users' code prints must not get into a command's JSON
    # A terminal sends Ctrl-C to every process, and an idle worker must survive it.
    signal.signal(signal.SIGINT, _interrupt_if_working)


def _interrupt_if_working(_: int, frame: FrameType | None) -> None:
    global _interruptible
    if not _interruptible:
        return
    if any(f.f_code.co_name in _FRAGILE for f, _ in walk_stack(frame)):
        _put_off.set()
        return
    _interruptible = False
    raise KeyboardInterrupt


def told_to_stop() -> bool:
    return _stop_flag is not None and _stop_flag.is_set()


@contextmanager
def time_limited(seconds: float) -> Iterator[threading.Event]:
    """Raise KeyboardInterrupt inside after this long. The event is set if that happened."""
    global _interruptible
    finished, expired, deadline = threading.Event(), threading.Event(), time.monotonic() + seconds

    def watch() -> None:
        sent = False
        while not finished.wait(0.05):
            if time.monotonic() > deadline:
                expired.set()
            if _put_off.is_set() or (not sent and (expired.is_set() or told_to_stop())):
                _put_off.clear()
                sent = True
                _thread.interrupt_main()

    if threading.current_thread() is not threading.main_thread():  # only that one takes signals
        yield expired
        return
    watcher = threading.Thread(target=watch, daemon=True)
    before = signal.signal(signal.SIGINT, _interrupt_if_working)
    outer, _interruptible = _interruptible, True
    watcher.start()
    try:
        yield expired
    finally:
        _interruptible = False
        finished.set()
        watcher.join()
        _put_off.clear()
        signal.signal(signal.SIGINT, before)
        _interruptible = outer
