"""UCB-NE with its Nash regret, at n=5 and q=5. The peer's regret must agree with ours."""

from functools import partial

from benchmarks import numpy_peer
from benchmarks.timing import row, timed
from hsgcheck import random_game, simulate

ORACLES = {"Eq 1 each round": numpy_peer.direct_oracle, "table of gaps": numpy_peer.table_oracle}


def run() -> None:
    games = [random_game(5, 3, 10, 5, seed=seed) for seed in range(100, 103)]
    for rounds, runs in ((200_000, 1), (500, 1000)):
        ours = [timed(partial(simulate, game, rounds=rounds, runs=runs)) for game in games]
        for name, oracle in ORACLES.items():
            pairs = []
            for game, (seconds, result) in zip(games, ours, strict=True):
                peer = partial(numpy_peer.ucb_ne, game, oracle, rounds, runs)
                theirs, regret = timed(peer, repeats=1 if runs == 1 else 3)
                assert abs(regret / result.average_regret - 1) < 0.1
                pairs.append((seconds, theirs))
            row(f"UCB-NE, {runs:,} x {rounds:,} rounds", f"NumPy, {name}", pairs)
