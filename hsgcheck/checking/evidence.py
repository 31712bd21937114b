"""Measurements that go with a verdict, as data for the report to draw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

Coordinates = Sequence[float | Fraction]

MAX_ROWS = 16  # in a table of an instance's outcomes or bundles


@dataclass(frozen=True)
class Constant:
    """For the report: what the source has `stated` about a quantity, beside what was `measured`.

    A claim's first one goes in the summary table.
    """

    name: str
    stated: str
    measured: str


@dataclass(frozen=True)
class Series:
    """One line of a Plot. `margin` is half the width of a band around `y`."""

    label: str
    x: Coordinates
    y: Coordinates
    style: Literal["line", "bound", "points"] = "line"
    margin: Coordinates = ()


@dataclass(frozen=True)
class Shade:
    """A range of x to shade in a Plot, such as where a bound is vacuous."""

    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Plot:
    """A figure for the report, which a claim's `measure` yields."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    shades: Sequence[Shade] = ()
    y_limit: float | None = None


@dataclass(frozen=True)
class Table:
    """Rows of text under `columns`, for the report. A claim's `measure` may yield one."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Cycle:
    """`moves[i]` leads from `states[i]` to the next, and the last to the first."""

    states: Sequence[str]
    moves: Sequence[str]

    def table(self) -> Table:
        rows = [list(step) for step in zip(self.states, self.moves, strict=True)]
        return Table("A cycle of improving moves", ["Coalitions", "Next move"], rows)


Evidence = Constant | Plot | Table


def aligned(rows: Iterable[Sequence[object]]) -> str:
    """Rows in columns. The last one is never padded or cut."""
    texts = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)
