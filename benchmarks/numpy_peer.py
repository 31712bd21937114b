"""What a NumPy user would write: the full payoff table, and UCB-NE as array operations."""

from collections.abc import Callable

import numpy as np

from hsgcheck import Game


def matrices(game: Game) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    holds = np.array([[s in agent.skills for s in game.skills] for agent in game.agents], float)
    needs = np.array([[s in task.skills for s in game.skills] for task in game.tasks], float)
    return holds, needs, needs * [[float(task.value) / len(task.skills)] for task in game.tasks]


def payoff_table(game: Game) -> np.ndarray:
    """utility[agent, x_1, ..., x_n], gathered from a table of the 2^n coalitions."""
    n, q = len(game.agents), game.coalitions
    holds, needs, pots = matrices(game)
    holders = (np.arange(2**n)[:, None] >> np.arange(n) & 1) @ holds
    performed = (holders == 0) @ needs.T == 0
    in_coalition = holds @ (performed @ pots / np.maximum(holders, 1)).T
    labels = np.indices((q,) * n, np.int8)
    table = np.empty(labels.shape)
    for agent in range(n):
        members = sum((labels[other] == labels[agent]) * np.int32(1 << other) for other in range(n))
        table[agent] = in_coalition[agent][members]
    return table


def gap_table(game: Game, table: np.ndarray) -> np.ndarray:
    gap = np.zeros(table.shape[1:])
    for agent in range(len(game.agents)):
        np.maximum(gap, table[agent].max(axis=agent, keepdims=True) - table[agent], out=gap)
    return gap


def count_equilibria(game: Game) -> int:
    return int((gap_table(game, payoff_table(game)) < 1e-9).sum())


Oracle = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def table_oracle(game: Game) -> Oracle:
    """Utilities and gaps of labels[run, agent], looked up among all q^n profiles."""
    table, n = payoff_table(game), len(game.agents)
    gaps, utilities = gap_table(game, table).ravel(), table.reshape(n, -1).T.copy()
    places = game.coalitions ** np.arange(n)[::-1]

    def look_up(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        profile = labels @ places
        return utilities[profile], gaps[profile]

    return look_up


def direct_oracle(game: Game) -> Oracle:
    """The same from Eq 1 each round, which needs no table and so serves any n."""
    holds, needs, pots = matrices(game)
    one_hot = np.eye(game.coalitions)

    def compute(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chosen = one_hot[labels]
        holders = (chosen.transpose(0, 2, 1) @ holds)[:, None] + (1 - chosen)[..., None] * holds[
            :, None
        ]
        paid = ((holders == 0) @ needs.T == 0) @ pots
        options = (paid / np.maximum(holders, 1) * holds[:, None]).sum(axis=3)
        utilities = (options * chosen).sum(axis=2)
        return utilities, (options.max(axis=2) - utilities).max(axis=1)

    return compute


def ucb_ne(game: Game, oracle: Callable[[Game], Oracle], rounds: int, runs: int) -> float:
    """Average regret at noise 0.1 and delta 0.1. One pass of the loop is one round of all runs."""
    n, q = len(game.agents), game.coalitions
    rng, consult = np.random.default_rng(0), oracle(game)
    bonus = np.sqrt(n**3 * np.log(4 * (n**2 + 1) * rounds / 0.1))
    plays, totals, upper = (
        np.zeros(runs * n * q),
        np.zeros(runs * n * q),
        np.full(runs * n * q, bonus),
    )
    rows = np.arange(runs * n).reshape(runs, n) * q
    labels, regret = rng.integers(q, size=(runs, n)), np.zeros(runs)
    for _ in range(rounds):
        played, (utilities, gaps) = rows + labels, consult(labels)
        regret += gaps
        plays[played] = count = plays[played] + 1
        totals[played] = total = totals[played] + utilities + rng.normal(0, 0.1, (runs, n))
        upper[played] = own = total / count + bonus / np.sqrt(count)
        best = upper.reshape(runs, n, q).argmax(axis=2)
        labels = np.where(upper[rows + best] - own > 1 / rounds, best, labels)
    return float(regret.mean() / rounds)
