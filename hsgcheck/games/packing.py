"""The optimum by dynamic programming over the table of all coalitions."""

import time
from fractions import Fraction

import numpy as np

from hsgcheck.compiling import Kernel
from hsgcheck.games.pure import Outcome
from hsgcheck.games.table import BlockTable

# The kernel hands back control this often, so that Ctrl-C works.
STEPS_PER_CALL = 50_000_000


def best_packing(table: BlockTable, deadline: float) -> Outcome | None:
    """Pack at most q lean blocks. An extra member never lowers a value, so the rest go anywhere."""
    lean = table.value > 0
    for kind, stride in enumerate(table.strides):
        absent = table.counts[kind, stride:] == 0
        lean[stride:] &= absent | (table.value[stride:] > table.value[:-stride])
    lean_blocks = np.flatnonzero(lean)
    # With a label per agent the number of blocks needs no counting.
    counted = table.coalitions < table.agents
    kernel, dtype = _extend.exactly(table.most_welfare, table.tiny)
    # best[rest, used]: the most welfare from `used` blocks that leave the agents `rest`.
    best = np.full((table.blocks, table.coalitions + 1 if counted else 1), -1, dtype)
    best[-1, 0] = 0
    rest = table.blocks - 1
    while rest:
        if rest < table.blocks - 1 and time.monotonic() > deadline:
            return None
        rest = kernel(best, rest, table.value, lean, table.counts, table.strides, int(counted))

    used = int(best[0].argmax())
    welfare = Fraction(int(best[0, used]), table.denominator)
    blocks = []
    while best[rest, used] > 0:
        room = table.sizes - table.counts[:, rest]
        idle = [s for s in table.strides[room > 0] if best[rest + s, used] == best[rest, used]]
        if idle:
            rest += idle[0]
            continue
        fitting = lean_blocks[(room >= table.counts[:, lean_blocks].T).all(axis=1)]
        before = best[rest + fitting, used - counted]
        block = fitting[(before >= 0) & (before + table.value[fitting] == best[rest, used])][0]
        blocks.append(block)
        rest, used = rest + block, used - counted
    return Outcome(welfare, table.profile(blocks))


@Kernel
def _extend(
    best: np.ndarray,
    start: int,
    value: np.ndarray,
    lean: np.ndarray,
    counts: np.ndarray,
    strides: np.ndarray,
    label_cost: int,
) -> int:
    """From each reached `rest`, leave its last agent idle or put it in a lean block."""
    kinds, columns = len(strides), best.shape[1]
    taken, left, step = np.zeros_like(strides), np.zeros_like(strides), np.zeros_like(strides)
    steps = 0
    for rest in range(start, 0, -1):
        if steps > STEPS_PER_CALL:
            return rest
        fewest = 0
        while fewest < columns and best[rest, fewest] < 0:
            fewest += 1
        if fewest == columns:
            continue
        present = 0
        for kind in range(kinds):
            if counts[kind, rest]:
                taken[present], left[present], step[present] = 0, counts[kind, rest], strides[kind]
                present += 1
        block = step[present - 1]
        taken[present - 1] = 1
        for used in range(fewest, columns):
            best[rest - block, used] = max(best[rest - block, used], best[rest, used])
        while block and fewest < columns - label_cost:
            steps += 1
            if lean[block]:
                for used in range(fewest, columns - label_cost):
                    if best[rest, used] >= 0:
                        total = best[rest, used] + value[block]
                        if total > best[rest - block, used + label_cost]:
                            best[rest - block, used + label_cost] = total
            # A block that holds one that is not lean may still be lean, so none is skipped.
            for place in range(present):
                if taken[place] < left[place]:
                    taken[place] += 1
                    block += step[place]
                    break
                block -= taken[place] * step[place]
                taken[place] = 0
    return 0
