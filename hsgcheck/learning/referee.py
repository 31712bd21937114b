"""A game in floating point, as the simulator consults it."""

import numpy as np

from hsgcheck.games.arrays import skill_matrix, skill_pots
from hsgcheck.games.deviations import mixed_deviations, mixed_terms
from hsgcheck.games.model import Game

MEMO_ENTRIES = 2**19


class Referee:
    """The arguments of the two deviation kernels, and a memo of the pure profiles seen."""

    def __init__(self, game: Game) -> None:
        structure, agents = game.structure, len(game.agents)
        scale = structure.skill_scale * game.whole_values[1]
        pots = {needs: pot / scale for needs, pot in skill_pots(game).items()}
        self.split = 1 / np.maximum(np.arange(agents + 2), 1)
        absent, sharing, weights = mixed_terms(structure, pots)
        self.terms = absent, sharing, weights.astype(float)
        profiles = (game.coalitions | 1) ** agents
        slots = 1 << (min(profiles, MEMO_ENTRIES // agents) - 1).bit_length()
        # In the order that the loop unpacks them.
        self.arrays = (
            skill_matrix(structure.agents, structure.skills),
            skill_matrix(list(pots), structure.skills),
            np.array(list(pots.values()), float),
            self.split,
            *self.terms,
            np.full((slots, agents), -1),
            np.empty((slots, 2, agents)),
        )

    def gaps(self, profiles: np.ndarray) -> np.ndarray:
        """The Nash gap of each mixed profile in profiles[run, agent, label]."""
        tables, certain = np.empty(profiles.shape), np.ones(profiles.shape[1])
        for chance, table in zip(np.ascontiguousarray(profiles), tables, strict=True):
            mixed_deviations(chance, certain, *self.terms, self.split, table)
        shortfall = tables.max(axis=2, keepdims=True) - tables
        return (shortfall * profiles).sum(axis=2).max(axis=1)
