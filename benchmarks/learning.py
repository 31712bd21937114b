"""UCB-NE with its Nash regret, at n=5 and q=5."""

from functools import partial

from benchmarks import numpy_peer
from benchmarks.timing import row, timed
from hsgcheck import random_game, simulate


def run() -> None:
    for rounds, runs, peer in ((50_000, 1, "NumPy, per round"), (500, 1000, "NumPy, batched")):
        pairs = []
        for seed in range(100, 105):
            game = random_game(5, 3, 10, 5, seed=seed)
            ours, result = timed(partial(simulate, game, rounds=rounds, runs=runs))
            theirs, regret = timed(partial(numpy_peer.ucb_ne, game, rounds, runs), repeats=2)
            assert runs == 1 or abs(regret / result.average_regret - 1) < 0.02
            pairs.append((ours, theirs))
        row(f"UCB-NE, {runs:,} x {rounds:,} rounds", peer, pairs)
