"""A learner for which Theorem 2's conclusion, at a slower rate, can be proved."""

from collections.abc import Iterator
from fractions import Fraction

from hsgcheck import (
    Constant,
    Games,
    Plot,
    Proof,
    Run,
    Runs,
    Series,
    Truth,
    TurnTaking,
    assume,
    at_most,
    by_effort,
    identity,
    inequality,
)
from hsgcheck.authoring import Evidence, Findings
from hsgcheck.papers.hsg import paper_claim
from hsgcheck.papers.hsg.measurements import by_horizon, growth_exponent, horizons


def measured_rate(found: Findings) -> Iterator[Evidence]:
    games = Runs(Games(agents=4, skills=2, singleton_tasks=True), samples=4).chosen_games(
        found.seed
    )
    lengths = horizons(found, first=1000)
    play = {"runs": 1, "noise_model": "bounded"}
    regret = by_horizon(games, lengths, found.seed, "turn-taking", **play)["average_regret"]
    yield Constant("Growth of the regret", "T^0.8, up to logs", growth_exponent(lengths, regret))
    series = [
        Series("turn-taking", lengths, regret),
        Series("uniform play", lengths, [0] * len(lengths)),
    ]
    yield Plot(f"Means over {len(games)} games", "horizon T", "average Nash regret", series, True)


@paper_claim(
    Runs(
        Games(agents=2, skills=2, singleton_tasks=True),
        "turn-taking",
        samples=by_effort(2, 3, 20),
        rounds=by_effort(10**6, 10**6, 10**7),
        runs=30,
        noise_model="bernoulli",
    ),
    id="hsg.theorem-2.turn-taking",
    source="Theorem 2",
    origin="repair",
    reading="For hsgcheck's `turn-taking` learner, which needs each agent to know its own number, "
    "and for rewards in [0, u_max]. The bound is vacuous below about 10⁶ rounds.",
    proof=Proof(
        "turn-taking.md",
        [
            identity(
                "Hoeffding's bound for a difference of two means of m plays, summed over T, is δ.",
                lambda sympy, t, delta, d: (
                    t * 2 * sympy.exp(-(sympy.log(2 * t / delta) / d**2) * d**2),
                    delta,
                ),
            ),
            inequality(
                "With errors up to d, a switch gains over d/2, and staying loses at most 5d/2.",
                lambda true, seen, d: (
                    [true - seen <= d, seen - true <= d],
                    ((2 * seen <= 3 * d) | (2 * true > d))
                    & ((2 * seen > 3 * d) | (2 * true <= 5 * d)),
                ),
            ),
        ],
    ),
    measure=measured_rate,
)
def sublinear(run: Run, *, constant: Fraction = Fraction(1)) -> Truth:
    r"""With singleton tasks, agents that explore one at a time have sublinear regret

    With probability at least $1-\delta$,
    $\sum_{t=1}^T \Delta_t = O\left(u_{\max} (n^2 q \log(T/\delta))^{1/5}\, T^{4/5}\right)$.
    """
    agents = len(run.game.agents)
    bound = TurnTaking.regret_bound(agents, run.game.coalitions, run.rounds, run.delta)
    share = constant * bound / run.rounds
    assume(share < 1)
    return at_most(run.average_regret, share * run.max_utility)
