"""Truth values that remember why, and the connectives that keep only the reasons needed."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from numbers import Real
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from hsgcheck.checking.probe import Vacuous, Wall, current

T = TypeVar("T")


class Fact(NamedTuple):
    """A comparison of two quantities, with the relation that is in fact true."""

    left: Any
    relation: str
    right: Any


@dataclass(slots=True, eq=False)
class Condition:
    """The result of comparing quantities. Use it as a bool, or combine it with & | ~.

    `holds` is the same wherever `region` is satisfied. `facts` bear it out unless it is `opaque`.
    `bounds` are the (smaller, larger) sides of the inequalities that it asserts.
    """

    holds: bool
    region: Sequence[Wall] = ()
    facts: Sequence[Fact] = ()
    bounds: Sequence[tuple[Any, Any]] = ()
    opaque: bool = False
    informative: bool = True
    where: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        probe = current()
        probe.region += self.region
        if not probe.inside_primitive:
            probe.branches.append(self)
        return self.holds

    def __invert__(self) -> "Condition":
        return replace(self, holds=not self.holds, bounds=[bound[::-1] for bound in self.bounds])

    def __and__(self, other: "Truth") -> "Condition":
        return all_of(self, other)

    def __or__(self, other: "Truth") -> "Condition":
        return any_of(self, other)

    __rand__, __ror__ = __and__, __or__

    def __eq__(self, other: object) -> bool:
        return bool(self) == bool(other) if isinstance(other, Condition | bool) else NotImplemented

    def __index__(self) -> int:
        return int(bool(self))

    def __add__(self, other: Any) -> Any:
        return int(self) + other  # so that sum() counts true conditions, as it does bools

    __radd__ = __add__


Truth = Condition | bool


def as_condition(truth: object) -> Condition:
    if isinstance(truth, Condition):
        return truth
    if isinstance(truth, bool | np.bool_):
        return Condition(bool(truth), opaque=True)
    raise TypeError(f"expected a comparison, True or False, and got {truth!r:.60}")


def fold(conditions: Iterable[Condition], decisive: bool) -> Condition:
    """The first condition that is `decisive` settles the matter alone; otherwise all do."""
    region: list[Wall] = []
    facts: list[Fact] = []
    bounds: list[tuple[Any, Any]] = []
    where: dict[str, Any] = {}
    opaque, informative = False, decisive
    for condition in conditions:
        if condition.holds == decisive:
            return condition
        region += condition.region
        facts += condition.facts
        bounds += condition.bounds
        where |= condition.where
        opaque |= condition.opaque
        informative |= condition.informative
    return Condition(not decisive, region, facts, bounds, opaque, informative, where)


def all_of(*conditions: Truth) -> Condition:
    return fold(map(as_condition, conditions), False)


def any_of(*conditions: Truth) -> Condition:
    return fold(map(as_condition, conditions), True)


def implies(premise: Truth, conclusion: Truth | Callable[[], Truth]) -> Condition:
    """Where the premise is false, the instance does not count as checked.

    Pass the conclusion as a function if it is costly, or makes sense only under the premise.
    """
    given = as_condition(premise)
    if not given.holds:
        return replace(given, holds=True, bounds=(), informative=False)
    result = as_condition(conclusion() if callable(conclusion) else conclusion)
    return result if result.holds else replace(any_of(~given, result), bounds=result.bounds)


def assume(premise: Truth) -> None:
    """Leave this instance out, uncounted, unless the premise is true."""
    if not premise:
        raise Vacuous


class Score(float):
    """A simulation's number. It equals whatever differs from it by rounding alone."""

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Real) and math.isclose(self, other, rel_tol=1e-9, abs_tol=1e-12)

    def __le__(self, other: Any) -> bool:
        return self == other or bool(float(self) < other)

    def __ge__(self, other: Any) -> bool:
        return self == other or bool(float(self) > other)

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return not self >= other

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    __hash__ = float.__hash__


def at_most(measured: float, bound: float) -> Condition:
    """For claims about runs: `measured <= bound`, with both kept for the report's plots."""
    if math.isnan(measured) or math.isnan(bound):
        raise ValueError("at_most was given NaN")
    return Condition(Score(measured) <= bound, bounds=[(measured, bound)], opaque=True)


@dataclass
class Cases(Generic[T]):
    """A collection that certificates can speak of: the `candidates` that satisfy `member`.

    `listing(candidates)` is the fact that none was left out.
    """

    candidates: Callable[[], Iterable[T]]
    listing: Callable[[list[T]], Condition]
    member: Callable[[T], Condition] | None = None

    def __iter__(self) -> Iterator[T]:
        return (item for item in self.candidates() if self.member is None or self.member(item))


def forall(items: Iterable[T], predicate: Callable[[T], Truth]) -> Condition:
    """Like all(), but a certificate names the item that fails, after the predicate's parameter."""
    return _quantify(items, predicate, decisive=False)


def exists(items: Iterable[T], predicate: Callable[[T], Truth]) -> Condition:
    """Like any(), but the search over all values keeps only the reasons why one item works."""
    return _quantify(items, predicate, decisive=True)


def _quantify(items: Iterable[T], predicate: Callable[[T], Truth], decisive: bool) -> Condition:
    probe, cases = current(), items if isinstance(items, Cases) else None
    listed = list(cases.candidates() if cases else items)
    outer, branches = probe.position, len(probe.region) + len(probe.branches)
    key = (*outer, getattr(predicate, "__code__", None))
    order = list(range(len(listed)))
    if 0 < probe.decisive.get(key, 0) < len(order):
        order.insert(0, order.pop(probe.decisive[key]))

    def test(item: T) -> Condition:
        if cases is None or cases.member is None:
            return as_condition(predicate(item))
        if decisive:
            return ~implies(cases.member(item), lambda: ~as_condition(predicate(item)))
        return implies(cases.member(item), lambda: predicate(item))

    results = []
    for index in order:
        probe.position, wasted = (*key, index), len(probe.region) + len(probe.branches) > branches
        result = test(listed[index])
        probe.position = outer
        if result.holds == decisive:
            probe.decisive[key] = index
            probe.detoured |= wasted
            where = {_parameter_name(predicate): listed[index]} | result.where
            return replace(result, where=where, informative=True)
        results.append(result)
    # That no item decides is a statement about all of them, so the list must be known to be whole.
    whole = cases.listing(listed) if cases else Condition(True, opaque=True)
    everything = fold(results, decisive)
    facts = [*whole.facts, *everything.facts]
    return replace(everything, facts=facts, opaque=everything.opaque or whole.opaque, where={})


def _parameter_name(predicate: Callable[..., Any]) -> str:
    code = getattr(predicate, "__code__", None)
    if code and code.co_argcount == 1:
        return code.co_varnames[0]
    try:
        return next(iter(signature(predicate).parameters), "item")
    except ValueError:
        return "item"
