"""Positive real solutions of polynomial systems, exactly. Polynomials are FLINT's."""
