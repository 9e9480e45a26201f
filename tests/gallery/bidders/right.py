"""Right bidders of different designs. They share no code with paybid."""

import math
import random
from collections import defaultdict
from fractions import Fraction
from itertools import accumulate


class _Bidder:
    """The rules. Each is a method of its own, so that a fault can replace one."""

    def __init__(self, market, *, budget, horizon, seed):
        self.market, self.horizon, self.random = market, horizon, random.Random(seed)
        self.demand, self.top, self.rounds = market.demand, market.top_bid, 0
        self.cost = float(market.alpha * market.tick)
        self.left = math.inf if budget is None else self.total(budget)
        self.known = {}
        self.prepare()

    def total(self, budget):
        return budget.rho * self.demand * budget.horizon

    def caps(self, values):
        """The most ticks that the first 1, 2, ... units may cost together."""
        worths = accumulate(Fraction(str(value)) for value in values)
        return [worth // self.market.tick for worth in worths]

    def stopped(self):
        return self.left < self.demand

    def thresholds(self, competing):
        to_beat = [ticks + (self.market.ties == "lose") for ticks in competing]
        return sorted(to_beat + [0] * self.market.supply)[-self.market.supply :][: self.demand]

    def units_won(self, competing):
        return sum(map(int.__ge__, self.last, self.thresholds(competing)))

    def payment(self, won):
        return sum(self.last[:won]) * self.market.tick

    def bid(self, values):
        self.values = tuple(values)
        self.last = (0,) * self.demand if self.stopped() else tuple(self.choose(self.values))
        return self.last

    def observe(self, *, competing=None, allocation=None):
        won = self.units_won(competing) if allocation is None else allocation
        if not self.stopped():
            self.learn(won if competing is None else competing)
        if self.left < math.inf:
            self.left -= self.payment(won)
        self.rounds += 1

    def strategies(self, values):
        if values not in self.known:
            bids = [()]
            for cap in self.caps(values):
                bids = [
                    (*bid, ticks)
                    for bid in bids
                    for ticks in range(min(bid[-1] if bid else self.top, cap - sum(bid)) + 1)
                ]
            self.known[values] = bids
        return self.known[values]

    def utility(self, values, bid, won):
        return sum(values[:won]) - self.cost * sum(bid[:won])


class PerturbedLeader(_Bidder):
    """Follows the leader on each pair's wins, with fresh noise on each pair."""

    feedback = "competing"

    def prepare(self):
        self.wins = [[0] * (self.top + 1) for _ in range(self.demand)]

    def noise(self):
        return self.random.expovariate(1) * math.sqrt(self.rounds + 1)

    def margin(self, value, ticks):
        return value - self.cost * ticks

    def choose(self, values):
        scores = [
            [count * self.margin(value, ticks) + self.noise() for ticks, count in enumerate(row)]
            for value, row in zip(values, self.wins, strict=True)
        ]
        return max(self.strategies(values), key=lambda bid: sum(map(list.__getitem__, scores, bid)))

    def learn(self, competing):
        for row, least in zip(self.wins, self.thresholds(competing), strict=True):
            row[least:] = [count + 1 for count in row[least:]]


class TimidLeader(PerturbedLeader):
    """Its noise is large, is tuned to the horizon, and never shrinks."""

    def noise(self):
        return self.random.uniform(0, 2 * self.demand * math.sqrt(self.horizon))


class LastPenny(PerturbedLeader):
    """Never stops: it lowers each bid to what is left."""

    def stopped(self):
        return False

    def choose(self, values):
        bid = super().choose(values)
        most = self.left // self.market.tick if self.left < math.inf else sum(bid)
        totals = [min(total, most) for total in accumulate(bid)]
        return [total - before for total, before in zip(totals, [0, *totals], strict=False)]


class _Bandit(_Bidder):
    """Each strategy of each context is an arm, whose reward is its utility scaled to [0, 1]."""

    feedback = "allocation"

    def prepare(self):
        self.arms = {}

    def context(self, values):
        return values

    def choose(self, values):
        bids = self.strategies(values)
        if self.context(values) not in self.arms:
            self.arms[self.context(values)] = defaultdict(int), defaultdict(float)
        self.pulls, self.sums = self.arms[self.context(values)]
        return self.pick(bids)

    def reward(self, won):
        return self.utility(self.values, self.last, won) / self.demand

    def learn(self, won):
        self.pulls[self.last] += 1
        self.sums[self.last] += self.reward(won)


class Ucb(_Bandit):
    """UCB1. It draws nothing."""

    def bonus(self, pulls):
        return math.sqrt(2 * math.log(self.rounds + 1) / pulls)

    def pick(self, bids):
        def index(bid):
            pulls = self.pulls[bid]
            return self.sums[bid] / pulls + self.bonus(pulls) if pulls else math.inf

        return max(bids, key=index)


class EpsilonGreedy(_Bandit):
    """Explores with the chance t^(-1/3)."""

    def explores(self):
        return self.random.random() < (self.rounds + 1) ** (-1 / 3)

    def pick(self, bids):
        if self.explores():
            return self.random.choice(bids)
        return max(bids, key=lambda bid: self.sums[bid] / (self.pulls[bid] or 1))


class Thompson(_Bandit):
    """Draws each arm's mean from a normal distribution."""

    def pick(self, bids):
        def drawn(bid):
            pulls = self.pulls[bid] + 1
            return self.random.gauss(self.sums[bid] / pulls, pulls**-0.5)

        return max(bids, key=drawn)


class Exp3(_Bandit):
    """EXP3 at its textbook rate, on rewards scaled as if utilities could be as low as -M."""

    def weights(self, logits):
        most = max(logits)
        return [math.exp(logit - most) for logit in logits]

    def pick(self, bids):
        arms = len(bids)
        gamma = min(1, math.sqrt(arms * math.log(arms) / (math.e - 1) / self.horizon))
        weights = self.weights([gamma / arms * self.sums[bid] for bid in bids])
        total = sum(weights)
        chances = [(1 - gamma) * weight / total + gamma / arms for weight in weights]
        (place,) = self.random.choices(range(arms), chances)
        self.chance = chances[place]
        return bids[place]

    def reward(self, won):
        return (1 + super().reward(won)) / 2 / self.chance
