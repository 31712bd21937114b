"""Congestion games with linear costs, in which each agent has two strategies."""

from itertools import product

from hsgcheck import StrategicModel


class Congestion(StrategicModel):
    """Each user of a resource pays its value times the number of its users.

    There is one resource for each way of being used: it has two bits per agent, which say whether
    the agent's first and second strategy hold it. So these games stand for all with two strategies.
    That is enough for the price of anarchy, which compares one equilibrium with one optimum.
    """

    costs = True

    def actions(self, agent):
        return (0, 1)

    def payoff(self, agent, profile):
        total = 0
        for resource in product(range(4), repeat=len(self.agents)):
            users = [j for j in self.agents if resource[j] >> profile[j] & 1]
            if agent in users:
                total += self.value(*resource) * len(users)
        return total
