"""Correct and realistically broken learners and algorithms, to measure the power of the checks."""

import math
import random
from itertools import product

import numpy as np

import hsgcheck as h
from hsgcheck.models.welfare.algorithms.greedy import greedy, lazy_greedy


class FlippedBonus(h.Ucb1):
    def bonus(self, label):
        return -super().bonus(label)


class NoBonus(h.DecayingEpsilonGreedy):
    def strategy(self):
        return self.among_best(self.means)


class BonusNeverShrinks(h.Ucb1):
    def bonus(self, label):
        return math.sqrt(2 * math.log(sum(self.plays)) * self.plays[label])


class WrongArmUpdated(h.DecayingEpsilonGreedy):
    def update(self, label, reward):
        super().update(label - 1, reward)


class StaleMean(h.Ucb1):
    def update(self, label, reward):
        super().update(label, self.means[label] if self.plays[label] else reward)


class MeanNeverDivided(h.Ucb1):
    def update(self, label, reward):
        self.plays[label] += 1
        self.means[label] += reward


class Minimises(h.Exp3):
    def update(self, label, reward):
        super().update(label, self.scale - reward)


class RoundsRewards(h.DecayingEpsilonGreedy):
    def update(self, label, reward):
        super().update(label, int(reward))


class SkipsLastLabel(h.Ucb1):
    def strategy(self):
        scores = [self.means[x] + self.bonus(x) if self.plays[x] else math.inf for x in self.labels]
        return [*self.among_best(scores[:-1]), 0] if len(scores) > 1 else [1]


class ExplorationNeverDecays(h.DecayingEpsilonGreedy):
    def strategy(self):
        return [0.9 / len(self.labels) + 0.1 * p for p in self.among_best(self.means)]


class NarrowIntervals(h.Ucb1):
    def radius(self, label):
        return super().radius(label) / 4


class RadiusWithoutRoot(h.Ucb1):
    def radius(self, label):
        return super().radius(label) ** 2


class SharedCounts(h.Ucb1):
    shared: dict = {}  # noqa: RUF012

    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        self.plays, self.means = self.shared.setdefault(len(self.plays), (self.plays, self.means))


class SharedAndDeterministic(SharedCounts):
    shared: dict = {}  # noqa: RUF012

    def among_best(self, scores):
        return np.arange(len(scores)) == np.argmax(scores)


class ResetsClassState(h.Exp3):
    def __init__(self, setting, rng):
        super().__init__(setting, rng)
        type(self).losses = vars(self).pop("losses")


class GlobalRandomness(h.DecayingEpsilonGreedy):
    def strategy(self):
        (chosen,) = random.choices(self.labels, super().strategy())
        return [label == chosen for label in self.labels]


class NotNormalised(h.Exp3):
    def strategy(self):
        return [math.exp(-self.rate * loss) for loss in self.losses]


class Overflows(h.Exp3):
    def strategy(self):
        with np.errstate(all="ignore"):
            weights = np.exp(-np.array(self.losses) * 20)
            return weights / weights.sum()


class IgnoresMaxUtility(h.Ucb1):
    def update(self, label, reward):
        assert 0 <= reward <= 1
        super().update(label, reward)


def greedy_by(score, respect_quotas=True, remove_taken=True, stop_after=math.inf):
    def algorithm(oracle, rng):
        bundles, left = [[] for _ in range(oracle.agents)], list(range(oracle.items))
        for _ in range(int(min(oracle.items, stop_after))):
            agents = [
                i
                for i, own in enumerate(bundles)
                if len(own) < oracle.quotas[i] or not respect_quotas
            ]
            if pairs := [(i, j) for i, j in product(agents, left) if j not in bundles[i]]:
                agent, item = max(pairs, key=lambda pair: score(oracle, bundles[pair[0]], *pair))
                bundles[agent].append(item)
                left = [j for j in left if j != item or not remove_taken]
        return bundles

    return algorithm


def marginal(oracle, bundle, agent, item):
    return oracle.value(agent, [*bundle, item]) - oracle.value(agent, bundle)


def random_order_greedy(oracle, rng):
    """Without quotas, items come in random order, which also gets 1/2."""
    bundles = [[] for _ in range(oracle.agents)]
    if min(oracle.quotas) < oracle.items:
        return greedy(oracle)
    for item in rng.permutation(oracle.items).tolist():
        agent = max(range(oracle.agents), key=lambda i: marginal(oracle, bundles[i], i, item))
        bundles[agent].append(item)
    return bundles


def random_owners(oracle, rng):
    owners = rng.integers(oracle.agents, size=oracle.items)
    return [np.flatnonzero(owners == i)[:quota] for i, quota in enumerate(oracle.quotas)]


class AllocationUcb:
    sign = 1

    def __init__(self, setting, rng):
        everything = product(range(setting.agents + 1), repeat=setting.items)
        agents = range(setting.agents)
        arms = (
            tuple(tuple(j for j, o in enumerate(x) if o == i) for i in agents) for x in everything
        )
        self.plays = {arm: 0 for arm in arms if self.fits(arm, setting.quotas)}
        self.totals, self.index = dict(self.plays), dict.fromkeys(self.plays, math.inf)
        self.width = setting.agents * setting.max_value * math.sqrt(math.log(setting.rounds))

    def fits(self, arm, quotas):
        return all(len(bundle) <= quota for bundle, quota in zip(arm, quotas, strict=True))

    def allocation(self):
        return max(self.index, key=self.index.get)

    def update(self, arm, reward):
        self.plays[arm] += 1
        self.totals[arm] += self.sign * reward
        self.index[arm] = self.totals[arm] / self.plays[arm] + self.width / self.plays[arm] ** 0.5


class AllocatorIgnoresQuotas(AllocationUcb):
    def fits(self, arm, quotas):
        return True


class AllocatorMinimises(AllocationUcb):
    sign = -1


class AllocatorIgnoresRewards(AllocationUcb):
    sign = 0


def named(kind, *classes):
    return {subject.__name__: (kind, subject) for subject in classes}


CORRECT = {
    **named("learner", h.Ucb1, h.Exp3, h.Thompson, h.DecayingEpsilonGreedy),
    **named("algorithm", greedy, lazy_greedy, random_order_greedy),
    "continuous_greedy": ("algorithm", "continuous-greedy"),
    **named("allocator", AllocationUcb),
}
BROKEN = {
    **named("learner", FlippedBonus, NoBonus, BonusNeverShrinks, WrongArmUpdated, StaleMean),
    **named("learner", MeanNeverDivided, Minimises, RoundsRewards, SkipsLastLabel, h.Uniform),
    **named("learner", ExplorationNeverDecays, NarrowIntervals, RadiusWithoutRoot, SharedCounts),
    **named(
        "learner", ResetsClassState, GlobalRandomness, NotNormalised, Overflows, IgnoresMaxUtility
    ),
    **named("learner", SharedAndDeterministic),
    "quota_ignored": ("algorithm", greedy_by(marginal, respect_quotas=False)),
    "item_given_twice": ("algorithm", greedy_by(marginal, remove_taken=False)),
    "stops_early": ("algorithm", greedy_by(marginal, stop_after=1)),
    "stale_gains": ("algorithm", greedy_by(lambda oracle, _, i, j: oracle.value(i, [j]))),
    "total_for_marginal": (
        "algorithm",
        greedy_by(lambda oracle, own, i, j: oracle.value(i, [*own, j])),
    ),
    "least_gain": ("algorithm", greedy_by(lambda *arguments: -marginal(*arguments))),
    **named("algorithm", random_owners),
    **named("allocator", AllocatorIgnoresQuotas, AllocatorMinimises, AllocatorIgnoresRewards),
}
