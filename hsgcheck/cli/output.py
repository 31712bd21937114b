"""Printing for people and for programs."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from hsgcheck.checking.evidence import aligned
from hsgcheck.formats.documents import to_json
from hsgcheck.text import key_text


def print_json(result: object, **more: object) -> None:
    print(to_json(_plain(result) | _plain(more)))


def _plain(value: object) -> Any:
    """Exact numbers become strings. Of a result, the fields that its repr shows are kept."""
    if hasattr(value, "agents") and not is_dataclass(value):
        from hsgcheck.checking.registry import instance_document

        return instance_document(value)
    if is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, frozenset):
        return key_text(value)
    plain = isinstance(value, str | int | float | None) and value not in (math.inf, -math.inf)
    return value if plain else str(value)


def readable(number: object) -> str:
    """An exact number, with decimals beside it where they help."""
    if isinstance(number, Fraction) and number.denominator > 1 and 1e-300 < abs(number) < 1e300:
        return f"{number} ({float(number):.6g})"
    return str(number)


def print_rows(rows: Iterable[Sequence[object]]) -> None:
    print(aligned(rows))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}.")


@contextmanager
def shown_if_the_cluster_is_lost(show: Callable[[Any], None]) -> Iterator[None]:
    """A search that loses its cluster still shows, and saves, what it had found."""
    from hsgcheck.runtime.jobs import ClusterError

    try:
        yield
    except ClusterError as error:
        if error.found is not None:
            show(error.found)
        raise


def print_passed_over(path: str, reason: str) -> None:
    print(f"passed over {path}: {reason}", file=sys.stderr)


@contextmanager
def progress_bar(name: str) -> Iterator[Callable[..., None]]:
    """Yields `update(total=, advance=, detail=)`. Where no terminal watches, it shows nothing."""
    if not sys.stderr.isatty():
        yield lambda **changes: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn(name),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
    )
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task(name, total=None, detail="")

    def update(**changes: Any) -> None:
        # The bar has a thread, and workers start far sooner from a process that has none yet.
        bar.start()
        bar.update(task, **changes)

    try:
        yield update
    finally:
        bar.stop()
