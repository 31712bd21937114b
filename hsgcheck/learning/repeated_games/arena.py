"""Feeds the loop with random numbers, a stretch of rounds at a time, and sums up its scores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from functools import cache
from itertools import chain
from multiprocessing import parent_process
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import is_jitted

from hsgcheck.learning.noise import NoiseModel
from hsgcheck.learning.protocol import Setting
from hsgcheck.learning.repeated_games import loop
from hsgcheck.learning.repeated_games.populations import CompiledPopulation, ProtocolPopulation
from hsgcheck.learning.results import PerRun, Trace
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.solvers.arrays import skill_matrix, skill_pots
from hsgcheck.models.skill_games.solvers.deviations import mixed_deviations, pure_deviations
from hsgcheck.models.skill_games.solvers.gap import float_terms
from hsgcheck.runtime.deadlines import check_deadline

STRETCH_ENTRIES = 2**16  # small enough to stay in the processor's cache, and for a prompt Ctrl-C
MEMO_ENTRIES = 2**19

Arrays = tuple[np.ndarray, ...]


class Streams(NamedTuple):
    """Each is used up run after run, so results do not depend on how runs are batched."""

    first_labels: np.random.Generator
    labels: np.random.Generator
    noise: np.random.Generator
    learner: np.random.Generator


class Arena:
    def __init__(
        self,
        game: Game,
        players: CompiledPopulation | ProtocolPopulation,
        setting: Setting,
        noise_model: NoiseModel,
        deviation: float,
        streams: Streams,
    ) -> None:
        self.players, self.setting, self.streams = players, setting, streams
        self.deviation, self.game = deviation, _game_arrays(game)
        self.scratch = loop.scratch(setting.agents, setting.coalitions)
        kernels = players.learn, noise_model, pure_deviations.compiled, mixed_deviations.compiled
        if players.compiled and is_jitted(noise_model):
            self.loop, self.kernels = (
                loop.play.get_overload(loop.play.signatures[0]),
                _typed(kernels),
            )
        else:
            self.loop, self.kernels = loop.play.py_func, kernels
        self.stretch = max(STRETCH_ENTRIES // (setting.agents * (1 + players.draws)), 1)
        self.checkpoints = np.unique(np.geomspace(1, setting.rounds, 25).round().astype(np.int64))

    def play(self, runs: int, keep_trace: bool) -> tuple[PerRun, Trace | None]:
        fitting = self.stretch // (self.setting.rounds + self.setting.coalitions)
        batch = max(fitting, 1) if self.players.compiled else 1
        sizes = [min(batch, runs - done) for done in range(0, runs, batch)]
        draws: Iterator[Arrays] = chain.from_iterable(map(self._draws, sizes))
        # In a pool's worker the other cores are busy, and a short job has nothing to overlap.
        if not parent_process() and runs * self.setting.rounds > self.stretch:
            draws = _one_ahead(draws)
        batches = [self._play_batch(size, draws, keep_trace) for size in sizes]
        per_run, traces = zip(*batches, strict=True)
        return _joined(PerRun, per_run, 0), _joined(Trace, traces, 0) if keep_trace else None

    def _draws(self, runs: int) -> Iterator[Arrays]:
        agents, players, streams = self.setting.agents, self.players, self.streams
        for done in range(0, self.setting.rounds, self.stretch):
            shape = (runs, min(self.stretch, self.setting.rounds - done), agents)
            labels = (
                streams.labels.random(shape)
                if players.mixes
                else np.empty((runs, int(not done), agents))
            )
            if not done:
                labels[:, 0] = streams.first_labels.random((runs, agents))
            learner = (*shape, players.draws)
            yield (
                labels,
                streams.noise.standard_normal(shape),
                streams.learner.standard_normal(learner) if players.draws else np.empty(learner),
            )

    def _play_batch(
        self, runs: int, draws: Iterator[Arrays], keep_trace: bool
    ) -> tuple[PerRun, Trace | None]:
        setting, players = self.setting, self.players
        agents, rounds = setting.agents, setting.rounds
        states, labels = players.start(runs), np.zeros((runs, agents), np.uint64)
        history = np.zeros((runs, agents, setting.coalitions, 2))
        gains, covered = np.zeros((runs, agents)), np.ones(runs, bool)
        check_all = players.has_intervals and not players.compiled
        options = players.parameters, self.deviation, setting.max_utility, players.mixes, check_all
        endings = np.empty((2, runs))
        totals, first_stable = np.zeros((3, runs)), np.full(runs, np.inf)
        curve, traces = [], []
        for done in range(0, rounds, self.stretch):
            check_deadline()
            length = min(self.stretch, rounds - done)
            scores = np.empty((3, runs, length))
            details = np.empty((3, runs, length, agents if keep_trace else 0))
            self.loop(
                *self.kernels,
                self.game,
                self.scratch,
                options,
                next(draws),
                (states, labels, history, gains, covered),
                (scores, details, endings),
            )
            # A gap of exactly epsilon counts, whichever way it was rounded.
            stable = scores[loop.REALISED_GAP] <= setting.epsilon + setting.max_utility * 1e-12
            first = np.where(stable.any(axis=1), done + stable.argmax(axis=1) + 1, np.inf)
            first_stable = np.minimum(first_stable, first)
            marks = self.checkpoints[
                (done < self.checkpoints) & (self.checkpoints <= done + length)
            ]
            if len(marks):
                gaps = scores[loop.GAP, :, : marks[-1] - done]
                between = np.add.reduceat(gaps, [0, *(marks[:-1] - done)], axis=1)
                curve.append((between.cumsum(axis=1) + totals[loop.GAP, :, None]) / marks)
            totals += scores.sum(axis=2)
            if keep_trace:
                drawn = details[loop.LABEL].astype(np.int64)
                traces.append(Trace(scores[0], scores[1], scores[2], drawn, details[1], details[2]))
        per_run = PerRun(
            average_regret=totals[loop.GAP] / rounds,
            definition_2_regret=gains.max(axis=1) / rounds,
            realised_regret=totals[loop.REALISED_GAP] / rounds,
            average_welfare=totals[loop.WELFARE] / rounds,
            equilibrium_round=first_stable,
            covered=covered,
            final_gap=endings[loop.FINAL],
            frequency_gap=endings[loop.FREQUENCY],
            regret_curve=np.concatenate(curve, axis=1),
        )
        return per_run, _joined(Trace, traces, 1) if keep_trace else None


def _game_arrays(game: Game) -> Arrays:
    """The game in floating point and an empty memo of pure profiles, as the loop unpacks them."""
    structure, agents = game.structure, len(game.agents)
    scale = structure.skill_scale * game.whole_values[1]
    pots = {needs: pot / scale for needs, pot in skill_pots(game).items()}
    slots = 1 << (min((game.coalitions | 1) ** agents, MEMO_ENTRIES // agents) - 1).bit_length()
    return (
        skill_matrix(structure.agents, structure.skills),
        skill_matrix(list(pots), structure.skills),
        np.array(list(pots.values()), float),
        1 / np.maximum(np.arange(agents + 2), 1),
        *game.derived(float_terms),
        np.full((slots, agents), -1, np.int16),
        np.empty((slots, 2, agents)),
    )


@cache
def _typed(kernels: tuple[Any, ...]) -> tuple[Any, ...]:
    """The kernels' addresses, looked up once: numba would otherwise do so on every call."""
    pairs = zip(kernels, loop.KERNEL_SIGNATURES, strict=True)
    return tuple(types.CompileResultWAP(kernel.get_compile_result(sig)) for kernel, sig in pairs)


def _one_ahead(items: Iterator[Arrays]) -> Iterator[Arrays]:
    """Make each item on a second thread while the one before is in use."""
    item: Arrays | None = next(items)
    with ThreadPoolExecutor(1) as pool:
        while item is not None:
            coming = pool.submit(next, items, None)
            yield item
            item = coming.result()


def _joined(kind: Any, parts: Any, axis: int) -> Any:
    arrays = [np.concatenate([getattr(p, f.name) for p in parts], axis) for f in fields(kind)]
    for array in arrays:
        array.flags.writeable = False
    return kind(*arrays)
