"""Stability, prices and dynamics, written once for every model of a game."""
