"""The values of one family that no run of the statement has covered yet, kept in z3."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd
from typing import TYPE_CHECKING

from hsgcheck.checking.domains import Family
from hsgcheck.runtime.deadlines import check_deadline
from hsgcheck.runtime.outside_solvers import z3_answer
from hsgcheck.symbolic.formulas import count_polyhedra, every, opposite, polyhedra
from hsgcheck.symbolic.probe import Acyclic, AtLeast, Constraint, Formula, Undecided, Wall

if TYPE_CHECKING:
    import z3

Values = tuple[Fraction, ...]
Row = tuple[int, ...]

MANY_VALUES, MAX_POLYHEDRA = 128, 2000
BRIEF_RLIMIT = 20_000  # some milliseconds, counted in steps so that each run is the same


def new_context() -> "z3.Context":
    """A z3 context of one's own, so that what it finds does not depend on earlier work."""
    import z3

    return z3.Context()


class Uncovered:
    """The values of a family outside every region given to `cover`. `point` finds one of them.

    Formulas go to z3 as SMT-LIB text, which is many times quicker than building its terms.
    """

    def __init__(self, family: Family, context: "z3.Context", rlimit: int) -> None:
        self.family, self.context, self.rlimit = family, context, rlimit
        self.names = [f"v{index}" for index in range(family.width)]
        # Of each value, without its sign.
        self.sizes = [f"(abs {name})" if family.signed else name for name in self.names]
        self.total = f"(+ 0 {' '.join(self.sizes)})"
        self.parts = f"(+ 0 {' '.join(f'(ite (> {name} 0) 1 0)' for name in self.names)})"
        self.is_wide = family.width > MANY_VALUES
        self._is_easy = True  # until a question needs more than BRIEF_RLIMIT
        self._told: list[str] = []
        self._flags = 0
        self._texts: dict[Constraint, str] = {}
        self._all_covered = False

    @cached_property
    def _solver(self) -> "z3.Solver":
        import z3

        solver = z3.SimpleSolver(ctx=self.context)
        solver.set("rlimit", BRIEF_RLIMIT if self._is_easy else self.rlimit, "ctrl_c", False)
        if self.is_wide:
            solver.set("arith.propagation_mode", 0)  # long rows seldom imply a bound
        declared = self._declarations()
        rules = list(map(self._formula_text, self.family.constraints))
        if allowed := self.family.allowed:
            options = (" ".join(self.equals(i, x) for x in allowed) for i in range(len(self.names)))
            rules += [f"(or false {option})" for option in options]
        if (self.family.most_parts or len(self.names)) < len(self.names):
            rules.append(f"(<= {self.parts} {self.family.most_parts})")
        solver.from_string(
            "".join([declared, *(f"(assert {rule})" for rule in rules), *self._told])
        )
        return solver

    def _tell(self, command: str) -> None:
        self._solver.from_string(command)
        if self._is_easy:
            self._told.append(command)

    def _declarations(self) -> str:
        signs = [] if self.family.signed else [f"(assert (>= {name} 0))" for name in self.names]
        return "".join([*(f"(declare-const {name} Real)" for name in self.names), *signs])

    @cached_property
    def _variables(self) -> list["z3.ArithRef"]:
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

    def cover(self, region: Sequence[Wall]) -> None:
        walls = (_reduced(c) for c in region if isinstance(c, tuple) and not self._always(c))
        outside = [f"(not {self.text(wall)})" for wall in dict.fromkeys(walls)]
        formulas = (c for c in region if isinstance(c, AtLeast) and c.count)
        outside += map(self._outside, formulas)
        outside += map(self._cycle_exists, (c for c in region if isinstance(c, Acyclic)))
        if outside:
            self.require(f"(or false {' '.join(outside)})")
        else:
            self._all_covered = True

    def _outside(self, formula: Formula) -> str:
        """With many values, z3 solves hundreds of small systems far quicker than their union."""
        if not self.is_wide or count_polyhedra(rest := opposite(formula)) > MAX_POLYHEDRA:
            return f"(not {self._formula_text(formula)})"
        pieces = (self._formula_text(every(walls)) for walls in polyhedra(rest))
        return f"(or false {' '.join(filter(self._may_hold, pieces))})"

    def _may_hold(self, formula: str) -> bool:
        import z3

        solver = z3.SimpleSolver(ctx=self.context)
        solver.set("rlimit", self.rlimit)
        solver.from_string(f"{self._declarations()}(assert {formula})")
        return bool(z3_answer(solver) != z3.unsat)

    def _always(self, constraint: Constraint) -> bool:
        """Whether the signs of the values are enough to satisfy it."""
        coefficients, relation = constraint
        is_met_at_0 = relation == ">=" or coefficients[0] > 0
        return not self.family.signed and min(coefficients) >= 0 and is_met_at_0

    def _formula_text(self, formula: Formula) -> str:
        if not isinstance(formula, AtLeast):
            if formula not in self._texts:
                is_sure = self._always(formula)
                self._texts[formula] = "true" if is_sure else self.text(_reduced(formula))
            return self._texts[formula]
        parts = " ".join(map(self._formula_text, formula.parts))
        if formula.count == 1:
            return f"(or false {parts})"
        if formula.count == len(formula.parts):
            return f"(and true {parts})"
        return f"((_ at-least {formula.count}) {parts})"

    def _cycle_exists(self, graph: Acyclic) -> str:
        """A formula that holds exactly if the graph has a cycle.

        It has one exactly if some of its nodes each have an edge to one of those nodes.
        """
        names = {node: self._flag() for node in dict.fromkeys(edge[0] for edge in graph.edges)}
        onward: dict[str, list[str]] = {name: [] for name in names.values()}
        for source, target, needs in graph.edges:
            conditions = " ".join(map(self._formula_text, needs))
            onward[names[source]].append(f"(and {names[target]} {conditions})")
        rules = (f"(=> {name} (or false {' '.join(edges)}))" for name, edges in onward.items())
        return f"(and (or false {' '.join(onward)}) {' '.join(rules)})"

    def _flag(self) -> str:
        self._flags += 1
        self._tell(f"(declare-const flag{self._flags} Bool)")
        return f"flag{self._flags}"

    def equals(self, place: int, value: Fraction) -> str:
        return f"(= {self.names[place]} (/ {_whole(value.numerator)} {value.denominator}))"

    def require(self, formula: str) -> None:
        self._tell(f"(assert {formula})")

    def point(self, restriction: str = "") -> Values | None:
        """Uncovered values that meet the restriction, or None if there are none."""
        import z3

        if self._all_covered:
            return None
        assumptions = []
        if restriction:
            guard = self._flag()
            self.require(f"(=> {guard} {restriction})")
            assumptions.append(z3.Bool(guard, self.context))
        answer = self._answer(*assumptions)
        if answer == z3.unknown:
            raise Undecided("z3 spent its budget")
        if answer == z3.unsat:
            return None
        model = self._solver.model()
        return tuple(
            Fraction(model.eval(variable, True).as_string()) for variable in self._variables
        )

    def _answer(self, *assumptions: object) -> object:
        """Most questions take less time than starting the thread that lets z3 be stopped."""
        import z3

        check_deadline()
        if self._is_easy:
            if (answer := self._solver.check(*assumptions)) != z3.unknown:
                return answer
            self._is_easy = False
            del self._solver  # no verdict is to rest on one that was stopped midway
        return z3_answer(self._solver, *assumptions)

    def supremum(self, region: Sequence[Constraint], top: Row, bottom: Row) -> Fraction | None:
        """Of top . (1, v) / bottom . (1, v) over a region of the family that is not empty.

        It is None if unbounded. Scaling (1, v) so that the divisor is 1 makes it a linear
        program, on the closed region.
        """
        import z3

        def form(row: Row) -> str:
            names = ["scale", *self.names]
            terms = (f"(* {_whole(c)} {name})" for c, name in zip(row, names, strict=False) if c)
            return f"(+ 0 {' '.join(terms)})"

        rules = [f"(>= {form(row)} 0)" for row, _ in region]
        rules += [f"(= {form(bottom)} 1)", f"(= goal {form(top)})"]
        declared = f"(declare-const scale Real)(assert (>= scale 0)){self._declarations()}"
        optimiser = z3.Optimize(ctx=self.context)
        optimiser.set("rlimit", self.rlimit)
        optimiser.from_string(
            f"(declare-const goal Real){declared}(assert (and {' '.join(rules)}))"
        )
        goal = optimiser.maximize(z3.Real("goal", self.context))
        if z3_answer(optimiser) != z3.sat:
            raise Undecided("z3 spent its budget")
        infinite, finite, _ = (Fraction(part.as_string()) for part in goal.upper_values())
        return None if infinite else finite


def _reduced(constraint: Constraint) -> Constraint:
    coefficients: Sequence[int] = constraint[0]
    divisor = gcd(*coefficients) or 1
    return tuple([c // divisor for c in coefficients]), constraint[1]


def _whole(number: int) -> str:
    return f"{number:d}" if number >= 0 else f"(- {-number})"
