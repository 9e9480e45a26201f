"""Faults that several bandit learners share: reading an allocation, δ, and estimates by edge."""

import math

import numpy as np

from ..bidder import Bidder, Small
from ..distributions import Hedge


class LastUnitsWin(Bidder):
    """Reads an allocation of x as the last x units."""

    def outcome(self, bid, allocation):
        prices, won = super().outcome(bid, allocation)
        return prices, won[::-1]


class OneUnitTooManyWins(Bidder):
    """Tests ℓ ≤ x with ℓ counted from 0."""

    def outcome(self, bid, allocation):
        return super().outcome(bid, allocation + 1)


class LostRoundsTeachNothing(Bidder):
    """Skips the bandit update when nothing was won."""

    def learn(self, values, bid, competing, allocation):
        if allocation or competing is not None:
            super().learn(values, bid, competing, allocation)


class BanditLossDropsConstant(Bidder):
    """Drops the 1 of Eq. (10), which cancels under full information only."""

    def loss(self, price, won):
        slope, offset = super().loss(price, won)
        return np.array([slope, offset - 1 / self.divisor()])


class DeltaReversed(Bidder):
    """Explores with chance 1 − δ."""

    def start(self, settings):
        super().start(settings)
        if self.delta is not None:
            self.delta = 1 - self.delta


class EdgesKeyedByHead(Bidder):
    """Keys an estimate by the node that its edge enters, which other edges enter too."""

    def charge_edges(self, values, bid, losses):
        for unit, _, spent in self.graph(values).nodes_on(bid):
            for previous in range(bid[unit], self.top + 1):
                moves = self.edge_losses[unit].setdefault(
                    (previous, spent), np.zeros((2, self.top + 1))
                )
                moves[:, bid[unit]] += losses[:, unit]


class EdgesKeyedWithoutSpend(Small):
    """Keys an estimate by unit, previous bid and bid, which names one edge only up to M = 2."""

    def charge_edges(self, values, bid, losses):
        for unit, previous, _ in self.graph(values).nodes_on(bid):
            for spent in range(unit * self.top + 1):
                moves = self.edge_losses[unit].setdefault(
                    (previous, spent), np.zeros((2, self.top + 1))
                )
                moves[:, bid[unit]] += losses[:, unit]


class DeltaDecaysWithRate(Bidder):
    """Applies `decay` to δ as well as to η."""

    def start(self, settings):
        super().start(settings)
        self.first_delta = self.delta

    def observe(self, values, bid, competing, allocation):
        super().observe(values, bid, competing, allocation)
        if self.delta is not None and self.decay == "sqrt":
            self.delta = self.first_delta / math.sqrt(self.round)


class UntouchedNodesKeepOldRate(Bidder):
    """Rescales a node's scores to the new η only when the bid passes through that node."""

    def start(self, settings):
        super().start(settings)
        self.node_rates = {}

    def observe(self, values, bid, competing, allocation):
        super().observe(values, bid, competing, allocation)
        self.node_rates.update(dict.fromkeys(self.graph(values).nodes_on(bid), self.rate()))

    def hedge(self, values):
        distribution = super().hedge(values)
        bonuses = [
            {
                node: bonus * self.node_rates[unit, *node] / self.rate()
                for node, bonus in layer.items()
            }
            for unit, layer in enumerate(distribution.bonuses)
        ]
        return Hedge(distribution.graph, distribution.scores, bonuses)


class WinnerMaskWraps(Bidder):
    """Marks the units won by `(1 << x) - 1` in 32 bits, which marks none when all 32 win."""

    def outcome(self, bid, allocation):
        return super().outcome(bid, allocation % 32)
