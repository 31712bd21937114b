"""Theorem 2 in the introduction's "key subclasses": singleton tasks or singleton agents."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from hsgcheck import (
    Claim,
    Game,
    Games,
    Proof,
    Run,
    Runs,
    Truth,
    assume,
    at_most,
    by_effort,
    implies,
)
from hsgcheck.authoring import (
    Evidence,
    Findings,
    approximate,
    for_long_horizons,
    premises,
    recorded,
)
from hsgcheck.papers.hsg import paper_claim
from hsgcheck.papers.hsg.devices import least_lockstep_gap
from hsgcheck.papers.hsg.formulas import DELTA, regret_bound
from hsgcheck.papers.hsg.theorem_2 import BOUND_IS_SUBLINEAR, on_the_witness, regret_evidence

SOURCE = "Theorem 2, as the introduction limits it"


@paper_claim(
    Games(agents=3, skills=2, singleton_tasks=True, singleton_agents=True, values=[1, 2]),
    id="hsg.theorem-2.subclasses",
    source=SOURCE,
    kind="edge case",
    reading="Without noise, all agents starting on one label and breaking ties alike, with "
    "Algorithm 2 starting from the profile last played. The paper allows this, but the verdict "
    "depends on it: noise can break the lockstep.",
    necessary=True,
    premises=[premises.LOCKSTEP, premises.LINEAR_GROWTH],
    proof=Proof("lockstep.md", [BOUND_IS_SUBLINEAR]),
    measure=partial(on_the_witness, noise=0, first=0),
    repair="Assume noise. No proof is known then, but the sampled runs stay within the bound.",
    instead=[
        "hsg.theorem-2.noisy-singleton-tasks",
        "hsg.theorem-2.noisy-singleton-agents",
        "hsg.theorem-2.turn-taking",
    ],
)
def in_lockstep(game: Game, *, constant: Fraction = Fraction(1), delta: Fraction = DELTA) -> Truth:
    r"""In the subclasses, UCB-NE's regret is O(√(T log T))

    With singleton tasks or singleton agents, with probability at least $1-\delta$,
    $\sum_{t=1}^T \Delta_t \le O\left(\sqrt{n^3 T \log(n^2T/\delta)}\right)(\sqrt{n^3}+1)$.
    """

    def within_bound(rounds: int) -> Truth:
        bound = constant * regret_bound(len(game.agents), rounds, delta)
        return rounds * least_lockstep_gap(game) <= bound

    return implies(recorded(delta) < 1, lambda: for_long_horizons(within_bound))


def with_noise(run: Run, *, constant: Fraction = Fraction(1)) -> Truth:
    r"""With noise, UCB-NE's regret is within the bound

    With task values from 0.1 to 1, with probability at least $1-\delta$,
    $\sum_{t=1}^T \Delta_t \le \sqrt{n^3 T \log(n^2T/\delta)}\left(\sqrt{n^3}+1\right)$.
    """
    delta = Fraction(str(run.delta))
    bound = constant * approximate(regret_bound(len(run.game.agents), run.rounds, delta))
    assume(bound < run.rounds * run.max_utility)
    return at_most(run.average_regret * run.rounds, bound)


def on_the_sample(found: Findings) -> Iterator[Evidence]:
    return regret_evidence(found, found.domain.chosen_games(found.seed)[:4])


def noisy_claim(singleton: str) -> Claim:
    return paper_claim(
        Runs(
            Games(
                agents=3,
                skills=3,
                singleton_tasks=singleton == "tasks",
                singleton_agents=singleton == "agents",
            ),
            samples=by_effort(4, 8, 40),
            rounds=by_effort(50_000, 200_000, 1_000_000),
            runs=by_effort(30, 30, 60),
        ),
        id=f"hsg.theorem-2.noisy-singleton-{singleton}",
        title=f"With singleton {singleton} and noise, UCB-NE's regret is within the bound",
        source=SOURCE,
        reading="With the experiments' noise 0.1 and the constant 1, at a horizon where the bound "
        "is not vacuous. For large u_max the unscaled bonus may never explore, and the constant 1 "
        "fails. Whether the rate holds for all T is open.",
        measure=on_the_sample,
    )(with_noise)


singleton_tasks, singleton_agents = noisy_claim("tasks"), noisy_claim("agents")
