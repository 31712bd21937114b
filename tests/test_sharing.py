"""A sharing rule is part of a skill game."""

from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from hsgcheck.recheck.certificate import check_certificate
from tests.support import brute

AGENTS, TASKS = [["a", "b"], ["a"], ["c"]], [(["a", "b"], 6)]


@pytest.mark.parametrize(
    ("rule", "utilities"),
    [
        (None, (Fraction(9, 2), Fraction(3, 2), 0)),
        ("equal-split", (3, 3, 0)),
        ("Shapley", (6, 0, 0)),
    ],
)
def test_the_rules_differ(rule, utilities, tmp_path):
    game = h.Game(AGENTS, TASKS, sharing=rule)
    assert game.utilities([0, 0, 0]) == utilities
    h.save(game, tmp_path / "game.json")
    assert h.load(tmp_path / "game.json") == game
    assert (game == h.Game(AGENTS, TASKS)) == (rule is None)


@settings(max_examples=25)
@given(testing.games(max_agents=4, sharing="shapley"))
def test_the_shapley_value_is_the_mean_contribution(game):
    def worth(agents):
        held = {skill for i in agents for skill in game.agents[i].skills}
        return sum(task.value for task in game.tasks if held >= set(task.skills))

    everyone = range(len(game.agents))
    orders = list(permutations(everyone))
    for agent in everyone:
        before = [order[: order.index(agent)] for order in orders]
        total = sum(worth([*others, agent]) - worth(others) for others in before)
        assert game.utility([0] * len(everyone), agent) == Fraction(total) / len(orders)


@settings(max_examples=25)
@given(st.sampled_from(["shapley", "equal-split"]).flatmap(lambda r: testing.games(sharing=r)))
def test_the_checker_has_the_same_rules(game):
    reference = brute(game)
    for x in game.partitions():
        assert list(game.utilities(x)) == [reference.utility(x, i) for i in range(len(x))]
        assert game.welfare(x) == reference.welfare(x)


def test_welfare_is_the_sum_of_the_utilities_under_any_rule():
    game = h.Game(AGENTS, TASKS, sharing=lambda task, own, others: 1)
    assert game.welfare([0, 0, 0]) == h.optimum(game).welfare == 18


def test_a_search_records_its_rule():
    found = h.search("stable-outcome-exists", sharing="equal-split", agents=3, skills=2, workers=1)
    assert "sharing by equal-split" in check_certificate(found.certificate).reason
    assert not found.instance.has_stable()


def test_shapley_games_have_a_potential():
    found = h.search("better-response-converges", sharing="shapley", agents=3, skills=2, workers=1)
    assert found.verdict == "verified"
