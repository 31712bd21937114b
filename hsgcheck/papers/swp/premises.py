"""What refutations take from written arguments.

The certificate checker stands alone, so it has its own copy, and refuses any other wording.
"""

MIRROR = (
    "Where a problem and its mirror image differ by at most 2 epsilon, one oracle is within "
    "epsilon of both, so on one of them any algorithm gets at most the mirror optimum "
    "(proofs/one-agent.md)."
)
UCB_BOUND = (
    "UCB over A allocations has an expected regret of at most 3AM + 4M sqrt(A T log T), which "
    "falls below every constant multiple of T^(2/3) (proofs/optimal-rate.md)."
)
