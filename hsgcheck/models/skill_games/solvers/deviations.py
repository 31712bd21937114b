"""What each agent would get under each label while the others keep their strategies.

Each kernel serves twice: compiled on floats in the simulator, and on integers for exact gaps.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hsgcheck.errors import InputError
from hsgcheck.exact import Exact
from hsgcheck.masks import bits
from hsgcheck.models.skill_games.solvers.arrays import skill_matrix
from hsgcheck.models.skill_games.structure import Structure
from hsgcheck.runtime.compiling import Kernel

MAX_TERMS = 200_000


@Kernel
def pure_deviations(
    labels: np.ndarray,
    holds: np.ndarray,
    needs: np.ndarray,
    pots: np.ndarray,
    split: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set out[i, l] to Eq 1 for agent i in coalition l. `split[h]` stands for 1/h."""
    agents, skills = holds.shape
    holders = np.zeros((out.shape[1], skills), np.int64)
    for agent in range(agents):
        for skill in range(skills):
            holders[labels[agent], skill] += holds[agent, skill]
    missing = np.empty(skills, np.int64)
    paid = np.zeros(skills, pots.dtype)
    for label in range(out.shape[1]):
        paid[:] = 0
        out[:, label] = 0
        for task in range(len(pots)):
            lacking = 0
            for skill in range(skills):
                missing[lacking] = skill
                lacking += needs[task, skill] and holders[label, skill] == 0
            if lacking == 0:  # performed whoever joins, so one pass over agents pays it below
                for skill in range(skills):
                    if needs[task, skill]:
                        paid[skill] += pots[task]
                continue
            for agent in range(agents):
                brought = 0
                while brought < lacking and holds[agent, missing[brought]]:
                    brought += 1
                if brought == lacking:
                    for skill in range(skills):
                        if needs[task, skill] and holds[agent, skill]:
                            out[agent, label] += pots[task] * split[holders[label, skill] + 1]
        for agent in range(agents):
            newcomer = labels[agent] != label
            for skill in range(skills):
                if holds[agent, skill]:
                    out[agent, label] += paid[skill] * split[holders[label, skill] + newcomer]


class MixedTerms(NamedTuple):
    """Expected utility as a sum over terms: weight * P[`absent` stay away] * E[1/(1+X)].

    X counts the other agents among `sharing` who come. Each field is terms by agents.
    """

    absent: np.ndarray
    sharing: np.ndarray
    weights: np.ndarray


def mixed_terms(structure: Structure, pots: Mapping[int, Exact]) -> MixedTerms:
    """Expand "the others cover the missing skills" by inclusion-exclusion over those skills."""
    weights: dict[tuple[int, int], dict[int, Exact]] = defaultdict(lambda: defaultdict(int))
    for kind, (agent, *_) in enumerate(structure.kinds):
        held = structure.agents[agent]
        for needs, pot in pots.items():
            if needs & held:
                for absent, sign in _absences(structure, needs & ~held).items():
                    for skill in bits(needs & held):
                        weights[absent, structure.holders[skill] & ~absent][kind] += sign * pot
                _limit(len(weights))
    agents = len(structure.agents)
    table = np.zeros((len(weights), agents), object)
    for row, by_kind in zip(table, weights.values(), strict=True):
        for kind, weight in by_kind.items():
            for agent in structure.kinds[kind]:
                row[agent] = weight
    absent_sets, sharing = ([term[side] for term in weights] for side in range(2))
    return MixedTerms(skill_matrix(absent_sets, agents), skill_matrix(sharing, agents), table)


def _absences(structure: Structure, missing: int) -> dict[int, int]:
    """Signed sets of agents. Subsets of skills that rule out the same agents are merged."""
    signs = {0: 1}
    for skill in bits(missing):
        for absent, sign in list(signs.items()):
            more = absent | structure.holders[skill]
            signs[more] = signs.get(more, 0) - sign
        signs = {absent: sign for absent, sign in signs.items() if sign}
        _limit(len(signs))
    return signs


def _limit(terms: int) -> None:
    if terms > MAX_TERMS:
        raise InputError(
            f"tasks: they need so many skills that expected utilities take over {MAX_TERMS:,} terms"
        )


@Kernel
def mixed_deviations(
    chance: np.ndarray,
    certain: np.ndarray,
    absent: np.ndarray,
    sharing: np.ndarray,
    weights: np.ndarray,
    split: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set out[i, l] to Eq 2 for agent i on label l; i comes with chance[i, l] / certain[i].

    Nothing is divided, so the result carries the product of the others' `certain`. Counting the
    sharers before i forwards, and those after i backwards, leaves out each agent in turn in O(n).
    """
    agents, labels = chance.shape
    sharers = np.empty(agents, np.int64)
    after = np.zeros((agents, agents), chance.dtype)
    before = np.zeros(agents + 1, chance.dtype)
    out[:] = 0
    for term in range(len(weights)):
        count = 0
        for agent in range(agents):
            sharers[count] = agent
            count += sharing[term, agent]
        for label in range(labels):
            before[0] = 1
            for agent in range(agents):
                if absent[term, agent]:
                    before[0] *= certain[agent] - chance[agent, label]
                elif not sharing[term, agent]:
                    before[0] *= certain[agent]
            if before[0] == 0:
                continue
            # after[p, d] = E[1 / (1 + d + the sharers after place p who come)]
            for come in range(count):
                after[count - 1, come] = split[come + 1]
            for place in range(count - 1, 0, -1):
                yes = chance[sharers[place], label]
                no = certain[sharers[place]] - yes
                for come in range(place):
                    after[place - 1, come] = no * after[place, come] + yes * after[place, come + 1]
            for place in range(count):
                agent = sharers[place]
                expected = before[0] * after[place, 0]
                for come in range(1, place + 1):
                    expected += before[come] * after[place, come]
                out[agent, label] += weights[term, agent] * expected
                yes = chance[agent, label]
                no = certain[agent] - yes
                before[place + 1] = before[place] * yes
                for come in range(place, 0, -1):
                    before[come] = before[come] * no + before[come - 1] * yes
                before[0] *= no
