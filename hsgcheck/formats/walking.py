"""The JSON files below a folder. It needs no model, so the certificate checker can use it."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from hsgcheck.errors import InputError
from hsgcheck.formats.owned import MANIFEST, OwnedFolder

PassedOver = Callable[[str, str], None]  # takes a path and the reason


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
