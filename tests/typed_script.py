"""A user's script, for mypy to read. Each mistake names the error that it must cause."""

from fractions import Fraction
from typing import assert_type

import hsgcheck as h
from hsgcheck.testing import check_learner


def games(game: h.Game) -> None:
    assert_type(game.welfare((0, 1)), Fraction)
    assert_type(h.pure_equilibria(game), h.PureEquilibria)
    h.Gmae()  # error: attr-defined
    game.wellfare((0, 1))  # error: attr-defined


def solvers(game: h.Game, problem: h.Problem) -> None:
    assert_type(h.solve(game, stability="core"), h.Solution)
    assert_type(h.optimum(problem), h.BestAllocation)
    assert_type(h.allocate(problem, noise="1/10").welfare, Fraction)
    assert_type(h.load("game.json"), h.Game | h.ModelGame | h.Problem)
    h.solve(game, time_limt=3)  # error: call-overload
    h.dynamics(problem, [0, 1])  # error: arg-type
    h.Additive({"A": None})  # error: dict-item


@h.claim(h.Games(agents=h.by_effort(3, 4, 5)), necessary=True)
def statement(game: h.Game) -> h.Truth:
    assert_type(h.largest(game.utilities((0, 0, 0))), Fraction)
    assert_type(h.sqrt(game.max_utility), Fraction)
    assert_type(h.log(0.5), float)
    return h.forall(game.partitions(), lambda profile: game.gap(profile) <= 1)


def learning(game: h.Game, problem: h.Problem, own: type[h.Learner], run: h.Run) -> None:
    assert_type(h.simulate(game, "ucb-ne", rounds=10, ties="random"), h.Simulation)
    assert_type(h.simulate(game, own, any_option=1), h.Simulation)
    assert_type(h.simulate(problem, eta="practical"), h.AllocationSimulation)
    assert_type(run.average_regret, float)
    h.simulate(game, "ucb-ne", round=10)  # error: call-overload


def claims() -> None:
    assert_type(h.verify(statement).claims[0], h.Result)
    h.claim(h.Games(), neccessary=True)  # error: call-arg
    h.Games(agnets=3)  # error: call-arg
    check_learner("thompson", regrett=0.1)  # error: call-arg
