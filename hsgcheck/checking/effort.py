"""How much work a check may do."""

from typing import Any, NamedTuple

EFFORTS = ("quick", "standard", "thorough")


class ByEffort(NamedTuple):
    quick: Any
    standard: Any
    thorough: Any


def by_effort(quick: Any, standard: Any, thorough: Any) -> Any:
    """A bound of a domain that depends on `--effort`."""
    return ByEffort(quick, standard, thorough)


def at_effort(value: Any, effort: str) -> Any:
    return getattr(value, effort) if isinstance(value, ByEffort) else value


# Counts of work, not seconds, so that a verdict does not depend on the machine.
RUNS_OF_STATEMENT = ByEffort(5_000, 30_000, 1_000_000)
REGIONS_PER_STRUCTURE = ByEffort(300, 1_000, 10_000)
RUNS_ON_RENAMINGS = ByEffort(10_000, 60_000, 300_000)
GUARDING_MEMBERS = ByEffort(25, 75, 1_000)
SAMPLED_MEMBERS = ByEffort(200, 1_000, 20_000)
HYPOTHESIS_EXAMPLES = ByEffort(50, 200, 3_000)
SOLVER_RLIMIT, RLIMIT_PER_REGION = 20_000_000, 200_000  # z3's units of work, for one query

# A safety net in seconds per claim, for a statement that never returns.
TIME_LIMIT = ByEffort(300, 900, 14_400)
