"""Ctrl-C cancels deadlines. This is the only code that handles the signal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from hsgcheck.runtime.deadlines import Deadline, enclosing_deadline

_listening: list[Deadline] = []


@contextmanager
def cancelled_by_ctrl_c(
    deadline: Deadline, raising: type[BaseException] | None = None
) -> Iterator[None]:
    """Inside, Ctrl-C cancels `deadline` and those of the blocks around this one.

    It then raises `raising`, if that is given. A second Ctrl-C raises KeyboardInterrupt.
    """

    def handle(number: int, frame: FrameType | None) -> None:
        again = deadline.cancelled
        for listener in _listening:
            listener.cancel()
        if again:
            raise KeyboardInterrupt
        if raising:
            raise raising

    before = signal.getsignal(signal.SIGINT)
    # Only the main thread gets signals, and a process that ignores Ctrl-C goes on ignoring it.
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield
        return
    _listening.append(deadline)
    try:
        signal.signal(signal.SIGINT, handle)
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        _listening.pop()


@contextmanager
def interruptible() -> Iterator[Deadline]:
    """Apply a deadline that Ctrl-C cancels, for work that then saves what it has and returns."""
    deadline = Deadline(within=enclosing_deadline())
    with cancelled_by_ctrl_c(deadline), deadline.applied():
        yield deadline
