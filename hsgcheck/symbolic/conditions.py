"""Truth values that remember why, and the connectives that keep only the reasons needed.

A statement sees a Condition only in a lazy run. In any other, all of these give real bools.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hsgcheck.symbolic.probe import Mode, Vacuous, Wall, current

if TYPE_CHECKING:
    from hsgcheck.symbolic.quantities import Quantity


class Fact(NamedTuple):
    """A comparison of two quantities, with the relation that is in fact true."""

    left: "Quantity"
    relation: str
    right: "Quantity"


@dataclass(slots=True, eq=False, repr=False)
class Condition:
    """The result of comparing quantities.

    `holds` is the same wherever `region` is satisfied. `facts` bear it out unless it is `opaque`.
    `bounds` are the (smaller, larger) sides of the inequalities that it asserts.
    """

    holds: bool
    region: Sequence[Wall] = ()
    facts: Sequence[Fact] = ()
    bounds: Sequence[tuple["Quantity", "Quantity"]] = ()
    opaque: bool = False
    informative: bool = True
    where: dict[str, object] = field(default_factory=dict)
    # A real bool that the statement worked out itself, so a plain run might find another.
    given: bool = False
    unused: bool = False

    def negated(self) -> "Condition":
        return replace(self, holds=not self.holds, bounds=[bound[::-1] for bound in self.bounds])

    def __bool__(self) -> bool:
        probe = current()
        probe.region += as_condition(self).region
        if not probe.inside_primitive:
            probe.branches.append(self)
        return self.holds

    def __and__(self, other: "Truth") -> "Truth":
        return all_of(self, other)

    def __or__(self, other: "Truth") -> "Truth":
        return any_of(self, other)

    __rand__, __ror__ = __and__, __or__

    def __eq__(self, other: object) -> bool:
        return bool(self) == other

    def __repr__(self) -> str:
        return repr(bool(self))

    def __getattr__(self, name: str) -> object:
        """NumPy gets here, as it asks whether this is an array."""
        current().needs_bools = True
        raise AttributeError(name)


Truth = Condition | bool
Statement = Callable[..., Truth]


def handed_out(condition: Condition) -> Truth:
    """The form in which the statement gets a truth value."""
    probe = current()
    if probe.mode is not Mode.LAZY:
        return bool(condition)
    if not condition.unused:
        condition.unused = True
        probe.unused += 1
    return condition


def as_condition(truth: object) -> Condition:
    """A truth value that the statement gives back."""
    if isinstance(truth, Condition):
        if truth.unused:
            truth.unused = False
            current().unused -= 1
        return truth
    if isinstance(truth, bool | np.bool_):
        return Condition(bool(truth), opaque=True, given=True)
    raise TypeError(f"expected a comparison, True or False, and got {truth!r:.60}")


def fold(conditions: Iterable[Condition], decisive: bool) -> Condition:
    """The first condition that is `decisive` settles the matter alone; otherwise all do."""
    region: list[Wall] = []
    facts: list[Fact] = []
    bounds: list[tuple[Quantity, Quantity]] = []
    where: dict[str, object] = {}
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


def _joined(truths: Iterable[Truth], decisive: bool) -> Condition:
    conditions = [as_condition(truth) for truth in truths]
    result = fold(conditions, decisive)
    if not result.given:
        return result
    # Were that bool different in a plain run, the others would decide. So their regions count,
    # and the plain run is tried in each.
    return replace(result, region=[wall for c in conditions for wall in c.region])


def all_of(*conditions: Truth) -> Truth:
    """Whether all the conditions hold. It is quicker than `and` to decide for all values."""
    return handed_out(_joined(conditions, decisive=False))


def any_of(*conditions: Truth) -> Truth:
    """Whether any of the conditions holds. It is quicker than `or` to decide for all values."""
    return handed_out(_joined(conditions, decisive=True))


def negation(truth: Truth) -> Truth:
    """The opposite truth value. It is quicker than `not` to decide for all values."""
    return handed_out(as_condition(truth).negated())


def implies(premise: Truth, conclusion: Truth | Callable[[], Truth]) -> Truth:
    """True unless the premise holds and the conclusion fails.

    Where the premise is false, the instance does not count as checked. Pass the conclusion as a
    function if it is costly, or makes sense only under the premise.
    """
    return handed_out(implication(as_condition(premise), conclusion))


def implication(premise: Condition, conclusion: Truth | Callable[[], Truth]) -> Condition:
    current().premises.add(premise.holds)
    if not premise.holds:
        ignored = [conclusion] if isinstance(conclusion, Condition) else []
        reason = _joined([premise, *ignored], decisive=False)
        return replace(reason, holds=True, bounds=(), informative=False)
    result = as_condition(conclusion() if callable(conclusion) else conclusion)
    if result.holds:
        return _joined([result, premise], decisive=True)
    return replace(fold([premise.negated(), result], True), bounds=result.bounds)


def assume(premise: object) -> None:
    """Leave this instance out, uncounted, unless the premise is true."""
    if not premise:
        raise Vacuous
