"""Running a statement on one instance."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hsgcheck.checking.conditions import Condition, as_condition, assume
from hsgcheck.checking.domains import Domain, Family
from hsgcheck.checking.probe import CURRENT, Probe, Vacuous, Wall
from hsgcheck.checking.quantities import approximate
from hsgcheck.errors import described
from hsgcheck.exact import over_common_denominator

Statement = Callable[..., Any]


class StatementError(Exception):
    """The statement raised. Its arguments are the message and the instance."""


@dataclass(frozen=True)
class Evaluation:
    condition: Condition
    probe: Probe

    @property
    def holds(self) -> bool:
        return self.condition.holds

    @property
    def informative(self) -> bool:
        return self.condition.informative or not self.holds

    @property
    def region(self) -> list[Wall]:
        """Values at which the statement runs the same way to the same result."""
        return [*self.probe.region, *self.condition.region]

    def tightest(self) -> tuple[float, float] | None:
        """Of the inequalities that were met, the (smaller, larger) sides nearest to failing."""
        met = [self.condition] if self.condition.bounds else self.probe.branches
        with _probing(self.probe):
            pairs = [(approximate(a), approximate(b)) for c in met if c.holds for a, b in c.bounds]
        return max(pairs, key=strain, default=None)


def strain(pair: tuple[float, float]) -> float:
    """From -1, for an inequality that holds with ease, through 0 at a tie."""
    measured, bound = pair
    size = abs(measured) + abs(bound)
    return (measured - bound) / size if 0 < size < float("inf") else -1.0


def evaluate(statement: Statement, domain: Domain, instance: Any) -> Evaluation:
    return _run(statement, domain, lambda: domain.arguments(instance), (1,), lambda: instance)


def explore(
    statement: Statement, domain: Domain, family: Family, values: Sequence[Fraction]
) -> Evaluation:
    """Evaluate with the values as variables. Raises NotLinear if the statement needs them."""
    numerators, denominator = over_common_denominator(values)
    return _run(
        statement,
        domain,
        lambda: (family.symbolic(values),),
        (denominator, *numerators),
        lambda: family.instance(values),
    )


def _run(
    statement: Statement,
    domain: Domain,
    arguments: Callable[[], tuple[Any, ...]],
    point: tuple[int, ...],
    instance: Callable[[], Any],
) -> Evaluation:
    def once(probe: Probe) -> Evaluation:
        with _probing(probe):
            try:
                given = arguments()
                assume(domain.admits(*given))
                return Evaluation(as_condition(statement(*given)), probe)
            except Vacuous:
                return Evaluation(Condition(True, informative=False), probe)
            except (Exception, SystemExit) as error:
                raise StatementError(described(error), domain.witness(instance())) from error

    first = once(Probe(point))
    return once(Probe(point, decisive=first.probe.decisive)) if first.probe.detoured else first


@contextmanager
def _probing(probe: Probe) -> Iterator[None]:
    token = CURRENT.set(probe)
    try:
        yield
    finally:
        CURRENT.reset(token)
