"""One worker for the commands that take an instance. It serves all the files of a folder."""

import io
import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack, redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from hsgcheck.errors import InputError

if TYPE_CHECKING:
    from hsgcheck.runtime.jobs import Supervisor
    from hsgcheck.runtime.workers import Workers

UNTIL_EXIT = ExitStack()  # `main` closes it


@cache
def one_worker() -> "Workers":
    from hsgcheck.runtime.workers import Workers

    UNTIL_EXIT.callback(one_worker.cache_clear)
    return UNTIL_EXIT.enter_context(Workers(1))


def run_apart(
    command: Callable[[], None], file: Path, time_limit: float | None, own_code: Iterable[str]
) -> None:
    """Run it where it can be killed, and print what it prints. A lost worker is an error.

    No worker is needed if there is no limit, and `own_code` holds no FILE.py:Name.
    """
    if time_limit is None and not any(":" in name for name in own_code):
        return command()
    from hsgcheck.options import real
    from hsgcheck.runtime.ctrl_c import interruptible
    from hsgcheck.runtime.deadlines import Stopped
    from hsgcheck.runtime.jobs import Job, WorkerDied

    seconds = math.inf if time_limit is None else real("--time-limit", time_limit, positive=True)
    with interruptible() as interruption:
        try:
            print(one_worker().run(Job(partial(_printed_by, command, seconds))), end="")
        except (Stopped, WorkerDied) as error:
            if not interruption.cancelled:
                raise InputError(f"{file}: the run gave no result: {error}") from None
    if interruption.cancelled:  # even if this run finished, the rest of a folder must not begin
        raise KeyboardInterrupt


def _printed_by(command: Callable[[], None], seconds: float, supervisor: "Supervisor") -> str:
    with redirect_stdout(io.StringIO()) as printed, supervisor.time_limit(seconds):
        command()
    return printed.getvalue()
