"""Repeated play with bandit feedback, scored against the game's true utilities."""

from fractions import Fraction

import numpy as np

from hsgcheck.concepts.game import AnyGame
from hsgcheck.errors import located
from hsgcheck.exact import NumberLike, to_whole
from hsgcheck.learning.noise import NoiseModel, noise_model_named
from hsgcheck.learning.protocol import LearnerFactory, PerAgent, Setting
from hsgcheck.learning.repeated_games.arena import Arena, Streams
from hsgcheck.learning.repeated_games.populations import population
from hsgcheck.learning.repeated_games.rewards import reward_range
from hsgcheck.learning.results import MAX_RUNS, Simulation, require_traceable
from hsgcheck.options import generator, real

MAX_ROUNDS = 10**10


def simulate_game(
    game: AnyGame,
    learner: str | LearnerFactory | PerAgent,
    *,
    rounds: int,
    runs: int,
    noise: NumberLike,
    noise_model: str | NoiseModel,
    seed: int | np.random.Generator,
    trace: bool,
    delta: NumberLike = 0.1,
    epsilon: NumberLike | None = None,
    max_utility: NumberLike | None = None,
    **options: object,
) -> Simulation:
    """Let every agent use `learner`, a built-in's name or a class, with `options` passed to it.

    `noise` is a standard deviation. `epsilon` defaults to 1/T as in Theorem 2, and `max_utility`
    to the highest mean reward. More `runs` leave the earlier ones as they were.
    """
    with located("rounds"):
        rounds = to_whole(rounds, 1, MAX_ROUNDS)
    with located("runs"):
        runs = to_whole(runs, 1, MAX_RUNS)
    agents = len(game.agents)
    require_traceable(trace * rounds * runs * agents)
    shift, ceiling = reward_range(game, max_utility)
    shared = (
        ceiling,
        real("delta", delta, 1, positive=True),
        real("epsilon", Fraction(1, rounds) if epsilon is None else epsilon, positive=True),
    )
    counts = game._rules.space.option_counts()
    settings = [Setting(agent, agents, own, rounds, *shared) for agent, own in enumerate(counts)]
    noise_model = noise_model_named(noise_model)
    streams = Streams(*generator(seed).spawn(4))
    players = population(learner, options, settings, streams.learner)
    widest = settings[counts.index(max(counts))]
    arena = Arena(game, players, widest, noise_model, real("noise", noise), shift, streams)
    per_run, traced = arena.play(runs, trace)
    reached = per_run.equilibrium_round[np.isfinite(per_run.equilibrium_round)]
    return Simulation(
        rounds,
        runs,
        *shared,
        reward_shift=shift,
        average_regret=float(per_run.average_regret.mean()),
        definition_2_regret=float(per_run.definition_2_regret.mean()),
        realised_regret=float(per_run.realised_regret.mean()),
        average_welfare=float(per_run.average_welfare.mean()),
        reached_equilibrium=len(reached) / runs,
        time_to_equilibrium=float(reached.mean()) if len(reached) else None,
        coverage=float(per_run.covered.mean()) if players.has_intervals else None,
        final_gap=float(per_run.final_gap.mean()),
        frequency_gap=float(per_run.frequency_gap.mean()),
        checkpoints=arena.checkpoints,
        per_run=per_run,
        trace=traced,
    )
