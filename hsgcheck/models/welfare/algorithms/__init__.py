"""Offline algorithms for welfare problems, and what runs them."""
