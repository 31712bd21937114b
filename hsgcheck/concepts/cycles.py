"""Whether improvement moves can cycle, for all task values at once."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from hsgcheck.concepts.dynamics import CONTESTS, lifted, short_cycle
from hsgcheck.concepts.profiles import Move, Profile, members_of
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.shapes import shape_of
from hsgcheck.options import choice
from hsgcheck.symbolic.conditions import Condition
from hsgcheck.symbolic.probe import Acyclic, Constraint, current, satisfied
from hsgcheck.symbolic.quantities import Linear, compare, quantity

Edge = tuple[Profile, Profile, tuple[Constraint, ...]]
Share = Callable[[int, int], Linear]  # of a coalition's member, in terms of the task values


class Lap(tuple[Profile, ...]):
    """The profiles of a cycle, which a report draws."""


def converges(game: Game, share: Share, rule: str) -> Condition:
    """`game` has the values being tried."""
    import networkx

    rule, point = choice("rule", rule, CONTESTS), current().point
    name = partial(shape_of, game.structure.agents)
    edges = _possible_steps(game, cache(share), rule)

    met = cache(partial(satisfied, point=point))
    taken = {(x, y): needs for x, y, needs in edges if all(map(met, needs))}
    if not (cycle := short_cycle(networkx.DiGraph(list(taken)))):
        return Condition(True, [Acyclic(edges)] if edges else [], opaque=True)
    region = [c for step in zip(cycle, [*cycle[1:], cycle[0]], strict=True) for c in taken[step]]
    profiles = lifted(game, cycle, name, rule, 0)
    shown = compare(quantity(1).named("is_cycle", profiles, 0, rule), "==", 0)
    return replace(shown, region=region, where={"cycle": Lap(profiles)})


def _possible_steps(game: Game, share: Share, rule: str) -> tuple[Edge, ...]:
    """The steps between shapes that might lie on a cycle, with what each needs of the values."""
    import networkx

    skills = game.structure.agents
    edges: dict[Edge, None] = {}
    for profile in game.shapes():
        coalitions = [members_of(profile, label) for label in range(game.coalitions)]
        contests: dict[object, dict[Move, Linear]] = defaultdict(dict)
        movers = {
            (label, held): i for i, (label, held) in enumerate(zip(profile, skills, strict=True))
        }
        for move in game.moves(profile):
            agent, own = move.agent, profile[move.agent]
            if movers[own, skills[agent]] == agent and move.label <= max(profile) + 1:
                joined = coalitions[move.label] | 1 << agent
                gain = share(joined, agent).plus(share(coalitions[own], agent), -1)
                if max(gain.coefficients) > 0:
                    contests[CONTESTS[rule](move)][move] = gain
        for gains in contests.values():
            for move, gain in gains.items():
                leads = {gain.plus(other, -1).coefficients for other in gains.values()}
                needs = [(gain.coefficients, ">"), *((c, ">=") for c in leads if min(c) < 0)]
                edges[profile, shape_of(skills, move.after), tuple(sorted(needs))] = None
    parts = networkx.strongly_connected_components(networkx.DiGraph([edge[:2] for edge in edges]))
    part_of = {node: place for place, part in enumerate(parts) for node in part}
    return tuple(edge for edge in edges if part_of[edge[0]] == part_of[edge[1]])
