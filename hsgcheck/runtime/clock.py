"""The clock of all deadlines. It stands still while hsgcheck's own kernels are compiled.

Otherwise a short limit would end each first run in mid-compilation, and the cache would never fill.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Clock:
    def __init__(self) -> None:
        self.on_pause: Callable[[bool], None] = lambda paused: None
        self._lock = threading.Lock()
        self._pauses = 0  # they can nest and overlap
        # One tuple, so that a reader needs no lock: the seconds skipped, and the reading if paused.
        self._state: tuple[float, float | None] = (0.0, None)

    def now(self) -> float:
        skipped, held = self._state
        return time.monotonic() - skipped if held is None else held

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._count_pause(+1)
        try:
            yield
        finally:
            self._count_pause(-1)

    def _count_pause(self, change: int) -> None:
        with self._lock:
            reading = self.now()
            self._pauses += change
            self._state = (time.monotonic() - reading, reading if self._pauses else None)
            self.on_pause(self._pauses > 0)


CLOCK = Clock()
