"""Machine checks for the steps of a written proof."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import TYPE_CHECKING

from hsgcheck.checking.claim import Step
from hsgcheck.checking.domains import Domain
from hsgcheck.checking.effort import RUNS_OF_STATEMENT, SOLVER_RLIMIT
from hsgcheck.engines.choice import decide
from hsgcheck.engines.outcome import Context
from hsgcheck.runtime.deadlines import Stopped
from hsgcheck.runtime.outside_solvers import z3_answer
from hsgcheck.symbolic.conditions import Statement

if TYPE_CHECKING:
    import sympy
    import z3

Sides = tuple["sympy.Expr", "sympy.Expr"]


def _with_symbols(function: Callable[..., Sides]) -> Sides:
    """Call it with sympy, then a positive symbol for each of its other parameters."""
    import sympy

    _, *names = signature(function).parameters
    return function(sympy, *(sympy.Symbol(name, positive=True) for name in names))


def identity(text: str, sides: Callable[..., Sides]) -> Step:
    """A step of a Proof, described by `text`, that sympy checks: two expressions are equal.

    `sides(sympy, x, y, ...)` gives the two, in symbols for any positive x, y, ...

    >>> identity("Logs add.", lambda s, x, y: (s.log(x * y), s.log(x) + s.log(y))).check()
    True
    """

    def check() -> bool:
        import sympy

        left, right = _with_symbols(sides)
        return bool(sympy.simplify(left - right) == 0)

    return Step(text, "sympy", check)


def inequality(
    text: str, formula: Callable[..., tuple[Sequence["z3.BoolRef"], "z3.BoolRef"]]
) -> Step:
    """A step of a Proof, described by `text`, that z3 checks for all real numbers.

    `formula(x, y, ...)` gives a list of premises, and a conclusion that is to follow. They are
    polynomial, with whole coefficients. Premises that cannot be met fail the check.

    >>> inequality("Squares grow.", lambda x: ([x >= 1], x * x >= x)).check()
    True
    """

    def check() -> bool:
        import z3

        context = z3.Context()
        premises, conclusion = formula(
            *(z3.Real(n, context) for n in signature(formula).parameters)
        )
        answers = []
        for goals in (premises, [*premises, z3.Not(conclusion)]):
            solver = z3.SolverFor("QF_NRA", ctx=context)
            solver.set("rlimit", SOLVER_RLIMIT)
            solver.add(*goals)
            answers.append(z3_answer(solver))
        return answers == [z3.sat, z3.unsat]

    return Step(text, "z3", check)


def lemma(text: str, domain: Domain, statement: Statement) -> Step:
    """A step of a Proof that is checked like a claim, on `domain` alone, and reported as such."""
    bounded = domain.configured(domain.settings("standard"))

    def check() -> bool:
        outcome = decide(statement, bounded, Context("standard", 0, RUNS_OF_STATEMENT.standard))
        if outcome.interrupted:
            raise Stopped
        return outcome.status == "holds" and outcome.checked > 0

    return Step(text, f"search within {bounded.describe()}", check)
