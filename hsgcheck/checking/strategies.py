"""Hypothesis strategies, valid by construction. They shrink to few agents and small values."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from operator import or_
from typing import Any

from hypothesis import strategies as st

from hsgcheck.games.generate import skill_names
from hsgcheck.games.model import Game
from hsgcheck.games.profiles import Profile
from hsgcheck.masks import bits, mask_of
from hsgcheck.options import choice
from hsgcheck.welfare import valuations as v
from hsgcheck.welfare.generate import FAMILIES, item_names
from hsgcheck.welfare.model import Allocation, Bidder, Problem, owned, positions


def task_values() -> st.SearchStrategy[Fraction]:
    """Mostly small whole numbers, which make ties, and some large or fractional ones."""
    fractions = st.builds(Fraction, st.integers(1, 1000), st.integers(1, 20))
    return st.integers(1, 12).map(Fraction) | fractions


@st.composite
def games(
    draw: st.DrawFn,
    *,
    min_agents: int = 1,
    max_agents: int = 5,
    max_skills: int = 3,
    max_tasks: int | None = None,
    coalitions: int | None = None,
    min_coalitions: int = 1,
    singleton_agents: bool = False,
    singleton_tasks: bool = False,
    values: Sequence[Any] | st.SearchStrategy[Any] | None = None,
) -> Game:
    """Games in which every skill has a holder, and no two tasks need the same skills."""

    def skill_set(singleton: bool) -> st.SearchStrategy[int]:
        if singleton:
            return st.integers(0, max_skills - 1).map(lambda skill: 1 << skill)
        return st.lists(st.integers(0, max_skills - 1), min_size=1, max_size=2 * max_skills).map(
            mask_of
        )

    fewest = max(min_agents, coalitions or min_coalitions)
    agents = draw(st.lists(skill_set(singleton_agents), min_size=fewest, max_size=max_agents))
    held = reduce(or_, agents)
    if not isinstance(values, st.SearchStrategy):
        values = task_values() if values is None else st.sampled_from(values)
    # A task is drawn apart from the agents and then cut to fit, so each shrinks on its own.
    fitted = skill_set(singleton_tasks).map(lambda needs: needs & held or held & -held)
    tasks = list(
        dict(draw(st.lists(st.tuples(fitted, values), min_size=1, max_size=max_tasks))).items()
    )
    labels = coalitions or draw(st.integers(min_coalitions, len(agents)))
    return Game(map(skill_names, agents), [(skill_names(needs), v) for needs, v in tasks], labels)


def profiles(game: Game) -> st.SearchStrategy[Profile]:
    """Pure profiles of the game."""
    return st.tuples(*[st.integers(0, game.coalitions - 1)] * len(game.agents))


def mixed_profiles(game: Game) -> st.SearchStrategy[tuple[tuple[Fraction, ...], ...]]:
    """Rational mixed profiles of the game. They shrink towards pure ones."""

    def strategy(favourite: int, weights: list[int]) -> tuple[Fraction, ...]:
        total = sum(weights) + 1
        return tuple(Fraction(w + (label == favourite), total) for label, w in enumerate(weights))

    labels = game.coalitions
    weights = st.lists(st.integers(0, 6), min_size=labels, max_size=labels)
    return st.tuples(*[st.builds(strategy, st.integers(0, labels - 1), weights)] * len(game.agents))


@st.composite
def valuations(
    draw: st.DrawFn, items: Sequence[str], family: str = "submodular", *, unit: bool = False
) -> Any:
    """Monotone submodular valuations. With `unit`, no bundle is worth more than 1."""
    if choice("family", family, ["submodular", *FAMILIES]) == "submodular":
        family = draw(st.sampled_from(list(FAMILIES)))
    amounts = st.integers(0, 6).map(Fraction) | task_values()

    def named(names: Sequence[str], parts: int = 1) -> dict[str, Fraction]:
        drawn = {name: draw(amounts) for name in names}
        total = max(sum(drawn.values()) * parts, 1) if unit else 1
        return {name: amount / total for name, amount in drawn.items()}

    if family == "additive":
        return v.Additive(named(items))
    if family == "budget-additive":
        return v.BudgetAdditive(named(items), draw(amounts))
    elements = [f"e{k + 1}" for k in range(draw(st.integers(1, 2 * len(items))))]
    if family == "facility-location":
        return v.FacilityLocation({item: named(elements, len(items)) for item in items})
    some = st.lists(st.sampled_from(elements), unique=True)
    coverage = v.Coverage({item: draw(some) for item in items}, named(elements))
    if family == "coverage":
        return coverage
    # A cap keeps a valuation submodular, and takes a sum of these out of the other families.
    cover, summed, cap = coverage.form(items), v.Additive(named(items)).form(items), draw(amounts)
    bundles = range(1 << len(items))
    return v.ValueTable(
        [(cover.value(s) + min(summed.value(s), cap)) / (1 + unit) for s in bundles]
    )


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
    """Welfare problems. `quotas` is "none", "all" (any positive ones) or one per agent."""
    # Values are drawn for all items and some are then dropped, so that any one can shrink away.
    everything = item_names(max_items)
    kept = sorted(draw(st.sets(st.integers(0, max_items - 1), min_size=1)))
    valuation = valuations(everything, family, unit=unit).map(
        partial(_restricted, kept, everything)
    )
    if not isinstance(quotas, str):
        return Problem(everything[: len(kept)], [Bidder(draw(valuation), b) for b in quotas])
    most = max_items - 1 if choice("quotas", quotas, ("none", "all")) == "all" else 0
    quota = st.integers(0, most).map(lambda b: b if 0 < b < len(kept) else None)
    bidders = st.lists(
        st.builds(Bidder, valuation, quota), min_size=min_agents, max_size=max_agents
    )
    return Problem(everything[: len(kept)], draw(bidders))


def _restricted(kept: list[int], names: list[str], valuation: Any) -> Any:
    if isinstance(valuation, v.ValueTable):
        bundles = (mask_of(kept[j] for j in bits(s)) for s in range(1 << len(kept)))
        return v.ValueTable([valuation.values[bundle] for bundle in bundles])
    field = "covers" if isinstance(valuation, v.Coverage) else "values"
    by_item = getattr(valuation, field)
    return replace(valuation, **{field: {names[j]: by_item[names[k]] for j, k in enumerate(kept)}})


def allocations(problem: Problem) -> st.SearchStrategy[Allocation]:
    """Feasible allocations of the problem. They shrink towards giving nothing away."""
    agents = len(problem.agents)

    def within_quotas(owners: tuple[int, ...]) -> Allocation:
        bundles = positions(owned(owners, agents))
        return tuple(bundle[:quota] for bundle, quota in zip(bundles, problem.quotas, strict=True))

    return st.tuples(*[st.integers(-1, agents - 1)] * len(problem.items)).map(within_quotas)
