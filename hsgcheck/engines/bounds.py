"""How near the instances that were tried came to a claim's bound."""

import math
from collections.abc import Iterable

from hsgcheck.checking.evidence import Constant, Evidence, Plot, Series

Pair = tuple[float, float]

MAX_POINTS = 150


def bound_evidence(pairs: Iterable[Pair], unit: str) -> list[Evidence]:
    """From (measured, bound) pairs: the largest share of the bound used, and a plot."""
    usable = [pair for pair in set(pairs) if 0 <= pair[0] < math.inf and 0 < pair[1] < math.inf]
    if len(usable) < 2:
        return []
    usable.sort(key=lambda pair: (-pair[0] / pair[1], pair))
    measured, bounds = zip(*usable[:: math.ceil(len(usable) / MAX_POINTS)], strict=True)
    ends = [min(*bounds, *(value for value in measured if value > 0), bounds[0]), max(bounds)]
    logarithmic = min(measured) > 0 and ends[1] > 30 * ends[0]
    series = [
        Series(f"a {unit}", bounds, measured, "points"),
        Series("equality", ends, ends, "bound"),
    ]
    return [
        Constant("Largest share of the bound", "≤ 1", f"{measured[0] / bounds[0]:.3g}"),
        Plot("Measurement against bound", "bound", "measured", series, logarithmic, logarithmic),
    ]
