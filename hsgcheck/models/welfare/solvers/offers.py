"""An agent's lean bundles: those within its quota in which every item adds something.

Some optimal allocation has only lean bundles. By submodularity every part of one is lean too, so
they can be listed by adding one item at a time.
"""

import numpy as np

from hsgcheck.models.welfare.forms import CappedSum, Form
from hsgcheck.runtime.compiling import Kernel

TINY_ITEMS = 5

Offers = tuple[np.ndarray, np.ndarray]  # bundles, the empty one first, and their values


def lean_offers(form: Form, items: int, quota: int) -> tuple[Offers, int]:
    """The offers, and the denominator of their values."""
    if isinstance(form, CappedSum):
        kernel, dtype = _lean_sums.exactly(2 * form.cap, items <= TINY_ITEMS)
        return kernel(np.array([*form.values, form.cap], dtype), quota), form.denominator
    table, denominator = form.table()
    bundles = (_lean.py_func if table.dtype == object else _lean.at_size(items <= TINY_ITEMS))(
        table, items, quota
    )
    return (bundles, table[bundles]), denominator


@Kernel
def _lean(table: np.ndarray, items: int, quota: int) -> np.ndarray:
    bundles, sizes = np.empty(len(table), np.int32), np.empty(len(table), np.int8)
    bundles[0], sizes[0], count = 0, 0, 1
    for item in range(items):
        for smaller in range(count):
            rest = bundles[smaller]
            bundle = rest | 1 << item
            if sizes[smaller] < quota and table[bundle] > table[rest]:
                while rest and table[bundle] > table[bundle ^ (rest & -rest)]:
                    rest &= rest - 1
                if rest == 0:
                    bundles[count], sizes[count] = bundle, sizes[smaller] + 1
                    count += 1
    return bundles[:count]


@Kernel
def _lean_sums(values_and_cap: np.ndarray, quota: int) -> Offers:
    """Adding items in falling order of value, a bundle is lean if the one before was not capped."""
    values, cap = values_and_cap[:-1], values_and_cap[-1]
    bundles, sums = np.empty(1 << len(values), np.int32), np.empty(1 << len(values), values.dtype)
    sizes = np.empty(len(bundles), np.int8)
    bundles[0], sums[0], sizes[0], count = 0, 0, 0, 1
    for item in np.argsort(-values):
        for smaller in range(count if values[item] else 0):
            bundles[count], sizes[count] = bundles[smaller] | 1 << item, sizes[smaller] + 1
            sums[count] = min(sums[smaller] + values[item], cap)
            count += (sums[smaller] < cap) & (sizes[smaller] < quota)
    return bundles[:count], sums[:count]
