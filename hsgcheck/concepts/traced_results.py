"""What the results of solvers have in common in a traced run."""

from collections.abc import Callable
from typing import Any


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

    @staticmethod
    def unless_options(
        solver: Callable[..., object], traced: Callable[..., object]
    ) -> Callable[..., Any]:
        """`traced` in place of `solver`, except where the caller asks for floats."""

        def dispatched(
            instance: Any, *arguments: object, time_limit: object = None, **options: object
        ) -> object:
            if options.pop("exact", True):
                return traced(instance, *arguments, **options)
            return solver(instance.concrete, *arguments, exact=False, **options)

        return dispatched
