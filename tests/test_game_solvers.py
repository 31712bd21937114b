"""Each fast solver against brute force."""

import json
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck.concepts.dynamics import RULES
from hsgcheck.concepts.profiles import canonical
from hsgcheck.testing import games, mixed_profiles, profiles
from tests.support import CASES, brute, case

HUGE = st.sampled_from([1, 10**30, 10**30 + 1, Fraction(1, 3**50), 2**61, 2**62 - 1])
ANY_GAME = games(max_agents=5) | games(max_agents=4, values=HUGE)
EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("name", [name for name in EXPECTED if "pure" in EXPECTED[name]])
def test_known_answers(cli, name):
    found, expected = cli("solve", CASES / f"{name}.json", "--json").json, EXPECTED[name]
    assert found["pure"].items() >= (expected["pure"] | {"complete": True}).items()
    assert found["optimum"]["welfare"] == expected["optimum"]["welfare"]
    for price in ("price_of_anarchy", "price_of_stability"):
        assert found[price] == expected[price]


@given(ANY_GAME)
def test_solve_matches_brute_force(game):
    reference, solution = brute(game), h.solve(game)
    stable = [x for x in game.partitions() if reference.gap(list(x)) == 0]
    assert sorted(solution.pure) == sorted(stable)
    assert solution.pure.partitions == len(stable)
    assert solution.pure.profiles == sum(canonical(x) in stable for x in game.profiles())
    best = reference.optimum()
    assert solution.optimum.welfare == best == reference.welfare(solution.optimum.profile)
    assert game.max_utility == reference.max_utility()
    if stable:
        least, most = (pick(map(reference.welfare, stable)) for pick in (min, max))
        assert solution.price_of_anarchy == (best / least if least else math.inf)
        assert solution.price_of_stability == best / most
    else:
        assert solution.price_of_anarchy is solution.price_of_stability is None


@given(games(max_agents=4) | games(max_agents=3, values=HUGE), st.data())
def test_gap_matches_brute_force(game, data):
    profile = data.draw(
        profiles(game).map(list) | mixed_profiles(game).map(lambda m: [*map(list, m)])
    )
    reference, found = brute(game), h.nash_gap(game, profile)
    agents = range(len(game.agents))
    assert list(found.utilities) == [reference.expected_utility(profile, i) for i in agents]
    assert list(found.gains) == [reference.best_gain(profile, i) for i in agents]
    assert (found.gap, found.nash_conv) == (max(found.gains), sum(found.gains))


def test_fifty_equal_agents_do_not_overflow():
    game = h.Game([["a"]] * 50, [(["a"], 1)], 2)
    assert h.nash_gap(game, [0] * 50).gap == Fraction(49, 50)
    assert h.pure_equilibria(game).profiles == math.comb(50, 25)
    uniform = h.nash_gap(game, [["1/2", "1/2"]] * 50)
    assert (uniform.gap, sum(uniform.utilities)) == (0, 2 - Fraction(2, 2**50))


@given(games(max_agents=4), st.sampled_from(sorted(RULES)), st.sampled_from([0, "1/2"]), st.data())
def test_dynamics_end_at_an_equilibrium_or_a_cycle(game, rule, epsilon, data):
    path, reference = h.dynamics(game, data.draw(profiles(game)), rule, epsilon), brute(game)
    if path.converged:
        assert reference.gap(list(path.profiles[-1])) <= Fraction(epsilon)
    else:
        assert reference.is_cycle(path.cycle, epsilon, rule)


@pytest.mark.parametrize("rule", ["better", "best", "largest-gain"])
def test_the_chase_cycles_from_every_start(rule):
    chase = case("chase")
    assert all(len(h.dynamics(chase, x, rule).cycle) == 4 for x in chase.profiles())
    assert brute(chase).is_cycle(h.improvement_cycle(chase, rule), 0, rule)
    assert h.improvement_cycle(case("twins"), rule) == ()


def test_a_time_limit_marks_the_search_incomplete():
    game = h.Game([[f"s{i}"] for i in range(16)], [([f"s{i}"], 1) for i in range(16)])
    found = h.solve(game, time_limit=0.05)
    assert not found.pure.complete
    assert found.price_of_anarchy is None
