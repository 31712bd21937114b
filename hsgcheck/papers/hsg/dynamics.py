"""Questions about singleton agents and tasks that the paper does not raise."""

from collections.abc import Iterator
from fractions import Fraction

from hsgcheck import Constant, Game, Games, Proof, Table, Truth, by_effort, solve, worst
from hsgcheck.authoring import Evidence, Findings, at_effort
from hsgcheck.papers.hsg import paper_claim


@paper_claim(
    Games(agents=by_effort(5, 6, 6), skills=4, singleton_agents=True),
    id="hsg.better-response.singleton-agents",
    source="Lemma 1 and Theorem 1",
    origin="extension",
    reading="An equilibrium exists, but these games need have no potential.",
    proof=Proof("better-response-cycle.md"),
    repair="Let the agent that gains most move. No cycle of that rule is known.",
    instead=["hsg.largest-gain.singleton-agents"],
)
def better_responses(game: Game) -> Truth:
    r"""With singleton agents, better responses converge

    If $|S_i| = 1$ for every agent $i$, every sequence of improving moves is finite.
    """
    return game.converges("better")


@paper_claim(
    Games(agents=by_effort(4, 5, 7), skills=4, singleton_agents=True),
    id="hsg.largest-gain.singleton-agents",
    source="Lemma 1 and Theorem 1",
    origin="extension",
)
def largest_gains(game: Game, *, rule: str = "largest-gain") -> Truth:
    r"""With singleton agents, moves of the largest gain converge

    If $|S_i| = 1$ for every agent $i$, every sequence of improving moves, each of which gains the
    most of all, is finite.
    """
    return game.converges(rule)


def tight_prices(found: Findings) -> Iterator[Evidence]:
    agents, skills = found.domain.agents, found.domain.skills
    general = at_effort(by_effort(2, 2, 3), found.effort)
    classes = [
        Games(agents=agents, skills=skills, singleton_tasks=True, coalitions=2),
        Games(agents=agents, skills=2, singleton_tasks=True),
        Games(agents=3, skills=2, singleton_agents=True),
        Games(agents=agents + 1, skills=skills, singleton_agents=True, coalitions=2),
        Games(agents=agents, skills=skills, singleton_agents=True),
        Games(agents=agents, skills=general),
    ]

    def cell(ratio: str, domain: Games) -> str:
        case = worst(ratio, domain, workers=1)
        marks = [] if case.attained else ["a limit, not attained"]
        marks += [] if case.complete else ["at least"]
        return f"{case.value} ({', '.join(marks)})" if marks else str(case.value)

    rows = [
        [d.describe(), cell("price-of-anarchy", d), cell("price-of-stability", d)] for d in classes
    ]
    yield Constant("Worst price of anarchy", f"≤ {found.where['most']}", rows[0][1])
    columns = ["Games with a pure equilibrium", "Price of anarchy", "Price of stability"]
    yield Table("Tight constants, over all task values", columns, rows)


@paper_claim(
    Games(agents=4, skills=3, singleton_tasks=True, coalitions=2),
    id="hsg.prices",
    source="The paper's comparison of welfare",
    origin="extension",
    reading="With a fourth skill the price reaches 4/3. The table gives the tight constants of "
    "other small classes.",
    measure=tight_prices,
)
def price_of_anarchy(game: Game, *, most: Fraction = Fraction(5, 4)) -> Truth:
    r"""In small games with singleton tasks and two labels, the price of anarchy is at most 5/4

    With singleton tasks, $q = 2$, $n \le 4$ and $k \le 3$, every pure equilibrium has at least
    $4/5$ of the optimal welfare.
    """
    price = solve(game).price_of_anarchy
    return price is not None and price <= most
