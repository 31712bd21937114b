"""The optimum by dynamic programming over the table of all coalitions."""

from fractions import Fraction

import numpy as np

from hsgcheck.concepts.solutions import Outcome
from hsgcheck.models.skill_games.solvers.table import BlockTable
from hsgcheck.runtime.compiling import Kernel
from hsgcheck.runtime.deadlines import Deadline

# The kernel hands back control this often, so that Ctrl-C works.
STEPS_PER_CALL = 50_000_000


def best_packing(table: BlockTable, deadline: Deadline) -> Outcome | None:
    """Pack at most q lean blocks. An extra member never lowers a value, so the rest go anywhere."""
    value, counts, strides = table.value, table.counts, table.strides
    lean = _lean.exactly(table.most_welfare, table.tiny)[0](value, counts, strides)
    # With a label per agent the number of blocks needs no counting.
    counted = table.coalitions < table.agents
    kernel, dtype = _extend.exactly(table.most_welfare, table.tiny)
    # best[rest, used]: the most welfare from `used` blocks that leave the agents `rest`.
    best = np.full((table.blocks, table.coalitions + 1 if counted else 1), -1, dtype)
    best[-1, 0] = 0
    rest = table.blocks - 1
    while rest:
        if rest < table.blocks - 1 and deadline.passed:
            return None
        rest = kernel(best, rest, value, lean, counts, strides, int(counted))

    unpack, _ = _unpack.exactly(table.most_welfare, table.tiny)
    blocks = unpack(best, value, lean, counts, strides, int(counted)).tolist()
    return Outcome(Fraction(max(best[0].tolist()), table.denominator), table.profile(blocks))


@Kernel
def _lean(value: np.ndarray, counts: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """Whether a block loses value without any one member."""
    lean = value > 0
    for kind in range(len(strides)):
        stride = strides[kind]
        larger = lean[stride:]
        larger &= (counts[kind, stride:] == 0) | (value[stride:] > value[:-stride])
    return lean


@Kernel
def _unpack(
    best: np.ndarray,
    value: np.ndarray,
    lean: np.ndarray,
    counts: np.ndarray,
    strides: np.ndarray,
    label_cost: int,
) -> np.ndarray:
    """Go back through `best`, each time to a state that leads to this one."""
    blocks, lean_blocks = np.zeros(counts[:, -1].sum(), np.int64), np.flatnonzero(lean)
    rest, used, found = 0, best[0].argmax(), 0
    while best[rest, used] > 0:
        room, step = counts[:, -1] - counts[:, rest], 0
        for kind in range(len(strides)):
            if room[kind] and best[rest + strides[kind], used] == best[rest, used]:
                step = strides[kind]  # an idle agent
                break
        for block in lean_blocks[: 0 if step else len(lean_blocks)]:
            if (counts[:, block] <= room).all():
                before = best[rest + block, used - label_cost]
                if before >= 0 and before + value[block] == best[rest, used]:
                    blocks[found], step = block, block
                    used, found = used - label_cost, found + 1
                    break
        rest += step
    return blocks[:found]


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
