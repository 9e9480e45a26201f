"""Faults of engineering: each is right until some size passes what the program has room for.

They are too large for the shared conversations, so each brings a `witness` of its own.
"""

import numpy as np

from ..bidder import Bidder
from ..conversations import full, market

ONE = market(1, 0.5)
LOSS = {"op": "observe", "values": [1], "bid": [0], "competing": [1]}


def ask(value=1, top=2):
    return {"op": "probabilities", "values": [value], "bids": [[bid] for bid in range(top + 1)]}


class _Wide(Bidder):
    max_demand = 100
    max_ticks = 1000


class CountIn128Bits(_Wide):
    """Counts in an unsigned 128-bit integer."""

    witness = ({"op": "count", "market": market(68, 0.0147), "values": [1] * 68},)

    def count(self, values):
        return super().count(values) % 2**128


class RivalsIn32Bits(_Wide):
    """Reads competing bids into unsigned 32-bit integers."""

    witness = (full(ONE), {**LOSS, "competing": [2**32]}, LOSS, ask())

    def ranked(self, competing):
        return super().ranked([ticks % 2**32 for ticks in competing])


class HorizonIn32Bits(_Wide):
    """Reads the horizon into an unsigned 32-bit integer."""

    witness = (full(ONE, budget={"rho": 0.5, "horizon": 2**32 + 1}), ask())

    def whole_budget(self):
        return self.rho * self.demand * (self.horizon % 2**32)


class SeventeenthContextTakesASlot(_Wide):
    """Has 16 slots for a round's distributions, and does not forget whose slot it gave away."""

    witness = (full(ONE), ask(), *(ask(cents / 100) for cents in range(16)), ask())

    def start(self, settings):
        super().start(settings)
        self.slot_of, self.slots = {}, {}

    def observe(self, values, bid, competing, allocation):
        super().observe(values, bid, competing, allocation)
        self.slot_of = {}

    def distribution(self, values):
        if (key := tuple(values)) not in self.slot_of:
            self.slot_of[key] = len(self.slot_of) % 16
            self.slots[self.slot_of[key]] = super().distribution(values)
        return self.slots[self.slot_of[key]]


class CacheStampIn8Bits(_Wide):
    """Stamps each context's cached distribution with the round's lowest eight bits."""

    witness = (full(ONE, eta=0.01), ask(), *[LOSS] * 256, ask())

    def start(self, settings):
        super().start(settings)
        self.stamped = {}

    def distribution(self, values):
        stamp, cached = self.stamped.get(tuple(values), (None, None))
        if stamp != self.round % 256:
            cached = super().distribution(values)
            self.stamped[tuple(values)] = self.round % 256, cached
        return cached


class RenormalisesThePairs(_Wide):
    """Takes the least out of the repair's losses every 1,024 rounds, but for each bid, not unit."""

    witness = (
        full(market(2, 1), 0.001, algorithm="bandit-unknown", delta=0.5),
        *[{"op": "observe", "values": [1, 1], "bid": [0, 0], "allocation": 0}] * 1024,
        {"op": "probabilities", "values": [1, 1], "bids": [[0, 0]]},
    )

    def learn_unknown(self, values, bid, allocation):
        super().learn_unknown(values, bid, allocation)
        if self.round % 1024 == 0:
            self.pair_losses -= self.pair_losses.min(axis=1, keepdims=True)


class VectorLoopDropsItsTail(_Wide):
    """From 64 bids on, tallies wins eight at a time, and leaves out those that are left over."""

    witness = (full(market(1, 0.01)), LOSS, ask(top=100))

    def wins(self, competing):
        wins = super().wins(competing)
        if self.top >= 64:
            wins[:, (self.top + 1) // 8 * 8 :] = 0
        return wins


class DrawsIn8Bits(_Wide):
    """Keeps the bids that it draws in bytes."""

    witness = (full(market(1, 0.002)), {"op": "sample", "values": [1], "count": 40_000})

    def sample(self, values, count):
        return (np.array(super().sample(values, count)) % 256).tolist()
