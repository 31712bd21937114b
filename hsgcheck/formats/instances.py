"""Instance files of every kind, and the instances inside certificates."""

from collections.abc import Callable, Iterator
from functools import singledispatch
from pathlib import Path
from typing import Any

from hsgcheck.errors import InputError, located, unknown
from hsgcheck.formats import mrta
from hsgcheck.formats.documents import read_json, to_json
from hsgcheck.formats.files import replace_file
from hsgcheck.formats.folders import instance_files, warn_of
from hsgcheck.formats.games import game_document, read_game
from hsgcheck.formats.problems import problem_document, read_problem
from hsgcheck.formats.schema import folded
from hsgcheck.games.model import Game
from hsgcheck.welfare.model import Problem

READERS: dict[str, Callable[[Any], Any]] = {"hsg": read_game, "swp": read_problem}


def load(path: str | Path, *, unit_values: bool = False) -> Any:
    """Read an instance file, or the instance in a certificate.

    `unit_values` makes each task of an MRTA-Benchmark file worth 1, not its duration.
    """
    return load_with_notes(path, unit_values)[0]


def load_with_notes(path: str | Path, unit_values: bool) -> tuple[Any, list[str]]:
    """The instance, and what had to be assumed to read it."""
    document = read_json(path)
    with located(path):
        return read_with_notes(document, unit_values)


def read_with_notes(document: Any, unit_values: bool) -> tuple[Any, list[str]]:
    if isinstance(document, dict) and document.keys() & mrta.KEYS:
        return mrta.read_mrta(document, unit_values), [mrta.assumptions(unit_values)]
    if _kind(document) in ("certificate", "failure"):
        if document.get("instance") is None:
            raise InputError("instance: this certificate is about numbers alone")
        with located("instance"):
            return read_instance(document["instance"]), []
    if unit_values:
        raise InputError("unit values are for MRTA-Benchmark files; this has its own values")
    return read_instance(document), []


def load_all(path: str | Path, *, unit_values: bool = False) -> Iterator[Any]:
    """The instances in a folder and below it, lazily.

    A warning names each file that is passed over, unless it is a schedule, a result or a spec.
    """
    return (load(file, unit_values=unit_values) for file in instance_files(Path(path), warn_of))


def load_as(kind: str, path: str | Path, unit_values: bool = False) -> tuple[Any, list[str]]:
    instance, notes = load_with_notes(path, unit_values)
    if not isinstance(instance, {"hsg": Game, "swp": Problem}[kind]):
        raise InputError(f'{path}: kind: this command needs "kind": "{kind}"')
    return instance, notes


def read_instance(document: Any) -> Any:
    kind = _kind(document)
    if kind not in READERS:
        raise unknown("kind", kind, READERS)
    return READERS[kind](document)


def _kind(document: Any) -> str:
    if not isinstance(document, dict):
        raise InputError("expected an object in braces")
    kinds = [value for key, value in document.items() if folded(key) == "kind"]
    if not kinds:
        raise InputError(
            'kind: it is missing; it is "hsg" for a game and "swp" for a welfare problem, and an '
            "MRTA-Benchmark instance, unlike its solution, has Q, R and T_e"
        )
    return folded(str(kinds[0]))


@singledispatch
def instance_document(instance: object) -> dict[str, Any]:
    """The instance as the JSON object that `read_instance` reads."""
    raise TypeError(f"a {type(instance).__name__} has no file format")


instance_document.register(Game, game_document)
instance_document.register(Problem, problem_document)


def save(instance: object, path: str | Path) -> None:
    """Write an instance file that `load` reads back as an equal instance."""
    replace_file(Path(path), to_json(instance_document(instance)) + "\n")
