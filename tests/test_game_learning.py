import csv
import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck.learning.noise import NOISE_MODELS
from hsgcheck.recheck.estimates import algorithm_2
from hsgcheck.testing import games, mixed_profiles
from tests.support import CASES, brute, case


class Fixed:
    def __init__(self, setting, rng, profile):
        self.chances = profile[setting.agent]

    def strategy(self):
        return self.chances

    def update(self, label, reward):
        pass


@settings(max_examples=25)
@given(games(max_agents=4), st.sampled_from(["1/1000", "1/2", 1]), st.integers(0, 9))
def test_ucb_ne_follows_the_printed_algorithms(game, epsilon, seed):
    rounds, n, q = 30, len(game.agents), game.coalitions
    trace = h.simulate(game, rounds=rounds, epsilon=epsilon, seed=seed, trace=True).trace
    labels, rewards, reference = trace.labels[0], trace.rewards[0], brute(game)
    last = min(math.ceil(n * game.max_utility / Fraction(epsilon)), 1000)
    first_bonus = math.sqrt(n**3 * math.log(4 * (n**2 + 1) * rounds / 0.1))
    plays, totals = np.zeros((n, q)), np.zeros((n, q))
    for turn in range(rounds - 1):
        plays[range(n), labels[turn]] += 1
        totals[range(n), labels[turn]] += rewards[turn]
        counts = np.maximum(plays, 1)
        estimates = (totals / counts + first_bonus / np.sqrt(counts)).tolist()
        following = algorithm_2(estimates, labels[turn].tolist(), epsilon, last)[0]
        assert labels[turn + 1].tolist() == following
        assert trace.gap[0, turn + 1] == pytest.approx(reference.gap(following), abs=1e-9)
        assert trace.welfare[0, turn + 1] == pytest.approx(reference.welfare(following))


@given(games(max_agents=4), st.data())
def test_the_regret_of_mixed_play_is_its_exact_gap(game, data):
    profile = data.draw(mixed_profiles(game))
    result, exact = (
        h.simulate(game, partial(Fixed, profile=profile), rounds=3),
        h.nash_gap(game, profile),
    )
    assert result.average_regret == pytest.approx(float(exact.gap), abs=1e-9)
    assert result.average_welfare == pytest.approx(float(sum(exact.utilities)))


@pytest.mark.parametrize("learner", [h.UcbNe, h.EpsilonGreedy])
def test_the_protocol_and_the_compiled_loop_agree(learner):
    play = partial(h.simulate, case("example-1"), rounds=150, runs=2, seed=3, trace=True)
    compiled, protocol = play(learner), play(lambda setting, rng: learner(setting, rng))
    assert np.array_equal(compiled.trace.labels, protocol.trace.labels)
    assert compiled.average_regret == pytest.approx(protocol.average_regret)


def test_known_regrets():
    chase = h.simulate(case("chase"), rounds=1000, runs=3)
    assert chase.average_regret == pytest.approx(999 / 4000)
    assert (chase.reached_equilibrium, chase.time_to_equilibrium, chase.coverage) == (0, None, 1)
    assert h.simulate(case("twins"), noise=0, first=0).average_regret == 0.5
    uniform = h.simulate(case("chase"), "uniform")
    assert (uniform.average_regret, uniform.realised_regret) == (0, 0.25)


@pytest.mark.parametrize("learner", ["ucb-ne", "eps-greedy", "thompson"])
def test_twins_learn_to_part(learner):
    assert h.simulate(case("twins"), learner, rounds=20_000, runs=4).average_welfare > 1.85


def test_seeds_replay_and_runs_differ():
    def regrets(runs, seed):
        result = h.simulate(case("twins"), "thompson", runs=runs, seed=seed)
        return result.per_run.average_regret.tolist()

    assert regrets(300, 1)[:3] == regrets(3, 1) != regrets(3, 2)
    assert len(set(regrets(30, 1))) > 10


@pytest.mark.parametrize("name", sorted(NOISE_MODELS))
def test_noise_models_keep_the_mean_or_the_range(name):
    play = {"rounds": 20_000, "noise": 0.3, "noise_model": name, "trace": True}
    trace = h.simulate(case("chase"), "uniform", **play).trace
    bias = np.abs((trace.rewards - trace.utilities).mean(axis=1)).max()
    assert (bias < 0.015) == (name != "clipped")
    assert (trace.rewards.min() >= 0 and trace.rewards.max() <= 1) == (name != "gaussian")


@pytest.mark.parametrize("chances", [[0.5, 0.4], [2, -1], [math.nan, 1], [1]])
def test_a_bad_strategy_names_agent_and_round(chances):
    with pytest.raises(h.InputError, match="agent 2, round 1"):
        h.simulate(case("chase"), partial(Fixed, profile=[[1, 0], chances]))


def test_the_command_writes_a_trace_and_never_replaces_one(cli, tmp_path):
    command = ["simulate", CASES / "twins.json", "--rounds", 20, "--runs", 2, "--trace", "t.csv"]
    regret = cli(*command, "--json").json["average_regret"]
    text = (tmp_path / "t.csv").read_text()
    rows = list(csv.DictReader(text.splitlines()))
    assert np.mean([float(row["gap"]) for row in rows]) == pytest.approx(regret)
    assert len(rows) == 40
    assert cli(*command, "--seed", 1).status == 2
    assert (tmp_path / "t.csv").read_text() == text


@pytest.mark.parametrize(
    "options",
    [
        "--rounds 0",
        "--noise -1",
        "--delta 2",
        "--learner ucb",
        "--decay 0.5",
        "--first 7",
        "--seed -1",
    ],
)
def test_the_command_refuses_bad_options(cli, options):
    assert cli("simulate", CASES / "twins.json", *options.split()).status == 2
