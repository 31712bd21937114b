"""The compiled search for stable partitions, block by block.

Blocks are chosen in falling order of index, so each partition comes once up to swapping agents
of equal skills. A block is kept only if nobody would move between it and an earlier one.
"""

from collections.abc import Iterator

import numpy as np

from hsgcheck.models.skill_games.solvers.table import BlockTable
from hsgcheck.runtime.compiling import Kernel, helper

# The kernel hands back control this often, so that Ctrl-C and time limits work.
BLOCKS_PER_CALL = 5_000_000
UNBOUNDED = 2**62


def stable_batches(table: BlockTable, first_batch: int = 4096) -> Iterator[tuple[np.ndarray, bool]]:
    """Arrays with a row of blocks per stable partition, and whether the search has ended."""
    if table.coalitions == 1:
        yield np.array([[table.blocks - 1]]), True
        return
    stay, join = _offers.at_size(table.tiny)(table.rank, table.counts, table.sizes, table.strides)
    levels = min(table.coalitions, table.agents + 1)
    cursor = np.zeros((levels, 4), np.int64)
    per_kind = np.zeros((levels, 5, len(table.sizes)), np.int64)
    depth, rows = -2, first_batch
    while depth != -1:
        found = np.empty((rows, levels), np.int64)
        count, depth = _resume.at_size(table.tiny)(
            stay, join, table.sizes, table.strides, table.coalitions, cursor, per_kind, depth, found
        )
        yield found[:count], depth == -1
        rows = min(rows * 4, 65_536)


@Kernel
def _offers(
    rank: np.ndarray, counts: np.ndarray, sizes: np.ndarray, strides: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Per block and kind, what a member gets and what a newcomer would get."""
    kinds, blocks = rank.shape
    stay = np.empty((blocks, kinds), np.int64)
    join = np.empty((blocks, kinds), np.int64)
    for block in range(blocks):
        for kind in range(kinds):
            count = counts[kind, block]
            stay[block, kind] = rank[kind, block] if count else UNBOUNDED
            join[block, kind] = rank[kind, block + strides[kind]] if count < sizes[kind] else -1
    return stay, join


# Columns of `cursor`, and rows of `per_kind`, for one level of the search.
BLOCK, REST, UNPLACED, PRESENT = range(4)
TAKEN, LEFT, KINDS, LEAST_HELD, BEST_OFFER = range(5)


@helper(inline=True)
def _fits(stay: np.ndarray, join: np.ndarray, per_kind: np.ndarray, depth: int, block: int) -> bool:
    """Whether nobody would move between `block` and those placed above `depth`."""
    row, level = np.uint64(block), np.uint64(depth)  # unsigned: no test for negative indices
    margin = 0
    for kind in range(stay.shape[1]):
        margin |= stay[row, kind] - per_kind[level, BEST_OFFER, kind]
        margin |= per_kind[level, LEAST_HELD, kind] - join[row, kind]
    return margin >= 0


@Kernel
def _resume(
    stay: np.ndarray,
    join: np.ndarray,
    sizes: np.ndarray,
    strides: np.ndarray,
    coalitions: int,
    cursor: np.ndarray,
    per_kind: np.ndarray,
    depth: int,
    found: np.ndarray,
) -> tuple[int, int]:
    """Search until `found` is full or the work is spent. Depth -2 starts, and -1 is the end."""
    kinds = len(sizes)
    if depth == -2:
        depth = 0
        cursor[0, REST], cursor[0, UNPLACED] = len(stay) - 1, sizes.sum()
        for kind in range(kinds):
            per_kind[0, LEFT, kind], per_kind[0, LEAST_HELD, kind] = sizes[kind], UNBOUNDED
    count = 0
    for _ in range(BLOCKS_PER_CALL):
        if depth < 0 or count == len(found):
            break
        block, present = cursor[depth, BLOCK], cursor[depth, PRESENT]
        if block == 0:  # a new level: its block holds an agent of the last kind still unplaced
            present = 0
            for kind in range(kinds):
                per_kind[depth, TAKEN, kind] = 0
                per_kind[depth, KINDS, present] = kind
                present += per_kind[depth, LEFT, kind] > 0
            cursor[depth, PRESENT] = present
            last = per_kind[depth, KINDS, present - 1]
            per_kind[depth, TAKEN, last], block = 1, strides[last]
        else:
            for place in range(present):
                kind = per_kind[depth, KINDS, place]
                if per_kind[depth, TAKEN, kind] < per_kind[depth, LEFT, kind]:
                    per_kind[depth, TAKEN, kind] += 1
                    block += strides[kind]
                    break
                block -= per_kind[depth, TAKEN, kind] * strides[kind]
                per_kind[depth, TAKEN, kind] = 0
        if block == 0 or (depth > 0 and block > cursor[depth - 1, BLOCK]):
            depth -= 1
            continue
        cursor[depth, BLOCK] = block
        if not _fits(stay, join, per_kind, depth, block):
            continue
        below, rest, unplaced = depth + 1, cursor[depth, REST] - block, cursor[depth, UNPLACED]
        for kind in range(kinds):
            taken = per_kind[depth, TAKEN, kind]
            unplaced -= taken
            per_kind[below, LEFT, kind] = per_kind[depth, LEFT, kind] - taken
            held, offer = per_kind[depth, LEAST_HELD, kind], per_kind[depth, BEST_OFFER, kind]
            per_kind[below, LEAST_HELD, kind] = min(held, stay[block, kind])
            per_kind[below, BEST_OFFER, kind] = max(offer, join[block, kind])
        if rest == 0 or below == coalitions - 1:  # one label takes the rest, or stands empty
            if rest <= block and _fits(stay, join, per_kind, below, rest):
                for level in range(found.shape[1]):
                    found[count, level] = cursor[level, BLOCK] if level < below else 0
                found[count, below] = rest
                count += 1
        elif unplaced >= coalitions - below or _fits(stay, join, per_kind, below, 0):
            cursor[below, BLOCK], cursor[below, REST], cursor[below, UNPLACED] = 0, rest, unplaced
            depth = below
    return count, depth
