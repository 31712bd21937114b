"""The values of one family that no run of the statement has covered yet, kept in z3."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd
from typing import Any

from hsgcheck.checking.domains import Family
from hsgcheck.checking.effort import SOLVER_RLIMIT
from hsgcheck.checking.probe import Constraint, Undecided

Values = tuple[Fraction, ...]


def new_context() -> Any:
    """A z3 context of one's own, so that what it finds does not depend on earlier work."""
    import z3

    return z3.Context()


class Uncovered:
    """Formulas go to z3 as SMT-LIB text, which is many times quicker than building its terms."""

    def __init__(self, family: Family, context: Any) -> None:
        self.family, self.context = family, context
        self.names = [f"v{index}" for index in range(len(family.start))]
        self.total = f"(+ 0 {' '.join(self.names)})"
        self.parts = f"(+ 0 {' '.join(f'(ite (> {name} 0) 1 0)' for name in self.names)})"
        self._guards = 0
        self._all_covered = False

    @cached_property
    def _solver(self) -> Any:
        import z3

        solver = z3.SimpleSolver(ctx=self.context)
        solver.set("rlimit", SOLVER_RLIMIT, "ctrl_c", False)
        declared = [f"(declare-const {name} Real)(assert (>= {name} 0))" for name in self.names]
        rules = [self.text(constraint) for constraint in self.family.constraints]
        if (self.family.most_parts or len(self.names)) < len(self.names):
            rules.append(f"(<= {self.parts} {self.family.most_parts})")
        solver.from_string("".join(declared) + "".join(f"(assert {rule})" for rule in rules))
        return solver

    @cached_property
    def _variables(self) -> list[Any]:
        import z3

        return [z3.Real(name, self.context) for name in self.names]

    def text(self, constraint: Constraint) -> str:
        (constant, *coefficients), relation = constraint
        terms = [
            f"(* {_whole(c)} {name})"
            for c, name in zip(coefficients, self.names, strict=False)
            if c
        ]
        return f"({relation} (+ 0 {' '.join(terms)}) {_whole(-constant)})"

    def cover(self, region: Iterable[Constraint]) -> None:
        walls = dict.fromkeys(_reduced(c) for c in region if not _always(c))
        if walls:
            self.require(f"(not (and true {' '.join(map(self.text, walls))}))")
        else:
            self._all_covered = True

    def require(self, formula: str) -> None:
        self._solver.from_string(f"(assert {formula})")

    def point(self, restriction: str = "") -> Values | None:
        """Uncovered values that meet the restriction, or None if there are none."""
        import z3

        if self._all_covered:
            return None
        assumptions = []
        if restriction:
            self._guards += 1
            guard = f"guard{self._guards}"
            self._solver.from_string(
                f"(declare-const {guard} Bool)(assert (=> {guard} {restriction}))"
            )
            assumptions.append(z3.Bool(guard, self.context))
        answer = self._solver.check(*assumptions)
        if answer == z3.unknown:
            raise Undecided("z3 spent its budget")
        if answer == z3.unsat:
            return None
        model = self._solver.model()
        return tuple(
            Fraction(model.eval(variable, True).as_string()) for variable in self._variables
        )


def _always(constraint: Constraint) -> bool:
    """True for all non-negative values."""
    coefficients, relation = constraint
    return min(coefficients) >= 0 and (
        relation == ">=" or (relation == ">" and coefficients[0] > 0)
    )


def _reduced(constraint: Constraint) -> Constraint:
    coefficients: Sequence[int] = constraint[0]
    divisor = gcd(*coefficients) or 1
    return tuple([c // divisor for c in coefficients]), constraint[1]


def _whole(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"
