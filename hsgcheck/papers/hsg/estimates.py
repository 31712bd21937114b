"""How far the running means of Eq 3 stray from the true utilities in a traced run."""

import numpy as np

from hsgcheck import Trace


def largest_scaled_error(trace: Trace, *, per_profile: bool = False) -> float:
    """The largest sqrt(f) |estimate - average true utility| of any agent's estimate at any round.

    An estimate pools the f rounds with one label of the agent's, or with one whole profile.
    """
    pools = trace.labels
    if per_profile:
        profiles = np.unique(pools, axis=0, return_inverse=True)[1].reshape(-1, 1)
        pools = np.broadcast_to(profiles, pools.shape)
    largest = 0.0
    for pool, errors in zip(pools.T, (trace.rewards - trace.utilities).T, strict=True):
        order = np.argsort(pool, kind="stable")
        sums = np.concatenate([[0.0], errors[order].cumsum()])
        first = np.searchsorted(pool[order], pool[order])
        plays = np.arange(1, len(pool) + 1) - first
        largest = max(largest, float((np.abs(sums[1:] - sums[first]) / np.sqrt(plays)).max()))
    return largest
