"""Figure 3 and the conclusion: UCB-NE against ε-greedy and Thompson sampling."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hsgcheck import (
    Constant,
    Experiments,
    Game,
    Plot,
    Table,
    Truth,
    by_effort,
    mrta_game,
    optimum,
    simulate,
)
from hsgcheck.authoring import Evidence, Findings, failure_interval
from hsgcheck.papers.hsg import paper_claim
from hsgcheck.papers.hsg.measurements import LEARNER_NAMES, Options, mean_series
from hsgcheck.papers.hsg.sensitivity import OPEN_CHOICES, SETTING, seeds_of

RIVALS = ("ucb-ne", "eps-greedy", "thompson")
UCB_CHOICES: dict[str, Options] = {
    "random ties": {"ties": "random"},
    "a common first label": {"first": 0},
    "the bonus times u_max": {"scaled": True},
}
REGRET = "Regret is the gap of the profiles drawn, so that all three are scored alike."


def scores(
    game: Game, seed: int | np.random.Generator, noise_model: str = "gaussian", **ucb: Any
) -> np.ndarray:
    """Per learner, minus its regret and its welfare: more is better in both."""
    results = (
        simulate(
            game, name, seed=seed, noise_model=noise_model, **(ucb if name == "ucb-ne" else {})
        )
        for name in RIVALS
    )
    return np.array([(-result.realised_regret, result.average_welfare) for result in results])


def leads(table: np.ndarray) -> bool:
    return bool((table[0] > table[1:]).all())


def ranks_first(comparison: str, rng: np.random.Generator, *, unit_values: bool = False) -> Truth:
    return leads(scores(mrta_game(5, 3, 2, unit_values=unit_values, seed=rng), rng))


def by_round(found: Findings) -> Iterator[Evidence]:
    seeds, marks = seeds_of(found, by_effort(10, 100, 1000)), np.arange(20, 501, 20)
    games = [mrta_game(5, 3, 2, seed=seed) for seed in seeds]
    regrets, welfares, ends = [], [], []
    for learner, name in LEARNER_NAMES.items():
        traces = [
            simulate(g, learner, seed=s, trace=True).trace
            for g, s in zip(games, seeds, strict=True)
        ]
        so_far = np.array([(t.realised_gap[0], t.welfare[0]) for t in traces if t]).cumsum(axis=2)
        means = so_far[:, :, marks - 1] / marks
        regrets.append(mean_series(name, marks.tolist(), means[:, 0]))
        welfares.append(mean_series(name, marks.tolist(), means[:, 1]))
        ends.append(means[:, :, -1] * (-1, 1))
    best = [[float(optimum(game).welfare)] * len(marks) for game in games]
    welfares.append(mean_series("optimum", marks.tolist(), best, "bound"))
    wins = sum(map(leads, np.array(ends[:3]).transpose(1, 0, 2)))
    low, high = failure_interval(wins, len(games))
    share = f"{wins} of {len(games)} (95% interval {low:.0%} to {high:.0%})"
    yield Constant("Random games with this ranking", "the one shown", share)
    title = f"n = 5, k = 3, m = 2: {len(games)} games, 95% bands"
    yield Plot(title, "round", "average regret of the profiles drawn", regrets)
    yield Plot(title, "round", "average welfare", welfares)


one_game = paper_claim(
    Experiments(["ranking"], runs=by_effort(20, 20, 200)),
    id="hsg.figure-3",
    title="On one game, UCB-NE has the least regret and the most welfare",
    statement="On a game with $n = 5$, $k = 3$ and $m = 2$, over $T = 500$ rounds, UCB-NE has less "
    "regret and more welfare than ε-greedy and Thompson sampling.",
    source="Figure 3",
    reading="The game is not published, so this counts random ones with that ranking. "
    f"{SETTING} {REGRET}",
    underspecified=True,
    measure=by_round,
)(ranks_first)


def under_other_choices(found: Findings) -> Iterator[Evidence]:
    settings: dict[str, tuple[Options, Options]] = {
        name: (game, {}) for name, game in OPEN_CHOICES.items()
    }
    settings |= {f"durations, q = 5, {name}": ({}, play) for name, play in UCB_CHOICES.items()}
    settings["durations, q = 5, clipped noise"] = {}, {"noise_model": "clipped"}
    seeds, rows, leading = seeds_of(found, by_effort(5, 50, 500)), [], []
    for name, (game, play) in settings.items():
        tables = np.array([scores(mrta_game(5, 3, 2, **game, seed=s), s, **play) for s in seeds])
        means = tables.mean(axis=0)
        cells = (" / ".join(f"{abs(mean):.3g}" for mean in column) for column in means.T)
        rows.append([name, *cells, f"{np.mean(list(map(leads, tables))):.0%}"])
        if leads(means):
            leading.append(name)
    yield Constant(
        "Settings in which UCB-NE leads in both means",
        "",
        "; ".join(leading) or f"none of {len(rows)}",
    )
    columns = ["Setting", "Regret", "Welfare", "Games that it leads"]
    yield Table(f"UCB-NE / ε-greedy / Thompson, over {len(seeds)} games", columns, rows)


in_general = paper_claim(
    Experiments(["ranking"], runs=by_effort(20, 20, 200)),
    id="hsg.outperforms-baselines",
    title="UCB-NE outperforms the baselines",
    statement="UCB-NE consistently has less regret and more welfare than both ε-greedy and "
    "Thompson sampling.",
    source="Introduction and conclusion",
    reading="The paper's games, values and q are not published, so the table varies them, at the "
    f"size of Figure 3. {REGRET}",
    underspecified=True,
    measure=under_other_choices,
)(ranks_first)

on_random_games = paper_claim(
    Experiments(["ranking"], runs=by_effort(600, 800, 3000)),
    id="hsg.outperforms-baselines.random-games",
    title="On most random games of one kind, UCB-NE outperforms both baselines",
    statement="On at least half of the random games with $n = 5$, $k = 3$ and $m = 2$, UCB-NE has "
    "less regret and more welfare than both ε-greedy and Thompson sampling.",
    source="Figure 3",
    origin="extension",
    reading=f"{SETTING} {REGRET} The verdict is for this setting alone.",
)(ranks_first)
