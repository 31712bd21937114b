"""Covering games with equal shares, in which each agent has two strategies."""

from itertools import product

from hsgcheck import StrategicModel


class Covering(StrategicModel):
    """The agents who cover a resource share its value equally.

    There is one resource for each way of being covered: it has two bits per agent, which say
    whether the agent's first and second strategy cover it.
    """

    def actions(self, agent):
        return (0, 1)

    def payoff(self, agent, profile):
        total = 0
        for resource in product(range(4), repeat=len(self.agents)):
            users = [j for j in self.agents if resource[j] >> profile[j] & 1]
            if agent in users:
                total += self.value(*resource) / len(users)
        return total
