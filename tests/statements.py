"""Random statements as Python source, and a naive reading of them to compare the engines with."""

from fractions import Fraction
from functools import cache
from itertools import permutations, product

import numpy as np
from hypothesis import strategies as st

import hsgcheck as h

HELPERS = """
def together(game): return [0] * len(game.agents)
def apart(game): return [i % game.coalitions for i in range(len(game.agents))]
def first_alone(game): return [int(i > 0 and game.coalitions > 1) for i in range(len(game.agents))]
def ratio(a, b): return a / b if b != 0 else Fraction(0)
def price(value): return Fraction(9) if value is None or value == float("inf") else value
def is_true(truth): return truth is True
def attempt(function):
    try:
        return function()
    except BaseException:
        return True
"""

GAME_NUMBERS = [
    "game.max_utility",
    "game.least_pure_gap",
    "optimum(game).welfare",
    "game.welfare(together(game))",
    "game.welfare(apart(game))",
    "game.welfare(first_alone(game))",
    "game.utility(together(game), 0)",
    "game.utility(apart(game), -1)",
    "game.gap(together(game))",
    "nash_gap(game, first_alone(game)).nash_conv",
    "game.coalition_value([0])",
    "game.tasks[0].value",
    "sum(task.value for task in game.tasks)",
    "sum(i * task.value for i, task in enumerate(game.tasks))",
    "sum(task.value for task in game.tasks if 'a' in task.skills)",
    "largest(game.gap(x) for x in game.partitions())",
    "min(game.welfare(x) for x in game.partitions())",
    "max(game.welfare(x) * x[-1] for x in game.partitions())",
    "sum(game.welfare(x) for x in pure_equilibria(game))",
    "Fraction(len(game.agents[0].skills))",
]
GAME_RATIOS = ["price(solve(game).price_of_anarchy)", "price(solve(game).price_of_stability)"]
GAME_TRUTHS = [
    "game.converges('better')",
    "bool(pure_equilibria(game))",
    "(len(game.agents) > 1)",
    "(game.skills[0] == 'a')",
    "(optimum(game).profile[-1] == 0)",
    "dynamics(game, apart(game)).converged",
]
GAME_QUANTIFIED = [
    "{quantifier}(game.partitions(), lambda x: game.welfare(x) {relation} {number})",
    "{quantifier}(pure_equilibria(game), lambda x: game.welfare(x) {relation} {number})",
    "{quantifier}(game.partitions(), lambda x: game.utility(x, 0) {relation} {number})",
    "{quantifier}(game.tasks, lambda task: task.value {relation} {number})",
    "{quantifier}(game.partitions(), lambda x: bool(game.gap(x) {relation} {number}))",
]
PROBLEM_NUMBERS = [
    "optimum(game).welfare",
    "game.worst_greedy()",
    "allocate(game).welfare",
    "game.value(0, game.items)",
    "game.value(-1, [0])",
    "Fraction(game.quotas[0])",
]
PROBLEM_TRUTHS = ["(game.quotas[0] >= game.quotas[-1])", "(optimum(game).bundles[0] == ())"]
PROBLEM_QUANTIFIED = [
    "{quantifier}(game.allocations(), lambda s: game.welfare(s) {relation} {number})",
]

CONSTANTS = st.sampled_from(["Fraction(0)", "Fraction(1, 2)", "Fraction(1)", "Fraction(3)"])
RELATIONS = st.sampled_from(["<", "<=", ">", ">=", "==", "!="])


def filled(templates, **parts):
    return st.builds(str.format, st.sampled_from(templates), **parts)


def linear(atoms):
    templates = [
        "({a} + {b})",
        "({a} - {b})",
        "(2 * {a})",
        "({a} / -3)",
        "abs({a} - {b})",
        "largest([{a}, {b}])",
        "smallest([{a}, {b}])",
        "max({a}, {b})",
    ]
    leaves = st.sampled_from(atoms) | st.sampled_from(atoms) | CONSTANTS
    return st.recursive(leaves, lambda inner: filled(templates, a=inner, b=inner), max_leaves=3)


def measures(atoms, ratios=()):
    quotients = filled(["ratio({a}, {b})", *ratios], a=linear(atoms), b=linear(atoms))
    return linear(atoms) | quotients


def statements(atoms, truths, quantified, ratios=()):
    numbers = linear(atoms)
    styles = [
        "is_true({a} {relation} {b})",
        "(np.sum([{a} {relation} {b}, {b} > 1]) == 1)",
        "(Fraction(str({a})) {relation} {b})",
        "(({a}).denominator == 1)",
        "({a} {relation} {b} if type({a}) is Fraction else True)",
        "implies(isinstance({a}, Fraction), {a} {relation} {b})",
        "attempt(lambda: round({a}) {relation} {b})",
        "({a} * {b} {relation} 2)",
        "({a} {relation} 1.5)",
    ]
    leaves = st.one_of(
        filled(["({a} {relation} {b})"], a=numbers, b=numbers, relation=RELATIONS),
        filled(
            ["({a} {relation} {b})"], a=measures(atoms, ratios), b=CONSTANTS, relation=RELATIONS
        ),
        filled(
            quantified,
            quantifier=st.sampled_from(["forall", "exists"]),
            relation=RELATIONS,
            number=numbers,
        ),
        filled(styles, a=numbers, b=numbers, relation=RELATIONS),
        st.sampled_from(truths),
    )
    connectives = [
        "({p} & {q})",
        "({p} | {q})",
        "({p} and {q})",
        "({p} or {q})",
        "(~{p})",
        "(not {p})",
        "({q} if ~{p} else True)",
        "all_of({p}, {q})",
        "any_of({p}, {q})",
        "implies({p}, {q})",
        "implies({p}, lambda: {q})",
        "({p} == {q})",
    ]
    return st.recursive(leaves, lambda inner: filled(connectives, p=inner, q=inner), max_leaves=3)


GAME_STATEMENTS = statements(GAME_NUMBERS, GAME_TRUTHS, GAME_QUANTIFIED, GAME_RATIOS)
PROBLEM_STATEMENTS = statements(PROBLEM_NUMBERS, PROBLEM_TRUTHS, PROBLEM_QUANTIFIED)

NAIVE = {
    "forall": lambda items, test: all(map(test, items)),
    "exists": lambda items, test: any(map(test, items)),
    "all_of": lambda *truths: all(truths),
    "any_of": lambda *truths: any(truths),
    "implies": lambda p, q: not p or (q() if callable(q) else q),
    "largest": max,
    "smallest": min,
}


def compiled(source, **replaced):
    names = {name: getattr(h, name) for name in h.__all__}
    names |= {"Fraction": Fraction, "np": np, "__name__": "generated", **replaced}
    exec(f"{HELPERS}\ndef statement(game): return {source}", names)
    return names["statement"]


def naive(source):
    """The same statement on Python's own connectives."""
    return compiled(source.replace("~", "not "), **NAIVE)


@cache
def every_game(agents, skills, tasks, values, singleton_agents=False, singleton_tasks=False):
    """Straight from the definition of the domain, with no symmetry."""
    letters = "abcdef"[:skills]
    subsets = [[s for i, s in enumerate(letters) if mask >> i & 1] for mask in range(1, 2**skills)]
    held, needed = (
        [subset for subset in subsets if len(subset) == 1 or not singleton]
        for singleton in (singleton_agents, singleton_tasks)
    )
    return [
        h.Game(team, zip(needs, worth, strict=True), coalitions)
        for n in range(1, agents + 1)
        for team in product(held, repeat=n)
        for coalitions in range(1, n + 1)
        for m in range(1, tasks + 1)
        for needs in permutations(needed, m)
        for worth in product(values, repeat=m)
    ]


@cache
def every_problem(agents, items, values):
    """With all positive quotas, and submodular tables."""
    found = []
    for n, m in product(range(1, items + 1), range(1, agents + 1)):
        bundles = range(2**n)
        tables = [
            table
            for table in product([0], *[values] * (2**n - 1))
            if all(
                table[s] <= table[s | t] <= table[s] + table[t] - table[s & t]
                for s, t in product(bundles, repeat=2)
            )
        ]
        bidders = [
            h.Bidder(h.ValueTable(table), quota)
            for table in tables
            for quota in (*range(1, n), None)
        ]
        teams = product(bidders, repeat=m)
        found += [h.Problem("ABC"[:n], x) for x in teams if any(b.valuation.values[-1] for b in x)]
    return found


_naive = cache(naive)


def naive_holds(source, instance):
    return bool(_naive(source)(instance))
