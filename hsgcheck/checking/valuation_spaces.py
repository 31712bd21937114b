"""Each family of valuations on N items, as the non-negative values that pick one of them."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import prod
from operator import mul
from typing import Any, NamedTuple

from hsgcheck.checking.quantities import smallest
from hsgcheck.masks import bits
from hsgcheck.welfare import valuations as v
from hsgcheck.welfare.cone import submodular_walls
from hsgcheck.welfare.generate import item_names

Row = tuple[int, ...]


class Space(NamedTuple):
    """Values x are allowed if r . x >= 0 for all `walls` r. No bundle is worth more than `top` . x.

    `worth(linear, bundle)` builds a bundle's value from `linear(coefficients)`.
    """

    width: int
    walls: Sequence[Row]
    top: Row
    worth: Callable[[Callable[[Row], Any], int], Any]
    valuation: Callable[[Sequence[Fraction]], Any]

    def start(self, agent: int) -> list[Fraction]:
        """Allowed values with few ties, and no bundle worth more than 1."""
        if not self.walls:
            return [Fraction(1, self.width + agent + place) for place in range(self.width)]
        missed = [Fraction(agent + j + 1, agent + j + 2) for j in range(self.width.bit_length())]
        return [1 - Fraction(prod(missed[j] for j in bits(s + 1))) for s in range(self.width)]

    def on_grid(
        self, grid: Sequence[Any], start: tuple[Any, ...] = ()
    ) -> Iterator[tuple[Any, ...]]:
        """Each wall is tested as soon as all its values are chosen."""
        if len(start) == self.width:
            yield start
            return
        ready = [w for w in self.walls if w[len(start)] and not any(w[len(start) + 1 :])]
        for value in grid:
            if all(sum(map(mul, wall, (*start, value))) >= 0 for wall in ready):
                yield from self.on_grid(grid, (*start, value))


def _row(width: int, chosen: Callable[[int], object]) -> Row:
    return tuple(int(bool(chosen(place))) for place in range(width))


def _table(items: int) -> Space:
    """Value s - 1 is that of the bundle with the bit mask s."""
    width = (1 << items) - 1
    return Space(
        width,
        [tuple(wall[1:]) for wall in submodular_walls(items).tolist()],
        _row(width, lambda place: place + 1 == width),
        lambda linear, bundle: linear(_row(width, lambda place: place + 1 == bundle)),
        lambda values: v.ValueTable([0, *values]),
    )


def _additive(items: int) -> Space:
    return Space(
        items,
        (),
        (1,) * items,
        lambda linear, bundle: linear(_row(items, lambda item: bundle >> item & 1)),
        lambda values: v.Additive(dict(zip(item_names(items), values, strict=False))),
    )


def _budget_additive(items: int) -> Space:
    additive, budget = _additive(items), (*[0] * items, 1)
    return Space(
        items + 1,
        (),
        budget,
        lambda linear, bundle: smallest([additive.worth(linear, bundle), linear(budget)]),
        lambda values: v.BudgetAdditive(additive.valuation(values).values, values[-1]),
    )


def _coverage(items: int) -> Space:
    """Value s - 1 is the weight of the element that exactly the items in s cover."""
    width, names = (1 << items) - 1, item_names(items)

    def valuation(values: Sequence[Fraction]) -> v.Coverage:
        kept = {s + 1: f"e{s + 1}" for s, value in enumerate(values) if value}
        covers = {item: [e for s, e in kept.items() if s >> j & 1] for j, item in enumerate(names)}
        return v.Coverage(covers, {element: values[s - 1] for s, element in kept.items()})

    return Space(
        width,
        (),
        (1,) * width,
        lambda linear, bundle: linear(_row(width, lambda place: place + 1 & bundle)),
        valuation,
    )


# Facility location is a case of coverage.
SPACES = {
    "submodular": cache(_table),
    "additive": cache(_additive),
    "budget-additive": cache(_budget_additive),
    "coverage": cache(_coverage),
}
