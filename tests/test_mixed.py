from fractions import Fraction
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
import sympy
import z3
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from tests.support import CASES, brute, case


def up_to_labels(support, labels):
    return tuple(sorted(tuple(x in own for own in support) for x in range(labels)))


def support_of(profile):
    return tuple(tuple(x for x, p in enumerate(row) if p != 0) for row in profile)


def leads(game, profile, number=lambda u: u):
    """Per agent and label, Eq 2 by its definition."""
    model, agents, labels = brute(game), range(len(game.agents)), range(game.coalitions)
    return [
        [
            sum(
                number(model.utility(x, i)) * prod(profile[j][x[j]] for j in agents if j != i)
                for x in game.profiles()
                if x[i] == label
            )
            for label in labels
        ]
        for i in agents
    ]


def count_by_z3(game, support, most):
    profile = [
        [z3.Real(f"p{i}_{x}") if x in own else 0 for x in range(game.coalitions)]
        for i, own in enumerate(support)
    ]
    solver, variables = (
        z3.SolverFor("QF_NRA"),
        [profile[i][x] for i, own in enumerate(support) for x in own],
    )
    solver.set("timeout", 1000)
    solver.add(*(p > 0 for p in variables), *(sum(row) == 1 for row in profile))
    for own, paid in zip(support, leads(game, profile, z3.RealVal), strict=True):
        solver.add(*(paid[x] >= other for x in own for other in paid))
    for count in range(most):
        answer = solver.check()
        assume(answer != z3.unknown)  # the plain query can be far harder than the game
        if answer == z3.unsat:
            return count
        solver.add(z3.Or([p != solver.model()[p] for p in variables]))
    return most


@settings(max_examples=40)
@given(
    testing.games(max_agents=3, coalitions=2)
    | testing.games(min_agents=2, max_agents=2).map(lambda g: h.Game(g.agents, g.tasks, 3))
)
def test_supports_and_continua_agree_with_one_query_per_support(game):
    found, labels = h.mixed_equilibria(game), game.coalitions
    ours = {up_to_labels(entry.support, labels): entry.isolated for entry in found}
    assert found.complete
    assert len(ours) == len(found.supports)
    subsets = [s for size in range(1, labels + 1) for s in combinations(range(labels), size)]
    everything = {up_to_labels(s, labels): s for s in product(subsets, repeat=len(game.agents))}
    counts = {name: count_by_z3(game, support, 5) for name, support in everything.items()}
    assert ours == {name: count < 5 for name, count in counts.items() if count}


@settings(max_examples=25)
@given(st.sampled_from([(4, 2), (3, 3)]), st.integers(0, 10**6))
def test_every_point_is_an_exact_equilibrium_on_its_support(size, seed):
    game = h.random_game(size[0], 3, 4, size[1], seed=seed)
    found = h.mixed_equilibria(game)
    for entry in found:
        assert support_of(entry.exact) == entry.support
        assert np.min(entry.point) >= 0
        if all(isinstance(p, Fraction) for row in entry.exact for p in row):
            assert h.nash_gap(game, entry.exact).gap == 0
        else:
            close = [[Fraction(str(sympy.N(p, 60))) for p in row] for row in entry.exact]
            assert h.nash_gap(game, close).gap < Fraction(1, 10**50)
    assert (
        sum(max(map(len, entry.support)) == 1 for entry in found)
        == h.pure_equilibria(game).partitions
    )


@given(testing.games(min_agents=2, max_agents=2), st.integers(1, 4))
def test_nashpys_extreme_equilibria_span_the_same_supports(small, labels):
    game = h.Game(small.agents, small.tasks, labels)
    found = h.mixed_equilibria(game)
    ours = {up_to_labels(entry.support, labels) for entry in found}
    corners = list(map(support_of, found.extreme))
    assert {up_to_labels(corner, labels) for corner in corners} <= ours
    for entry in found:
        inside = [
            c
            for c in corners
            if all(set(a) <= set(b) for a, b in zip(c, entry.support, strict=True))
        ]
        assert all(
            {x for corner in inside for x in corner[i]} == set(entry.support[i]) for i in (0, 1)
        )


def test_an_irrational_equilibrium_is_exact(cli):
    mixed = cli("solve", CASES / "irrational.json", "--mixed", "--json").json["mixed"]
    (entry,) = (e for e in mixed["supports"] if e["support"] == [[0], [0, 1], [0, 1], [0, 1]])
    assert (mixed["complete"], entry["isolated"]) == (True, True)
    assert [row[1] for row in entry["point"]] == pytest.approx(
        [0, 0.3876275643, 0.3876275643, 0.3304791528]
    )
    table = leads(case("irrational"), sympy.sympify(entry["exact"]), sympy.Rational)
    assert [sympy.expand(a - b) == 0 for a, b in table] == [False, True, True, True]


def test_a_continuum_is_not_shown_as_points():
    found = h.mixed_equilibria(case("indifferent"))
    assert [entry.isolated for entry in found] == [True, True, False, False, False]


def test_a_degenerate_game_has_its_uniform_equilibrium():
    chase = case("chase")
    assert [entry.point for entry in h.mixed_equilibria(chase)] == [((0.5, 0.5),) * 2]
    found = h.mixed_equilibria(
        h.Game([*(a.skills for a in chase.agents), ["idle"]], chase.tasks, 3)
    )
    assert found.complete
    assert found.supports[-1].support == ((0, 1, 2),) * 3


def test_twins_have_two_pure_equilibria_and_a_mixed_one():
    found = h.mixed_equilibria(case("twins"))
    assert (found.complete, len(found.extreme)) == (True, 3)
    assert [entry.support for entry in found] == [((0,), (1,)), ((0, 1), (0, 1))]


def test_floats_would_miss_the_decimal_tie():
    assert any(max(map(len, e.support)) == 1 for e in h.mixed_equilibria(case("decimal-tie")))


@pytest.mark.parametrize("agents", [9, 50])
def test_a_hard_game_returns_marked_incomplete(cli, agents):
    h.save(h.random_game(agents, 5, 10, 4), "hard.json")
    found = cli("solve", "hard.json", "--mixed", "--time-limit", 1, "--json").json
    assert not found["mixed"]["complete"]
    assert found["mixed"]["supports"][-1]["exact"] == [["1/4"] * 4] * agents
