"""The checks of a coalition learner."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, filterfalse, product
from typing import NamedTuple

import numpy as np

from hsgcheck.checking.domains import ValuedDomain
from hsgcheck.concepts.game import AnyGame, require_game
from hsgcheck.errors import InputError, located
from hsgcheck.exact import NumberLike
from hsgcheck.learning.protocol import LearnerError, LearnerFactory, Setting
from hsgcheck.learning.repeated_games.guarded import GuardedLearner
from hsgcheck.learning.repeated_games.oracles import is_by_equation_1
from hsgcheck.learning.repeated_games.populations import learner_named
from hsgcheck.learning.repeated_games.tables import table_of
from hsgcheck.learning.results import Simulation
from hsgcheck.learning.simulate import simulate
from hsgcheck.models.skill_games.domain import Games
from hsgcheck.models.skill_games.model import Game
from hsgcheck.options import real
from hsgcheck.solvers import optimum
from hsgcheck.testing import isolation
from hsgcheck.testing.checks import Case, Check, Trial, remembered
from hsgcheck.testing.declared import Bound, Declared, bound_for
from hsgcheck.testing.suite import Suite

ROUNDS, DELTA, LATE_SHARE, MAY_FAIL, MAY_STICK = 2000, 0.1, 0.7, 0.1, 0.25


class Round(NamedTuple):
    chances: list[float]
    label: int
    intervals: list[tuple[float, float]] | None

    def __str__(self) -> str:
        intervals = f" and the intervals {self.intervals}" if self.intervals else ""
        return f"the strategy {self.chances}{intervals}"


class EasyGame(NamedTuple):
    """The first agent gets 0.8 with a partner who stays on the label `best`, and 0.2 elsewhere.

    If it is `unlucky`, the best label's first reward is 0, and every other label's is 1.
    """

    labels: int
    best: int
    noisy: bool
    unlucky: bool = False

    @property
    def game(self) -> Game:
        agents = [["a"], ["b"], *[["idle"]] * (self.labels - 2)]
        return Game(agents, [(["a"], Fraction(1, 5)), (["a", "b"], Fraction(6, 5))], self.labels)

    @property
    def means(self) -> list[float]:
        game, others = self.game, [self.best] * (max(self.labels, 2) - 1)
        return [float(game.utility([label, *others], 0)) for label in range(self.labels)]

    @property
    def label(self) -> str:
        rewards = "rewards of 0 or 1 with the means" if self.noisy else "the rewards"
        luck = ", and a misleading first reward each" if self.unlucky else ""
        return f"Against fixed opponents, with {rewards} {self.means}{luck}"

    def play(self, factory: LearnerFactory, rounds: int, seed: int) -> Iterator[Round]:
        own, world = np.random.default_rng(seed).spawn(2)
        setting = Setting(0, max(self.labels, 2), self.labels, rounds, 1.0, DELTA, 1 / rounds)
        learner, means = GuardedLearner(factory, setting, own), self.means
        untried = set(range(self.labels)) if self.unlucky else set()
        for choice, luck in world.random((rounds, 2)).tolist():
            chances = learner.strategy()
            ends = list(accumulate(chances))
            label = bisect_right(ends, choice * ends[-1])
            reward = float(luck < means[label]) if self.noisy else means[label]
            if label in untried:
                untried.remove(label)
                reward = float(label != self.best)
            yield Round(chances, label, learner.update(label, reward))


def _easy_games(noisy: bool) -> list[EasyGame]:
    return [EasyGame(labels, best, noisy) for labels in (2, 3) for best in range(labels)]


def learner_suite(
    learner: str | LearnerFactory,
    *,
    options: Mapping[str, object] | None = None,
    regret: Bound | None = None,
    equilibrium: Bound | None = None,
    welfare_share: NumberLike | None = None,
    domain: ValuedDomain | Sequence[AnyGame] | None = None,
    rounds: int = ROUNDS,
    probability: NumberLike = 0.9,
) -> Suite:
    factory = learner_named(learner, options or {})
    noisy, unlucky = _easy_games(True), [EasyGame(2, best, True, True) for best in range(2)]

    @remembered
    def outcome(easy: EasyGame, seed: int) -> tuple[Trial, Trial]:
        return _judged(easy, list(easy.play(factory, ROUNDS, seed)))

    def cases(games: list[EasyGame], part: int, allowed: float) -> list[Case]:
        def trial(easy: EasyGame, seed: int) -> Trial:
            return outcome(easy, seed)[part]

        return [Case(e.label, e.game, partial(trial, e), allowed) for e in games]

    def interval_cases() -> list[Case]:
        try:
            offered = next(EasyGame(2, 0, True).play(factory, ROUNDS, 0)).intervals
        except LearnerError:
            return cases(noisy, 1, DELTA)
        return cases(noisy, 1, DELTA) if offered else []

    def briefly(labels: int, variant: int, seed: int) -> Iterator[Round]:
        return EasyGame(labels, 1 - variant, True).play(factory, isolation.ROUNDS, seed)

    def score(seed: int) -> float:
        easy = EasyGame(3, seed % 3, True)
        means = easy.means
        return sum(max(means) - means[turn.label] for turn in easy.play(factory, ROUNDS // 2, seed))

    tasks = [
        (e.label, e.game, partial(briefly, e.labels))
        for e in (EasyGame(q, 1, True) for q in (2, 3))
    ]
    learns = f"at least {1 - MAY_FAIL:.0%} of runs end on the best label"
    recovers = f"at least {1 - MAY_STICK:.0%} of runs get over a misleading first reward"
    checks = [
        # These come first, before other runs have filled any shared state.
        *isolation.isolation_checks(tasks),
        Check("valid-distributions", "every strategy is a distribution", partial(_varied, factory)),
        Check("learns-best-label", learns, partial(cases, _easy_games(False), 0, MAY_FAIL)),
        Check("learns-best-label-with-noise", learns, partial(cases, noisy, 0, MAY_FAIL)),
        Check("recovers-from-bad-luck", recovers, partial(cases, unlucky, 0, MAY_STICK)),
        Check(
            "intervals-cover",
            f"they always hold in at least {1 - DELTA:.0%} of runs",
            interval_cases,
        ),
    ]
    play = partial(simulate, learner=factory, noise_model="bounded")
    games = domain or Games(agents=3, skills=2)
    declared = Declared[AnyGame, Simulation](play, games, rounds, probability)
    if domain:
        _require_fit(declared.instances, has_share=welfare_share is not None)
    checks += _declared_checks(declared, regret, equilibrium, welfare_share)
    return Suite("learner", checks, EasyGame(3, 0, True).game, score)


def _require_fit(games: list[AnyGame], has_share: bool) -> None:
    """Raised in a trial, a fault of the game would count as a failure of the learner."""
    with located("domain"):
        for game in filterfalse(is_by_equation_1, map(require_game, games)):
            table_of(game)
            if has_share and (best := optimum(game).welfare) < 0:
                raise InputError(f"a welfare share means nothing where the optimum is {best}")


def _judged(easy: EasyGame, played: list[Round]) -> tuple[Trial, Trial]:
    late = played[len(played) * 3 // 4 :]
    share, means = sum(turn.label == easy.best for turn in late) / len(late), easy.means
    misses = (
        Trial(
            1,
            f"in round {turn}, label {label} has the mean {mean}, outside [{low:.3g}, {high:.3g}]",
        )
        for turn, (_, _, intervals) in enumerate(played, 1)
        for label, (mean, (low, high)) in enumerate(zip(means, intervals or (), strict=False))
        if not low - 1e-9 <= mean <= high + 1e-9
    )
    what = f"it spent {share:.0%} of the last {len(late)} rounds on the best label, {easy.best}"
    return Trial(share < LATE_SHARE, what), next(misses, Trial(0))


def _varied(factory: LearnerFactory) -> list[Case]:
    """Self-play in games that are odd in some way. The simulator refuses any bad strategy."""

    def trial(game: Game, rounds: int, noise: float, seed: int) -> Trial:
        simulate(game, factory, rounds=rounds, noise=noise, noise_model="bounded", seed=seed)
        return Trial(0)

    twins, chase = [["a"], ["a"]], [["a"], ["a", "b"]]
    games = {
        "two agents": (Game(twins, [(["a"], 1)]), ROUNDS),
        "one label": (Game(twins, [(["a"], 1)], 1), 50),
        "rewards that can be 0": (Game(chase, [(["a", "b"], 1)]), 300),
        "u_max = 100": (Game(twins, [(["a"], 100)]), 300),
        "five labels": (Game([*chase, *twins, ["b"]], [(["a", "b"], 1)]), 300),
    }
    return [
        Case(
            f"In self-play with {name}{' and noise' if noise else ''}",
            game,
            partial(trial, game, rounds, noise),
        )
        for (name, (game, rounds)), noise in product(games.items(), (0, 0.1))
    ]


def _declared_checks(
    declared: Declared[AnyGame, Simulation],
    regret: Bound | None,
    equilibrium: Bound | None,
    share: NumberLike | None,
) -> list[Check]:
    def low_regret(game: AnyGame, run: Simulation) -> Trial:
        bound = bound_for("regret", regret, game, run.rounds)
        return Trial(
            run.average_regret > bound,
            f"the average regret was {run.average_regret:.4g}, over {bound:.4g}",
        )

    def ends_stable(game: AnyGame, run: Simulation) -> Trial:
        bound = bound_for("equilibrium", equilibrium, game, run.rounds)
        return Trial(
            run.final_gap > bound + 1e-9,
            f"the final Nash gap was {run.final_gap:.4g}, over {bound:.4g}",
        )

    def earns(game: AnyGame, run: Simulation) -> Trial:
        best, got = float(optimum(game).welfare), run.average_welfare
        least, most = (best, got) if game.costs else (got, best)
        noun = "cost" if game.costs else "welfare"
        return Trial(
            least + 1e-9 * most < real("welfare share", share, 1) * most,
            f"its {noun} was {got:.4g}, and the optimal {noun} is {best:.4g}",
        )

    judges: dict[str, tuple[Bound | None, Callable[[AnyGame, Simulation], Trial]]] = {
        "regret-bound": (regret, low_regret),
        "reaches-equilibrium": (equilibrium, ends_stable),
        "welfare-share": (share, earns),
    }
    return [
        declared.check(name, given, judge)
        for name, (given, judge) in judges.items()
        if given is not None
    ]
