"""Writing files so that nothing of the user's is lost."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from hsgcheck.errors import InputError
from hsgcheck.formats.documents import to_json


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn the system's refusal into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or place}: cannot write it: {error.strerror}") from None


def require_new(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: it exists already; remove it, or choose another name")


def numbered(folder: Path, stem: str, count: int) -> list[Path]:
    """Names for that many JSON files, none of which may exist yet."""
    paths = [folder / f"{stem}-{place:0{len(str(count))}}.json" for place in range(1, count + 1)]
    for path in paths:
        require_new(path)
    return paths


@contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """Open a file that must not exist yet."""
    require_new(path)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="") as file:
            yield file


def drafted(path: Path, text: str | Iterable[str]) -> Path:
    """A hidden file beside `path` that holds the text, or its parts."""
    draft = path.with_name(f".{path.name}.{uuid4().hex[:12]}.partial")
    try:
        with new_file(draft) as file:
            file.writelines([text] if isinstance(text, str) else text)
    except KeyboardInterrupt:
        draft.unlink(missing_ok=True)
        raise
    return draft


def replace_file(path: Path, text: str) -> None:
    """A reader, or a crash, finds the whole old text or the whole new one."""
    drafted(path, text).replace(path)


def write_new_json(path: Path, document: Any) -> None:
    with new_file(path) as file:
        file.write(to_json(document) + "\n")
