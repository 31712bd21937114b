"""The one registry of models. General code reaches a model through it, and imports none."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, Generic, TypeVar

from hsgcheck.checking.evidence import Table
from hsgcheck.errors import InputError, unknown
from hsgcheck.text import folded

T = TypeVar("T")
Document = dict[str, Any]  # a JSON object

DEFAULT_MODEL = "skill"


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[T]):
    """One kind of instance. `name` is what its files give as "kind"."""

    name: str
    instances: type[T]
    read: Callable[[Document], T]
    write: Callable[[T], Document]
    summary: Callable[[T], str]
    tables: Callable[[T], list[Table]]
    # The same instance with numbers that record their comparisons, for a certificate.
    traced: Callable[[T], T]
    # Given another tool's file and whether tasks are to be worth 1: its instance, with what had
    # to be assumed. None if the file is not that tool's.
    read_foreign: Callable[[Document, bool], tuple[T, str] | None] = lambda document, unit: None
    # Like `read`, given also the class or the name of the model that the file is of.
    read_with_model: Callable[[Document, type | str], T] | None = None


_KINDS: dict[str, Kind[Any]] = {}
_NAMED_MODELS: dict[str, type] = {}


def register(kind: Kind[T]) -> None:
    _KINDS[kind.name] = kind


def register_model(name: str, model: type) -> None:
    """Let `--model NAME` and `Games(model=NAME)` find a built-in model."""
    _NAMED_MODELS[name] = model


@cache
def _load_built_in() -> None:
    """A module in hsgcheck/models registers as it is imported, a package in its `registration`."""
    package = import_module("hsgcheck.models")
    for found in pkgutil.iter_modules(package.__path__, "hsgcheck.models."):
        import_module(f"{found.name}.registration" if found.ispkg else found.name)


def kinds() -> list[Kind[Any]]:
    _load_built_in()
    return list(_KINDS.values())


def named_models() -> dict[str, type]:
    _load_built_in()
    return _NAMED_MODELS


def kind_of(instance: T) -> Kind[T] | None:
    """None for anything that is no instance of a model."""
    return next((kind for kind in kinds() if issubclass(type(instance), kind.instances)), None)


def kind_in(document: object) -> str:
    """What a file says that it is."""
    if not isinstance(document, dict):
        raise InputError("expected an object in braces")
    stated = [value for key, value in document.items() if folded(key) == "kind"]
    if not stated:
        raise InputError(
            'kind: it is missing; it is "hsg" for a game and "swp" for a welfare problem, and an '
            "MRTA-Benchmark instance, unlike its solution, has Q, R and T_e"
        )
    return folded(str(stated[0]))


def read_instance(document: Document, model: type | str | None = None) -> Any:
    """The instance that a JSON object describes. Which type it has depends on its kind."""
    name, by_name = kind_in(document), {kind.name: kind for kind in kinds()}
    if name not in by_name:
        raise unknown("kind", name, by_name)
    kind = by_name[name]
    if model is None or folded(str(model)) == DEFAULT_MODEL:
        return kind.read(document)
    if kind.read_with_model is None:
        raise InputError(f'kind: a model was given, and a file of kind "{name}" takes none')
    return kind.read_with_model(document, model)


def instance_document(instance: object) -> Document:
    """The instance as the JSON object that `read_instance` reads."""
    if (kind := kind_of(instance)) is None:
        raise TypeError(f"a {type(instance).__name__} has no file format")
    return kind.write(instance)


def summary(instance: object) -> str:
    """The size of an instance in a few symbols."""
    kind = kind_of(instance)
    return kind.summary(instance) if kind else type(instance).__name__


def tables(instance: object) -> list[Table]:
    """An instance as tables that a reader can check by hand. There are none for other things."""
    kind = kind_of(instance)
    return kind.tables(instance) if kind else []
