"""`forall` and `exists`, and the collections that they can reason about."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from inspect import signature
from typing import TypeVar

from hsgcheck.listing import Listing
from hsgcheck.symbolic.conditions import (
    Condition,
    Truth,
    as_condition,
    fold,
    handed_out,
    implication,
)
from hsgcheck.symbolic.orders import Watched, watching_order
from hsgcheck.symbolic.probe import Aspect, Mode, current
from hsgcheck.symbolic.purity import has_effects, is_harmless

T = TypeVar("T")


class Cases(Listing[T]):
    """A collection that certificates can speak of: the `candidates` that satisfy `member`.

    `covering(candidates)` is the fact that none was left out. Their order reveals `aspect`.
    """

    def __init__(
        self,
        candidates: Callable[[], Iterable[T]],
        covering: Callable[[list[T]], Condition],
        aspect: Aspect,
        member: Callable[[T], Condition] | None = None,
    ) -> None:
        super().__init__(self._members)
        self.candidates, self.covering, self.member = candidates, covering, member
        self.aspect = aspect

    def __iter__(self) -> Iterator[T]:
        return watching_order(super().__iter__(), self.aspect)

    def _members(self) -> Iterator[T]:
        return (item for item in self.candidates() if self.member is None or self.member(item))


def forall(items: Iterable[T], predicate: Callable[[T], Truth]) -> Truth:
    """Whether the predicate holds of every item.

    Unlike with all(), a certificate names the item that fails, after the predicate's parameter.

    >>> game = Game([["a"], ["a"]], [(["a"], 1)])
    >>> forall(game.partitions(), lambda profile: game.welfare(profile) >= 1)
    True
    """
    return _quantified(items, predicate, decisive=False)


def exists(items: Iterable[T], predicate: Callable[[T], Truth]) -> Truth:
    """Whether the predicate holds of some item.

    It is much quicker than any() to decide for all values, as only one item's reasons are kept.
    """
    return _quantified(items, predicate, decisive=True)


def _quantified(items: Iterable[T], predicate: Callable[[T], Truth], decisive: bool) -> Truth:
    probe = current()
    cases = items if isinstance(items, Cases) and items._begun is None else None
    if isinstance(items, Cases) or (isinstance(items, Watched) and items.separable):
        if items.aspect not in probe.read and not is_harmless(predicate):
            probe.read.add(items.aspect)
        items = items.content() if isinstance(items, Watched) else items
    listed = list(items if cases is None else cases.candidates())
    if not listed and not decisive:
        probe.premises.add(False)
    if probe.mode is Mode.PLAIN:
        results = (as_condition(predicate(item)).holds for item in listed)
        return any(results) if decisive else all(results)

    def test(item: T) -> Condition:
        if cases is None or cases.member is None:
            return as_condition(predicate(item))
        if decisive:
            fails = implication(cases.member(item), lambda: as_condition(predicate(item)).negated())
            return fails.negated()
        return implication(cases.member(item), lambda: predicate(item))

    outer, recorded = probe.position, len(probe.region) + len(probe.branches)
    key = (*outer, getattr(predicate, "__code__", None))
    order = list(range(len(listed)))
    if 0 < probe.decisive.get(key, 0) < len(order):
        order.insert(0, order.pop(probe.decisive[key]))
    undecisive = []
    leaves_traces = has_effects(predicate)
    for index in order:
        wasted = len(probe.region) + len(probe.branches) > recorded
        probe.position = (*key, index)
        result = test(listed[index])
        probe.position = outer
        if leaves_traces:  # so it matters which items were tried
            probe.region += result.region
        if result.holds == decisive:
            probe.decisive[key] = 0 if leaves_traces else index
            probe.detoured |= wasted and not leaves_traces
            where = {_parameter_name(predicate): listed[index]} | result.where
            return handed_out(replace(result, where=where, informative=True))
        undecisive.append(result)
    # That no item decides is a statement about all of them, so the list must be known to be whole.
    whole = Condition(True, opaque=True) if cases is None else cases.covering(listed)
    everything = fold(undecisive, decisive)
    facts, opaque = [*whole.facts, *everything.facts], everything.opaque or whole.opaque
    return handed_out(replace(everything, facts=facts, opaque=opaque, where={}))


def _parameter_name(predicate: Callable[[T], Truth]) -> str:
    code = getattr(predicate, "__code__", None)
    if code and code.co_argcount == 1:
        return str(code.co_varnames[0])
    try:
        return next(iter(signature(predicate).parameters), "item")
    except ValueError:
        return "item"
