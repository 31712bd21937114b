"""Lemma 2 as printed: the bonus covers the mean of every profile."""

import math
from collections.abc import Iterator
from fractions import Fraction

from hsgcheck import (
    Constant,
    Game,
    Games,
    Numbers,
    Plot,
    Proof,
    Series,
    Truth,
    all_of,
    forall,
    implies,
    log,
)
from hsgcheck.authoring import (
    Evidence,
    Findings,
    approximate,
    for_long_horizons,
    named,
    premises,
    recorded,
    to_fraction,
    unrecorded,
)
from hsgcheck.papers.hsg import paper_claim
from hsgcheck.papers.hsg.devices import utility_range
from hsgcheck.papers.hsg.formulas import DELTA, bonus, confidence_term


def width_by_round(game: Game, rounds: int, delta: Fraction) -> Fraction:
    """The widest that the interval of an agent's most played label can be."""
    return 2 * bonus(len(game.agents), rounds, delta, math.ceil(recorded(rounds) / game.coalitions))


def width_against_spread(found: Findings) -> Iterator[Evidence]:
    game, rounds, delta = found.witness, found.where["rounds"], found.where["delta"]
    least, most = map(approximate, utility_range(game, found.where["agent"]))
    yield Constant(
        "Chance that all intervals hold", f"≥ {float(1 - delta):g}", f"0 at T = {rounds:,}"
    )
    lengths = [math.ceil(rounds * 2 ** (step / 2)) for step in range(-8, 9)]
    widths = [approximate(width_by_round(game, length, delta)) for length in lengths]
    series = [
        Series("spread of the means to cover", lengths, [most - least] * len(lengths)),
        Series("width of the interval, at most", lengths, widths, "bound"),
    ]
    yield Plot("One interval for many means", "horizon T", "utility", series, log_x=True)


@paper_claim(
    Games(agents=3, skills=2, values=[1, 2]),
    id="hsg.lemma-2",
    source="Lemma 2",
    kind="lemma",
    reading="As printed, for every profile, with the per-label estimates of Eq 3. Utilities lie in "
    "[0, 1], as the proof assumes. It fails for every way of playing, with or without noise.",
    necessary=True,
    premises=[premises.ONE_ESTIMATE],
    proof=Proof("lemma-2.md"),
    measure=width_against_spread,
    repair="Compare each estimate with the average true mean of the plays behind it, as the "
    "notation of Eq 8 suggests, or keep an estimate per profile, which needs the others' labels.",
    instead=["hsg.lemma-2.per-label", "hsg.lemma-2.per-profile", "hsg.lemma-2.martingale"],
)
def every_profile(game: Game, *, delta: Fraction = DELTA) -> Truth:
    r"""The bonus covers the mean of every profile

    With probability at least $1 - \delta$, for all $t \le T$, all agents $i$ and all profiles $x$,
    $|\hat u_i^t(x) - \bar u_i(x)| \le \hat b_i^t(x)$.
    """

    def covered(agent: int) -> Truth:
        least, most = utility_range(game, agent)
        return for_long_horizons(lambda rounds: most - least <= width_by_round(game, rounds, delta))

    premise = all_of(game.max_utility <= 1, recorded(delta) < 1)
    return implies(premise, lambda: forall(range(len(game.agents)), covered))


def miss_probability(
    max_utility: Fraction, chance: Fraction, rounds: int, delta: Fraction
) -> Fraction:
    """How likely Eq 4 is to miss in some round, for one agent whose reward is u_max or 0."""
    unmissed = [Fraction(1)]  # by the number of rewards of u_max so far
    p, room = to_fraction(chance), log(confidence_term(1, rounds, delta))

    def covered(plays: int, error: Fraction) -> bool:
        with unrecorded():
            return bool(plays * error**2 <= room)

    for plays in range(1, rounds + 1):
        after = [
            (1 - p) * same + p * fewer
            for same, fewer in zip([*unmissed, Fraction(0)], [Fraction(0), *unmissed], strict=True)
        ]
        errors = [max_utility * (Fraction(wins, plays) - p) for wins in range(plays + 1)]
        unmissed = [w * covered(plays, e) for w, e in zip(after, errors, strict=True)]
    return named(
        1 - sum(unmissed, Fraction(0)), "miss_probability", max_utility, chance, rounds, delta
    )


def scale_threshold(found: Findings) -> list[Constant]:
    if "max_utility" not in found.where:
        return []
    return [
        Constant("Largest u_max served", "any", f"fails at {float(found.where['max_utility']):g}")
    ]


@paper_claim(
    Numbers(
        max_utility=[Fraction(step, 20) for step in range(20, 101)],
        chance=[Fraction(1, 2), Fraction(1, 4), Fraction(1, 9), Fraction(1, 16)],
        rounds=[1, 2, 4],
    ),
    id="hsg.lemma-2.scale",
    source="Eq 4",
    origin="extension",
    reading="One agent and one label, so no opponent changes the mean. The reward is u_max with "
    "some chance, and otherwise 0. The proof does say to scale; Eq 4 and Algorithm 1 do not.",
    proof=Proof("lemma-2-scale.md"),
    measure=scale_threshold,
    repair="Multiply the bonus by u_max. Unscaled, it is safe up to u_max = √2 for one agent.",
    instead=["hsg.lemma-2.per-label"],
)
def any_scale(
    max_utility: Fraction, chance: Fraction, rounds: int, *, delta: Fraction = DELTA
) -> Truth:
    r"""Eq 4 as printed serves any u_max

    For rewards in $[0, u_{\max}]$ with a fixed mean $\bar u$, with probability at least $1-\delta$,
    $|\hat u^t - \bar u| \le \sqrt{n^3 \log(4(n^2+1)T/\delta) / t}$ for all $t \le T$.
    """
    return miss_probability(max_utility, chance, rounds, delta) <= delta
