"""The union bound in the proof of Lemma 2."""

from fractions import Fraction

from hsgcheck import Numbers, Proof, Truth, by_effort, identity, inequality, power
from hsgcheck.papers.hsg import paper_claim
from hsgcheck.papers.hsg.formulas import confidence_term

GRID = Numbers(
    agents=by_effort(range(1, 4), range(1, 7), range(1, 13)),
    rounds=[1, 2, 10, 500, 10**6],
    delta=[Fraction(1, 10), Fraction(1, 100), Fraction(1, 2), 1],
)

UNION_STEPS = [
    identity(
        "Eq 7: Hoeffding's bound at the bonus is 2 A^(-2n^3), with A = 4(n^2+1)T/δ.",
        lambda sympy, n, a, f: (
            2 * sympy.exp(-2 * f * (n**3 * sympy.log(a) / f)),
            2 * a ** (-2 * n**3),
        ),
    ),
    inequality(
        "A >= 1, and 2 n^2 T / A <= δ.",
        lambda n, t, delta, a: (
            [n >= 1, t >= 1, delta > 0, delta <= 1, a * delta == 4 * (n * n + 1) * t],
            (a >= 1) & (2 * n * n * t <= delta * a),
        ),
    ),
]


def union_bound(agents: int, rounds: int, delta: Fraction, exponent: Fraction) -> Fraction:
    term = confidence_term(agents, rounds, delta)
    return 2 * agents**2 * rounds * power(term, -(exponent * agents**3))


@paper_claim(
    GRID,
    id="hsg.lemma-2.eq-8",
    source="Eq 8",
    kind="misprint",
    reading="With the exponent as printed. It fails only for one agent, when T > 2δ.",
    proof=Proof("equation-8.md"),
    repair="Use the exponent 2n³ of Eq 7, which the next sentence also names.",
    instead=["hsg.lemma-2.eq-8.corrected"],
)
def as_printed(
    agents: int, rounds: int, delta: Fraction, *, exponent: Fraction = Fraction(1, 2)
) -> Truth:
    r"""The right side of Eq 8 is at most δ

    For all $n$, $T$ and $\delta \in (0,1]$,
    $2 n^2 T \left( 4(n^2+1)T/\delta \right)^{-n^3/2} \le \delta$.
    """
    return union_bound(agents, rounds, delta, exponent) <= delta


@paper_claim(
    GRID,
    id="hsg.lemma-2.eq-8.corrected",
    source="Eq 7 and 8",
    origin="repair",
    reading="With the exponent of Eq 7.",
    proof=Proof("equation-8.md", UNION_STEPS),
)
def corrected(
    agents: int, rounds: int, delta: Fraction, *, exponent: Fraction = Fraction(2)
) -> Truth:
    r"""With the exponent 2n³, the right side of Eq 8 is at most δ

    For all $n$, $T$ and $\delta \in (0,1]$,
    $2 n^2 T \left( 4(n^2+1)T/\delta \right)^{-2n^3} \le \delta$.
    """
    return union_bound(agents, rounds, delta, exponent) <= delta
