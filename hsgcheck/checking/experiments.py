"""Random experiments: the domain of claims about what usually happens."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np

from hsgcheck.checking.domains import ChanceDomain
from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_fraction, to_whole


@dataclass(frozen=True)
class Experiments(ChanceDomain):
    """For each of the `comparisons`, the statement is to hold with at least `probability`.

    It is called `runs` times with the comparison and a random generator, and may use floats.
    """

    BOUNDS: ClassVar[frozenset[str]] = frozenset({"runs"})

    comparisons: Sequence[str]
    runs: int = 100
    probability: Any = Fraction(1, 2)

    def configured(self, settings: Mapping[str, Any]) -> Self:
        with located("runs"):
            runs = to_whole(settings["runs"], 1, 10**6)
        with located("probability"):
            if not 0 <= (probability := to_fraction(settings["probability"])) <= 1:
                raise InputError("expected a number in [0, 1]")
        return replace(
            self, comparisons=settings["comparisons"], runs=runs, probability=probability
        )

    @property
    def noun(self) -> str:
        return "comparison"

    def describe(self) -> str:
        each = f" for each of {len(self.comparisons)} comparisons" * (len(self.comparisons) > 1)
        return f"{self.runs:,} random experiments{each}"

    def chosen_games(self, seed: int) -> list[str]:
        return list(self.comparisons)

    def play(self, comparison: str, seed: int) -> list[tuple[str, np.random.Generator]]:
        return [(comparison, rng) for rng in np.random.default_rng(seed).spawn(self.runs)]

    def arguments(self, instance: Any) -> tuple[Any, ...]:
        comparison, rng = instance
        return comparison, deepcopy(rng)  # so that a run can be repeated

    def witness(self, instance: Any) -> tuple[Any, dict[str, Any]]:
        return None, {"comparison": instance if isinstance(instance, str) else instance[0]}
