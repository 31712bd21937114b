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
from hsgcheck.symbolic.purity import AGGREGATES, is_known, is_pure, look_up

T = TypeVar("T")


def watching_order(items: Iterator[T], aspect: Aspect) -> Iterator[T]:
    """For `__iter__`. The order is read, unless the loop is as in `sum(... for item in items)`."""
    caller = sys._getframe(1)
    while caller.f_back and caller.f_code.co_name == "__iter__":
        caller = caller.f_back
    # Anything between the loop and the items, such as `enumerate`, may show their positions.
    is_direct = dis.opname[caller.f_code.co_code[caller.f_lasti]] == "GET_ITER"

    def watched() -> Iterator[T]:
        read = current().read
        if aspect not in read and not (is_direct and _is_aggregated(sys._getframe(1))):
            read.add(aspect)
        yield from items

    return watched()


def _is_aggregated(frame: FrameType) -> bool:
    code, outer = frame.f_code, frame.f_back
    if code.co_name != "<genexpr>":
        return False
    while outer and not any(constant is code for constant in outer.f_code.co_consts):
        outer = outer.f_back
    if outer is None or (name := _consumers(outer.f_code).get(code)) is None:
        return False
    consumer = look_up(name, outer.f_globals)
    return is_known(consumer, AGGREGATES) and is_pure(code, frame.f_locals, frame.f_globals)


@lru_cache(256)
def _consumers(code: CodeType) -> dict[CodeType, str]:
    """Each generator expression that is a function's one argument, with that function's name.

    Such an expression shares the call's brackets, so it starts just where the name ends.
    """
    steps = [(step, step.positions) for step in dis.get_instructions(code)]
    name_ending_at: dict[object, str] = {
        (place.end_lineno, place.end_col_offset): str(step.argval)
        for step, place in steps
        if place and step.opname == "LOAD_GLOBAL" and place.end_col_offset is not None
    }
    return {
        step.argval: name_ending_at[place.lineno, place.col_offset]
        for step, place in steps
        if place
        and isinstance(step.argval, CodeType)
        and (place.lineno, place.col_offset) in name_ending_at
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
