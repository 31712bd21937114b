"""Partitions up to swapping agents of equal skills, which changes no welfare and no gap."""

from functools import lru_cache

from hsgcheck.concepts.profiles import Profile, from_blocks, to_blocks


def shape_of(skills: tuple[int, ...], profile: Profile) -> Profile:
    """The one profile that stands for all of this shape. `skills` has a bit mask per agent."""
    return _filled(skills, _blocks(skills, profile))


def _blocks(skills: tuple[int, ...], profile: Profile) -> tuple[tuple[int, ...], ...]:
    return tuple(sorted(tuple(sorted(skills[i] for i in block)) for block in to_blocks(profile)))


@lru_cache(2**16)
def _filled(skills: tuple[int, ...], blocks: tuple[tuple[int, ...], ...]) -> Profile:
    waiting = {held: iter([i for i, own in enumerate(skills) if own == held]) for held in skills}
    return from_blocks(([next(waiting[held]) for held in block] for block in blocks), len(skills))


@lru_cache(64)
def shapes(skills: tuple[int, ...], coalitions: int) -> list[Profile]:
    found: set[Profile] = {(0,)}
    for count in range(2, len(skills) + 1):
        grown = ((*x, label) for x in found for label in range(min(max(x) + 2, coalitions)))
        found = {shape_of(skills[:count], x) for x in grown}
    return sorted(found)
