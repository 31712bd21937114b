"""What the results of solvers have in common in a traced run."""

from collections.abc import Callable
from typing import Any

from hsgcheck.symbolic.probe import current


class TracedResult:
    """A subclass gives the fields that can be traced. All else comes from the plain result.

    That takes actual values. So does a field that rests on a solver's tie rule, such as the
    profile of an optimum.
    """

    def __init__(self, plain: Callable[[], Any]) -> None:
        self._plain = plain

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain(), name)

    def __eq__(self, other: object) -> bool:
        return bool(other == self._plain())

    def __hash__(self) -> int:
        return hash(self._plain())

    def __repr__(self) -> str:
        return repr(self._plain())


def instance_hash(traced: object, plain: Callable[[], Any]) -> int:
    """A traced instance is one run's view, so a cache keyed by it never outlives the run.

    Only a statement that holds instances of its own could look it up among them.
    """
    return hash(plain()) if current().holds_instances else object.__hash__(traced)
