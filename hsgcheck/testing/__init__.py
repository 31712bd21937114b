"""For users' own test suites: checks of learners and algorithms, and Hypothesis strategies."""

from hsgcheck.checking.strategies import task_values
from hsgcheck.concepts.strategies import mixed_profiles, profiles
from hsgcheck.models.welfare.strategies import allocations, problems, valuations
from hsgcheck.testing.entry_points import (
    check_algorithm,
    check_allocator,
    check_learner,
    parametrize_checks,
)
from hsgcheck.testing.strategies import games
from hsgcheck.testing.suite import CheckFailure, CheckReport

__all__ = [
    "CheckFailure",
    "CheckReport",
    "allocations",
    "check_algorithm",
    "check_allocator",
    "check_learner",
    "games",
    "mixed_profiles",
    "parametrize_checks",
    "problems",
    "profiles",
    "task_values",
    "valuations",
]
