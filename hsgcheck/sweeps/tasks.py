"""The units of work of a sweep, and the rows that they give."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from hsgcheck.errors import InputError
from hsgcheck.formats.documents import parse_json, read_bytes
from hsgcheck.formats.instances import is_other_data, json_files, read_with_notes
from hsgcheck.learning.simulate import simulate
from hsgcheck.solvers import solve
from hsgcheck.sweeps.spec import Settings, Spec, generated

Row = dict[str, Any]

LARGEST_FLOAT = 10**308
SOLVED = ["optimum", "optimum_exact", "pure_partitions", "pure_profiles"]
SOLVED += ["price_of_anarchy", "price_of_anarchy_exact"]
SOLVED += ["price_of_stability", "price_of_stability_exact", "complete"]
PLAYED = ["average_regret", "average_welfare", "realised_regret", "final_gap", "alpha_regret"]


class Task(NamedTuple):
    """A file's bytes travel with it, so that workers need no shared disk."""

    name: str
    source: bytes | str | tuple[Settings, int]  # a str is why the file could not be read
    in_folder: bool
    variant: int | None
    seed: int | None


def instances(spec: Spec, out: str) -> Iterator[tuple[str, Any, bool]]:
    """Each one's name, its path or generator, and whether it was found in a folder."""
    for source in spec.sources:
        if isinstance(source, dict):
            for index in range(source["count"]):
                yield f"seed {source['seed'] + index}", (source, index), False
            continue
        path = (spec.folder / source).resolve()
        start, in_folder = len(str(path)), path.is_dir()
        for file in json_files(path):
            if not (in_folder and file.startswith(out + os.sep)):
                yield source.rstrip("/") + file[start:].replace(os.sep, "/"), file, in_folder


def tasks_per_instance(spec: Spec) -> int:
    return len(spec.variants) * len(spec.seeds) or 1


def tasks(spec: Spec, out: str) -> Iterator[Task]:
    for name, source, in_folder in instances(spec, out):
        if isinstance(source, str):
            try:
                source = read_bytes(source)
            except InputError as error:
                source = str(error)
        for variant in range(len(spec.variants)):
            yield from (Task(name, source, in_folder, variant, seed) for seed in spec.seeds)
        if not spec.variants:
            yield Task(name, source, in_folder, None, None)


@dataclass(frozen=True)
class Work:
    """`classes` are the user's learners, by name."""

    spec: Spec
    classes: Mapping[str, Any]

    @property
    def columns(self) -> list[str]:
        played = ["seed", *PLAYED] if self.spec.variants else []
        return ["instance", *self.spec.axes, *played, *SOLVED * self.spec.solve, "error"]

    def instance(self, task: Task) -> Any:
        """None for a file in a folder that is no instance."""
        if isinstance(task.source, tuple):
            return generated(*task.source)
        if isinstance(task.source, str):
            raise InputError(task.source)
        document = parse_json(task.source)
        if task.in_folder and is_other_data(document):
            return None
        return read_with_notes(document, self.spec.unit_values)[0]

    def play(self, instance: Any, variant: Settings, seed: int) -> Any:
        settings = dict(variant)
        learner = settings.pop("learner")
        if settings.get("offline") in self.classes:
            settings["offline"] = self.classes[settings["offline"]]
        return simulate(instance, self.classes.get(learner, learner), seed=seed, **settings)

    def rows(self, batch: list[Task]) -> Iterator[Row]:
        source: Any = None
        solved: Row = {}
        for task in batch:
            if task[:3] != source:
                source, solved = task[:3], {}
                try:
                    instance, fault = self.instance(task), ""
                    if instance and self.spec.solve:
                        solved = _solved(solve(instance, time_limit=self.spec.time_limit))
                except InputError as error:
                    instance, fault = None, str(error)
            row = {"instance": task.name} | (
                task.source[0] if isinstance(task.source, tuple) else {}
            )
            if instance is None:  # a bad file gets one row, however many runs it was to have
                if fault and not task.variant and task.seed in (None, self.spec.seeds[0]):
                    yield row | {"error": fault}
            elif task.variant is None or task.seed is None:
                yield row | solved
            else:
                yield (
                    row
                    | solved
                    | self._played(instance, self.spec.variants[task.variant], task.seed)
                )

    def _played(self, instance: Any, variant: Settings, seed: int) -> Row:
        try:
            result = self.play(instance, variant, seed)
        except InputError as error:
            return variant | {"seed": seed, "error": str(error)}
        return variant | {"seed": seed} | {name: getattr(result, name, None) for name in PLAYED}


def _solved(solution: Any) -> Row:
    best, pure = solution.optimum, getattr(solution, "pure", None)
    row = _both_ways("optimum", best.welfare) | {"complete": best.complete}
    if pure is not None:
        row |= {"pure_partitions": pure.partitions, "pure_profiles": pure.profiles}
        row |= _both_ways("price_of_anarchy", solution.price_of_anarchy)
        row |= _both_ways("price_of_stability", solution.price_of_stability)
        row["complete"] &= pure.complete
    return row


def _both_ways(name: str, number: Fraction | float | None) -> Row:
    if number is None:
        return {}
    return {
        name: float(number) if number < LARGEST_FLOAT else float("inf"),
        f"{name}_exact": str(number),
    }
