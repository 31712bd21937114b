"""Finding the instance files in a folder, and telling why any other file is passed over."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from hsgcheck.checking.registry import kinds
from hsgcheck.errors import InputError
from hsgcheck.formats.documents import read_json
from hsgcheck.formats.owned import MANIFEST, OwnedFolder
from hsgcheck.text import folded

PassedOver = Callable[[str, str], None]  # takes a path and the reason

MRTA_KEYS = {"Q", "R", "T_e"}
OTHER_KINDS = ("results", "sweep", "baseline", "certificate")
SCHEDULE_KEYS = {"makespan", "robot_schedules"}  # of MRTA-Benchmark's solutions


def json_files(path: Path, passed_over: PassedOver) -> Iterator[str]:
    """The file itself, or the JSON files below the folder, in order. Links are followed."""
    if path.is_dir():
        yield from _Walk(path, passed_over).files(str(path), set())
    else:
        yield str(path)


class _Walk:
    """Paths are strings here, as a Path takes ten times as long."""

    def __init__(self, root: Path, passed_over: PassedOver) -> None:
        self.passed_over = passed_over
        self.trees = [root.resolve()]  # the root, and the linked folders that were followed

    def files(self, folder: str, our_output: set[str]) -> Iterator[str]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            self.passed_over(folder, f"cannot read it: {error.strerror}")
            return
        if any(entry.name == MANIFEST for entry in entries):
            with suppress(InputError):
                written = OwnedFolder(Path(folder)).manifest()
                our_output = our_output | {f"{folder}{os.sep}{Path(name)}" for name in written}
        inner = []
        for entry in entries:
            if entry.name.startswith("."):
                if not entry.name.startswith(".hsgcheck-"):
                    self.passed_over(entry.path, "it is hidden")
            elif not entry.is_file() and os.path.isdir(entry):  # noqa: PTH112
                inner.append(entry)
            elif not entry.name.lower().endswith(".json"):
                if entry.path not in our_output:
                    self.passed_over(entry.path, "its name does not end in .json")
            elif entry.is_file():
                yield entry.path
            else:
                self.passed_over(entry.path, "it is a broken link, or no ordinary file")
        for entry in inner:
            if not entry.is_symlink() or self._leads_somewhere_new(entry.path):
                yield from self.files(entry.path, our_output)
            else:
                self.passed_over(entry.path, "following this link would read files twice")

    def _leads_somewhere_new(self, link: str) -> bool:
        target = Path(link).resolve()
        if any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in self.trees):
            return False
        self.trees.append(target)
        return True


def why_no_instance(document: object) -> str | None:
    """None if it is meant as an instance, however faulty. Otherwise the reason to pass it over.

    The reason is empty for what is known to lie beside instances: schedules, results and specs.
    """
    if not isinstance(document, dict):
        return "it is not an object in braces"
    if document.keys() & MRTA_KEYS:
        return None
    fields = {folded(key): value for key, value in document.items()}
    kind = folded(str(fields.get("kind", "")))
    names = [known.name for known in kinds()]
    if kind in names or "agents" in fields or isinstance(fields.get("instance"), dict):
        return None
    if fields.keys() & set(map(folded, MRTA_KEYS)):
        return "an MRTA-Benchmark instance spells its keys Q, R and T_e"
    if kind in OTHER_KINDS or (not kind and fields.keys() & SCHEDULE_KEYS):
        return ""
    return f'its kind is {kind!r:.60}, not "hsg" or "swp"' if kind else 'it has no key "kind"'


def instance_files(path: Path, passed_over: PassedOver) -> Iterator[str]:
    """The file itself, or the instance files below the folder.

    A file that cannot be read counts as one, so that loading it tells why.
    """
    found, is_folder = False, path.is_dir()
    for file in json_files(path, passed_over):
        reason = None
        with suppress(InputError):
            reason = why_no_instance(read_json(file)) if is_folder else None
        if reason is None:
            found = True
            yield file
        elif reason:
            passed_over(file, reason)
    if not found:
        raise InputError(f"{path}: there is no instance file in this folder")


def warn_of(path: str, reason: str) -> None:
    """How a Python call names a file that it passes over."""
    warnings.warn(f"passed over {path}: {reason}", stacklevel=1)
