"""The one way that work reaches other cores, and the one way that it is stopped.

Ctrl-C and time limits both arrive as a KeyboardInterrupt, on which an engine reports what it
has covered so far.
"""

import _thread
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
from typing import Any

from hsgcheck.errors import located
from hsgcheck.exact import to_whole

# Starting workers takes about this long, so shorter jobs are done on the spot.
WORTH_STARTING_SECONDS = 1.0

_stop_flag: Any = None  # in a worker, the Event by which the main process says "stop"
_interruptible = False


def worker_count(wanted: int | None) -> int:
    """By default, one for each core that this process may use."""
    import loky

    with located("workers"):
        return to_whole(loky.cpu_count() if wanted is None else wanted, 1, 1024)


class Workers:
    """A pool of processes that starts on first use. Results never depend on its size."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._created = time.monotonic()

    @cached_property
    def _pool(self) -> tuple[Any, Any]:
        import loky.backend

        flag = loky.backend.get_context().Event()
        # The workers are the parallelism, so their libraries need no threads of their own.
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        return loky.ProcessPoolExecutor(
            self.count, initializer=_enlist, initargs=(flag,), env=threads
        ), flag

    def submit(self, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        return self._pool[0].submit(function, *arguments)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like map(): lazy and in order."""
        remaining = iter(items)
        for item in remaining:
            if self.count > 1 and time.monotonic() - self._created > WORTH_STARTING_SECONDS:
                yield from self._spread(function, chain([item], remaining))
            else:
                yield function(item)

    def _spread(self, function: Callable[[Any], Any], items: Iterator[Any]) -> Iterator[Any]:
        pending = deque(self.submit(function, item) for item in islice(items, 3 * self.count))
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
        if "_pool" in self.__dict__:
            self._pool[0].shutdown(kill_workers=True)


def _enlist(flag: Any) -> None:
    global _stop_flag
    _stop_flag = flag
    sys.stdout = sys.stderr  # what users' code prints must not get into a command's JSON
    # A terminal sends Ctrl-C to every process, and an idle worker must survive it.
    signal.signal(signal.SIGINT, _interrupt_if_working)


def _interrupt_if_working(*_: object) -> None:
    global _interruptible
    if _interruptible:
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
        while not finished.wait(0.05):
            if time.monotonic() > deadline:
                expired.set()
            if expired.is_set() or told_to_stop():
                _thread.interrupt_main()
                return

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
        signal.signal(signal.SIGINT, before)
        _interruptible = outer
