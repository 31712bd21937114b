"""Models as users might write them, with every option of the interface among them."""

from fractions import Fraction
from itertools import combinations

import hsgcheck as h


class Anonymous(h.CoalitionModel):
    signed = True

    def payoff(self, agent, coalition):
        return self.value(agent, len(coalition))


class Mean(h.CoalitionModel):
    """Alone, its payoff is the float 0.0."""

    def payoff(self, agent, coalition):
        return sum(self.value(j) for j in coalition if j != agent) / len(coalition)


class BestFriend(h.CoalitionModel):
    """It compares values, and its welfare is egalitarian."""

    signed = True

    def payoff(self, agent, coalition):
        return max((self.value(agent, j) for j in coalition - {agent}), default=0)

    def welfare(self, partition):
        return min(self.payoff(agent, block) for block in partition for agent in block)


class OnGraph(h.CoalitionModel):
    def structures(self):
        pairs = list(combinations(self.agents, 2))
        return [edges for size in range(len(pairs) + 1) for edges in combinations(pairs, size)]

    def constraints(self):
        yield self.value("friend") >= self.value("enemy")

    def payoff(self, agent, coalition):
        pairs = [tuple(sorted((agent, j))) for j in coalition - {agent}]
        friends = sum(pair in self.structure for pair in pairs)
        return friends * self.value("friend") - (len(pairs) - friends) * self.value("enemy")


class Machines(h.StrategicModel):
    """Costs, unequal numbers of named actions, and the makespan as welfare."""

    costs = True
    least_agents = 2

    def actions(self, agent):
        return ["fast", "slow", "spare"][: 2 + (agent == 0)]

    def payoff(self, agent, profile):
        load = sum(self.value(j) for j in self.agents if profile[j] == profile[agent])
        return load * {"fast": Fraction(2, 3), "slow": 1, "spare": 2}[profile[agent]]

    def welfare(self, profile):
        return max(self.payoff(agent, profile) for agent in self.agents)


class Bimatrix(h.StrategicModel):
    signed = True

    def actions(self, agent):
        return (1, 0)

    def payoff(self, agent, profile):
        return self.value(agent, profile)
