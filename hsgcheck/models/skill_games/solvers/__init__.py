"""The tuned solvers of skill games."""
