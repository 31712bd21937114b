"""Refusing a valuation that is not monotone and submodular, with the sets that show it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.masks import bits, mask_of
from hsgcheck.welfare.forms import Form, Listed

SPOT_CHECKS = 500


def check_everywhere(form: Listed, items: Sequence[str]) -> None:
    """It is enough that no marginal is negative, and that none grows with one more item."""
    _require_empty_is_zero(form)
    table = form.entries
    for item in range(len(items)):
        gains = np.zeros_like(table)
        _halves(gains, item)[:, 0] = np.diff(_halves(table, item), axis=1)[:, 0]
        if gains.min() < 0:
            _require_at(form, items, int((gains < 0).argmax()), item, item)
        for other in range(item + 1, len(items)):
            growing = np.diff(_halves(gains, other), axis=1)[:, 0] > 0
            if growing.any():
                above, below = divmod(int(growing.argmax()), 1 << other)
                _require_at(form, items, above << other + 1 | below, item, other)


def spot_check(form: Form, items: Sequence[str]) -> None:
    _require_empty_is_zero(form)
    rng = np.random.default_rng(0)
    for _ in range(SPOT_CHECKS):
        item, other, *rest = rng.permutation(len(items)).tolist()
        size = int((len(rest) + 1) * rng.random() ** 2)
        _require_at(form, items, mask_of(rest[:size]), item, other)


def _halves(table: np.ndarray, item: int) -> np.ndarray:
    """The middle axis says whether the bundle has the item."""
    return table.reshape(-1, 2, 1 << item)


def _require_empty_is_zero(form: Form) -> None:
    if form.value(0):
        raise InputError(f"the empty bundle must be worth 0, not {form.value(0)}")


def _require_at(form: Form, items: Sequence[str], bundle: int, item: int, other: int) -> None:
    def named(mask: int) -> str:
        return "{" + ", ".join(items[j] for j in bits(mask)) + "}"

    larger = bundle | 1 << other
    small, large = (form.value(mask | 1 << item) - form.value(mask) for mask in (bundle, larger))
    if small < 0:
        worths = [f"{named(m)} is worth {form.value(m)}" for m in (bundle, bundle | 1 << item)]
        raise InputError(f"it is not monotone: {worths[0]}, but {worths[1]}")
    if large > small:
        tiny = large - small < form.value(larger | 1 << item) * Fraction(1, 10**9)
        raise InputError(
            f"it is not submodular: {items[item]} adds {small} to {named(bundle)}, but {large} to "
            f"{named(larger)}{'; if that is rounding, give exact fractions' * tiny}"
        )
