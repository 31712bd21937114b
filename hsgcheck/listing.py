"""Collections that are too long to keep, and are listed anew for each loop."""

from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Listing(Iterator[T]):
    """Each loop over it starts from the beginning, unless `next` has taken an item."""

    def __init__(self, start: Callable[[], Iterator[T]]) -> None:
        self._start = start
        self._begun: Iterator[T] | None = None

    def __iter__(self) -> Iterator[T]:
        return self._begun or self._start()

    def __next__(self) -> T:
        self._begun = iter(self)
        return next(self._begun)
