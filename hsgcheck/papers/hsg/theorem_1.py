"""Theorem 1: an epsilon-equilibrium within ceil(n u_max / epsilon) steps."""

import math
from collections.abc import Iterator
from fractions import Fraction

from hsgcheck import (
    Constant,
    Game,
    Games,
    Plot,
    Proof,
    Series,
    Table,
    Truth,
    dynamics,
    forall,
    nash_gap,
)
from hsgcheck.authoring import Evidence, Findings, partition_text, premises
from hsgcheck.papers.hsg import paper_claim
from hsgcheck.papers.hsg.devices import nearest_gap
from hsgcheck.papers.hsg.formulas import EPSILON, step_bound

REPAIR = (
    "The bound holds with singleton tasks when one agent moves per step. In a general game, "
    "uniform play is an equilibrium from the start."
)


def steps_needed(found: Findings) -> Constant:
    steps = math.ceil(step_bound(found.witness, found.where["epsilon"]))
    return Constant("Steps to an ε-equilibrium", f"≤ {steps} on the witness", "never reached")


def cycle_evidence(found: Findings, rule: str = "best") -> Iterator[Evidence]:
    if found.witness is None:
        return
    game, epsilon = found.witness, found.where["epsilon"]
    path = dynamics(game, found.where["start"], rule, epsilon)
    if path.cycle:
        yield steps_needed(found)
        rows = [
            [str(list(x)), partition_text(game, x), str(nash_gap(game, x).gap)] for x in path.cycle
        ]
        yield Table("The cycle", ["Profile", "Coalitions", "Nash gap"], rows)
        visits = (path.profiles + path.cycle * 20)[:20]
        steps, gaps = range(1, len(visits) + 1), [float(nash_gap(game, x).gap) for x in visits]
        series = [
            Series("Nash gap", steps, gaps),
            Series("ε", steps, [epsilon] * len(gaps), "bound"),
        ]
        yield Plot("The gap along the dynamics", "step", "Nash gap", series)


@paper_claim(
    Games(agents=3, skills=3),
    id="hsg.theorem-1",
    source="Theorem 1",
    kind="theorem",
    reading="For best-response dynamics, which the proof describes: at each step some agent that "
    "can gain more than ε plays a best response. Any order of moves may be chosen.",
    proof=Proof("theorem-1.md"),
    measure=cycle_evidence,
    repair=REPAIR,
    instead=["hsg.theorem-1.singleton-tasks"],
)
def best_responses(game: Game, *, epsilon: Fraction = EPSILON) -> Truth:
    r"""Best responses reach an ε-equilibrium

    In every game, for every $\varepsilon \in (0,1]$ and every first profile, some step
    $T_0 \le \lceil n\, u_{\max} / \varepsilon \rceil$ has
    $\max_i \left( U_i(\sigma_i^*, \sigma_{-i}^{T_0}) - U_i(\sigma^{T_0}) \right) \le \varepsilon$.
    """
    return forall(
        game.partitions(), lambda start: nearest_gap(game, start, epsilon, "best") <= epsilon
    )


@paper_claim(
    Games(agents=3, skills=3),
    id="hsg.theorem-1.ucb-ne",
    source="Theorem 1",
    kind="theorem",
    reading="For UCB-NE's own iterates, from a pure first profile, with any noise and tie rule.",
    necessary=True,
    premises=[premises.PURE_PLAY],
    proof=Proof("ucb-ne-is-pure.md"),
    measure=lambda found: [steps_needed(found)],
    repair=REPAIR,
    instead=["hsg.theorem-1.singleton-tasks"],
)
def ucb_ne_iterates(game: Game, *, epsilon: Fraction = EPSILON) -> Truth:
    r"""UCB-NE's iterates reach an ε-equilibrium

    In every game, for every $\varepsilon \in (0,1]$ and every $\sigma^1$, UCB-NE plays an
    $\varepsilon$-equilibrium in some round $T_0 \le \lceil n\, u_{\max} / \varepsilon \rceil$.
    """
    return game.least_pure_gap <= epsilon
