"""A domain holds what it says, and its listing, its draws and `contains` agree."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from tests.statements import every_game, every_problem
from tests.support import brute, checked


def configured(domain):
    return domain.configured(domain.settings("quick"))


def listed(domain):
    return [member for size in configured(domain).sizes() for member in size.members]


@pytest.mark.parametrize(
    "bounds",
    [
        {},
        {"tasks": 1},
        {"tasks": 2, "singleton_agents": True},
        {"singleton_tasks": True},
        {"coalitions": 2},
        {"least_coalitions": 2, "values": [2]},
        {"agents": 1, "skills": 3, "tasks": 2},
    ],
)
def test_games_are_listed_once_each_and_contained(bounds):
    universe = {*every_game(2, 2, 3, (1, 2)), *every_game(1, 3, 2, (1, 2))}
    universe |= {*every_game(3, 1, 1, (1, 5))}
    domain = configured(h.Games(**{"agents": 2, "skills": 2, "values": [1, 2]} | bounds))
    assert Counter(listed(domain)) == Counter(filter(domain.contains, universe))
    if not bounds:
        assert set(listed(domain)) == set(every_game(2, 2, 3, (1, 2)))


@pytest.mark.parametrize(
    "game",
    [
        h.Game([["x"]], [(["x"], 1)]),
        h.Game([["a"]], [(["a"], 1), (["a"], 2)]),
        h.Game([["a"]], [(["a"], 0)]),
        h.Game([["a"]], []),
        h.Game([["a"]], [(["a"], 1)], coalitions=2),
        h.Game([h.Agent({"a"}, "Robot")], [(["a"], 1)]),
    ],
)
def test_what_is_never_listed_is_not_contained(game):
    assert not configured(h.Games()).contains(game)


@pytest.mark.parametrize(
    "bounds",
    [{}, {"quotas": "none"}, {"quotas": (1, 2)}, {"unit": True}, {"values": [1, 2]}, {"agents": 1}],
)
def test_problems_are_listed_once_each_and_contained(bounds):
    universe = every_problem(2, 2, (0, 1, 2))
    domain = configured(h.Problems(**{"items": 2, "quotas": "all", "values": [0, 1, 2]} | bounds))
    assert Counter(listed(domain)) == Counter(filter(domain.contains, universe))
    if not bounds:
        assert set(listed(domain)) == set(universe)


@pytest.mark.parametrize("family", ["additive", "budget-additive", "coverage"])
@pytest.mark.parametrize("unit", [False, True])
def test_each_family_of_valuations_contains_its_listing_and_no_more(family, unit):
    narrow = configured(h.Problems(agents=1, items=2, family=family, values=["1/2", 2], unit=unit))
    wide = listed(h.Problems(agents=1, items=2, family=family, values=[0, "1/2", 1, 2]))
    assert list(map(repr, filter(narrow.contains, wide))) == list(map(repr, listed(narrow)))


@pytest.mark.parametrize(
    "domain",
    [
        h.Games(agents=2, skills=2, values=[1], tasks=2),
        h.Games(agents=3, skills=2, values=[1, 2], coalitions=2, singleton_tasks=True, tasks=1),
        h.Problems(agents=2, items=2, quotas="all", values=[0, 1]),
    ],
)
def test_every_member_can_be_drawn(domain):
    rng, domain = np.random.default_rng(0), configured(domain)
    assert {domain.random_member(rng) for _ in range(6000)} == set(listed(domain))


@pytest.mark.parametrize(
    "domain",
    [
        h.Games(agents=4, skills=3, tasks=3, least_coalitions=2),
        h.Games(agents=3, skills=3, singleton_agents=True, singleton_tasks=True),
        h.Problems(agents=2, items=3, quotas=(1, 2), unit=True),
        h.Problems(agents=2, items=2, family="budget-additive", unit=True),
    ],
)
@given(data=st.data())
def test_what_is_drawn_is_contained(domain, data):
    domain = configured(domain)
    assert domain.contains(data.draw(domain.strategy()))
    assert domain.contains(domain.random_member(np.random.default_rng(data.draw(st.integers(0)))))


@given(testing.games(max_agents=4, unheld_skills=True), st.data())
def test_a_plain_game_offers_what_statements_use(game, data):
    profile, model = data.draw(testing.profiles(game)), brute(game)
    assert game.gap(profile) == model.gap(list(profile))
    assert game.least_pure_gap == model.least_pure_gap()


@given(testing.problems(max_items=3))
def test_a_plain_problem_offers_what_statements_use(problem):
    assert problem.worst_greedy() == brute(problem).worst_greedy()
    assert brute(problem).covers_allocations([list(map(list, x)) for x in problem.allocations()])


def test_an_order_that_cannot_matter_is_not_searched():
    def searched(statement):
        return checked(h.claim(h.Games(agents=3, skills=2), id="x")(statement)).checked

    def total(game):
        return sum(task.value for task in game.tasks)

    once = searched(lambda game: game.least_pure_gap >= 0)
    assert searched(lambda game: h.optimum(game).welfare <= 3 * total(game)) == once
    assert searched(lambda game: all(game.gap(x) >= 0 for x in game.partitions())) == once
    assert searched(lambda game: game.utility([0] * len(game.agents), 0) >= 0) > once


def test_too_many_orders_are_only_supported_unless_the_claim_asks(monkeypatch):
    def statement(game):
        return game.tasks[0].value > 0

    unasked = checked(h.claim(h.Games(agents=1, skills=3))(statement))
    assert (unasked.verdict, "up_to_renaming=True" in unasked.scope) == ("supported", True)
    asked = checked(h.claim(h.Games(agents=1, skills=3, up_to_renaming=True))(statement))
    assert (asked.verdict, "renamings spot-checked" in asked.scope) == ("verified", True)
    monkeypatch.setattr("hsgcheck.engines.renamings.RUNS_ON_RENAMINGS", 0)
    found = h.worst(lambda game: len(game.agents[0].skills), h.Games(agents=2), workers=1)
    assert (found.value, found.complete) == (3, False)


def test_asking_for_symmetry_is_spot_checked():
    @h.claim(h.Games(agents=3, skills=2, up_to_renaming=True))
    def needle_in_another_order(game):
        first, last = game.agents[0].skills, game.agents[-1].skills
        return len(first) <= len(last) or game.max_utility != 997

    assert checked(needle_in_another_order).verdict == "refuted"


def test_worst_and_search_range_over_every_task_count_and_order():
    domain = h.Games(agents=3, skills=2, values=[1])
    found = h.worst(lambda game: h.optimum(game).welfare, domain, workers=1)
    assert (found.value, found.complete) == (9, True)

    def surplus(game):
        return len(game.agents[0].skills) - len(game.agents[-1].skills)

    assert h.worst(surplus, h.Games(agents=2, skills=3), workers=1).value == 2
    found = h.search(lambda game: surplus(game) <= 0, agents=2, skills=2, count=5, workers=1)
    assert [surplus(game) for game in found.counterexamples] == [1, 1]
