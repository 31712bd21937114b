"""Random experiments: the domain of claims about what usually happens."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Self

import numpy as np

from hsgcheck.checking.domains import ChanceDomain, Settings
from hsgcheck.errors import InputError, located
from hsgcheck.exact import NumberLike, to_fraction, to_whole

Trial = tuple[str, np.random.Generator]


@dataclass(frozen=True)
class Experiments(ChanceDomain[str, Trial]):
    """The domain of a claim about what usually happens, such as one learner beating another.

    The statement is called `runs` times with each of the `comparisons` and a random generator, and
    may use floats. For each comparison it is to hold with at least `probability`.
    """

    BOUNDS: ClassVar[frozenset[str]] = frozenset({"runs"})

    comparisons: Sequence[str]
    runs: int = 100
    probability: NumberLike = Fraction(1, 2)

    def configured(self, settings: Settings) -> Self:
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
        count = len(self.comparisons)
        each = f" for each of {count} comparisons" if count > 1 else ""
        return f"{self.runs:,} random experiments{each}"

    def chosen_games(self, seed: int) -> list[str]:
        return list(self.comparisons)

    def play(self, comparison: str, seed: int) -> list[Trial]:
        return [(comparison, rng) for rng in np.random.default_rng(seed).spawn(self.runs)]

    def arguments(self, instance: Trial) -> Trial:
        comparison, rng = instance
        return comparison, deepcopy(rng)  # so that a run can be repeated

    def witness(self, instance: Trial | str) -> tuple[None, dict[str, object]]:
        return None, {"comparison": instance if isinstance(instance, str) else instance[0]}
