"""The four learners and the budget of a right bidder, in steps small enough to get wrong singly.

A weight is affine in the unit's value (Eq. 18), so it is kept as a slope and an offset. Every
weight is a loss here: a gain is stored with its sign turned.
"""

import math

import numpy as np

from .auction import Auction
from .covers import lexicographic_cover
from .distributions import Hedge, Listed, Mixture


class Learner(Auction):
    hedge_type = Hedge

    def start(self, settings):
        self.algorithm = settings["algorithm"]
        self.eta, self.decay = settings["eta"], settings["decay"]
        self.delta = settings.get("delta")
        self.contexts = [(c["values"], c["probability"]) for c in settings.get("contexts", ())]
        self.random = np.random.default_rng(settings["seed"])
        self.round = 1
        self.pair_losses = np.zeros((2, self.demand, self.top + 1))
        self.edge_losses = [{} for _ in range(self.demand)]
        self.playable_rounds = np.zeros((self.demand, self.top + 1))
        self.dual = 0.0
        budget = settings.get("budget")
        self.rho = self.exact(budget["rho"]) if budget else None
        self.horizon = budget["horizon"] if budget else None
        self.remaining = self.whole_budget() if budget else math.inf

    # The distribution

    def rate(self):
        return self.eta / math.sqrt(self.round) if self.decay == "sqrt" else self.eta

    def scores(self, losses, value):
        slope, offset = losses
        return -self.rate() * (slope * value + offset)

    def hedge(self, values):
        bonuses = [
            {node: self.scores(losses, value) for node, losses in layer.items()}
            for layer, value in zip(self.edge_losses, values, strict=True)
        ]
        scores = self.scores(self.pair_losses, np.array(values)[:, None])
        return self.hedge_type(self.graph(values), scores, bonuses)

    def playable(self, values):
        """Whether some strategy makes that bid for that unit, by [unit, bid]."""
        units = np.arange(1, self.demand + 1)[:, None]
        return units * np.arange(self.top + 1) <= np.array(self.limits(values))[:, None]

    def flat_bids(self, values):
        units, prices = np.nonzero(self.playable(values))
        return prices[:, None] * (np.arange(self.demand) <= units[:, None])

    def cover(self, values):
        return lexicographic_cover(self.graph(values))

    def exploration(self, values):
        if self.algorithm == "bandit-unknown":
            return Listed(self.flat_bids(values))
        return self.cover(values)

    def distribution(self, values):
        if self.stopped():
            return Listed([[0] * self.demand])
        if self.delta is None:
            return self.hedge(values)
        return Mixture(self.hedge(values), self.exploration(values), self.delta)

    def probabilities(self, values, bids):
        distribution = self.distribution(values)
        return [float(distribution.probability(bid)) for bid in bids]

    def sample(self, values, count):
        return self.distribution(values).sample(self.random, count).tolist()

    # One round's weights

    def price_of_money(self):
        return self.alpha + self.dual

    def divisor(self):
        return 1 + self.alpha + (1 / float(self.rho) if self.paced() else 0)

    def loss(self, price, won):
        """Eq. (10), or (16)."""
        return np.array([-won, 1 + self.price_of_money() * price * won]) / self.divisor()

    def gain_floor(self):
        return self.divisor() - 1

    def gain(self, price, won):
        """Eq. (13), or (35)."""
        offset = self.gain_floor() - self.price_of_money() * price * won
        return np.array([won, offset]) / self.divisor()

    def outcome(self, bid, allocation):
        """The price of each unit, and 1 or 0 for whether it won."""
        return self.prices()[bid], (np.arange(self.demand) < allocation).astype(float)

    # Feedback

    def observe(self, values, bid, competing, allocation):
        if self.stopped():
            return
        if competing is not None:
            allocation = self.allocation(bid, competing)
        self.learn(values, bid, competing, allocation)
        self.settle(self.spend(bid, allocation))
        self.round += 1

    def learn(self, values, bid, competing, allocation):
        if self.algorithm == "full":
            self.learn_full(values, bid, competing)
        elif self.algorithm == "bandit-known":
            self.learn_known(values, bid, allocation)
        elif self.algorithm == "bandit-unknown":
            self.learn_unknown(values, bid, allocation)
        else:
            self.learn_printed(values, bid, allocation)

    def learn_full(self, values, bid, competing):
        self.pair_losses += self.loss(self.prices(), self.wins(competing))

    def known_chances(self, values, bid):
        """Eq. (12)."""
        return sum(chance * self.hedge(other).edge_chances(bid) for other, chance in self.contexts)

    def learn_known(self, values, bid, allocation):
        """Eq. (11)."""
        losses = self.loss(*self.outcome(bid, allocation))
        self.charge_edges(values, bid, losses / self.known_chances(values, bid))

    def printed_chances(self, values, bid):
        """Eq. (15)."""
        return self.distribution(values).edge_chances(bid)

    def learn_printed(self, values, bid, allocation):
        """Eq. (14)."""
        gains = self.gain(*self.outcome(bid, allocation))
        self.charge_edges(values, bid, -gains / self.printed_chances(values, bid))

    def unknown_chances(self, values, bid):
        return self.distribution(values).pair_chances(bid)

    def count_playable(self, values, bid):
        self.playable_rounds += self.playable(values)

    def rarity(self, bid):
        """t / N_t(a) for the pairs played."""
        return self.round / self.playable_rounds[range(self.demand), bid]

    def learn_unknown(self, values, bid, allocation):
        """The repair of Eq. (14)."""
        self.count_playable(values, bid)
        losses = self.loss(*self.outcome(bid, allocation))
        self.charge_pairs(bid, losses * self.rarity(bid) / self.unknown_chances(values, bid))

    def charge_pairs(self, bid, losses):
        self.pair_losses[:, range(self.demand), bid] += losses

    def charge_edges(self, values, bid, losses):
        for unit, previous, spent in self.graph(values).nodes_on(bid):
            moves = self.edge_losses[unit].setdefault(
                (previous, spent), np.zeros((2, self.top + 1))
            )
            moves[:, bid[unit]] += losses[:, unit]

    # Algorithm 2

    def whole_budget(self):
        return self.rho * self.demand * self.horizon

    def stopped(self):
        return self.remaining < self.demand

    def paced(self):
        return self.rho is not None and 0 < self.rho < 1

    def spend(self, bid, allocation):
        return self.payment(bid, allocation) * self.tick

    def settle(self, spend):
        self.remaining -= spend
        if self.paced():
            self.move_dual(spend)

    def move_dual(self, spend):
        """Eq. (17)."""
        self.dual = self.project(self.dual + self.dual_rate() * self.overspend(spend))

    def dual_rate(self):
        return 1 / (float(self.rho) * self.demand * math.sqrt(self.round))

    def overspend(self, spend):
        return float(spend - self.rho * self.demand)

    def project(self, dual):
        return min(max(dual, 0.0), 1 / float(self.rho))
