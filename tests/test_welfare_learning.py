import math

import numpy as np
import pytest
from scipy import stats

import hsgcheck as h
from hsgcheck.learning.noise import NOISE_MODELS
from hsgcheck.learning.repeated_allocation.market import AllocationSetting, Market
from hsgcheck.papers.swp import formulas
from tests.support import CASES, case


def always(allocation):
    class Fixed:
        def __init__(self, setting, rng):
            pass

        def allocation(self):
            return allocation

        def update(self, allocation, reward):
            pass

    return Fixed


def test_playing_the_optimum_has_no_regret_and_a_negative_alpha_regret():
    result = h.simulate(case("greedy-quota"), always([[2, 3], [0, 1]]), rounds=1000)
    assert result.regret == result.average_regret == 0
    assert result.alpha_regret == pytest.approx(-1000 * 1.75 / math.e)


def test_an_allocator_that_breaks_a_quota_is_named():
    with pytest.raises(h.InputError, match=r"round 1: agent 1 gets 3 items"):
        h.simulate(case("greedy-quota"), always([[0, 1, 2], []]))


@pytest.mark.parametrize("model", ["gaussian", "bernoulli"])
def test_a_sum_drawn_at_once_is_distributed_like_single_rounds(model):
    def means(one_by_one):
        setting, rng = (
            AllocationSetting(2, 4, (2, 2), 10**6, 1.0),
            np.random.default_rng(one_by_one),
        )
        market = Market(case("greedy-quota"), setting, NOISE_MODELS[model], 0.3, rng, one_by_one)
        return [round(market.play((1, 2), 20), 9) for _ in range(2000)]

    assert stats.ks_2samp(means(0), means(1), method="asymp").pvalue > 0.001


def test_explore_then_commit_agrees_with_round_by_round_play():
    play = {"rounds": 300, "runs": 300, "offline": "greedy", "plays": 5, "noise": 0.3}
    at_once, by_rounds = (h.simulate(case("greedy-quota"), trace=t, **play) for t in (False, True))
    assert by_rounds.trace.welfare.mean() == pytest.approx(by_rounds.average_welfare)
    assert stats.ttest_ind(at_once.per_run.regret, by_rounds.per_run.regret).pvalue > 0.001
    assert at_once.per_run.regret.std() > 0


def test_the_printed_and_the_practical_number_of_plays():
    problem, rounds = h.random_problem(2, 2), 10**18
    for eta, queries in (("printed", 4**8), ("practical", 6)):
        result = h.simulate(problem, rounds=rounds, eta=eta, noise_model="bernoulli")
        plays = (9 * rounds * 2) ** (2 / 3) * math.log(rounds) ** (1 / 3) / 2 / queries ** (2 / 3)
        assert (result.queries, result.plays) == (6, pytest.approx(plays))
        assert result.exploration_rounds == 6 * result.plays


def test_a_horizon_that_ends_during_exploration():
    result = h.simulate(case("greedy-quota"), rounds=7, plays=5, trace=True)
    assert (result.exploration_rounds, result.trace.owners.shape) == (7, (1, 7, 4))


def test_ucb_plays_the_highest_index():
    problem, rounds = h.random_problem(2, 2, quotas=(1, 2)), 400
    trace = h.simulate(problem, "ucb", rounds=rounds, width=0.1, trace=True).trace
    seen = {}
    for turn, (owners, reward) in enumerate(zip(trace.owners[0], trace.rewards[0], strict=True)):
        index = {
            a: np.mean(r) + 0.2 * math.sqrt(math.log(rounds) / len(r)) for a, r in seen.items()
        }
        if turn < len(list(problem.allocations())):
            assert tuple(owners) not in seen
        else:
            assert tuple(owners) == max(index, key=index.get)
        seen.setdefault(tuple(owners), []).append(reward)


def test_commands(cli):
    file = CASES / "greedy-quota.json"
    result = cli("simulate", file, "--rounds", "1e18", "--eta", "practical", "--json").json
    assert result["average_welfare"] + result["average_regret"] == pytest.approx(1.75)
    assert cli("allocate", file, "--json").json["welfare"] == "3/4"
    for bad in ("--learner ucb-ne", "--delta 0.1", "--eta many", "--learner ucb --rounds 1e18"):
        assert cli("simulate", file, *bad.split()).status == 2
    assert cli("gap", file, "--profile", "[0, 0]").status == 2


@pytest.mark.parametrize(
    ("agents", "items", "rounds"), [(1, 2, 100), (2, 2, 10**9), (3, 2, 10**15)]
)
def test_the_simulator_plays_as_often_as_the_papers_formulas_say(agents, items, rounds):
    delta, eta = formulas.printed_delta(agents, items), formulas.printed_eta(agents, items)
    result = h.simulate(h.random_problem(agents, items), rounds=rounds)
    assert result.plays == formulas.printed_plays(agents, rounds, float(delta), eta)
