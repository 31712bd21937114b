"""The optimum as an integer program, for CP-SAT: unlike HiGHS, it reasons in exact integers."""

import math
import time
from collections.abc import Sequence
from typing import Any

from hsgcheck.masks import bits, mask_of
from hsgcheck.welfare.forms import CappedSum, Cover
from hsgcheck.welfare.model import Bundles, Problem

LARGEST_SUM = 2**50


def solve_program(
    problem: Problem, scales: Sequence[int], start: Bundles, deadline: float
) -> tuple[Bundles, int | None]:
    """The best allocation found, and a bound on welfare, with agent i's values times scales[i]."""
    from ortools.sat.python import cp_model

    totals = (sum(f.weights.values() if isinstance(f, Cover) else f.values) for f in problem.forms)
    # Values that are too large are rounded up to multiples of `unit`, so the bound stays true.
    unit = (
        sum(total * scale for total, scale in zip(totals, scales, strict=True)) // LARGEST_SUM + 1
    )
    model, items = cp_model.CpModel(), range(len(problem.items))
    gets = [[model.new_bool_var("") for _ in items] for _ in problem.agents]
    for owners in zip(*gets, strict=True):
        model.add_at_most_one(owners)
    terms = []
    for form, scale, quota, row in zip(problem.forms, scales, problem.quotas, gets, strict=True):
        model.add(sum(row) <= quota)
        terms += _value_terms(model, form, row, scale, unit)
    model.maximize(sum(terms))
    for row, bundle in zip(gets, start, strict=True):
        for item in items:
            model.add_hint(row[item], bundle >> item & 1)

    solver = cp_model.CpSolver()
    # One worker gives the same allocation on every run.
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.parameters.max_time_in_seconds = min(max(deadline - time.monotonic(), 0), 1e9)
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return start, None
    found = tuple(mask_of(item for item in items if solver.value(row[item])) for row in gets)
    return max(found, start, key=problem.total), math.ceil(solver.best_objective_bound) * unit


def _value_terms(
    model: Any, form: Cover | CappedSum, gets: list[Any], scale: int, unit: int
) -> list[Any]:
    def whole(value: int) -> int:
        return -(-value * scale // unit)

    if isinstance(form, CappedSum):
        value = model.new_int_var(0, whole(form.cap), "")
        model.add(value <= sum(whole(v) * got for v, got in zip(form.values, gets, strict=True)))
        return [value]
    covered = {element: model.new_bool_var("") for element in form.weights}
    for element, flag in covered.items():
        model.add_bool_or([~flag, *(gets[item] for item in bits(element))])
    return [whole(form.weights[element]) * flag for element, flag in covered.items()]
