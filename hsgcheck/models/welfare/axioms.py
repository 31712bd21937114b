"""Refusing a valuation that is not monotone and submodular, with the sets that show it.

With a `precision`, a miss of one part in that many of the bundle's value is put down to rounding.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.masks import bits, mask_of
from hsgcheck.models.welfare.forms import Form, Listed

SPOT_CHECKS = 500


def check_everywhere(form: Listed, items: Sequence[str], precision: int | None) -> int:
    """The largest miss that rounding explains, over the form's denominator.

    It is enough that no marginal is negative, and that none grows with one more item.
    """
    _require_empty_is_zero(form)
    table, largest_miss = form.entries, 0
    allowed = abs(table) // precision if precision else np.zeros_like(table)
    for item in range(len(items)):
        gains, allowed_with_item = np.zeros_like(table), allowed
        _halves(gains, item)[:, 0] = np.diff(_halves(table, item), axis=1)[:, 0]
        if precision:
            allowed_with_item = _halves(allowed, item)[:, [1, 1]].ravel()
        if (miss := -int(gains.min())) > 0:
            largest_miss = max(largest_miss, miss)
            if (falling := -gains > allowed).any():
                _require_at(form, items, int(falling.argmax()), item, item, precision)
        for other in range(item + 1, len(items)):
            growth = np.diff(_halves(gains, other), axis=1)[:, 0]
            if (miss := int(growth.max())) > 0:
                largest_miss = max(largest_miss, miss)
                if (growing := growth > _halves(allowed_with_item, other)[:, 1]).any():
                    above, below = divmod(int(growing.argmax()), 1 << other)
                    _require_at(form, items, above << other + 1 | below, item, other, precision)
    return largest_miss


def spot_check(form: Form, items: Sequence[str], precision: int | None) -> None:
    _require_empty_is_zero(form)
    rng = np.random.default_rng(0)
    for _ in range(SPOT_CHECKS):
        item, other, *rest = rng.permutation(len(items)).tolist()
        size = int((len(rest) + 1) * rng.random() ** 2)
        _require_at(form, items, mask_of(rest[:size]), item, other, precision)


def _halves(table: np.ndarray, item: int) -> np.ndarray:
    """The middle axis says whether the bundle has the item."""
    return table.reshape(-1, 2, 1 << item)


def _require_empty_is_zero(form: Form) -> None:
    if form.value(0):
        raise InputError(f"the empty bundle must be worth 0, not {form.value(0)}")


def _require_at(
    form: Form, items: Sequence[str], bundle: int, item: int, other: int, precision: int | None
) -> None:
    def named(mask: int) -> str:
        return "{" + ", ".join(items[j] for j in bits(mask)) + "}"

    larger, share = bundle | 1 << other, Fraction(1, precision) if precision else 0
    least, most = form.value(bundle), form.value(larger | 1 << item)
    small, large = form.value(bundle | 1 << item) - least, most - form.value(larger)
    if -small > share * abs(least):
        worths = [f"{named(m)} is worth {form.value(m)}" for m in (bundle, bundle | 1 << item)]
        raise InputError(f"it is not monotone: {worths[0]}, but {worths[1]}")
    if large - small > share * abs(most):
        tiny = large - small < most * Fraction(1, 10**9)
        raise InputError(
            f"it is not submodular: {items[item]} adds {small} to {named(bundle)}, but {large} to "
            f"{named(larger)}{'; if that is rounding, give exact fractions' * tiny}"
        )
