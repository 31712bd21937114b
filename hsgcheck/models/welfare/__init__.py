"""Submodular welfare: problems, their exact optimum, and offline algorithms."""
