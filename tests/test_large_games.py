import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from hsgcheck.models.skill_games.solvers.crowds import Crowds
from hsgcheck.models.skill_games.solvers.optimum import _by_teams
from hsgcheck.models.skill_games.solvers.wandering import wander
from hsgcheck.runtime.deadlines import Deadline
from tests.support import brute, case


@given(testing.games(max_agents=6, max_skills=4))
def test_the_integer_program_agrees_with_brute_force(game):
    found = _by_teams(game, Deadline())
    assert found.complete
    assert found.welfare == game.welfare(found.profile) == brute(game).optimum()


def test_rounded_values_are_never_called_optimal_without_proof():
    game = h.Game([["a"], ["a"], ["b"]], [(["a"], 10**30), (["a", "b"], 1)], 3)
    found = _by_teams(game, Deadline())
    assert found.welfare <= h.optimum(game).welfare <= found.bound
    assert found.complete == (found.welfare == found.bound)


@given(testing.games(max_agents=5))
def test_one_equilibrium_or_a_proof_that_there_is_none(game):
    found, model = h.find_equilibrium(game), brute(game)
    assert found.exists == (model.least_pure_gap() == 0)
    for profile in filter(None, (found.profile, wander(Crowds(game, Deadline()), range(3)))):
        assert model.gap(list(profile)) == 0


@pytest.mark.parametrize("labels", [2, 5, 50])
def test_fifty_agents(labels):
    game = h.random_game(50, 5, 10, labels, seed=labels)
    solution = h.solve(game, time_limit=30)
    assert (solution.optimum.complete, solution.pure.complete) == (True, False)
    assert (
        game.welfare(solution.optimum.profile)
        == solution.optimum.welfare
        >= solution.pure.best.welfare
    )
    assert solution.price_of_anarchy is None
    assert [h.nash_gap(game, profile).gap for profile in solution.pure] == [0]


@given(testing.games(), st.data())
def test_the_gap_in_floats_is_near_the_exact_one(game, data):
    profile = data.draw(testing.mixed_profiles(game) | testing.profiles(game))
    exact, near = h.nash_gap(game, profile), h.nash_gap(game, profile, exact=False)
    assert near.gains == pytest.approx([float(gain) for gain in exact.gains], abs=1e-9)
    assert near.utilities == pytest.approx([float(u) for u in exact.utilities])


@pytest.mark.parametrize("strategy", [[0.5, 0.6], [1.5, -0.5], [math.nan, 1]])
def test_floats_do_not_let_a_bad_strategy_pass(strategy):
    with pytest.raises(h.InputError, match="agent 2"):
        h.nash_gap(case("chase"), np.array([[0.5, 0.5], strategy]), exact=False)


def test_another_tool_reads_every_payoff_back(cli):
    import pyspiel

    agents = [h.Agent({"a"}, 'say "hi" \\'), ["a", "b"], ["a", "b", "c"]]
    game = h.Game(agents, [(["a"], 1), (["a", "b"], "1/3"), (["a", "b", "c"], 7)], 3)
    h.save(game, "game.json")
    text = cli("export", "game.json", "--to", "nfg").out
    assert text == h.to_nfg(game)
    assert [Fraction(word) for word in text.split("}")[-1].split()[3:6]] == list(
        game.utilities([1, 0, 0])
    )
    theirs = pyspiel.load_nfg_game(text)
    for profile in game.profiles():
        state = theirs.new_initial_state()
        state.apply_actions(list(profile))
        assert state.returns() == pytest.approx([float(u) for u in game.utilities(profile)])


def test_conversions():
    game = case("chase")
    assert [m.tolist() for m in h.to_nashpy(game).payoff_matrices] == [
        [[0.25, 0], [0, 0.25]],
        [[0.75, 1], [1, 0.75]],
    ]
    with pytest.raises(h.InputError, match="limited"):
        h.to_nfg(h.random_game(50, 3, 3))
