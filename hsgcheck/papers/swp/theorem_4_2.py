"""Theorem 4.2 under its own hypothesis: an oracle that is accurate on all bundles."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from hsgcheck import (
    Constant,
    Constructed,
    Plot,
    Problem,
    Proof,
    Series,
    Table,
    Truth,
    allocate,
    by_effort,
    identity,
    implies,
    inequality,
    optimum,
)
from hsgcheck.authoring import Errors, Evidence, Exact, Findings, approximate, diagonal_problem
from hsgcheck.papers.swp import paper_claim
from hsgcheck.papers.swp.formulas import (
    ALPHA,
    concluded_delta,
    largest_epsilon,
    printed_delta,
    sizes,
)
from hsgcheck.papers.swp.samples import noisy_problems

ALGORITHM = (
    "Continuous greedy takes K = (MN)² steps by Vondrák's marginal with exact expectations, and "
    "the mean over the rounding is exact."
)


def under_worst_noise(delta: Callable[[int, int], Exact]) -> Constructed:
    return Constructed(
        partial(noisy_problems, delta),
        "random problems with {least_agents} ≤ M ≤ {agents}, N ≤ {items}, each under the worst "
        "noise that a search found",
        sampled=True,
        least_agents=2,
        agents=by_effort(2, 3, 3),
        items=by_effort(2, 3, 4),
        samples=by_effort(4, 10, 150),
    )


def achieves(problem: Problem, errors: Errors, bound: Fraction) -> Truth:
    def result() -> Fraction:
        return allocate(problem, "continuous-greedy", noise_model=errors).mean_welfare

    return implies(bound > 0, lambda: result() >= bound)


def repaired_bound(agents: int, items: int, best: Fraction, epsilon: Fraction) -> Fraction:
    return ALPHA * ((1 - (items - 1) * largest_epsilon(agents, items)) * best - 4 * items * epsilon)


def worst_ratio(problem: Problem, epsilon: Fraction, seed: int) -> float:
    found = allocate(
        problem, "continuous-greedy", noise=epsilon, noise_model="adversarial", seed=seed
    )
    return float(found.mean_welfare / optimum(problem).welfare)


def noise_evidence(found: Findings) -> Iterator[Evidence]:
    """On values so small that noise within the theorem's limit can swamp them."""
    alpha, rows = approximate(ALPHA), []
    for size in (2, 3)[: 1 if found.effort == "quick" else 2]:
        value = Fraction(15, 8) * largest_epsilon(size, size)
        problem, best = diagonal_problem(size, size, value), size * value
        noises = [largest_epsilon(size, size) * k / 8 for k in range(0 if size == 2 else 6, 9)]
        ratios = [worst_ratio(problem, epsilon, found.seed) for epsilon in noises]
        needed = max((alpha - r) * best / e for r, e in zip(ratios, noises, strict=True) if e)
        stated = concluded_delta(size, size), printed_delta(size, size)
        rows.append([f"{size}", *map(str, stated), f"{4 * alpha * size:.1f}", f"{needed:.1f}"])
        if size == 2:
            xs = [float(epsilon) for epsilon in noises]
            repaired = [approximate(repaired_bound(2, 2, best, e)) / best for e in noises]
            series = [
                Series("worst noise found", xs, ratios),
                Series("stated", xs, [max(alpha - stated[0] * x / best, 0) for x in xs], "bound"),
                Series("repaired", xs, [max(ratio, 0) for ratio in repaired], "bound"),
            ]
            title = f"Two agents who each value one item at {value}"
            yield Plot(title, "noise ε", "expected welfare / optimum", series)
    yield Constant(f"δ at M = N = {rows[-1][0]}", rows[-1][1], f"{rows[-1][-1]} needed")
    columns = [
        "M = N",
        "4MN + 2M",
        "(4MN + N)(1 − 1/M)",
        "Repaired: 4αN",
        "Needed by the noise found",
    ]
    yield Table("The factor δ", columns, rows)

    def vacuous(m: int, n: int) -> bool:
        return bool(ALPHA * m <= concluded_delta(m, n) * largest_epsilon(m, n))

    one_agent = max(n for n in range(1, 50) if vacuous(1, n))
    one_item = max(
        m for m in range(1, 50) if concluded_delta(m, 1) * largest_epsilon(m, 1) >= ALPHA
    )
    where = f"for M = 1, N ≤ {one_agent}, and for N = 1, M ≤ {one_item}"
    yield Constant("Vacuous on every problem at ε = 1/K", "", where)


@paper_claim(
    under_worst_noise(concluded_delta),
    id="swp.theorem-4.2",
    source="Theorem 4.2",
    reading=f"The theorem's last sentence, with the oracle accurate on all bundles. {ALGORITHM} "
    "At ε = 1/K it follows from the repaired bound.",
    measure=noise_evidence,
)
def as_concluded(
    problem: Problem, epsilon: Fraction, errors: Errors, *, factor: Fraction = Fraction(1)
) -> Truth:
    r"""Under noise, continuous greedy loses at most (4MN + 2M) ε

    If $|\hat w_i(s) - w_i(s)| \le \epsilon \le 1/(MN)^2$ for all $i$ and $s$, then
    $\mathbb E[f(S)] \ge (1 - 1/e)\, f(\mathrm{OPT}) - (4MN + 2M)\,\epsilon$.
    """
    bound = ALPHA * optimum(problem).welfare - concluded_delta(*sizes(problem)) * epsilon
    return achieves(problem, errors, factor * bound)


@paper_claim(
    under_worst_noise(printed_delta),
    id="swp.theorem-4.2.delta.several-agents",
    source="Theorem 4.2",
    origin="repair",
    reading=f"For two or more agents, with the oracle accurate on all bundles. {ALGORITHM}",
)
def several_agents(
    problem: Problem, epsilon: Fraction, errors: Errors, *, factor: Fraction = Fraction(1)
) -> Truth:
    r"""With several agents, δ = (4MN + N)(1 − 1/M) serves

    If $M \ge 2$ and $|\hat w_i(s) - w_i(s)| \le \epsilon \le 1/(MN)^2$ for all $i$ and $s$, then
    $\mathbb E[f(S)] \ge (1 - 1/e)\, f(\mathrm{OPT}) - (4MN + N)(1 - 1/M)\,\epsilon$.
    """
    bound = ALPHA * optimum(problem).welfare - printed_delta(*sizes(problem)) * epsilon
    return achieves(problem, errors, factor * bound)


@paper_claim(
    under_worst_noise(lambda agents, items: 4 * items),
    id="swp.theorem-4.2.repaired",
    source="Theorem 4.2",
    origin="repair",
    reading=f"For any ε, with the oracle accurate on all bundles. {ALGORITHM}",
    proof=Proof(
        "continuous-greedy.md",
        [
            inequality(
                "Weights within 2ε on at most N pairs cost the chosen step at most 4Nε.",
                lambda chosen, best, seen, seen_best, n, e: (
                    [seen >= seen_best, seen <= chosen + 2 * n * e, seen_best >= best - 2 * n * e],
                    chosen >= best - 4 * n * e,
                ),
            ),
            inequality(
                "Bernoulli's step: if c >= 1 - k h, then c (1 - h) >= 1 - (k + 1) h.",
                lambda c, k, h: (
                    [k >= 0, h >= 0, h <= 1, c >= 1 - k * h],
                    c * (1 - h) >= 1 - (k + 1) * h,
                ),
            ),
            identity(
                "1 - exp(-c) is concave, so on [0, 1] it is at least α c.",
                lambda sympy, c: (sympy.diff(1 - sympy.exp(-c), c, 2), -sympy.exp(-c)),
            ),
        ],
    ),
)
def repaired(
    problem: Problem, epsilon: Fraction, errors: Errors, *, factor: Fraction = Fraction(1)
) -> Truth:
    r"""Under noise, continuous greedy loses at most 4αNε, and a term for its step size

    If $|\hat w_i(s) - w_i(s)| \le \epsilon$ for all $i$ and $s$, then with $\alpha = 1 - 1/e$,
    $\mathbb E[f(S)] \ge \alpha \left(1 - \frac{N-1}{K}\right) f(\mathrm{OPT}) - 4\alpha N\epsilon$.
    """
    bound = repaired_bound(*sizes(problem), optimum(problem).welfare, epsilon)
    return achieves(problem, errors, factor * bound)
