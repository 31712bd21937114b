"""The agents' skill sets, once each up to renaming agents and skills."""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations_with_replacement, permutations
from operator import or_

from hsgcheck.masks import bits


def skill_sets(skills: int, singletons: bool) -> list[int]:
    """The possible skill sets as bit masks, small ones first."""
    masks = [1 << skill for skill in range(skills)] if singletons else range(1, 1 << skills)
    return sorted(masks, key=int.bit_count)


def skill_structures(agents: int, skills: int, singletons: bool) -> Iterator[tuple[int, ...]]:
    """Tuples of skill sets in which every skill has a holder."""
    masks = skill_sets(skills, singletons)
    if singletons:
        # Only how many agents hold each skill matters, so those counts come in falling order.
        candidates = (
            chosen
            for chosen in combinations_with_replacement(masks, agents)
            if all(chosen.count(mask) >= chosen.count(2 * mask) for mask in masks)
        )
    else:
        candidates = (
            tuple(masks[i] for i in places) for places in _least_forms((), agents, skills)
        )
    return (chosen for chosen in candidates if reduce(or_, chosen) == (1 << skills) - 1)


def _least_forms(start: tuple[int, ...], agents: int, skills: int) -> Iterator[tuple[int, ...]]:
    """Sorted tuples that no renaming makes smaller. Every prefix of one is one too."""
    if len(start) == agents:
        yield start
        return
    for place in range(start[-1] if start else 0, (1 << skills) - 1):
        longer = [*start, place]
        if all(sorted([renamed[i] for i in longer]) >= longer for renamed in _renamings(skills)):
            yield from _least_forms(tuple(longer), agents, skills)


@cache
def _renamings(skills: int) -> list[list[int]]:
    masks = skill_sets(skills, False)
    place = {mask: index for index, mask in enumerate(masks)}
    return [
        [place[sum(1 << order[skill] for skill in bits(mask))] for mask in masks]
        for order in permutations(range(skills))
    ]
