"""Repeated play with bandit feedback, scored against the game's true utilities."""

from dataclasses import fields
from fractions import Fraction
from functools import singledispatch
from typing import Any

import numpy as np
from numba.extending import is_jitted

from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_fraction, to_whole
from hsgcheck.games.deviations import mixed_deviations, pure_deviations
from hsgcheck.games.model import Game
from hsgcheck.learning import loop
from hsgcheck.learning.compiled import STRATEGY
from hsgcheck.learning.noise import NOISE_MODELS, NoiseModel
from hsgcheck.learning.options import choice, real
from hsgcheck.learning.populations import population
from hsgcheck.learning.protocol import LearnerFactory, Setting
from hsgcheck.learning.referee import Referee
from hsgcheck.learning.results import PerRun, Simulation, Trace

MAX_ROUNDS, MAX_RUNS, MAX_TRACE_ENTRIES = 10**10, 10**6, 2 * 10**7
STRETCH_ENTRIES = 2**17  # small enough to stay in the processor's cache, and for a prompt Ctrl-C


@singledispatch
def simulate(
    game: Game,
    learner: str | LearnerFactory = "ucb-ne",
    *,
    rounds: int = 500,
    runs: int = 1,
    noise: float = 0.1,
    noise_model: str | NoiseModel = "gaussian",
    seed: int | np.random.Generator = 0,
    delta: float = 0.1,
    epsilon: float | Fraction | None = None,
    max_utility: float | Fraction | None = None,
    trace: bool = False,
    **options: Any,
) -> Simulation:
    """Let every agent use `learner`, a built-in's name or a class, with `options` passed to it.

    `noise` is a standard deviation. `epsilon` defaults to 1/T as in Theorem 2, and `max_utility`
    to the game's highest utility. More `runs` leave the earlier ones as they were.
    """
    with located("rounds"):
        rounds = to_whole(rounds, 1, MAX_ROUNDS)
    with located("runs"):
        runs = to_whole(runs, 1, MAX_RUNS)
    agents = len(game.agents)
    if trace and rounds * runs * agents > MAX_TRACE_ENTRIES:
        raise InputError(f"a trace is limited to {MAX_TRACE_ENTRIES:,} runs x rounds x agents")
    shared = (
        _ceiling(game, max_utility),
        real("delta", delta, 1, positive=True),
        real("epsilon", Fraction(1, rounds) if epsilon is None else epsilon, positive=True),
    )
    settings = [Setting(agent, agents, game.coalitions, rounds, *shared) for agent in range(agents)]
    if isinstance(noise_model, str):
        noise_model = NOISE_MODELS[choice("noise model", noise_model, NOISE_MODELS)]
    arena = _Arena(game, learner, options, settings, noise_model, real("noise", noise), seed)
    batches = [
        arena.play(min(arena.batch, runs - done), trace) for done in range(0, runs, arena.batch)
    ]
    per_run = _joined(PerRun, [batch[0] for batch in batches], axis=0)
    reached = per_run.equilibrium_round[np.isfinite(per_run.equilibrium_round)]
    return Simulation(
        rounds,
        runs,
        *shared,
        average_regret=float(per_run.average_regret.mean()),
        definition_2_regret=float(per_run.definition_2_regret.mean()),
        realised_regret=float(per_run.realised_regret.mean()),
        average_welfare=float(per_run.average_welfare.mean()),
        reached_equilibrium=len(reached) / runs,
        time_to_equilibrium=float(reached.mean()) if len(reached) else None,
        coverage=float(per_run.covered.mean()) if arena.agents.has_intervals else None,
        final_gap=float(per_run.final_gap.mean()),
        frequency_gap=float(per_run.frequency_gap.mean()),
        checkpoints=arena.checkpoints,
        per_run=per_run,
        trace=_joined(Trace, [batch[1] for batch in batches], axis=0) if trace else None,
    )


def _ceiling(game: Game, given: object) -> float:
    real("the sum of the task values", sum(task.value for task in game.tasks))
    if given is None:
        return float(game.max_utility)
    ceiling = real("max_utility", given)
    # No utility exceeds the sum of the values, which spares the search in games too large for it.
    below_sum = to_fraction(given) < sum(task.value for task in game.tasks)
    if below_sum and ceiling < float(game.max_utility):
        raise InputError(f"max_utility: an agent can get {game.max_utility}, more than {given}")
    return ceiling


def _joined(kind: Any, parts: list[Any], axis: int) -> Any:
    arrays = [np.concatenate([getattr(p, f.name) for p in parts], axis) for f in fields(kind)]
    for array in arrays:
        array.flags.writeable = False
    return kind(*arrays)


class _Arena:
    """Plays batches of runs. Each random stream is used run after run, whatever the batch size."""

    def __init__(
        self,
        game: Game,
        learner: str | LearnerFactory,
        options: dict[str, Any],
        settings: list[Setting],
        noise_model: NoiseModel,
        deviation: float,
        seed: int | np.random.Generator,
    ) -> None:
        if not isinstance(seed, np.random.Generator):
            with located("seed"):
                seed = to_whole(seed, 0, 2**128)
        self.label_rng, self.noise_rng, self.learner_rng = np.random.default_rng(seed).spawn(3)
        self.setting, self.noise_model, self.deviation = settings[0], noise_model, deviation
        self.agents = population(learner, options, settings, self.learner_rng)
        self.referee = Referee(game)
        rounds = self.setting.rounds
        self.stretch = max(STRETCH_ENTRIES // (len(settings) * (2 + self.agents.draws)), 1)
        self.batch = max(self.stretch // (rounds + game.coalitions), 1) if self.agents.compiled else 1
        self.checkpoints = np.unique(np.geomspace(1, rounds, 25).round().astype(np.int64))

    def play(self, runs: int, keep_trace: bool) -> tuple[PerRun, Trace | None]:
        agents, rounds = self.setting.agents, self.setting.rounds
        states = self.agents.start(runs)
        history = np.zeros((runs, agents, 2, self.setting.coalitions))
        gains, covered = np.zeros((runs, agents)), np.ones(runs, bool)
        totals, first_stable = np.zeros((3, runs)), np.full(runs, np.inf)
        curve, traces = [], []
        for done in range(0, rounds, self.stretch):
            length = min(self.stretch, rounds - done)
            scores, played, outcomes = self._stretch(runs, length, (states, history, gains, covered))
            gaps = scores[loop.GAP]
            # A gap of exactly epsilon counts, whichever way it was rounded.
            stable = scores[loop.REALISED_GAP] <= self.setting.epsilon + self.setting.max_utility * 1e-12
            first = np.where(stable.any(axis=1), done + stable.argmax(axis=1) + 1, np.inf)
            first_stable = np.minimum(first_stable, first)
            marks = self.checkpoints[(done < self.checkpoints) & (self.checkpoints <= done + length)]
            if len(marks):
                so_far = gaps.cumsum(axis=1)[:, marks - done - 1] + totals[loop.GAP, :, None]
                curve.append(so_far / marks)
            totals += scores.sum(axis=2)
            if keep_trace:
                traces.append(Trace(scores[0], scores[1], scores[2], played, *outcomes))
        per_run = PerRun(
            average_regret=totals[loop.GAP] / rounds,
            definition_2_regret=gains.max(axis=1) / rounds,
            realised_regret=totals[loop.REALISED_GAP] / rounds,
            average_welfare=totals[loop.WELFARE] / rounds,
            equilibrium_round=first_stable,
            covered=covered,
            final_gap=self.referee.gaps(states[:, :, STRATEGY]),
            frequency_gap=self.referee.gaps(history[:, :, loop.PLAYS] / rounds),
            regret_curve=np.concatenate(curve, axis=1),
        )
        return per_run, _joined(Trace, traces, axis=1) if keep_trace else None

    def _stretch(
        self, runs: int, rounds: int, carried: tuple[np.ndarray, ...]
    ) -> tuple[np.ndarray, ...]:
        shape, game = (runs, rounds, self.setting.agents), self.referee
        record = np.empty((3, runs, rounds)), np.empty(shape, np.int64), np.empty((2, *shape))
        compiled = self.agents.compiled and is_jitted(self.noise_model)
        (loop.play if compiled else loop.play.py_func)(
            self.agents.learn,
            self.noise_model,
            pure_deviations,
            mixed_deviations,
            game.arrays,
            (self.agents.parameters, self.deviation, self.setting.max_utility),
            (
                self.label_rng.random(shape),
                self.noise_rng.standard_normal(shape),
                self.learner_rng.standard_normal((*shape, self.agents.draws)),
            ),
            carried,
            record,
        )
        if not np.isfinite(record[2][loop.REWARD].sum()):
            raise InputError("the noise model gave a reward that is not a finite number")
        return record
