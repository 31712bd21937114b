"""Hedonic skill games and their exact solvers."""
