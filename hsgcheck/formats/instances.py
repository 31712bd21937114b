"""Instance files of every kind, and the instances inside certificates."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hsgcheck.checking.registry import instance_document, kind_in, kind_of, kinds, read_instance
from hsgcheck.errors import InputError, located
from hsgcheck.formats.documents import read_json, to_json
from hsgcheck.formats.files import replace_file
from hsgcheck.formats.folders import instance_files, warn_of

if TYPE_CHECKING:
    from hsgcheck import Game, ModelGame, Problem


def load(
    path: str | Path, *, unit_values: bool = False, model: type | str | None = None
) -> "Game | ModelGame | Problem":
    """Read an instance file, or the instance in a certificate.

    `unit_values` makes each task of an MRTA-Benchmark file worth 1, not its duration. `model` is
    the class of a game of your own model. Without it, such a game is read from the file's table.

    >>> save(random_game(3, 2, 2), "game.json")
    >>> load("game.json") == random_game(3, 2, 2)
    True
    """
    return load_with_notes(path, unit_values, model)[0]


def load_with_notes(
    path: str | Path, unit_values: bool, model: type | str | None = None
) -> tuple[Any, list[str]]:
    """The instance, and what had to be assumed to read it."""
    document = read_json(path)
    with located(path):
        return read_with_notes(document, unit_values, model)


def read_with_notes(
    document: Any, unit_values: bool, model: type | str | None = None
) -> tuple[Any, list[str]]:
    for kind in kinds() if isinstance(document, dict) else ():
        if foreign := kind.read_foreign(document, unit_values):
            return foreign[0], [foreign[1]]
    if kind_in(document) in ("certificate", "failure"):
        if document.get("instance") is None:
            raise InputError("instance: this certificate is about numbers alone")
        with located("instance"):
            return read_instance(document["instance"], model), []
    if unit_values:
        raise InputError("unit values are for MRTA-Benchmark files; this has its own values")
    return read_instance(document, model), []


def load_all(
    path: str | Path, *, unit_values: bool = False
) -> Iterator["Game | ModelGame | Problem"]:
    """The instances in a folder and below it, lazily.

    A warning names each file that is passed over, unless it is a schedule, a result or a spec.
    """
    return (load(file, unit_values=unit_values) for file in instance_files(Path(path), warn_of))


def load_as(kind: str, path: str | Path, unit_values: bool = False) -> tuple[Any, list[str]]:
    instance, notes = load_with_notes(path, unit_values)
    if (found := kind_of(instance)) is None or found.name != kind:
        raise InputError(f'{path}: kind: this command needs "kind": "{kind}"')
    return instance, notes


def save(instance: object, path: str | Path) -> None:
    """Write an instance file that `load` reads back as an equal instance."""
    replace_file(Path(path), to_json(instance_document(instance)) + "\n")
