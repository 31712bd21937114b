"""The other parts of Theorem 4.2: its δ, its η, and Definition 4.1's oracle."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from hsgcheck import (
    Allocated,
    Constant,
    Constructed,
    Numbers,
    Problem,
    Problems,
    Proof,
    Table,
    Truth,
    allocate,
    any_of,
    by_effort,
    identity,
    implies,
    optimum,
    random_problem,
)
from hsgcheck.authoring import Evidence, Findings, premises
from hsgcheck.papers.swp import paper_claim
from hsgcheck.papers.swp.devices import mirror_distance, mirror_optimum
from hsgcheck.papers.swp.formulas import (
    BELOW_ALPHA,
    concluded_delta,
    largest_epsilon,
    printed_delta,
    printed_eta,
    sizes,
)
from hsgcheck.papers.swp.samples import sampled_problems


@paper_claim(
    Problems(agents=2, items=2, family="additive", quotas="all", unit=True),
    id="swp.theorem-4.2.delta",
    source="Theorem 4.2",
    kind="edge case",
    reading="For any M, as stated. It fails for one agent with a binding quota, where δ = 0, and "
    "then for every algorithm. The test uses 0.632, just below α.",
    necessary=True,
    premises=[premises.MIRROR],
    proof=Proof("one-agent.md"),
    repair="Assume M ≥ 2, or use the theorem's other factor, 4MN + 2M.",
    instead=["swp.theorem-4.2.delta.several-agents", "swp.theorem-4.2.repaired"],
)
def stated_delta(problem: Problem) -> Truth:
    r"""Continuous greedy is resilient with δ = (4MN + N)(1 − 1/M)

    If $|\hat w_i(s) - w_i(s)| \le \epsilon \le 1/(MN)^2$ for all $i$ and $s$, then
    $\mathbb E[f(S)] \ge (1 - 1/e)\, f(\mathrm{OPT}) - (4MN + N)(1 - 1/M)\,\epsilon$.
    """
    epsilon, delta = largest_epsilon(*sizes(problem)), printed_delta(*sizes(problem))
    return implies(
        mirror_distance(problem) <= 2 * epsilon,
        lambda: mirror_optimum(problem) >= BELOW_ALPHA * optimum(problem).welfare - delta * epsilon,
    )


@paper_claim(
    Numbers(agents=range(1, 13), items=range(1, 13)),
    id="swp.theorem-4.2.two-deltas",
    source="Theorem 4.2",
    proof=Proof(
        "two-deltas.md",
        [
            identity(
                "The factors differ by 2M + 3N + N/M.",
                lambda sympy, m, n: (
                    concluded_delta(m, n) - printed_delta(m, n),
                    2 * m + 3 * n + n / m,
                ),
            )
        ],
    ),
)
def two_deltas(agents: int, items: int, *, factor: Fraction = Fraction(1)) -> Truth:
    r"""The theorem's first δ implies its second

    $(4MN + N)(1 - 1/M) \le 4MN + 2M$.
    """
    return printed_delta(agents, items) <= factor * concluded_delta(agents, items)


def misled(problem: Problem, weights: str) -> Fraction:
    """The expected welfare if the oracle is exact within quotas, and answers 1 past them."""
    errors = {
        (agent, bundle): 1 - problem.worth(agent, bundle)
        for agent, quota in enumerate(problem.quotas)
        for bundle in range(1 << len(problem.items))
        if bundle.bit_count() > quota
    }
    return allocate(problem, "continuous-greedy", noise_model=errors, weights=weights).mean_welfare


def share_of_optimum(found: Findings) -> Iterator[Constant]:
    if found.witness:
        ratio = misled(found.witness, "marginal") / optimum(found.witness).welfare
        yield Constant("Share of the optimum at ε = 0", "≥ 0.632", str(ratio))


@paper_claim(
    Problems(agents=2, items=2, family="additive", quotas=(1, 1), values=[0, Fraction(1, 100)]),
    id="swp.theorem-4.2.feasible-oracle",
    source="Definition 4.1 and Theorem 4.2",
    kind="mismatch of definitions",
    reading="As Definition 4.1 has it, with the oracle accurate on feasible sets only. The "
    "theorem's own hypothesis covers all bundles, and without quotas the two agree.",
    necessary=True,
    proof=Proof("feasible-oracle.md"),
    measure=share_of_optimum,
    repair="Drop the quotas, or assume an oracle for bundles over quota, which no bandit can play.",
    instead=["swp.theorem-4.2", "swp.theorem-4.2.repaired"],
)
def feasible_oracle(problem: Problem) -> Truth:
    r"""Continuous greedy is resilient in the sense of Definition 4.1

    If $|\hat f(S) - f(S)| \le \epsilon$ for all feasible $S$, then
    $\mathbb E[f(S)] \ge (1 - 1/e)\, f(\mathrm{OPT}) - \delta\epsilon$. This is tried at
    $\epsilon = 0$.
    """
    bound = BELOW_ALPHA * optimum(problem).welfare
    return any_of(*(misled(problem, weights) >= bound for weights in ("marginal", "gradient")))


def with_vondraks_samples(problem: Problem, seed: int = 0) -> Allocated:
    agents, items = sizes(problem)
    return allocate(problem, "continuous-greedy", samples=(agents * items) ** 5, seed=seed)


def counted_calls(found: Findings) -> Iterator[Evidence]:
    rows = []
    for m, n in ((2, 2), (2, 3), (3, 3)):
        result = with_vondraks_samples(random_problem(m, n, seed=found.seed), found.seed)
        counts = printed_eta(m, n), result.calls, result.queries, (m + 1) ** n
        rows.append([f"({m}, {n})", *(f"{number:,}" for number in counts)])
    yield Constant("Distinct queries at M = N = 3", rows[-1][1], rows[-1][3])
    columns = ["(M, N)", "η", "Calls", "Distinct bundles", "Feasible allocations"]
    yield Table("With Vondrák's (MN)⁵ samples a step", columns, rows)
    for m in (2, 3, 5):
        first = next(n for n in count(2) if printed_eta(m, n) <= (m + 1) ** n)
        yield Constant(
            f"At M = {m}, η exceeds the number of all allocations", "", f"until N = {first}"
        )


@paper_claim(
    Constructed(
        sampled_problems,
        "random problems with M ≤ {agents}, N ≤ {items}",
        sampled=True,
        agents=3,
        items=by_effort(2, 3, 5),
        samples=by_effort(3, 10, 60),
    ),
    id="swp.eta",
    source="Theorem 4.2",
    reading="For distinct queries, as a bandit estimates each once. With repeats, the calls can "
    "pass η by a small factor, since a sampled marginal takes two.",
    measure=counted_calls,
)
def queries(problem: Problem, *, exponent: int = 8) -> Truth:
    r"""Continuous greedy makes at most (MN)⁸ oracle queries

    With $K = (MN)^2$ steps and $(MN)^5$ samples a step, it asks for at most $(MN)^8$ bundles.
    """
    agents, items = sizes(problem)
    return with_vondraks_samples(problem).queries <= (agents * items) ** exponent
