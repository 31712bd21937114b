"""What engines are given, and what they hand back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from hsgcheck.checking.evidence import Evidence

Status = Literal["holds", "sampled", "fails", "contradicted", "unfinished", "untraceable"]


@dataclass(frozen=True)
class Context:
    """`map` keeps order and may use other cores. `error` is the chance of a false alarm.

    `progress` takes a text and the count checked so far. What is given to `found` is kept even if
    the engine's process is killed afterwards.
    """

    effort: str
    seed: int
    budget: int
    error: float = 1e-8
    map: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]] = map
    progress: Callable[[str, int], None] = lambda text, checked: None
    found: Callable[[object], None] = lambda finding: None


@dataclass(frozen=True)
class Outcome:
    """`checked` counts only instances, or families, of which the statement said something.

    `doubt` says why a plain run had no exact result, if one had none. If the statement is
    "untraceable", `scope` says why.
    """

    status: Status
    method: str
    scope: str
    checked: int
    witness: Any = None
    minimality: str = ""
    evidence: list[Evidence] = field(default_factory=list)
    interrupted: bool = False
    doubt: str = ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk
