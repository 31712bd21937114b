"""Hypothesis strategies for the values of any model."""

from fractions import Fraction

from hypothesis import strategies as st


def task_values() -> st.SearchStrategy[Fraction]:
    """A strategy for values: mostly small and whole, to make ties, but some large or fractional."""
    fractions = st.builds(Fraction, st.integers(1, 1000), st.integers(1, 20))
    return st.integers(1, 12).map(Fraction) | fractions


def wide_values() -> st.SearchStrategy[Fraction]:
    """Very large and very small ones."""
    sizes = st.integers(1, 10**12)
    return sizes.map(Fraction) | sizes.map(lambda size: Fraction(1, size))
