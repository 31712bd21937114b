"""Looking for one pure equilibrium by random best responses, from many starts."""

import random

from hsgcheck.concepts.profiles import Profile
from hsgcheck.models.skill_games.solvers.crowds import Block, Crowds, changed
from hsgcheck.runtime.deadlines import Stopped

STEPS_PER_AGENT = 12


def wander(crowds: Crowds, starts: range) -> Profile | None:
    try:
        return _wander(crowds, starts)
    except Stopped:
        return None


def _wander(crowds: Crowds, starts: range) -> Profile | None:
    agents, labels = sum(crowds.sizes), crowds.game.coalitions
    for start in starts:
        rng, blocks = random.Random(start), [(0,) * len(crowds.sizes)] * labels
        used = rng.randint(1, labels)
        for kind, size in enumerate(crowds.sizes):
            # Equilibria often keep a kind together, which random placing would never do.
            places = rng.sample(range(used), rng.choice([1, used, rng.randint(1, used)]))
            for place in rng.choices(places, k=size):
                blocks[place] = changed(blocks[place], kind, 1)
        for _ in range(STEPS_PER_AGENT * agents):
            crowds.deadline.check()
            if not _move(crowds, blocks, rng):
                return crowds.profile(blocks)
    return None


def _move(crowds: Crowds, blocks: list[Block], rng: random.Random) -> bool:
    """Let some agent take a best response, if any gains by one."""
    distinct = list(dict.fromkeys(blocks))
    # Nobody gains by joining a copy of its own coalition, so that needs no exception.
    offers = list(zip(*map(crowds.offers, distinct), strict=True))
    best = list(map(max, offers))
    members = [(block, kind) for block in distinct for kind, count in enumerate(block) if count]
    while members:
        block, kind = members.pop(rng.randrange(len(members)))
        without = changed(block, kind, -1)
        if crowds.offers(without)[kind] < best[kind]:
            target = rng.choice(
                [b for b, o in zip(distinct, offers[kind], strict=True) if o == best[kind]]
            )
            blocks[blocks.index(target)], blocks[blocks.index(block)] = (
                changed(target, kind, 1),
                without,
            )
            return True
    return False
