"""For users' own test suites: Hypothesis strategies."""

from hsgcheck.checking.strategies import (
    allocations,
    games,
    mixed_profiles,
    problems,
    profiles,
    task_values,
    valuations,
)

__all__ = [
    "allocations",
    "games",
    "mixed_profiles",
    "problems",
    "profiles",
    "task_values",
    "valuations",
]
