"""The highest utility in a game, found without listing coalitions."""

from fractions import Fraction
from operator import mul

from hsgcheck.errors import InputError
from hsgcheck.models.skill_games.model import Game

MAX_STEPS = 20_000_000


def highest_utility(game: Game) -> Fraction:
    """Branch and bound: a partner helps only by bringing a new skill, and otherwise dilutes."""
    structure = game.structure
    if not structure.by_equation_1:
        return max(max(game.utilities(profile)) for profile in game._rules.representatives())
    everyone = (1 << len(game.agents)) - 1
    if game.coalitions == 1:
        return max(game.share(everyone, kind[0]) for kind in structure.kinds)
    values, scale = game.whole_values
    reachable = structure.cover(everyone)
    partners = [(1 << kind[0], structure.agents[kind[0]]) for kind in structure.kinds]
    best = steps = 0
    for agent, *_ in structure.kinds:
        pending = [(1 << agent, structure.agents[agent])]
        seen = set()
        while pending:
            members, cover = pending.pop()
            rivals = structure.rivals(members, agent)
            if (cover, rivals) in seen:
                continue
            seen.add((cover, rivals))
            steps += len(values) * (1 + len(rivals) // 2) + len(partners)
            if steps > MAX_STEPS:
                raise InputError("too many skill mixes to find the highest utility; give u_max")
            if sum(map(mul, structure.portions_given(reachable, rivals), values)) <= best:
                continue
            best = max(best, sum(map(mul, structure.portions_given(cover, rivals), values)))
            pending += [(members | bit, cover | held) for bit, held in partners if held & ~cover]
    return Fraction(best, structure.denominator * scale)
