"""The exact optimum of a welfare problem, and greedy's worst case."""
