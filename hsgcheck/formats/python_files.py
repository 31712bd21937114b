"""Python files that the user names on the command line, for their claims or learners."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from hsgcheck.errors import InputError, located, unknown


def run_file(path: str | Path) -> dict[str, object]:
    """The names that the file defines. It can import its neighbours, as a script can."""
    file = Path(path)
    with located(path):
        if file.suffix.lower() != ".py":
            raise InputError("expected a Python file ending in .py; data files are never run")
        if not file.is_file():
            raise InputError("no such file")
        folder = str(file.resolve().parent)
        if folder not in sys.path:
            sys.path.append(folder)
        try:
            return runpy.run_path(str(file), run_name=f"<{file.stem}>")
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == str(file)]
            raise InputError(f"{''.join(lines[-1:])}{type(error).__name__}: {error}") from None


def built_in_or_own(reference: str) -> Any:
    """The object that `FILE.py:Name` refers to. A built-in's name stays as it is."""
    path, colon, name = reference.rpartition(":")
    if not colon:
        return reference
    names = {key: value for key, value in run_file(path).items() if callable(value)}
    if name not in names:
        with located(path):
            raise unknown("class or function", name, names)
    return names[name]
