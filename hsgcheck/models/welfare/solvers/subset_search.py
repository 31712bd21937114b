"""The compiled subset DP for the optimum, cut short by a bound from item prices.

For any prices p >= 0, welfare is at most the sum of the prices plus each agent's best surplus
w_i(S) - p(S). A bundle whose surplus falls short of the best by more than the gap between that
bound and the best allocation so far is of no use. Good prices leave very few bundles, and the DP
over (agent, items used) runs on those. Prices are integers, so every bound is exact.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hsgcheck.models.welfare.model import Bundles
from hsgcheck.models.welfare.solvers.offers import TINY_ITEMS, Offers
from hsgcheck.runtime.compiling import Kernel, helper
from hsgcheck.runtime.deadlines import Deadline

UNIT = 4096  # prices are finer than values by this factor
PRICE_ROUNDS, ROUNDS_PER_CALL, FEW_BUNDLES = 240, 20, 150
MANY_BUNDLES, SAMPLE_STRIDE = 30_000, 23
# The kernel hands back control this often, so that Ctrl-C and time limits work.
STEPS_PER_CALL = 20_000_000
MEMO_SLOTS = 1 << 18


def best_bundles(
    offers: Sequence[Offers], scales: Sequence[int], items: int, deadline: Deadline
) -> tuple[Bundles, int]:
    """The best allocation found, and a bound on welfare, with agent i's values times scales[i]."""
    tops = [int(values.max()) * scale for (_, values), scale in zip(offers, scales, strict=True)]
    most = 8 * UNIT * (max(*tops, *scales) * (items + len(offers)))
    tiny = items <= TINY_ITEMS and len(offers) <= TINY_ITEMS
    (tighten, dtype), search = _tighten.exactly(most, tiny), _search.exactly(most, tiny)[0]
    best, chosen = np.array([0, sum(tops) * UNIT], dtype), np.zeros(len(offers), np.int64)
    prices = np.zeros((2, items), dtype)

    def pooled(stride: int) -> tuple[np.ndarray, ...]:
        ends = np.cumsum([len(listed[::stride]) for listed, _ in offers])
        # An agent's array may be of Python integers for the sake of a bundle that is over quota.
        values = np.concatenate([worth[::stride].astype(dtype, copy=False) for _, worth in offers])
        spans = _spans(ends)
        for (start, end), scale in zip(spans, scales, strict=True):
            values[start:end] *= scale * UNIT
        pace = np.array([1.0, 0.0, *[0.0] * items])
        return np.concatenate([listed[::stride] for listed, _ in offers]), values, spans, pace

    if sum(len(listed) for listed, _ in offers) > MANY_BUNDLES:
        # A sample gives a good allocation and good prices cheaply. Its bound does not count.
        tighten(*pooled(SAMPLE_STRIDE), prices, best, chosen, 0)
        best[BOUND], prices[CURRENT] = sum(tops) * UNIT, prices[BEST]
    bundles, values, spans, pace = pooled(1)

    def open_and_in_time() -> bool:
        return best[BOUND] >= best[FOUND] + UNIT and not deadline.passed

    for done in range(0, PRICE_ROUNDS, ROUNDS_PER_CALL):
        tighten(bundles, values, spans, pace, prices, best, chosen, done)
        if not open_and_in_time() or np.diff(spans).sum() <= FEW_BUNDLES:
            break
    if open_and_in_time():
        for _ in _searching(search, bundles, values, spans, prices[BEST], best, chosen):
            if not open_and_in_time():
                break
    return tuple(chosen.tolist()), int(max(best)) // UNIT


def _spans(ends: np.ndarray) -> np.ndarray:
    return np.stack([np.append(0, ends[:-1]), ends], axis=1)


FOUND, BOUND = range(2)  # entries of `best`
CURRENT, BEST = range(2)  # rows of `prices`
STEP, STALLED, DIRECTION = range(3)  # entries of `pace`; the direction has one per item
HALF = 10  # a bundle's price is looked up in two tables, for this many items each


@helper()
def _price_tables(prices: np.ndarray) -> np.ndarray:
    tables = np.zeros((2, 1 << HALF), prices.dtype)
    for item in range(len(prices)):
        half, size = item // HALF, 1 << item % HALF
        for lower in range(size):
            tables[half, size + lower] = tables[half, lower] + prices[item]
    return tables


@helper()
def _price(tables: np.ndarray, bundle: int) -> int:
    return tables[0, np.uint32(bundle & (1 << HALF) - 1)] + tables[1, np.uint32(bundle >> HALF)]


@helper()
def _favourite(
    bundles: np.ndarray, worth: np.ndarray, start: int, end: int, taken: int
) -> tuple[int, int]:
    """The place and worth of the best bundle that avoids `taken`. The empty one is at `start`."""
    place, top = start, worth[start]
    for other in range(np.uint64(start), np.uint64(end)):
        if (worth[other] > top) & (bundles[other] & taken == 0):
            place, top = np.int64(other), worth[other]  # type: ignore[assignment]
    return place, top


@Kernel
def _tighten(
    bundles: np.ndarray,
    values: np.ndarray,
    spans: np.ndarray,
    pace: np.ndarray,
    prices: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
    done: int,
) -> None:
    """Subgradient steps on the prices. Each tries an allocation, and drops useless bundles."""
    agents, items = len(spans), prices.shape[1]
    surplus, tops = np.empty_like(values), np.zeros(agents, values.dtype)
    picks, demand = np.zeros(agents, np.int64), np.zeros(items, np.int64)
    for turn in range(done, done + ROUNDS_PER_CALL):
        tables, bound = _price_tables(prices[CURRENT]), prices[CURRENT].sum()
        demand[:] = -1
        for agent in range(agents):
            start, end = spans[agent, 0], spans[agent, 1]
            for place in range(np.uint64(start), np.uint64(end)):
                surplus[place] = values[place] - _price(tables, bundles[place])
            place, tops[agent] = _favourite(bundles, surplus, start, end, 0)
            bound += tops[agent]
            for item in range(items):
                demand[item] += bundles[place] >> item & 1
        pace[STALLED] += 1
        if bound <= best[BOUND]:
            pace[STALLED] *= bound == best[BOUND]
            best[BOUND], prices[BEST] = bound, prices[CURRENT]
        if pace[STALLED] >= 6:
            pace[STEP], pace[STALLED] = pace[STEP] * 0.6, 0

        # Agents pick by surplus, and then each takes the most value that the others leave.
        taken, welfare = 0, values[0] * 0
        picks[:] = spans[:, 0]
        for visit in range(1, 2 * agents):
            agent, worth = (visit + turn) % agents, surplus if visit < agents else values
            taken ^= bundles[picks[agent]]
            welfare -= values[picks[agent]]
            picks[agent], _ = _favourite(bundles, worth, spans[agent, 0], spans[agent, 1], taken)
            taken |= bundles[picks[agent]]
            welfare += values[picks[agent]]
        if welfare > best[FOUND]:
            best[FOUND], chosen[:] = welfare, bundles[picks]
        if best[BOUND] < best[FOUND] + UNIT:
            return

        for agent in range(agents):
            kept, least = spans[agent, 0] + 1, tops[agent] - (bound - best[FOUND] - UNIT)
            for place in range(np.uint64(kept), np.uint64(spans[agent, 1])):
                bundles[kept], values[kept] = bundles[place], values[place]
                kept += surplus[place] >= least
            spans[agent, 1] = kept
        length = 0.0
        for item in range(items):
            change = 0.5 * pace[DIRECTION + item] + demand[item]
            pace[DIRECTION + item] = change if change > 0 or prices[CURRENT, item] > 0 else 0
            length += pace[DIRECTION + item] ** 2
        for item in range(items):
            share = int(1024 * pace[STEP] * pace[DIRECTION + item] / max(length, 1.0))
            moved = prices[CURRENT, item] + (best[BOUND] - best[FOUND]) // 1024 * share
            prices[CURRENT, item] = min(max(moved, 0), best[BOUND] // agents + best[FOUND])


def _searching(
    search: Callable[..., int],
    bundles: np.ndarray,
    values: np.ndarray,
    spans: np.ndarray,
    prices: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
) -> Iterator[None]:
    """Run the DP, pausing now and then. When it ends, the bound has met the allocation."""
    agents, tables = len(spans), _price_tables(prices)
    order = np.argsort(np.diff(spans)[:, 0], kind="stable")
    ranked, surpluses = [], []
    for start, end in spans[order]:
        listed = bundles[start:end]
        surplus = values[start:end] - tables[0, listed % (1 << HALF)] - tables[1, listed >> HALF]
        falling = np.argsort(-surplus, kind="stable")
        ranked.append(listed[falling])
        surpluses.append(surplus[falling])
    ends = np.cumsum([len(listed) for listed in ranked])
    # Only a bundle that is not empty makes new lists, and at most N of those are chosen.
    pool = np.empty(ends[-1] * (min(agents, len(prices)) + 2), np.int32)
    pool[: ends[-1]] = np.arange(ends[-1])
    lists = np.zeros((agents + 1, agents, 2), np.int64)
    lists[0] = _spans(ends)
    stack, gained = np.zeros((agents + 1, 3), np.int64), np.zeros((agents + 1, 2), values.dtype)
    stack[0, FREE] = ends[-1]
    gained[0, HOPE] = prices.sum() + sum(surplus[0] for surplus in surpluses[1:])
    slots = min(MEMO_SLOTS, 1 << int(16 * ends[-1]).bit_length())
    memo = np.zeros(slots, np.int64), np.zeros(slots, values.dtype)
    offers = np.concatenate(ranked), np.concatenate(surpluses), order
    depth = 0
    while (
        depth := search(offers, tables, pool, lists, stack, gained, memo, best, chosen, depth)
    ) >= 0:
        yield
    best[BOUND] = best[FOUND]


TAKEN, PICKED, FREE = range(3)  # columns of `stack`
WELFARE, HOPE = range(2)  # columns of `gained`; HOPE bounds welfare but for this agent's surplus


@Kernel
def _search(
    offers: tuple[np.ndarray, np.ndarray, np.ndarray],
    tables: np.ndarray,
    pool: np.ndarray,
    lists: np.ndarray,
    stack: np.ndarray,
    gained: np.ndarray,
    memo: tuple[np.ndarray, np.ndarray],
    best: np.ndarray,
    chosen: np.ndarray,
    depth: int,
) -> int:
    """Depth-first over agents. `lists[depth, agent]` spans the offers still open to the agent."""
    (bundles, surplus, order), (states, reached) = offers, memo
    agents, steps = len(order), 0
    while depth >= 0 and steps < STEPS_PER_CALL:
        steps += agents
        cursor, below = lists[depth, depth, 0], depth + 1
        exhausted = cursor == lists[depth, depth, 1]
        slack = (
            -1 if exhausted else gained[depth, HOPE] + surplus[pool[cursor]] - best[FOUND] - UNIT
        )
        if slack < 0:
            depth -= 1
            continue
        lists[depth, depth, 0] += 1
        bundle = bundles[pool[cursor]]
        taken, stack[depth, PICKED] = stack[depth, TAKEN] | bundle, bundle
        welfare = gained[depth, WELFARE] + surplus[pool[cursor]] + _price(tables, bundle)
        if below == agents:
            if welfare > best[FOUND]:
                best[FOUND] = welfare
                for level in range(agents):
                    chosen[order[level]] = stack[level, PICKED]
            continue
        state = taken * agents + below
        slot = (state * 2654435761 >> 16) % len(states)
        if states[slot] == state and reached[slot] >= welfare:
            continue
        states[slot], reached[slot] = state, welfare

        free, wanted, hope = stack[depth, FREE], 0, welfare
        for agent in range(below, agents):
            start, end = lists[depth, agent, 0], lists[depth, agent, 1]
            top, first = surplus[pool[start]], free
            for place in range(start, end):
                offer = pool[place]
                if top - surplus[offer] > slack:
                    break
                if bundles[offer] & bundle == 0:
                    wanted |= bundles[offer]
                    pool[free] = offer
                    free += 1
                steps += 1
            lists[below, agent, 0], lists[below, agent, 1] = first, free
            slack = slack - (top - surplus[pool[first]]) if free > first else -1
            if slack < 0:
                break
            hope += surplus[pool[first]] * (agent > below)
            if bundle == 0:  # the old list serves, so a long run of empty bundles takes no memory
                lists[below, agent, 0], lists[below, agent, 1] = start, start + free - first
                free = first
        if slack >= 0:
            stack[below, TAKEN], stack[below, FREE] = taken, free
            gained[below, WELFARE], gained[below, HOPE] = welfare, hope + _price(tables, wanted)
            depth = below
    return depth
