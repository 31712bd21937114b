"""Valuations as solvers read them: whole numbers over a denominator, on bit masks of items."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from hsgcheck.exact import integer_type, over_common_denominator
from hsgcheck.masks import bits


class CappedSum:
    """min(cap, the sum of the items' values)."""

    def __init__(self, values: Sequence[Fraction], cap: Fraction | None) -> None:
        most = sum(values, Fraction())
        whole, self.denominator = over_common_denominator([*values, most if cap is None else cap])
        self.cap = min(whole.pop(), sum(whole))
        self.values = [min(value, self.cap) for value in whole]

    def value(self, bundle: int) -> Fraction:
        return Fraction(min(self.cap, sum(self.values[j] for j in bits(bundle))), self.denominator)

    def table(self) -> tuple[np.ndarray, int]:
        table = np.zeros(1 << len(self.values), integer_type(sum(self.values)))
        for item, value in enumerate(self.values):
            np.add(table[: 1 << item], value, out=table[1 << item : 2 << item])
        return np.minimum(table, self.cap, out=table), self.denominator

    def identity(self) -> object:
        return self.values, self.cap, self.denominator


class Cover:
    """The weight of the elements covered. An element is known by the items that cover it."""

    def __init__(self, items: int, weights: Mapping[int, Fraction]) -> None:
        kept = {element: weight for element, weight in weights.items() if element and weight}
        whole, self.denominator = over_common_denominator(kept.values())
        self.items, self.weights = items, dict(zip(kept, whole, strict=True))

    def value(self, bundle: int) -> Fraction:
        return Fraction(sum(w for e, w in self.weights.items() if e & bundle), self.denominator)

    def table(self) -> tuple[np.ndarray, int]:
        """Sum over subsets for the weight that only given items cover; the others miss it."""
        total = sum(self.weights.values())
        within = np.zeros(1 << self.items, integer_type(total))
        within[list(self.weights)] = list(self.weights.values())
        # NumPy is slow along short rows, so the low items are summed in the transposed table.
        for count in (self.items // 2, self.items - self.items // 2):
            for item in range(self.items - count, self.items):
                halves = within.reshape(-1, 2, 1 << item)
                halves[:, 1] += halves[:, 0]
            within = within.reshape(1 << count, -1).T.ravel()
        return total - within[::-1], self.denominator

    def identity(self) -> object:
        return self.weights, self.denominator


class Listed:
    """One entry per bundle."""

    def __init__(self, whole: Sequence[int], denominator: int) -> None:
        self.entries = np.array(whole, integer_type(2 * max(map(abs, whole))))
        self.denominator = denominator

    def value(self, bundle: int) -> Fraction:
        return Fraction(int(self.entries[bundle]), self.denominator)

    def table(self) -> tuple[np.ndarray, int]:
        return self.entries, self.denominator

    def identity(self) -> object:
        return self.entries.tolist(), self.denominator


class Called:
    """A function of too many items to list until a solver needs the list."""

    def __init__(self, value: Callable[[int], Fraction], listed: Callable[[], Listed]) -> None:
        self.value, self._listed = value, listed

    def table(self) -> tuple[np.ndarray, int]:
        return self._listed().table()

    def identity(self) -> object:
        return self


Form = CappedSum | Cover | Listed | Called
