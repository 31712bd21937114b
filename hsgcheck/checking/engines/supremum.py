"""The least upper bound of a quantity over a domain.

Try "it is at most c" for all values. Where that fails, the quantity is one quotient of linear forms
on a whole region, and c rises to its supremum there. What was covered for a lower c stays covered.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from hsgcheck.checking.conditions import Condition, assume
from hsgcheck.checking.domains import Family, ValuedDomain
from hsgcheck.checking.effort import REGIONS_PER_STRUCTURE, RUNS_OF_STATEMENT, at_effort
from hsgcheck.checking.engines.choice import decide
from hsgcheck.checking.engines.linear import FAMILIES_PER_CHUNK, FamilySearch
from hsgcheck.checking.engines.outcome import Context, chunks, counted
from hsgcheck.checking.engines.regions import Values, new_context
from hsgcheck.checking.evaluation import evaluate, explore
from hsgcheck.checking.probe import NotLinear, Undecided
from hsgcheck.checking.quantities import Linear, Ratio, quantity

Measure = Callable[[Any], Any]
Bound = Any  # a Fraction, or an infinite float

NEAR = Fraction(1, 1000)


class Supremum(NamedTuple):
    """`value` is None if the measure says nothing of any instance."""

    value: Bound | None
    instance: Any
    complete: bool
    attained: bool
    scope: str


@dataclass
class Below:
    """The statement that the measure is below `bound`, wherever it is not None."""

    measure: Measure
    bound: Bound
    strictly: bool = False

    def __call__(self, instance: Any) -> Any:
        value = self.measure(instance)
        assume(value is not None)
        if isinstance(value, float) and math.isinf(value):
            return value < self.bound if self.strictly else value <= self.bound
        if isinstance(self.bound, float):
            return self.bound > 0
        return quantity(value) < self.bound if self.strictly else quantity(value) <= self.bound


def _as_quotient(measure: Measure, instance: Any) -> Condition:
    value = measure(instance)
    assume(value is not None)
    if isinstance(value, float) and math.isinf(value):
        return Condition(True, where={"infinite": value})
    number = quantity(value)
    sides = (number.dividend, number.divisor) if isinstance(number, Ratio) else (number, 1)
    top, bottom = (quantity(side).settled() for side in sides)
    if not isinstance(top, Linear) or not isinstance(bottom, Linear):
        raise TypeError("a worst case needs a rational quantity")
    return Condition(True, where={"top": top, "bottom": bottom})


class Climb(NamedTuple):
    bound: Bound
    decided: bool
    family: Family
    values: Values | None


def _climb(
    measure: Measure, domain: ValuedDomain, limit: int, floor: Bound, family: Family, z3: Any
) -> Climb:
    statement = Below(measure, floor)
    search = FamilySearch(statement, domain, family, limit, z3)
    with suppress(Undecided):
        failing = search.fails_at(family.start)
        while statement.bound < math.inf and (failing or search.find()):
            statement.bound, failing = _regional_supremum(measure, search), False
        return Climb(statement.bound, True, family, search.best)
    return Climb(statement.bound, False, family, search.best)


def _regional_supremum(measure: Measure, search: FamilySearch) -> Bound:
    assert search.best is not None
    found = explore(partial(_as_quotient, measure), search.domain, search.family, search.best)
    forms, region = found.condition.where, [c for c in found.region if isinstance(c, tuple)]
    if "infinite" in forms:
        return math.inf
    if len(region) < len(found.region):
        raise NotLinear
    if (search.family.most_parts or math.inf) < len(search.best):
        region.append(((0, *(-(value == 0) for value in search.best)), ">="))
    top, bottom = forms["top"], forms["bottom"]
    most = search.uncovered.supremum(region, top.coefficients, bottom.coefficients)
    return math.inf if most is None else most * bottom.denominator / top.denominator


def _climb_all(
    measure: Measure, domain: ValuedDomain, limit: int, floor: Bound, families: list[Family]
) -> list[Climb]:
    z3, climbs = new_context(), []
    for family in families:
        climbs.append(_climb(measure, domain, limit, floor, family, z3))
        floor = climbs[-1].bound
    return climbs


def supremum(measure: Measure, domain: ValuedDomain, context: Context) -> Supremum:
    """Over all values if the measure is a quotient of linear ones, and otherwise over a grid."""
    if not domain.on_grid_only():
        with suppress(NotLinear):
            return _over_all_values(measure, domain, context)
    return _over_grid(measure, domain, context)


def _over_all_values(measure: Measure, domain: ValuedDomain, context: Context) -> Supremum:
    limit, scope = (
        at_effort(REGIONS_PER_STRUCTURE, context.effort),
        f"{domain.describe()}; {domain.VALUES}",
    )
    best: Climb | None = None
    done = undecided = 0
    name, complete = "the first size", False
    with suppress(KeyboardInterrupt):
        for name, families in domain.families():
            climb = partial(_climb_all, measure, domain, limit, best.bound if best else -math.inf)
            for climbs in context.map(climb, chunks(families, FAMILIES_PER_CHUNK)):
                for found in climbs:
                    if found.bound > (best.bound if best else -math.inf):
                        best = found
                    done, undecided = done + found.decided, undecided + (not found.decided)
                context.progress(f"{name}: {counted(done, domain.FAMILY)}")
            if best and best.bound == math.inf:
                undecided = 0
                break
        complete = not undecided
    if not complete:
        scope += f": {counted(done, domain.FAMILY)} done, {undecided} undecided, up to {name}"
    if best is None or best.values is None:
        return Supremum(None, None, complete, False, scope)
    instance = best.family.instance(best.values)
    near = (
        Fraction(1) / NEAR
        if best.bound == math.inf
        else best.bound - max(abs(best.bound), 1) * NEAR
    )
    with suppress(KeyboardInterrupt):
        for statement in (Below(measure, best.bound, True), Below(measure, near))[: 2 * complete]:
            outcome = decide(statement, domain, context)
            if outcome.status == "fails":
                instance = outcome.witness
                break
            complete &= outcome.status == "holds"
    attained = not evaluate(Below(measure, best.bound, True), domain, instance).holds
    return Supremum(best.bound, instance, complete, attained, scope)


def _over_grid(measure: Measure, domain: ValuedDomain, context: Context) -> Supremum:
    best: Bound = -math.inf
    witness, tried, complete = None, 0, False
    with suppress(KeyboardInterrupt):
        instances = (instance for size in domain.sizes() for instance in size.members)
        for tried, instance in enumerate(instances, 1):
            forms = evaluate(partial(_as_quotient, measure), domain, instance).condition.where
            if forms and (value := forms.get("infinite") or forms["top"].exact) > best:
                best, witness = value, instance
            if tried >= min(context.budget, RUNS_OF_STATEMENT.standard):
                break
        else:
            complete = domain.on_grid_only()
    scope = f"{domain.describe()}; {domain.describe_grid()} ({counted(tried, domain.UNIT)})"
    return Supremum(
        None if witness is None else best, witness, complete, witness is not None, scope
    )
