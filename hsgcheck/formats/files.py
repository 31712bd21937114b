"""Writing files so that each appears whole or not at all, and nothing of the user's is lost."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from hsgcheck.errors import InputError
from hsgcheck.formats.documents import to_json

DRAFTS = ".hsgcheck-*.partial"  # the names of files that are still being written


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn the system's refusal into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{place}: cannot write it: {error.strerror}") from None


def require_writable(folder: Path) -> None:
    """Refuse a folder that cannot be made or written to, or that is full. It leaves no trace."""
    with writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest}: it is not a folder; choose another place")
        with draft_beside(nearest / "trial") as draft:
            draft.write_text("\n")


def require_new(*paths: Path) -> None:
    """Refuse, before the work starts, files of one folder that exist or cannot be written."""
    require_writable(paths[0].parent)
    for path in paths:
        _require_absent(path)


def _require_absent(path: Path) -> None:
    with writing(path), suppress(FileNotFoundError):
        path.lstat()
        raise InputError(f"{path}: it exists already; remove it, or choose another name")


def numbered(folder: Path, stem: str, count: int) -> list[Path]:
    """Names for that many JSON files, none of which may exist yet."""
    paths = [folder / f"{stem}-{place:0{len(str(count))}}.json" for place in range(1, count + 1)]
    require_new(*paths)
    return paths


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """A hidden name in the folder of `path`. A file that still has it at the end is removed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFTS.replace("*", uuid4().hex))
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def write_durably(draft: Path, text: str | Iterable[str]) -> None:
    """Write the text, or its parts, through to the disk, so that it is fit to replace a file."""
    with draft.open("x", encoding="utf-8", newline="") as file:
        file.writelines([text] if isinstance(text, str) else text)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """Open a file that must not exist yet. It gets its name when the block has ended well."""
    with writing(path), draft_beside(path) as draft:
        with draft.open("x", encoding="utf-8", newline="") as file:
            yield file
        _require_absent(path)
        draft.rename(path)


def replace_file(path: Path, text: str) -> None:
    """A reader, or a crash, finds the whole old text or the whole new one."""
    with writing(path):
        if path.exists() and not path.is_file():  # a device or a pipe must stay what it is
            path.write_text(text, encoding="utf-8")
            return
        target = path.resolve()
        with draft_beside(target) as draft:
            write_durably(draft, text)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_new_json(path: Path, document: object) -> None:
    with new_file(path) as file:
        file.write(to_json(document) + "\n")
