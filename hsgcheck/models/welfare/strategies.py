"""Hypothesis strategies for welfare problems. They shrink to few items and small values."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from hypothesis import strategies as st

from hsgcheck.checking.strategies import task_values
from hsgcheck.models.welfare import valuations as v
from hsgcheck.models.welfare.generate import FAMILIES, item_names
from hsgcheck.models.welfare.model import Allocation, Bidder, Problem, owned, positions
from hsgcheck.options import choice

MAX_ELEMENTS = 6
_AMOUNTS = st.integers(0, 6).map(Fraction) | task_values()
# What one item offers one agent, per element. Whatever a list leaves out is 0.
_OFFERS = st.lists(_AMOUNTS, max_size=MAX_ELEMENTS)


def _tastes(family: str) -> st.SearchStrategy[tuple[str, list[Fraction]]]:
    """An agent's family, with its budget and then the weights of its elements, by default 1."""
    known = choice("family", family, ["submodular", *FAMILIES])
    families = st.sampled_from(list(FAMILIES) if known == "submodular" else [known])
    return st.tuples(families, st.lists(_AMOUNTS, max_size=1 + MAX_ELEMENTS))


def _valuation(
    taste: tuple[str, list[Fraction]], offers: Mapping[str, list[Fraction]], unit: bool
) -> v.Valuation:
    family, numbers = taste
    budget, *weights = numbers or [Fraction(1)]
    offered = sum(x for row in offers.values() for x in row)
    above_any_value = 1 + int(offered + sum(weights)) + MAX_ELEMENTS
    scale = Fraction(1, above_any_value if unit else 1)
    named = {
        j: {f"e{k + 1}": x * scale for k, x in enumerate(row) if x} for j, row in offers.items()
    }
    totals = {item: sum(row.values(), Fraction()) for item, row in named.items()}
    weight = {f"e{k + 1}": x * scale for k, x in enumerate(weights + [Fraction(1)] * MAX_ELEMENTS)}
    covered = {e: weight[e] for row in named.values() for e in row}
    made: dict[str, v.Valuation] = {
        "additive": v.Additive(totals),
        "budget-additive": v.BudgetAdditive(totals, budget * scale),
        "coverage": v.Coverage({item: list(row) for item, row in named.items()}, covered),
        "facility-location": v.FacilityLocation(named),
    }
    if family != "table":
        return made[family]
    # This sum is in neither of its parts' families.
    forms = [made[part].form(list(offers)) for part in ("coverage", "budget-additive")]
    return v.ValueTable([sum(form.value(s) for form in forms) for s in range(1 << len(offers))])


def valuations(
    items: Sequence[str], family: str = "submodular", *, unit: bool = False
) -> st.SearchStrategy[v.Valuation]:
    """A strategy for valuations of these items. With `unit`, no bundle is worth more than 1."""
    offers = st.fixed_dictionaries(dict.fromkeys(items, _OFFERS))
    return st.builds(_valuation, _tastes(family), offers, st.just(unit))


@st.composite
def problems(
    draw: st.DrawFn,
    *,
    min_agents: int = 1,
    max_agents: int = 3,
    max_items: int = 4,
    family: str = "submodular",
    quotas: str | Sequence[int] = "all",
    unit: bool = False,
) -> Problem:
    """A strategy for welfare problems with valuations of one `family`, or of any.

    `quotas` is "none", "all" (any positive ones) or one per agent. With `unit`, no bundle is worth
    more than 1.
    """
    if isinstance(quotas, str):
        most = max_items - 1 if choice("quotas", quotas, ("none", "all")) == "all" else 0
        agent = st.tuples(_tastes(family), st.sampled_from([None, *range(1, most + 1)]))
        agents = draw(st.lists(agent, min_size=min_agents, max_size=max_agents))
    else:
        agents = [(draw(_tastes(family)), quota) for quota in quotas]
    # Each item is one entry of a list, so that any of them can shrink away.
    columns = draw(
        st.lists(
            st.tuples(*[_OFFERS] * max(max_agents, len(agents))), min_size=1, max_size=max_items
        )
    )
    items, bidders = item_names(len(columns)), []
    for place, (taste, quota) in enumerate(agents):
        offers = {item: column[place] for item, column in zip(items, columns, strict=True)}
        bidders.append(Bidder(_valuation(taste, offers, unit), quota))
    return Problem(items, bidders)


def allocations(problem: Problem) -> st.SearchStrategy[Allocation]:
    """Feasible allocations of the problem. They shrink towards giving nothing away."""
    agents = len(problem.agents)

    def within_quotas(owners: tuple[int, ...]) -> Allocation:
        bundles = positions(owned(owners, agents))
        return tuple(bundle[:quota] for bundle, quota in zip(bundles, problem.quotas, strict=True))

    return st.tuples(*[st.integers(-1, agents - 1)] * len(problem.items)).map(within_quotas)
