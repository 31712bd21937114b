"""Checks of what a user declares about a learner's runs, on instances of their choice."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.checking.registry import summary
from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_whole
from hsgcheck.learning.run_domain import Runs
from hsgcheck.options import real
from hsgcheck.testing.checks import Case, Check, Trial, remembered

SAMPLES = 6


def bound_for(name: str, given: Any, *arguments: Any) -> float:
    """A declared bound is a number, or a function that gives one."""
    return float(given(*arguments)) if callable(given) else real(name, given)


def instances_of(domain: Any, samples: int = SAMPLES) -> list[Any]:
    """A list as it is, or a fixed sample of a domain. Small ones first."""
    if isinstance(domain, ValuedDomain):
        domain = domain.configured(domain.settings("standard"))
    elif not isinstance(domain, Sequence):
        raise InputError("domain: expected a list of instances, Games(...) or Problems(...)")
    found = Runs(domain, samples=samples).chosen_games(0)
    return sorted(found, key=lambda instance: (len(instance.agents), len(repr(instance))))


class Declared:
    """All declared checks judge the same runs."""

    def __init__(
        self, play: Callable[..., Any], domain: Any, rounds: Any, probability: Any
    ) -> None:
        with located("rounds"):
            self.rounds = to_whole(rounds, 1, 10**9)
        self.domain, self.probability = domain, real("probability", probability, 1, positive=True)
        self._run = remembered(
            lambda place, seed: play(self.instances[place], rounds=self.rounds, seed=seed)
        )

    @cached_property
    def instances(self) -> list[Any]:
        return instances_of(self.domain)

    def check(self, name: str, given: Any, judge: Callable[[Any, Any], Trial]) -> Check:
        if not callable(given):
            real(name, given)

        def trial(place: int, seed: int) -> Trial:
            return judge(self.instances[place], self._run(place, seed))

        def cases() -> list[Case]:
            # A probability of 1 is taken as nearly 1, so that more than one run is tried.
            allowed = max(1 - self.probability, 1e-12)
            return [
                Case(
                    f"Over {self.rounds:,} rounds of instance {place + 1} ({summary(x)})",
                    x,
                    partial(trial, place),
                    allowed,
                )
                for place, x in enumerate(self.instances)
            ]

        return Check(name, f"at least {self.probability:.0%} of runs keep to it", cases)
