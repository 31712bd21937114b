"""Repeated play of any game, against brute force over `game.utility`."""

import json
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

import numpy as np
import pandas as pd
import pytest

import hsgcheck as h
from hsgcheck.learning.environment import RepeatedGameEnv
from hsgcheck.learning.repeated_games.populations import LEARNERS
from hsgcheck.testing import check_learner
from tests.support import ROOT, checked


class Roads(h.StrategicModel):
    """Costs, a welfare of its own, and unequal numbers of actions that are not integers."""

    costs = True

    def actions(self, agent):
        return ["bridge", ("ferry", 1), "tunnel"][: (2, 3, 1)[agent]]

    def payoff(self, agent, profile):
        return self.value(profile[agent]) * profile.count(profile[agent]) + agent

    def welfare(self, profile):
        return max(self.payoff(agent, profile) for agent in self.agents)


class Bids(h.StrategicModel):
    """Every payoff is negative, and an action is not its own position."""

    def actions(self, agent):
        return (2, 0, 1)

    def payoff(self, agent, profile):
        return -1 - self.value(agent) * (profile[agent] - profile[agent - 1] + agent) ** 2


class Egalitarian(h.CoalitionModel):
    signed = True

    def payoff(self, agent, coalition):
        return sum(self.value(other) for other in coalition) * (agent + 1)

    def welfare(self, partition):
        return min(self.payoff(agent, block) for block in partition for agent in block)


def taxed(task, own, others):
    """Not budget-balanced, and negative for a member who brings nothing."""
    return Fraction(len(task & own), 2 + len(others)) - Fraction(1, 7)


SKILLS = [["a"], ["a", "b"], ["b", "c"], ["a"]], [(["a", "b"], 3), (["a", "b", "c"], "7/2")]
LIKES = {(i, j): (3 * i + 5 * j) % 7 - 3 for i in range(4) for j in range(4) if i != j}
GAMES = {
    "shapley": h.Game(*SKILLS, 3, sharing="shapley"),
    "equal-split": h.Game(*SKILLS, 2, sharing="equal-split"),
    "function": h.Game(*SKILLS, 3, sharing=taxed),
    "fractional": h.ModelGame("fractional", 4, LIKES, coalitions=3),
    "one label": h.ModelGame("additive", 4, LIKES, coalitions=1),
    "own welfare": h.ModelGame(Egalitarian, 3, {0: 2, 1: "-1/3", 2: 1}),
    "roads": h.ModelGame(Roads, 3, {"bridge": 2, (("ferry", 1),): "7/2", "tunnel": 5}),
    "bids": h.ModelGame(Bids, 3, {0: 1, 1: "1/2", 2: 3}),
}
each_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def options(game):
    return [list(dict.fromkeys(column)) for column in zip(*game.profiles(), strict=True)]


def at(game, positions):
    return [own[place] for own, place in zip(options(game), positions, strict=True)]


def scored(game, strategies):
    """Each agent's gain, and the welfare."""
    choices, sign = options(game), -1 if game.costs else 1
    paid, welfare = [np.zeros(len(own)) for own in choices], 0
    for places in product(*(range(len(own)) for own in choices)):
        profile = [own[place] for own, place in zip(choices, places, strict=True)]
        chances = [own[place] for own, place in zip(strategies, places, strict=True)]
        welfare += prod(chances) and prod(chances) * game.welfare(profile)
        for agent, place in enumerate(places):
            if others := prod(chances[:agent] + chances[agent + 1 :]):
                paid[agent][place] += others * sign * game.utility(profile, agent)
    return [row.max() - row @ own for row, own in zip(paid, strategies, strict=True)], welfare


def surely(game, positions):
    return [np.eye(len(own))[place] for own, place in zip(options(game), positions, strict=True)]


class Wandering:
    """Draws a new mixed strategy each round, and logs it."""

    def __init__(self, setting, rng, log):
        self.labels, self.rng, self.log = setting.coalitions, rng, log[setting.agent]

    def strategy(self):
        self.log.append(self.rng.dirichlet([1] * self.labels))
        return self.log[-1]

    def update(self, label, reward):
        pass


@each_game
def test_mixed_play_is_scored_by_the_games_own_payoffs(game):
    log = [[] for _ in game.agents]
    result = h.simulate(game, partial(Wandering, log=log), rounds=4, trace=True)
    gains, welfares = zip(*(scored(game, x) for x in zip(*log, strict=True)), strict=True)
    assert result.trace.gap[0] == pytest.approx(np.max(gains[:4], axis=1))
    assert result.trace.welfare[0] == pytest.approx(welfares[:4])
    assert result.average_welfare == pytest.approx(np.mean(welfares[:4]))
    assert result.definition_2_regret == pytest.approx(np.mean(gains[:4], axis=0).max())
    assert result.final_gap == pytest.approx(max(gains[4]))
    frequencies = zip(*(surely(game, x) for x in result.trace.labels[0]), strict=True)
    often = [np.mean(own, axis=0) for own in frequencies]
    assert result.frequency_gap == pytest.approx(max(scored(game, often)[0]))


@each_game
def test_pure_play_is_scored_by_the_games_own_payoffs(game):
    result = h.simulate(game, "thompson", rounds=12, noise=0, trace=True)
    trace, sign = result.trace, -1 if game.costs else 1
    for turn, labels in list(enumerate(trace.labels[0]))[1:]:
        gains, welfare = scored(game, surely(game, labels))
        assert trace.gap[0, turn] == trace.realised_gap[0, turn] == pytest.approx(max(gains))
        assert trace.welfare[0, turn] == pytest.approx(welfare)
        assert trace.utilities[0, turn] == pytest.approx(game.utilities(at(game, labels)))
    payoffs = [sign * u for profile in game.profiles() for u in game.utilities(profile)]
    assert result.reward_shift == pytest.approx(max(0, -min(payoffs)))
    assert result.max_utility == pytest.approx(max(payoffs) + result.reward_shift)
    assert trace.rewards == pytest.approx(sign * trace.utilities + result.reward_shift)


@pytest.mark.parametrize("learner", sorted(LEARNERS.keys() - {"uniform", "turn-taking", "ucb-ne"}))
def test_learners_lower_their_costs(learner):
    """Whatever agent 0 does, agent 1 pays least on the ferry."""
    game = h.ModelGame(Roads, 3, {"bridge": 4, (("ferry", 1),): 1, "tunnel": 9})
    labels = h.simulate(game, learner, rounds=400, trace=True).trace.labels[0]
    assert np.mean(labels[200:, 1] == 1) > 0.5


@pytest.mark.parametrize("sharing", ["shapley", "equal-split", taxed])
@pytest.mark.parametrize("in_worker", [False, True])
def test_mixed_equilibria_honour_the_sharing_rule(sharing, in_worker, monkeypatch):
    if in_worker:
        monkeypatch.setattr("hsgcheck.models.skill_games.solvers.support_solver.EASY_VALUE", 0)
    game = h.Game(SKILLS[0][:3], [*SKILLS[1], (["b"], 2)], 2, sharing=sharing)
    found = h.mixed_equilibria(game)
    assert found.complete
    assert all(max(scored(game, entry.point)[0]) < 1e-9 for entry in found)
    pure = [entry for entry in found if all(len(own) == 1 for own in entry.support)]
    stable = [x for x in game.partitions() if max(scored(game, surely(game, x))[0]) == 0]
    assert len(pure) == len(stable)


@pytest.mark.parametrize("sharing", ["shapley", "equal-split", taxed])
@pytest.mark.parametrize("seed", range(4))
def test_the_highest_utility_and_extreme_equilibria_honour_the_sharing_rule(sharing, seed):
    game = h.random_game(4, 2, 3, 1 + seed % 3, sharing=sharing, seed=seed)
    assert game.max_utility == max(max(game.utilities(x)) for x in game.profiles())
    pair = h.mrta_game(2, 3, 3, sharing=sharing, seed=seed)
    extreme = h.mixed_equilibria(pair).extreme
    assert extreme
    assert all(max(scored(pair, np.array(x, float))[0]) < 1e-9 for x in extreme)


@each_game
def test_the_environment_pays_as_simulate_does(game):
    trace = h.simulate(game, "uniform", rounds=4, noise=0, trace=True).trace
    env = RepeatedGameEnv(game, noise=0)
    env.reset(seed=0)
    assert [env.action_space(agent).n for agent in env.agents] == list(map(len, options(game)))
    for labels, rewards in zip(trace.labels[0], trace.rewards[0], strict=True):
        _, paid, _, _, infos = env.step(dict(zip(env.agents, labels, strict=True)))
        assert list(paid.values()) == pytest.approx(rewards)
        gains = [info["gain"] for info in infos.values()]
        assert gains == pytest.approx(scored(game, surely(game, labels))[0])
    with pytest.raises(h.InputError, match="action of agent_0"):
        env.step(dict.fromkeys(env.agents, -1))


@each_game
def test_the_export_has_the_games_own_payoffs(game):
    header, rows = h.to_nfg(game).split("\n\n")
    assert header.endswith(f"{{ {' '.join(str(len(own)) for own in options(game))} }}")
    assert ("costs negated" in header) == game.costs
    profiles = sorted(game.profiles(), key=lambda x: list(map(list.index, options(game), x))[::-1])
    expected = [-u if game.costs else u for x in profiles for u in game.utilities(x)]
    assert list(map(Fraction, rows.split())) == expected


def test_nashpy_gets_unequal_actions_the_right_way_round():
    first, second = h.to_nashpy(h.ModelGame(Roads, 2, {"bridge": 2, "tunnel": 5})).payoff_matrices
    assert first.tolist() == [[-4, -2, -2], [0, 0, 0]]
    assert second.tolist() == [[-5, -1, -6], [-3, -1, -6]]


@pytest.mark.parametrize("name", ["shapley", "fractional", "own welfare", "roads", "bids"])
def test_a_saved_game_plays_the_same_without_its_code(cli, name):
    h.save(GAMES[name], "game.json")
    command = "simulate", "game.json", "--learner", "eps-greedy", "--rounds", 30
    found, expected = cli(*command, "--json").json, h.simulate(GAMES[name], "eps-greedy", rounds=30)
    assert found["average_regret"] == expected.average_regret
    assert found["average_welfare"] == expected.average_welfare
    uniform = [np.ones(len(own)) / len(own) for own in options(GAMES[name])]
    gains, welfare = scored(GAMES[name], uniform)
    text = cli(*command).out
    assert f"(uniform play: {abs(round(max(gains), 12)):.4g})" in text
    assert f"(uniform play: {welfare:.4g})" in text
    assert cli("export", "game.json").out == h.to_nfg(GAMES[name])


CONGESTION = ROOT / "examples/models/congestion.py"
BARE = {"kind": "model", "model": "Congestion", "agents": 2, "values": {"1,1": 1, "2,2": 3}}


def test_commands_take_a_model_whose_file_has_no_table(cli, tmp_path):
    (tmp_path / "bare.json").write_text(json.dumps(BARE))
    model = "--model", f"{CONGESTION}:Congestion"
    played = cli("simulate", "bare.json", *model, "--learner", "uniform", "--json").json
    assert (played["average_welfare"], played["reward_shift"]) == (6, 6)
    assert cli("export", "bare.json", *model).out.endswith("-2 -2\n-3 -1\n-1 -3\n-6 -6\n")
    assert cli("simulate", "bare.json").status == 2


def test_a_sweep_goes_on_past_a_game_that_cannot_be_played(tmp_path):
    (tmp_path / "bare.json").write_text(json.dumps(BARE))
    h.save(h.random_game(17, 2, 2, sharing="shapley"), tmp_path / "large.json")
    spec = {
        "kind": "sweep",
        "instances": [str(tmp_path / name) for name in ("large.json", "bare.json")],
        "generate": {"recipe": "mrta", "agents": 4, "sharing": "shapley"},
        "learners": ["thompson"],
    }
    done = h.sweep(spec, tmp_path / "out", code=CONGESTION, workers=1)
    large, bare, generated = pd.read_csv(done.table).itertuples()
    assert "limited to" in large.error
    assert 4 <= bare.average_welfare < 5
    expected = h.simulate(h.mrta_game(4, sharing="shapley"), "thompson").average_regret
    assert generated.average_regret == pytest.approx(expected)


def test_claims_about_runs_take_any_model():
    def claimed(model):
        runs = h.Runs(h.Games(model=model, agents=3), "uniform", rounds=5, runs=30, epsilon=1)

        @h.claim(runs)
        def uniform_play_is_stable(run):
            return run.epsilon == 1 and run.average_regret <= 1e-9

        return checked(uniform_play_is_stable).verdict

    assert (claimed("fractional"), claimed(Bids)) == ("supported", "contradicted")


def test_a_share_of_the_optimum_is_inverted_for_costs(tmp_path):
    def passes(game, share):
        settings = {"only": "welfare-share", "raises": False, "out": tmp_path, "rounds": 5}
        return check_learner("uniform", domain=[game], welfare_share=share, **settings).passed

    roads = GAMES["roads"]
    share = h.optimum(roads).welfare / h.simulate(roads, "uniform").average_welfare
    assert passes(roads, share - 0.01)
    assert not passes(roads, share + 0.01)
    with pytest.raises(h.InputError, match="welfare share"):
        passes(GAMES["bids"], 0.5)


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        (GAMES["roads"], {"learner": "turn-taking"}, "same number of actions"),
        (GAMES["bids"], {"max_utility": 1}, "after the shift"),
        (h.ModelGame("additive", 2, {(0, 1): -(10**200)}), {}, "must be within"),
        (h.random_game(17, 2, 2, sharing="shapley"), {}, "all its payoffs"),
        (h.ModelGame(Egalitarian, 8), {}, "all its profiles"),
    ],
)
def test_what_cannot_be_played_is_refused(game, settings, message):
    with pytest.raises(h.InputError, match=message):
        h.simulate(game, **settings)
