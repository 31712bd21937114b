"""Supports of mixed profiles, and the polynomials that say when one carries an equilibrium.

An agent plays its labels in proportion to positive weights, the first of which is 1. The other
weights are the variables.
"""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations_with_replacement
from operator import add, mul, or_, sub
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from hsgcheck.engines.polynomials.cells import GaveUp
from hsgcheck.models.skill_games.model import Game
from hsgcheck.runtime.deadlines import Deadline

Support = tuple[tuple[int, ...], ...]  # the labels of each agent


def supports(agents: int, coalitions: int) -> Iterator[Support]:
    """Each once up to renaming labels, so as a multiset of the labels' sets of agents."""
    everyone = (1 << agents) - 1
    for users in combinations_with_replacement(range(everyone, -1, -1), coalitions):
        if reduce(or_, users) == everyone:
            yield tuple(
                tuple(label for label, mask in enumerate(users) if mask >> agent & 1)
                for agent in reversed(range(agents))
            )


class Renaming(NamedTuple):
    """Agent i on label l stands where `agents[i]` on `labels[l]` does in `support`."""

    support: Support
    agents: dict[int, int]
    labels: dict[int, int]


def tidied(game: Game, support: Support) -> Renaming:
    """Sort the labels and the agents of equal skills, so that most alike supports become equal."""
    kinds = game.structure.kinds

    def users(label: int) -> list[list[int]]:
        return [sorted(len(support[i]) for i in kind if label in support[i]) for kind in kinds]

    labels = {old: new for new, old in enumerate(sorted(range(game.coalitions), key=users))}
    rows = [tuple(sorted(map(labels.__getitem__, own))) for own in support]
    agents = {
        old: new
        for kind in kinds
        for new, old in zip(kind, sorted(kind, key=rows.__getitem__), strict=True)
    }
    return Renaming(
        tuple(rows[old] for old in sorted(agents, key=agents.__getitem__)), agents, labels
    )


def weights(support: Support) -> list[dict[int, fmpq_mpoly]]:
    """Per agent and label. Their ring has one variable to spare."""
    # Over the integers, python-flint 0.9 overflows when it sorts factors.
    ring = fmpq_mpoly_ctx.get(("y", sum(map(len, support)) - len(support) + 1), "degrevlex")
    variables = iter(ring.gens())
    return [
        {label: next(variables) if place else ring.constant(1) for place, label in enumerate(own)}
        for own in support
    ]


class Conditions:
    """Each agent is indifferent within its support, and gains nothing outside it."""

    def __init__(self, game: Game) -> None:
        self.skills = game.structure.agents
        self.game, self.labels = game, range(game.coalitions)
        self.utility = cache(self._utility)

    def _utility(self, members: int, agent: int) -> fmpq:
        """In units that make it whole under Eq 1. Other rules have denominators of their own."""
        structure, (values, _) = self.game.structure, self.game.whole_values
        portions, denominator = structure.share(members, agent)
        return fmpq(sum(map(mul, portions, values)) * structure.denominator, denominator)

    def __call__(
        self, support: Support, deadline: Deadline
    ) -> Iterator[tuple[list[fmpq_mpoly], list[fmpq_mpoly]]]:
        """Per agent: what must be 0, and what must not be negative."""
        weighted = weights(support)
        totals = [reduce(add, row.values()) for row in weighted]

        def expected(agent: int, label: int, other: int, members: int) -> fmpq_mpoly:
            """Times the product of the others' total weights."""
            if other == len(support):
                return totals[0] * 0 + self.utility(members, agent)
            if other < len(support) - 4 and deadline.passed:
                raise GaveUp
            weight = weighted[other].get(label)
            if other == agent or (weight and len(support[other]) == 1):
                return expected(agent, label, other + 1, members | 1 << other)
            without = expected(agent, label, other + 1, members)
            if not weight:
                return totals[other] * without
            joined = expected(agent, label, other + 1, members | 1 << other)
            return weight * joined + (totals[other] - weight) * without

        twins: dict[object, list[fmpq_mpoly]] = {}
        for agent, own in enumerate(support):
            paid = [expected(agent, label, 0, 0) for label in self.labels]
            leads = [paid[own[0]] - other for other in paid]
            equal = [leads[x] for x in own[1:]]
            # The difference of two twins' equations has their playing alike as a factor.
            if (twin := twins.setdefault((self.skills[agent], own), equal)) is not equal:
                equal = list(map(sub, equal, twin))
            yield equal, [leads[x] for x in self.labels if x not in own]
