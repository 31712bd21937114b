"""Commands as real processes, and waiting for what they do. Nothing here sleeps for a set time."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

# No step of a test takes this long, even on a busy machine, unless something hangs.
HANG_SECONDS = 90
# Far more than a limit may be overrun by, and far less than the work would take without it.
KEPT_SECONDS = 15


def wait_until(condition):
    give_up = time.monotonic() + HANG_SECONDS
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return found


@contextmanager
def promptly(seconds=KEPT_SECONDS):
    start = time.monotonic()
    yield
    assert time.monotonic() - start < seconds


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Process:
    """Python in a process group of its own, as a terminal would run it."""

    def __init__(self, *arguments, limits=None, env=None, stdout=None):
        def restrict():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # pytest may run as a background job
            for kind, most in (limits or {}).items():
                resource.setrlimit(kind, (most, most))

        self._out, self._err = TemporaryFile(), TemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=stdout or self._out,
            stderr=self._err,
            env=os.environ | (env or {}),
            start_new_session=True,
            preexec_fn=restrict,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()

    @property
    def out(self):
        return os.pread(self._out.fileno(), 2**26, 0).decode()

    @property
    def err(self):
        return os.pread(self._err.fileno(), 2**26, 0).decode()

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def workers(self):
        return psutil.Process(self.popen.pid).children(recursive=True)

    def wait_for(self, condition):
        def happened():
            ended = self.popen.poll() is not None
            found = condition()
            assert found or not ended, f"it ended first:\n{self.out}{self.err}"
            return found

        return wait_until(happened)

    def wait_for_line(self, text):
        self.wait_for(lambda: f"{text}\n" in self.err)

    def wait_for_work(self, seconds):
        """Until it and its workers have used this much more processor time."""

        def used():
            total = 0
            for process in (psutil.Process(self.popen.pid), *self.workers):
                with suppress(psutil.NoSuchProcess):
                    total += sum(process.cpu_times()[:4])
            return total

        before = used()
        self.wait_for(lambda: used() > before + seconds)

    def finish(self):
        """Its exit status. It must end without a traceback."""
        status = self.popen.wait(HANG_SECONDS)
        assert "Traceback" not in self.err, self.err
        return status

    def press_ctrl_c(self):
        """A terminal sends it to the whole group."""
        os.killpg(self.popen.pid, signal.SIGINT)

    def ctrl_c(self):
        """Its exit status after Ctrl-C."""
        with promptly():
            self.press_ctrl_c()
            return self.finish()


def command(*arguments, **options):
    return Process("-m", "hsgcheck", *arguments, **options)
