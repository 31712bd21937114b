"""A sweep's rows as CSV, and their means with confidence intervals."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice

from hsgcheck.sweeps.tasks import PLAYED, Cells

ERRORS_SHOWN = 10
MEASURES = [*PLAYED, "optimum", "price_of_anarchy", "price_of_stability"]


def csv_parts(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    lines = (map(_inert, row) for row in chain([columns], rows))
    while some := list(islice(lines, 1000)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(some)
        yield text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would take such text for a formula."""
    if not isinstance(cell, str):
        return cell
    text = cell.encode(errors="backslashreplace").decode().replace("\r", " ")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


class Moments:
    """Welford's running mean and variance."""

    def __init__(self) -> None:
        self.count, self.mean, self.squares = 0, 0.0, 0.0

    def add(self, value: float) -> None:
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)


class Estimate:
    """The runs of one instance count as one sample, unless there is no other instance."""

    def __init__(self) -> None:
        self.instances, self.runs = Moments(), Moments()
        self.current: object = None

    def add(self, instance: object, value: float) -> None:
        if instance != self.current and self.runs.count:
            self.instances.add(self.runs.mean)
            self.runs = Moments()
        self.current = instance
        self.runs.add(value)

    def interval(self) -> tuple[float, float | None, int]:
        """The mean, half the width of its 95% t-interval, and the number of samples."""
        from scipy.special import stdtrit

        samples = self.runs
        if self.instances.count:
            samples = copy(self.instances)
            samples.add(self.runs.mean)
        if (count := samples.count) < 2:
            return samples.mean, None, count
        error = math.sqrt(samples.squares / (count - 1) / count)
        return samples.mean, float(stdtrit(count - 1, 0.975)) * error, count


class Summary:
    """Per setting and measure. Infinite values are left out."""

    def __init__(self, columns: Sequence[str], axes: Sequence[str]) -> None:
        self.axes = list(axes)
        self.measures = {name: columns.index(name) for name in MEASURES if name in columns}
        self.estimates: dict[tuple[Hashable, ...], Estimate] = defaultdict(Estimate)
        self.rows, self.errors, self.first_errors = 0, 0, list[str]()

    def passing(self, rows: Iterable[Cells]) -> Iterator[Cells]:
        """Take in the rows on their way to the table."""
        for row in rows:
            self.rows += 1
            if row[-1]:
                self.errors += 1
                if self.errors <= ERRORS_SHOWN:
                    self.first_errors.append(f"{row[0]}: {row[-1]}")
            values = row[1 : 1 + len(self.axes)]
            setting = tuple(str(v) if isinstance(v, list | dict) else v for v in values)
            for name, place in self.measures.items():
                if row[place] is not None and abs(row[place]) < 1e150:
                    self.estimates[*setting, name].add(row[0], row[place])
            yield row

    def parts(self) -> Iterator[str]:
        columns = [*self.axes, "measure", "mean", "margin", "samples"]
        yield from csv_parts(columns, ([*key, *e.interval()] for key, e in self.estimates.items()))
