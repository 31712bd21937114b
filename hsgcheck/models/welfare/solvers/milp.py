"""The optimum as an integer program."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from hsgcheck.engines.integer_programs import credible_bound, maximise, unit_for
from hsgcheck.errors import InputError
from hsgcheck.masks import bits
from hsgcheck.models.welfare.forms import CappedSum, Cover
from hsgcheck.models.welfare.model import Bundles, Problem
from hsgcheck.runtime.deadlines import Deadline

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr


def solve_program(
    problem: Problem, scales: Sequence[int], start: Bundles, deadline: Deadline
) -> tuple[Bundles, int]:
    """The best allocation found, and a bound on welfare, with agent i's values times scales[i].

    Raises Stopped if the deadline passes before the program is built.
    """
    from ortools.sat.python import cp_model

    forms = [form for form in problem.forms if isinstance(form, Cover | CappedSum)]
    totals = (sum(f.weights.values() if isinstance(f, Cover) else f.values) for f in forms)
    total = sum(own * scale for own, scale in zip(totals, scales, strict=True))
    unit = unit_for(total)
    model, items = cp_model.CpModel(), range(len(problem.items))
    gets = [[model.new_bool_var("") for _ in items] for _ in deadline.timed(problem.agents)]
    for owners in deadline.timed(zip(*gets, strict=True)):
        model.add_at_most_one(owners)
    terms = []
    for form, scale, quota, row in zip(forms, scales, problem.quotas, gets, strict=True):
        deadline.check()
        model.add(sum(row) <= quota)
        terms += _value_terms(model, form, row, scale, unit, deadline)
    for row, bundle in deadline.timed(zip(gets, start, strict=True)):
        for item in items:
            model.add_hint(row[item], bundle >> item & 1)

    def scaled_welfare(bundles: Bundles) -> int:
        triples = zip(forms, bundles, scales, strict=True)
        return sum(int(form.value(b) * form.denominator) * scale for form, b, scale in triples)

    found, bounds = [], []
    for solver, bound in maximise(model, sum(terms), total // unit, deadline):
        with suppress(InputError):  # an answer that breaks the rules counts for nothing
            found.append(problem.masks([j for j in items if solver.value(r[j])] for r in gets))
            bounds.append(bound * unit)
    best = max([*found, start], key=scaled_welfare)
    ceiling = scaled_welfare(((1 << len(items)) - 1,) * len(gets))
    return best, credible_bound(bounds, scaled_welfare(best), ceiling)


def _value_terms(
    model: "CpModel",
    form: Cover | CappedSum,
    gets: list["IntVar"],
    scale: int,
    unit: int,
    deadline: Deadline,
) -> list["LinearExpr"]:
    def whole(value: int) -> int:
        return -(-value * scale // unit)

    if isinstance(form, CappedSum):
        value, capped = model.new_int_var(0, whole(form.cap), ""), model.new_bool_var("")
        uncapped = sum(whole(v) * got for v, got in zip(form.values, gets, strict=True))
        model.add(value <= uncapped)
        # With an upper limit alone, CP-SAT may climb to a huge value one unit at a time.
        model.add(value >= whole(form.cap)).only_enforce_if(capped)
        model.add(value >= uncapped).only_enforce_if(~capped)
        return [value]
    covered = {element: model.new_bool_var("") for element in form.weights}
    for element, flag in deadline.timed(covered.items()):
        model.add_bool_or([~flag, *(gets[item] for item in bits(element))])
    return [whole(form.weights[element]) * flag for element, flag in covered.items()]
