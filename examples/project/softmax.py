import math


class Softmax:
    """Plays labels in proportion to exp(mean reward / temperature), and cools down."""

    def __init__(self, setting, rng):
        self.scale = setting.max_utility or 1
        self.plays = [0] * setting.coalitions
        self.means = [0.0] * setting.coalitions

    def strategy(self):
        temperature = self.scale * 4 / math.sqrt(1 + sum(self.plays))
        weights = [math.exp((mean - max(self.means)) / temperature) for mean in self.means]
        return [weight / sum(weights) for weight in weights]

    def update(self, label, reward):
        self.plays[label] += 1
        self.means[label] += (reward - self.means[label]) / self.plays[label]
