"""The record of finished work: a line per batch, appended in order.

Each line has a digest of its tasks, which holds the bytes of their files. A resumed sweep keeps the
lines that are whole and still match, up to the first that is not.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from hsgcheck.errors import InputError
from hsgcheck.formats.files import writing
from hsgcheck.sweeps.tasks import Task

NAME = ".hsgcheck-journal"


def digest(parts: Iterable[Any]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(b"%d:%b" % (len(data), data))
    return total.hexdigest()


def batch_digest(batch: list[Task]) -> str:
    return digest(chain.from_iterable(batch))


class Journal:
    def __init__(self, file: BinaryIO, header: bytes) -> None:
        self.file, self.start = file, len(header)
        self.done = 0

    def resume(self, tasks: Iterator[Task]) -> Iterator[Task]:
        """Cut off what is torn or outdated, and return the tasks that are left."""
        self.file.seek(end := self.start)
        batch: list[Task] = []
        self.done = 0
        for line in self.file:
            try:
                entry = json.loads(line)
                batch = list(islice(tasks, entry["tasks"]))
                if not line.endswith(b"\n") or entry["digest"] != batch_digest(batch):
                    break
            except (ValueError, KeyError, TypeError):
                break
            end, self.done, batch = end + len(line), self.done + len(batch), []
        self.file.truncate(end)
        return chain(batch, tasks)

    def append(self, tasks: int, line: bytes) -> None:
        self.file.write(line)
        self.file.flush()
        self.done += tasks

    def rows(self) -> Iterator[list[Any]]:
        self.file.seek(self.start)
        return (row for line in self.file for row in json.loads(line)["rows"])


def journal_line(batch: list[Task], rows: list[list[Any]]) -> bytes:
    entry = {"tasks": len(batch), "digest": batch_digest(batch), "rows": rows}
    return json.dumps(entry).encode() + b"\n"


@contextmanager
def opened_journal(folder: Path, identity: str) -> Iterator[Journal]:
    """`identity` stands for the spec, the user's code and the release."""
    header = f"hsgcheck sweep, format 1, {identity}\n".encode()
    try:
        lock = FileLock(folder / f"{NAME}.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another sweep is running here") from None
    with lock, writing(folder), (folder / NAME).open("a+b") as file:
        file.seek(0)
        if not header.startswith(first := file.readline()):
            raise InputError(
                f"{folder}: it holds a sweep of another spec, code or release; choose another --out"
            )
        file.write(header[len(first) :])
        file.flush()
        yield Journal(file, header)
