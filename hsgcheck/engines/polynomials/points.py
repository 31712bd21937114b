"""An exact positive point of a cell that also satisfies some inequalities."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count
from math import prod
from typing import NamedTuple, cast

import flint
import z3
from flint import fmpq_mpoly

from hsgcheck.engines.polynomials.cells import (
    MAX_PRODUCT,
    Cell,
    GaveUp,
    Splitter,
    remainder,
    split,
)
from hsgcheck.runtime.deadlines import Deadline, Stopped
from hsgcheck.runtime.outside_solvers import z3_answer

PRECISIONS = (256, 2048, 32768)  # bits


class Algebraic(NamedTuple):
    """The real root at `index`, from the lowest, of an irreducible polynomial (constant first)."""

    coefficients: tuple[int, ...]
    index: int  # type: ignore[assignment]


# A point gives the value of a quotient of two polynomials.
Point = Callable[[fmpq_mpoly, fmpq_mpoly], Algebraic]


def find_point(
    variables: int,
    cell: Cell,
    inequalities: Sequence[fmpq_mpoly],
    strictly: bool,
    deadline: Deadline,
) -> Point | None:
    linear = all(equation.degrees()[x] == 1 for equation, x in cell.equations[:-1])
    if variables and len(cell.equations) == variables and linear:
        return _by_roots(cell, inequalities)
    if len(cell.equations) == variables - 1 and strictly:
        with suppress(_Degenerate):
            return _on_curve(variables, cell, inequalities, deadline)
    return _by_z3(variables, cell, inequalities, strictly, deadline)


class _Degenerate(Exception):
    """A polynomial vanishes on a whole piece of a curve, but perhaps not on all of it."""


def _on_curve(
    variables: int, cell: Cell, inequalities: Sequence[fmpq_mpoly], deadline: Deadline
) -> Point | None:
    """Signs change only over finitely many values of the free variable, so try one between each."""
    conditions = [*cell.nonzero, *inequalities, *(e.context().gen(x) for e, x in cell.equations)]
    if not conditions:
        raise _Degenerate
    (free,) = set(range(variables)) - {x for _, x in cell.equations}
    critical = []
    for polynomial in conditions:
        if _vanishes(polynomial, cell):
            return None
        for equation, x in cell.equations:
            if deadline.passed or len(polynomial) * len(equation) > MAX_PRODUCT // 10:
                raise GaveUp
            if polynomial.degrees()[x] > 0:
                polynomial = polynomial.resultant(equation, x)
        if polynomial.is_zero():
            raise _Degenerate
        critical += [f for f, _ in _univariate(polynomial, free).factor()[1] if f not in critical]
    equations, variable = [e for e, _ in cell.equations], conditions[0].context().gen(free)
    for value in _between_roots(critical):
        fixed = [*equations, variable * value.denominator - value.numerator]
        for finite in Splitter(variables, deadline).cells(fixed, Cell((), cell.nonzero)):
            if point := find_point(variables, finite, inequalities, False, deadline):
                return point
    return None


def _between_roots(polynomials: list[flint.fmpq_poly]) -> list[Fraction]:
    """A simple positive rational in each gap between the roots of different irreducibles."""

    def exactly(end: flint.arb) -> Fraction:
        mantissa, exponent = end.man_exp()
        return int(mantissa) * Fraction(2) ** int(exponent)

    with flint.ctx.workprec(PRECISIONS[0]):
        roots = (root for polynomial in polynomials for root in _real_roots(polynomial))
        ends = sorted((exactly(r.lower()), exactly(r.upper())) for r in roots if not r <= 0)
    lows, highs = [Fraction(0), *(high for _, high in ends)], [low for low, _ in ends]
    samples = [Fraction(int(lows[-1]) + 1)]
    for low, high in zip(lows, highs, strict=False):
        if low >= high:
            raise GaveUp
        nearby = (((low + high) / 2).limit_denominator(2**bits) for bits in count())
        samples.append(next(value for value in nearby if low < value < high))
    return sorted(samples, key=lambda value: value.numerator + value.denominator)


def _by_roots(cell: Cell, inequalities: Sequence[fmpq_mpoly]) -> Point | None:
    """The last equation has one variable, which fixes the others. z3 is far slower on these."""
    last, x = cell.equations[-1]
    positive = [last.context().gen(x) for _, x in reversed(cell.equations)]
    if any(_vanishes(g, cell) for g in (*cell.nonzero, *positive)):
        return None
    for index in range(len(_real_roots(_univariate(last, x)))):
        if all(_sign(g, cell, index) >= 0 for g in (*positive, *inequalities)):
            return partial(_quotient, cell, index)
    return None


def _vanishes(polynomial: fmpq_mpoly, cell: Cell) -> bool:
    """At one root of the last equation, and so at all, since that is irreducible."""
    for equation, x in cell.equations:
        polynomial = remainder(polynomial, equation, x)
    return bool(polynomial.is_zero())


def _univariate(polynomial: fmpq_mpoly, x: int) -> flint.fmpq_poly:
    terms = {int(powers[x]): coefficient for powers, coefficient in polynomial.terms()}
    return flint.fmpq_poly([terms.get(power, 0) for power in range(max(terms) + 1)])


def _real_roots(polynomial: flint.fmpq_poly | flint.fmpz_poly) -> list[flint.arb]:
    """FLINT isolates them rigorously, and lists them in rising order."""
    # python-flint's stubs leave out the multiplicities.
    roots = cast(list[tuple[flint.acb, int]], polynomial.complex_roots())
    return [root.real for root, _ in roots if root.imag.is_zero()]


def _ball(polynomial: fmpq_mpoly, cell: Cell, index: int) -> flint.arb:
    """An interval around its value at the point."""
    *linear, (last, x) = cell.equations
    values = {x: _real_roots(_univariate(last, x))[index]}

    def at(given: fmpq_mpoly) -> flint.arb:
        terms = (
            prod(
                (values[y] for y, power in enumerate(powers) for _ in range(power)),
                start=flint.arb(c),
            )
            for powers, c in given.terms()
        )
        return sum(terms, flint.arb(0))

    for equation, x in reversed(linear):
        lead, lower = split(equation, x)
        values[x] = -at(lower) / at(lead)
    return at(polynomial)


def _sign(polynomial: fmpq_mpoly, cell: Cell, index: int) -> int:
    for bits in PRECISIONS:
        with flint.ctx.workprec(bits):
            ball = _ball(polynomial, cell, index)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if _vanishes(polynomial, cell):
            return 0
    raise GaveUp


def _quotient(cell: Cell, index: int, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Algebraic:
    """Eliminate all variables from z bottom = top, where z is the ring's spare last variable."""
    spare = top.context().nvars() - 1
    relation = top.context().gen(spare) * bottom - top
    for equation, x in cell.equations[:-1]:
        relation = remainder(relation, equation, x)
    relation = relation.resultant(*cell.equations[-1])
    ((minimal, _),) = _univariate(relation, spare).numer().factor()[1]
    for bits in PRECISIONS:
        with flint.ctx.workprec(bits):
            ball = _ball(top, cell, index) / _ball(bottom, cell, index)
            near = [place for place, root in enumerate(_real_roots(minimal)) if root.overlaps(ball)]
        if len(near) == 1:
            return Algebraic(tuple(map(int, minimal.coeffs())), near[0])
    raise GaveUp


def _by_z3(
    variables: int,
    cell: Cell,
    inequalities: Sequence[fmpq_mpoly],
    strictly: bool,
    deadline: Deadline,
) -> Point | None:
    context, names = z3.Context(), [f"y{index}" for index in range(variables)]
    text = [f"(declare-const {name} Real)(assert (> {name} 0))" for name in names]
    # z3 picks values in order of declaration, and the free variables should come first.
    order = [x for _, x in cell.equations]
    text = [text[x] for x in (*(x for x in range(variables) if x not in order), *reversed(order))]
    groups = {"=": [e for e, _ in cell.equations], "distinct": cell.nonzero}
    for relation, group in (*groups.items(), (">" if strictly else ">=", inequalities)):
        text += [f"(assert ({relation} {_text(polynomial)} 0))" for polynomial in group]
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.from_string("".join(text))
    answer = z3.unknown
    with suppress(Stopped), deadline.applied():
        answer = z3_answer(solver)
    if answer == z3.unknown:
        raise GaveUp
    if answer == z3.unsat:
        return None
    model, declared = solver.model(), {name: z3.Real(name, context) for name in names}

    def quotient(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Algebraic:
        formula = f"(assert (= 0.0 (/ {_text(top)} {_text(bottom)})))"
        value = model.eval(
            z3.parse_smt2_string(formula, decls=declared, ctx=context)[0].arg(1), True
        )
        if z3.is_rational_value(value):
            return Algebraic((-value.numerator_as_long(), value.denominator_as_long()), 0)
        return Algebraic(tuple(c.as_long() for c in value.poly()), value.index() - 1)

    return quotient


def _text(polynomial: fmpq_mpoly) -> str:
    def term(powers: tuple[int, ...], coefficient: flint.fmpq) -> str:
        number = f"{coefficient}.0" if coefficient > 0 else f"(- {-coefficient}.0)"
        return f"(* 1.0 {number}{''.join(f' y{x}' * int(power) for x, power in enumerate(powers))})"

    return f"(+ 0.0 {' '.join(term(*pair) for pair in polynomial.terms())})"
