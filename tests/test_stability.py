"""The notions of stability in every kind of game, against the certificate checker."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from hsgcheck.checking.registry import read_instance
from hsgcheck.concepts import notions
from hsgcheck.recheck import stability
from hsgcheck.recheck.certificate import check_certificate
from tests import user_models as m
from tests.support import brute, checked

STRATEGIC = (m.Machines, m.Bimatrix)
WITH_COALITIONS = ("additive", "symmetric-fractional", m.Anonymous, m.Mean, m.BestFriend, m.OnGraph)
GAMES = {
    **{
        getattr(model, "__name__", model): testing.games(model=model, max_agents=3)
        for model in (*STRATEGIC, *WITH_COALITIONS)
    },
    "few labels": testing.games(model="fractional", max_agents=4, coalitions=2),
    "skill": testing.games(max_agents=4),
    "shapley": testing.games(max_agents=4, sharing="shapley"),
    "equal-split": testing.games(max_agents=4, sharing="equal-split"),
}


def notions_of(model):
    return list(notions.IN_ANY_GAME if model in STRATEGIC else notions.NOTIONS)


def test_the_checker_knows_every_notion():
    assert set(stability.NOTIONS) == set(notions.NOTIONS)


@pytest.mark.parametrize("kind", GAMES)
@settings(max_examples=12)
@given(data=st.data())
def test_the_solvers_agree_with_the_definitions(kind, data):
    game = data.draw(GAMES[kind])
    reference, places = brute(game), game._rules.space.positions
    for notion in notions_of(getattr(game, "model", None)):
        stable = [x for x in game.outcomes() if reference.is_stable(places(x), notion)]
        solved = h.solve(game, stability=notion)
        assert list(solved.pure) == stable
        assert game.has_stable(notion) == bool(stable)
        assert solved.pure.profiles == sum(game.is_stable(x, notion) for x in game.profiles())
        assert solved.optimum.welfare == reference.optimum()
        if stable:
            assert solved.pure.worst.welfare == reference.worst_equilibrium_welfare(notion)
            assert solved.pure.best.welfare == reference.best_equilibrium_welfare(notion)
        for x in game.outcomes():
            if found := game.blocking(x, notion):
                assert reference._blocks(places(x), list(found.agents), places(found.after), notion)


@pytest.mark.parametrize("kind", GAMES)
@settings(max_examples=12)
@given(data=st.data())
def test_gaps_and_dynamics_agree_with_the_definitions(kind, data):
    game = data.draw(GAMES[kind])
    reference, space = brute(game), game._rules.space
    weights = [[data.draw(st.integers(1, 3)) for _ in space.options(i)] for i in space.agents]
    mixed = [[Fraction(weight, sum(row)) for weight in row] for row in weights]
    found = h.nash_gap(game, mixed)
    assert found.gap == reference.gap(mixed)
    assert list(found.utilities) == [reference.expected_utility(mixed, i) for i in space.agents]
    assert h.nash_gap(game, mixed, exact=False).gap == pytest.approx(float(found.gap), abs=1e-6)
    assert game.least_pure_gap == reference.least_pure_gap()
    assert game.max_utility == reference.max_utility()
    assert h.find_equilibrium(game).exists == reference.has_stable("nash")
    for rule in ("better", "best", "largest-gain"):
        path = h.dynamics(game, next(iter(game.outcomes())), rule)
        cycle = h.improvement_cycle(game, rule)
        assert game.converges(rule) == (not cycle)
        assert path.converged or cycle
        for shown in filter(None, (cycle, path.cycle)):
            assert reference.is_cycle(list(map(space.positions, shown)), 0, rule)


def statements(notion):
    def stable(game):
        return h.pure_equilibria(game, stability=notion)

    return {
        "exists": lambda game: game.has_stable(notion),
        "converges": lambda game: game.converges("better" if notion == "nash" else "best"),
        "is nash": lambda game: h.forall(stable(game), lambda x: game.is_stable(x)),
        "one is optimal": lambda game: h.exists(
            stable(game), lambda x: game.welfare(x) == h.optimum(game).welfare
        ),
        "none is optimal": lambda game: h.implies(
            h.exists(stable(game), lambda x: game.welfare(x) == h.optimum(game).welfare), False
        ),
        "all are equal": lambda game: (
            not stable(game) or stable(game).worst.welfare == stable(game).best.welfare
        ),
    }


DOMAINS = {
    "symmetric": {"model": "symmetric-additive", "agents": 3, "values": (-1, 0, 2)},
    "few labels": {"model": m.Mean, "agents": 3, "coalitions": 2, "values": (0, 1, 3)},
    "compares": {"model": m.BestFriend, "agents": 2, "values": (-1, 0, 1)},
    "graphs": {"model": m.OnGraph, "agents": 3, "values": (1, 2)},
    "costs": {"model": m.Machines, "agents": 2, "values": (0, 1, 2)},
    "shapley": {"sharing": "shapley", "agents": 2, "skills": 2, "tasks": 1, "values": (1,)},
}


@pytest.mark.parametrize("kind", DOMAINS)
@settings(max_examples=7)
@given(data=st.data())
def test_a_verdict_is_that_of_trying_every_game(kind, data):
    bounds = DOMAINS[kind]
    notion = data.draw(st.sampled_from(notions_of(bounds.get("model"))))
    statement = statements(notion)[data.draw(st.sampled_from(list(statements(notion))))]
    domain = h.Games(**bounds)
    listed = domain.configured(domain.settings("standard"))
    failing = [game for size in listed.sizes() for game in size.members if not statement(game)]
    result = checked(h.claim(domain)(statement), "standard")
    assert result.verdict == ("refuted" if failing else "verified")
    free = checked(h.claim(h.Games(**bounds | {"values": None}))(statement), "standard")
    assert free.verdict in (["refuted"] if failing else ["refuted", "verified"])
    if failing:
        assert listed.read(result.witness.instance) in failing


@pytest.mark.parametrize(
    ("model", "notion", "fewest"),
    [
        ("additive", "nash", 2),
        ("additive", "individual", 5),
        ("symmetric-additive", "core", 5),
        ("symmetric-fractional", "nash", 4),
        ("fractional", "individual", 5),
    ],
)
def test_known_smallest_games_without_a_stable_outcome(model, notion, fewest):
    found = h.search("stable-outcome-exists", model=model, stability=notion, agents=5, workers=1)
    assert (found.verdict, len(found.instance.agents)) == ("refuted", fewest)
    assert found.minimality.startswith("It is proved smallest")
    assert check_certificate(found.certificate).valid
    assert not read_instance(found.certificate["instance"]).has_stable(notion)


def test_symmetric_additive_games_have_a_nash_stable_partition():
    found = h.search("stable-outcome-exists", model="symmetric-additive", agents=4, workers=1)
    assert found.verdict == "verified"
    assert "all real values" in found.scope


def test_a_certificate_must_block_every_outcome():
    found = h.search("stable-outcome-exists", model="additive", agents=2, workers=1).certificate
    rows = found["where"]["blocked"]
    assert len(rows) == 2
    for where in ({"blocked": rows[:1]}, {"stability": "core"}, {"stability": "individual"}):
        assert not check_certificate(found | {"where": found["where"] | where}).valid
    assert not check_certificate(found | {"instance": found["instance"] | {"values": {}}}).valid


def test_a_deviation_must_fit_the_labels():
    values = {(i, j): -1 for i in range(3) for j in range(3) if i != j}
    crowded = h.ModelGame("additive", 3, values, coalitions=2)
    assert crowded.is_stable([0, 0, 1], "core")
    assert not h.ModelGame("additive", 3, values).is_stable([0, 0, 1], "core")


def test_a_notion_is_named_as_people_type_it():
    game = h.ModelGame(m.Machines, 2)
    assert game.has_stable(" Pareto ")
    assert h.ModelGame("additive", 2).has_stable("Strict core")
    with pytest.raises(h.InputError, match="core stability needs coalitions"):
        game.has_stable("core")
    with pytest.raises(h.InputError, match="individual"):
        game.has_stable("individal")
