"""What a NumPy user would write: the full payoff table, and UCB-NE as array operations."""

import numpy as np

from hsgcheck import Game


def payoff_table(game: Game) -> np.ndarray:
    """utility[agent, x_1, ..., x_n], gathered from a table of the 2^n coalitions."""
    n, q = len(game.agents), game.coalitions
    holds = np.array([[s in agent.skills for s in game.skills] for agent in game.agents], float)
    needs = np.array([[s in task.skills for s in game.skills] for task in game.tasks], float)
    pots = needs * [[float(task.value) / len(task.skills)] for task in game.tasks]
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


def ucb_ne(game: Game, rounds: int, runs: int, noise: float = 0.1, delta: float = 0.1) -> float:
    """Average regret, looked up in a table. One pass of the loop is one round of all runs."""
    n, q = len(game.agents), game.coalitions
    rng = np.random.default_rng(0)
    table = payoff_table(game)
    gaps, utilities = gap_table(game, table).ravel(), table.reshape(n, -1).T.copy()
    places = q ** np.arange(n)[::-1]
    bonus = np.sqrt(n**3 * np.log(4 * (n**2 + 1) * rounds / delta))
    plays, totals, upper = np.zeros(runs * n * q), np.zeros(runs * n * q), np.full(runs * n * q, bonus)
    rows = np.arange(runs * n).reshape(runs, n) * q
    labels, regret = rng.integers(q, size=(runs, n)), np.zeros(runs)
    for _ in range(rounds):
        profile, played = labels @ places, rows + labels
        regret += gaps[profile]
        plays[played] = count = plays[played] + 1
        totals[played] = total = totals[played] + utilities[profile] + rng.normal(0, noise, (runs, n))
        upper[played] = own = total / count + bonus / np.sqrt(count)
        best = upper.reshape(runs, n, q).argmax(axis=2)
        labels = np.where(upper[rows + best] - own > 1 / rounds, best, labels)
    return float(regret.mean() / rounds)
