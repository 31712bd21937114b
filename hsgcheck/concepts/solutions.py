"""What the solvers of games give."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Protocol

import numpy as np

from hsgcheck.concepts.game import AnyGame
from hsgcheck.concepts.profiles import Profile
from hsgcheck.errors import InputError
from hsgcheck.notebook import Displayed

MAX_SORTED = 100_000  # more partitions than this are listed lazily, in no set order


@dataclass(frozen=True)
class Outcome:
    """A profile with its welfare."""

    welfare: Fraction
    profile: Profile


@dataclass(frozen=True)
class PureEquilibria(Displayed):
    """How many outcomes are stable, with the `worst` and the `best` of them by welfare.

    `partitions` counts them once each, and `profiles` under every labelling. Iterating gives one
    profile for each, in sorted order if they are at most 100,000. `profile in equilibria` says
    whether it is stable. If a time limit ended the search, `complete` is false and the other
    fields describe what was found.
    """

    partitions: int
    profiles: int
    complete: bool
    worst: Outcome | None
    best: Outcome | None
    game: AnyGame = field(repr=False)
    stability: str = field(default="nash", repr=False)

    def __iter__(self) -> Iterator[Profile]:
        return self.game._solvers().listing(self)

    def __contains__(self, profile: object) -> bool:
        if isinstance(profile, str) or not isinstance(profile, Sequence | np.ndarray):
            return False
        try:
            checked = self.game.profile(profile)
        except InputError:
            return False
        if self.stability == "nash":
            return self.game._solvers().nash_gap(checked).gap == 0
        return self.game.is_stable(checked, self.stability)

    def __bool__(self) -> bool:
        return self.partitions > 0


@dataclass(frozen=True)
class OneEquilibrium(Displayed):
    """What `find_equilibrium` gives: whether one `exists`, and if so its `profile`.

    `exists` is None if time ran out before an equilibrium or a proof that there is none.
    """

    exists: bool | None
    profile: Profile | None


@dataclass(frozen=True)
class BestProfile(Displayed):
    """A `profile` of the best `welfare` found. No profile beats `bound`, which may be infinite.

    The search is `complete` if the welfare meets the bound.
    """

    welfare: Fraction
    profile: Profile
    complete: bool
    bound: Fraction | float


@dataclass(frozen=True)
class Solution(Displayed):
    """A game's stable outcomes and its optimum, with how far the former fall short.

    A price is None without a stable outcome or a complete search, and inf if it is unbounded.
    """

    pure: PureEquilibria
    optimum: BestProfile
    price_of_anarchy: Fraction | float | None
    price_of_stability: Fraction | float | None


@dataclass(frozen=True)
class NashGap(Displayed):
    """What each agent gets from a profile, and `gains` from one of its `best_responses`.

    `gap` is the largest of the gains, and `nash_conv` their sum.
    """

    utilities: tuple[Fraction, ...]
    gains: tuple[Fraction, ...]
    best_responses: Profile
    gap: Fraction
    nash_conv: Fraction


class HasWelfare(Protocol):
    @property
    def welfare(self) -> Fraction: ...


def price(best: HasWelfare, stable: HasWelfare | None, costs: bool) -> Fraction | float | None:
    """The optimum over a stable outcome's welfare or, for costs, the other way round."""
    if stable is None:
        return None
    larger, smaller = (stable.welfare, best.welfare) if costs else (best.welfare, stable.welfare)
    if smaller > 0:
        return larger / smaller
    return math.inf if larger > smaller else Fraction(1)


def solution_of(pure: PureEquilibria, best: BestProfile) -> Solution:
    """The two searches may have been cut short, and one may have found more than the other."""
    costs, stable = pure.game._rules.costs, pure.best
    if stable and pure.game._rules.improvement(best.welfare, stable.welfare) > 0:
        best = pure.game._solvers().improved(best, stable)
    extremes = (pure.worst, pure.best) if pure.complete and best.complete else (None, None)
    return Solution(pure, best, *(price(best, outcome, costs) for outcome in extremes))
