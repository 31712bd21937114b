"""The engines against brute force, on statements that nobody chose."""

from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck.checking.evaluation import Evaluator
from hsgcheck.checking.registry import read_instance
from hsgcheck.symbolic.formulas import satisfied
from hsgcheck.symbolic.probe import Acyclic, Untraceable
from tests import statements as s
from tests.support import checked

GAMES = h.Games(agents=2, skills=2, tasks=2)
PROBLEMS = h.Problems(agents=2, items=2, quotas="all")
# Per model: its bounds, the values to list, a naive listing, and random statements and measures.
MODELS = {
    "games": (
        GAMES,
        (1, 3),
        lambda: s.every_game(2, 2, 2, (1, 3)),
        s.GAME_STATEMENTS,
        s.measures(s.GAME_NUMBERS, s.GAME_RATIOS),
    ),
    "problems": (
        PROBLEMS,
        (0, 1, 2),
        lambda: s.every_problem(2, 2, (0, 1, 2)),
        s.PROBLEM_STATEMENTS,
        s.measures(s.PROBLEM_NUMBERS),
    ),
}


def configured(domain, **changes):
    return domain.configured(domain.settings("quick") | changes)


def size(instance):
    if isinstance(instance, h.Game):
        return len(instance.agents), len(instance.skills), len(instance.tasks)
    return len(instance.items), len(instance.agents)


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_verdict_on_listed_values_is_that_of_brute_force(model, data):
    domain, values, listing, statements, _ = MODELS[model]
    source = data.draw(statements)
    failing = [instance for instance in listing() if not s.naive_holds(source, instance)]
    result = checked(h.claim(domain)(s.compiled(source)), values=values)
    if failing:
        assert result.verdict == "refuted"
        witness = read_instance(result.witness.instance)
        assert witness in failing
        if "It is proved smallest" in result.witness.minimality:
            assert size(witness) == min(map(size, failing))
    else:
        assert result.verdict == "verified" or "says nothing" in result.scope


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=15)
@given(data=st.data())
def test_a_verdict_on_all_values_agrees_with_brute_force(model, data):
    domain, _, listing, statements, _ = MODELS[model]
    source = data.draw(statements)
    result = checked(h.claim(domain)(s.compiled(source)))
    if result.verdict == "refuted":
        assert not s.naive_holds(source, read_instance(result.witness.instance))
    elif result.verdict != "supported":
        assert result.verdict == "verified" or "says nothing" in result.scope
        assert all(s.naive_holds(source, instance) for instance in listing())


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=12)
@given(data=st.data(), lowest=st.booleans())
def test_a_worst_case_is_that_of_brute_force(model, data, lowest):
    domain, values, listing, _, measures = MODELS[model]
    source = data.draw(measures)
    measure, plain, sign = s.compiled(source), s.naive(source), -1 if lowest else 1
    truth = max(sign * plain(instance) for instance in listing())

    listed = h.worst(measure, configured(domain, values=values), lowest=lowest, workers=1)
    assert (sign * listed.value, listed.complete, listed.attained) == (truth, True, True)
    assert plain(listed.instance) == listed.value

    free = h.worst(measure, domain, lowest=lowest, workers=1)
    assert free.complete
    assert sign * free.value >= truth
    shortfall = sign * (free.value - plain(free.instance))
    assert (shortfall == 0) == free.attained
    assert 0 <= shortfall <= max(abs(free.value), 1) * Fraction(1, 1000)


def is_inside(region, values):
    point = (1, *values)
    for wall in region:
        if isinstance(wall, Acyclic):
            edges = [(x, y) for x, y, needs in wall.edges if is_inside(needs, values)]
            if not networkx.is_directed_acyclic_graph(networkx.DiGraph(edges)):
                return False
        elif not satisfied(wall, point):
            return False
    return True


FAMILIES = [
    family for size in configured(h.Games(agents=3, skills=2)).families() for family in size.members
]


@settings(max_examples=500)
@given(st.data(), st.integers(0, 2**32))
def test_a_run_stands_for_its_whole_region_and_for_the_renamings_it_did_not_read(data, seed):
    source, family = data.draw(s.GAME_STATEMENTS), data.draw(st.sampled_from(FAMILIES))
    rng = np.random.default_rng(seed)
    grid = product(map(Fraction, (0, "1/2", 1, 2, 3, 7)), repeat=family.width)
    points = [values for values in grid if is_inside(family.constraints, values)]
    rng.shuffle(points)
    with suppress(Untraceable):
        run = Evaluator(s.compiled(source), h.Games()).explore(family, points[0])
        assert is_inside(run.probe.region, points[0])
        inside = (values for values in points if is_inside(run.region, values))
        for values in islice(inside, 25):
            assert s.naive_holds(source, family.instance(values)) == run.holds
        game = renamed(family.instance(points[0]), {"agents", "skills", "tasks"} - run.probe.read)
        assert s.naive_holds(source, game) == run.holds


def renamed(game, aspects):
    names = {"a": "b", "b": "a"} if "skills" in aspects else {"a": "a", "b": "b"}
    agents = [map(names.get, agent.skills) for agent in game.agents]
    tasks = [(map(names.get, task.skills), task.value) for task in game.tasks]
    return h.Game(
        agents[::-1] if "agents" in aspects else agents,
        tasks[::-1] if "tasks" in aspects else tasks,
        game.coalitions,
    )
