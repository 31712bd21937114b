"""Runs of a learner: the domain of claims that hold with some probability."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any, ClassVar, Self

import numpy as np

from hsgcheck.checking.domains import Domain
from hsgcheck.checking.evaluation import evaluate
from hsgcheck.checking.game_domain import Games
from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_fraction, to_whole
from hsgcheck.games.model import Game
from hsgcheck.learning.results import PerRun, Simulation, Trace

MAX_DRAWS_PER_GAME = 1000


class Run:
    """One run: `game`, `trace`, the settings of a Simulation, and this run's PerRun entries."""

    def __init__(self, game: Game, simulate: Callable[..., Simulation], index: int) -> None:
        self.game, self._simulate, self._index = game, simulate, index

    def __getattr__(self, name: str) -> Any:
        simulation = self._simulate(trace=False)
        if name == "covered" and simulation.coverage is None:
            raise TypeError("this learner offers no intervals()")
        if name in PerRun.__annotations__:
            return getattr(simulation.per_run, name)[self._index]
        if name in ("rounds", "max_utility", "delta", "epsilon", "checkpoints"):
            return getattr(simulation, name)
        raise AttributeError(f"a run has no {name!r}; it has {', '.join(PerRun.__annotations__)}")

    @property
    def trace(self) -> Trace:
        """Arrays by round. The same seed replays the runs, so only those who ask pay for it."""
        whole = self._simulate(trace=True).trace
        return Trace(*(getattr(whole, part.name)[self._index] for part in fields(Trace)))


@dataclass(frozen=True)
class Runs(Domain):
    """On each game, the statement is to hold for a run with at least `probability`.

    `games` is a list, or a Games domain from which `samples` games are drawn. `probability`
    defaults to 1 - delta. The other fields, and `options`, are those of `simulate`.
    """

    BOUNDS: ClassVar[frozenset[str]] = frozenset({"samples", "runs"})

    games: Games | Sequence[Game]
    learner: Any = "ucb-ne"
    samples: int = 10
    rounds: int = 500
    runs: int = 100
    noise: Any = Fraction(1, 10)
    noise_model: Any = "gaussian"
    delta: Any = Fraction(1, 10)
    epsilon: Any = None
    probability: Any = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def settings(self, effort: str) -> dict[str, Any]:
        own = super().settings(effort)
        del own["games"], own["options"]
        inner = self.games.settings(effort) if isinstance(self.games, Games) else {}
        return inner | dict(self.options) | own

    def configured(self, settings: Mapping[str, Any]) -> Self:
        own = {f.name: settings[f.name] for f in fields(self) if f.name in settings}
        games = self.games
        if isinstance(games, Games):
            games = games.configured(
                {f.name: settings[f.name] for f in fields(games) if f.name in settings}
            )
        for name in ("samples", "rounds", "runs"):
            with located(name):
                own[name] = to_whole(own[name], 1, 10**9)
        with located("probability"):
            given = own["probability"]
            own["probability"] = (
                1 - to_fraction(own["delta"]) if given is None else to_fraction(given)
            )
            if not 0 <= own["probability"] <= 1:
                raise InputError("expected a number in [0, 1]")
        return replace(
            self, **own, games=games, options={key: settings[key] for key in self.options}
        )

    def describe(self) -> str:
        if isinstance(self.games, Games):
            games = f"{self.samples} random games ({self.games.describe()})"
        else:
            games = f"{len(self.games)} listed game{'s' * (len(self.games) != 1)}"
        return f"{self.runs:,} runs of T = {self.rounds:,} on each of {games}"

    def chosen_games(self, seed: int) -> list[Game]:
        games, rng = self.games, np.random.default_rng(seed)
        if not isinstance(games, Games):
            return list(games)

        def admitted() -> Iterator[Game]:
            for _ in range(self.samples * MAX_DRAWS_PER_GAME):
                game = games.sample(rng)
                if evaluate(lambda _: True, games, game).informative:
                    yield game
            raise InputError("where: too few random games pass the filter")

        return [game for _, game in zip(range(self.samples), admitted(), strict=False)]

    def play(self, game: Game, seed: int) -> list[Run]:
        from hsgcheck.learning.simulate import simulate

        named = ("rounds", "runs", "noise", "noise_model", "delta", "epsilon")
        settings = {name: getattr(self, name) for name in named} | dict(self.options)
        once = cache(partial(simulate, game, self.learner, seed=seed, **settings))
        return [Run(game, once, index) for index in range(self.runs)]

    def witness(self, instance: Any) -> tuple[Any, dict[str, Any]]:
        return instance.game if isinstance(instance, Run) else instance, {}
