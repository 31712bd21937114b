"""Checks that any learner passes if it keeps to its own state and its own generator."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from hsgcheck.testing.checks import Case, Check, Trial

ROUNDS = 200

# From a variant of the task and a seed, to what the subject does in each round.
Play = Callable[[int, int], Iterator[object]]


def isolation_checks(tasks: Sequence[tuple[str, object, Play]]) -> list[Check]:
    def cases(trial: Callable[[Play, int], Trial]) -> list[Case]:
        return [Case(label, instance, partial(trial, play)) for label, instance, play in tasks]

    return [
        Check("replays-from-seed", "the same seed gives the same play", partial(cases, _twice)),
        Check(
            "shares-no-state",
            "other instances and runs change nothing",
            partial(cases, _in_company),
        ),
    ]


def _twice(play: Play, seed: int) -> Trial:
    advice = "draw all randomness from the generator given, and keep nothing between runs"
    return _compared(
        list(play(0, seed)), list(play(0, seed)), "a second run with that seed", advice
    )


def _in_company(play: Play, seed: int) -> Trial:
    alone = list(play(0, seed))
    beside = [ours for ours, _ in zip(play(0, seed), play(1, seed + 1), strict=False)]
    advice = "look for class attributes, globals, mutable defaults and other random generators"
    return _compared(alone, beside, "a run beside a second instance", advice)


def _compared(first: list[object], second: list[object], name: str, advice: str) -> Trial:
    for turn, (a, b) in enumerate(zip(first, second, strict=True), 1):
        if a != b:
            return Trial(1, f"round {turn} gave {a}, but {b} in {name}; {advice}")
    return Trial(0)
