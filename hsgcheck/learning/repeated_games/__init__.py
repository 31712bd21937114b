"""Agents who learn which label to pick in a repeated game."""
