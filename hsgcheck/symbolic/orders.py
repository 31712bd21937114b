"""Noticing when a statement could tell one order of agents or tasks from another.

A run that could not stands for all orders. In doubt, the order counts as read.
"""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from types import CodeType, FrameType
from typing import Generic, Self, TypeVar

from hsgcheck.symbolic.probe import Aspect, current

T = TypeVar("T")

_BLIND_TO_ORDER = {"sum", "all", "any", "max", "min", "largest", "smallest"}


def watching_order(items: Iterator[T], aspect: Aspect) -> Iterator[T]:
    """For `__iter__`. The order is read, unless the loop is as in `sum(... for item in items)`."""
    caller = sys._getframe(1)
    while caller.f_back and caller.f_code.co_name == "__iter__":
        caller = caller.f_back
    # Anything between the loop and the items, such as `enumerate`, may show their positions.
    is_direct = dis.opname[caller.f_code.co_code[caller.f_lasti]] == "GET_ITER"

    def watched() -> Iterator[T]:
        for item in items:
            if not (is_direct and _is_aggregated(sys._getframe(1))):
                current().read.add(aspect)
            yield item

    return watched()


def _is_aggregated(frame: FrameType) -> bool:
    code, outer = frame.f_code, frame.f_back
    if code.co_name != "<genexpr>":
        return False
    while outer and not any(constant is code for constant in outer.f_code.co_consts):
        outer = outer.f_back
    return outer is not None and code in _aggregated_generators(outer.f_code)


@lru_cache(256)
def _aggregated_generators(code: CodeType) -> set[CodeType]:
    """The generator expressions that are the one argument of a function blind to order.

    Such an expression shares the call's brackets, so it starts just where the name ends.
    """
    steps = [(step, step.positions) for step in dis.get_instructions(code)]
    name_ends = {
        (place.end_lineno, place.end_col_offset)
        for step, place in steps
        if place and step.opname.startswith("LOAD_") and str(step.argval) in _BLIND_TO_ORDER
    }
    return {
        step.argval
        for step, place in steps
        if isinstance(step.argval, CodeType)
        and place
        and place.col_offset is not None
        and (place.lineno, place.col_offset) in name_ends
    }


class Watched(tuple[T, ...], Generic[T]):
    """A tuple whose length is free to know, and whose content reveals `aspect`."""

    aspect: Aspect
    # Whether each entry means something without its position, as a task does and a label does not.
    separable: bool

    def __new__(cls, items: Iterable[T], aspect: Aspect, *, separable: bool = False) -> Self:
        watched = super().__new__(cls, items)
        watched.aspect, watched.separable = aspect, separable
        return watched

    @staticmethod
    def unwatched(items: Iterable[T]) -> Iterable[T]:
        """The items, for a use that is blind to their order."""
        return items.content() if isinstance(items, Watched) and items.separable else items

    def content(self) -> tuple[T, ...]:
        return tuple(super().__iter__())

    def __iter__(self) -> Iterator[T]:
        if self.separable:
            return watching_order(super().__iter__(), self.aspect)
        return iter(self._read())

    def _read(self) -> tuple[T, ...]:
        current().read.add(self.aspect)
        return self.content()

    def __radd__(self, other: tuple[T, ...]) -> tuple[T, ...]:
        return other + self._read()


def _reading(name: str) -> Callable[..., object]:
    def method(self: Watched[object], *arguments: object) -> object:
        return getattr(self._read(), name)(*arguments)

    return method


_SPECIAL = "getitem contains add mul rmul eq ne lt le gt ge hash repr reduce_ex"
for _name in ("count", "index", *(f"__{name}__" for name in _SPECIAL.split())):
    setattr(Watched, _name, _reading(_name))
