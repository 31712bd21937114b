"""Decides a statement for all real values, one family at a time.

Run the statement at some values, and it holds on the whole region where its comparisons come out
the same. Ask z3 for values outside every region so far, until there are none or it fails.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from hsgcheck.checking.domains import Family, ValuedDomain
from hsgcheck.checking.effort import (
    REGIONS_PER_STRUCTURE,
    RLIMIT_PER_REGION,
    SOLVER_RLIMIT,
    at_effort,
)
from hsgcheck.checking.engines.outcome import Context, Outcome, chunks, counted
from hsgcheck.checking.engines.regions import Uncovered, Values, new_context
from hsgcheck.checking.evaluation import Statement, explore
from hsgcheck.checking.probe import Undecided, satisfied
from hsgcheck.exact import over_common_denominator

FAMILIES_PER_CHUNK = 12
ROUNDED_TOPS = (*range(1, 25), 32, 48, 64, 100, 200, 1000)
METHOD = "z3 over all values"


class Verdict(NamedTuple):
    """`decided` with a `failure` means that no failure in this family has fewer parts."""

    family: Family
    runs: int
    informative: bool
    decided: bool
    failure: Values | None


class FamilySearch:
    def __init__(
        self, statement: Statement, domain: ValuedDomain, family: Family, limit: int, z3: Any
    ) -> None:
        self.statement, self.domain, self.family, self.limit = statement, domain, family, limit
        self.uncovered = Uncovered(family, z3, max(SOLVER_RLIMIT, limit * RLIMIT_PER_REGION))
        self.runs = 0
        self.informative = False
        self.best: Values | None = None

    def fails_at(self, values: Values) -> bool:
        if self.runs >= self.limit:
            raise Undecided("the budget is spent")
        self.runs += 1
        evaluation = explore(self.statement, self.domain, self.family, values)
        self.informative |= evaluation.informative
        if evaluation.holds:
            self.uncovered.cover(evaluation.region)
        else:
            self.best = values
        return not evaluation.holds

    def find(self, restriction: str = "") -> bool:
        """Look for a failure that meets the restriction, and keep it as `best`."""
        while (values := self.uncovered.point(restriction)) is not None:
            if self.fails_at(values):
                return True
        return False

    def minimise(
        self, term: str, measure: Callable[[Values], Fraction | int], least: int = 0
    ) -> None:
        """Make the whole number `term` as small as a failure allows, and hold it there."""
        assert self.best is not None
        while least < measure(self.best):
            # Small witnesses are the rule, so the bound doubles before it bisects.
            bound = min((least + measure(self.best) - 1) // 2, 2 * least + 1)
            if not self.find(f"(<= {term} {bound})"):
                least = bound + 1
        self.uncovered.require(f"(<= {term} {measure(self.best)})")

    def verdict(self) -> Verdict:
        decided = False
        with suppress(Undecided):
            if (self.fails_at(self.family.start) or self.find()) and self.family.most_parts:
                self.minimise(self.uncovered.parts, parts, least=1)
            decided = True
        return Verdict(self.family, self.runs, self.informative, decided, self.best)

    def _roundings(self, values: Values) -> Iterator[Values]:
        """Whole multiples, which are far cheaper to try than z3's search for whole values."""
        exact = max(over_common_denominator(values)[0])
        for top in dict.fromkeys([*(t for t in ROUNDED_TOPS if t < exact), exact]):
            rounded = [round(value * top / max(values)) for value in values]
            if all(satisfied(rule, (1, *rounded)) for rule in self.family.constraints):
                yield tuple(map(Fraction, rounded))

    def tidy(self, failure: Values) -> Values:
        """A failure with no more parts, and the smallest whole values if there are any."""
        self.best, names = failure, self.uncovered.names
        self.uncovered.rlimit = SOLVER_RLIMIT // 4  # neat values are not worth a long wait
        with suppress(Undecided):
            if self.family.most_parts:
                self.uncovered.require(f"(<= {self.uncovered.parts} {parts(failure)})")
            whole = f"(and {' '.join(f'(is_int {name})' for name in names)})"
            # Bounded, so that the search for whole values ends even where there are none.
            if any(map(self.fails_at, self._roundings(failure))) or any(
                self.find(f"(and {whole} (<= {self.uncovered.total} {10**e}))")
                for e in (1, 2, 3, 6)
            ):
                self.uncovered.require(whole)
                self.minimise(self.uncovered.total, sum)
                for index in reversed(range(len(names))):
                    self.minimise(names[index], itemgetter(index))
        return self.best


def parts(values: Values) -> int:
    return sum(value > 0 for value in values)


def _search(
    statement: Statement, domain: ValuedDomain, limit: int, families: list[Family]
) -> list[Verdict]:
    z3 = new_context()
    return [FamilySearch(statement, domain, family, limit, z3).verdict() for family in families]


def _tidied(statement: Statement, domain: ValuedDomain, limit: int, verdict: Verdict) -> Any:
    assert verdict.failure is not None
    tidying = FamilySearch(statement, domain, verdict.family, 10 * limit, new_context())
    return verdict.family.instance(tidying.tidy(verdict.failure))


def _failures(statement: Statement, domain: ValuedDomain, limit: int, family: Family) -> list[Any]:
    (verdict,) = _search(statement, domain, limit, [family])
    return [] if verdict.failure is None else [_tidied(statement, domain, limit, verdict)]


def counterexamples(statement: Statement, domain: ValuedDomain, context: Context) -> Iterator[Any]:
    """One from each family that has any, so no two are alike up to renaming. Small ones first."""
    search = partial(_failures, statement, domain, at_effort(REGIONS_PER_STRUCTURE, context.effort))
    families = (family for size in domain.families() for family in size.members)
    return chain.from_iterable(context.map(search, families))


def decide_for_all_values(statement: Statement, domain: ValuedDomain, context: Context) -> Outcome:
    """Raises NotLinear if the statement turns out to need actual values."""
    limit = min(at_effort(REGIONS_PER_STRUCTURE, context.effort), context.budget)
    search = partial(_search, statement, domain, limit)
    checked = undecided = runs = 0
    failures: list[Verdict] = []
    stopped, interrupted, name = False, False, "the first size"
    try:
        for name, families in domain.families():
            for verdicts in context.map(search, chunks(families, FAMILIES_PER_CHUNK)):
                runs += sum(verdict.runs for verdict in verdicts)
                checked += sum(v.decided and v.informative for v in verdicts)
                undecided += sum(not verdict.decided for verdict in verdicts)
                failures += [verdict for verdict in verdicts if verdict.failure is not None]
                context.progress(f"{name}: {counted(checked, domain.FAMILY)}")
                if any(_size(failure) <= 1 for failure in failures):
                    break
                if stopped := runs > context.budget:
                    break
            if failures or stopped:
                break
    except KeyboardInterrupt:
        stopped = interrupted = True

    bounds, done = f"{domain.describe()}; {domain.VALUES}", counted(checked, domain.FAMILY)
    if failures:
        smallest = min(failures, key=_size)
        witness = _tidied(statement, domain, 0 if interrupted else limit, smallest)
        minimality = (
            "It is not proved to be smallest, as part of the search was left undecided."
            if undecided or stopped
            else f"It is proved smallest in {domain.ORDER}, among: {bounds}."
        )
        return Outcome(
            "fails", METHOD, bounds, checked, witness, minimality, interrupted=interrupted
        )
    if stopped or undecided:
        reason = f"stopped within {name}" if stopped else "the others spent their budget"
        scope = f"{bounds}: holds on {done}, {undecided:,} undecided; {reason}"
        return Outcome("unfinished", METHOD, scope, checked, interrupted=interrupted)
    return Outcome("holds", METHOD, f"{bounds} ({done})", checked)


def _size(verdict: Verdict) -> int:
    return parts(verdict.failure or ()) if verdict.family.most_parts else 0
