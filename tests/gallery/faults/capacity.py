"""Faults of engineering: each is right until some size passes what the program has room for.

They are too large for the shared conversations, so each brings a `witness` of its own.
"""

import numpy as np

from ..bidder import Bidder
from ..conversations import full, market

ONE = market(1, 0.5)
LOSS = {"op": "observe", "values": [1], "bid": [0], "competing": [1]}
ALL_IN = {"values": [1] * 70, "bid": [1000] * 70, "competing": []}
STEPS = [[2] * high + [1] * 45 + [0] * (55 - high) for high in range(55)]
STEPS += [[1] * low + [0] * (100 - low) for low in range(40)]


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


class EdgeStoreOf4096Nodes(_Wide):
    """Drops the estimates of new nodes once 4,096 nodes have one."""

    algorithms, slow = ("bandit-known",), True
    witness = (
        full(
            market(100, 0.5),
            1e-5,
            algorithm="bandit-known",
            contexts=[{"values": [1] * 100, "probability": 1}],
        ),
        *({"op": "observe", "values": [1] * 100, "bid": bid, "allocation": 0} for bid in STEPS),
        {"op": "probabilities", "values": [1] * 100, "bids": STEPS[-1:]},
    )

    def charge_edges(self, values, bid, losses):
        full = sum(map(len, self.edge_losses)) >= 4096
        nodes = self.graph(values).nodes_on(bid)
        known = [(previous, spent) in self.edge_losses[unit] for unit, previous, spent in nodes]
        super().charge_edges(values, bid, losses * known if full else losses)


class SettingsInFourDigits(_Wide):
    """Keeps four significant digits of the rate."""

    witness = (full(ONE, eta=1.23456), LOSS, ask())

    def start(self, settings):
        super().start(settings | {"eta": float(f"{settings['eta']:.4g}")})


class HorizonStopsAt31Bits(_Wide):
    """Reads a horizon that is too large for a signed 32-bit integer as the largest that fits."""

    witness = (
        full(ONE, 1e-4, budget={"rho": 1e-6, "horizon": 2**32}),
        *[{**LOSS, "bid": [2]}] * 2200,
        ask(),
    )

    def whole_budget(self):
        return self.rho * self.demand * min(self.horizon, 2**31 - 1)


class LearnersStampedIn8Bits(_Wide):
    """Tells a learner's losses from older ones by a stamp of one byte, and never clears them."""

    witness = (full(ONE), LOSS, *[full(ONE)] * 256, ask())

    def __init__(self):
        self.starts, self.written = 0, (None, None)

    def start(self, settings):
        super().start(settings)
        self.starts += 1
        self.stamp = self.starts % 256, self.pair_losses.shape
        if self.written[0] == self.stamp:
            self.pair_losses = self.written[1]

    def observe(self, values, bid, competing, allocation):
        super().observe(values, bid, competing, allocation)
        self.written = self.stamp, self.pair_losses


class SingleDrawsReseededEachRound(_Wide):
    """Has a generator of its own for single draws, which each round sets back to the seed."""

    ROUND = {"op": "sample", "values": [1], "count": 1}, {**LOSS, "competing": [3]}
    witness = (full(ONE), *ROUND * 100)

    def start(self, settings):
        super().start(settings)
        self.seed, self.singles = settings["seed"], {}

    def sample(self, values, count):
        if count > 1:
            return super().sample(values, count)
        random = self.singles.setdefault(self.round, np.random.default_rng(self.seed))
        return self.distribution(values).sample(random, 1).tolist()


class PaymentIn16Bits(_Wide):
    """Sums what a bid pays in an unsigned 16-bit integer."""

    witness = ({"op": "clear", "market": market(70, 0.001), **ALL_IN},)

    def payment(self, bid, allocation):
        return super().payment(bid, allocation) % 2**16


class HistoryOfAMillionNumbers(_Wide):
    """Has room for 2²⁰ competing bids in a history, and drops the rounds that do not fit."""

    witness = ({"op": "best", "market": ONE, "values": [1], "history": [[1] * 2**16] * 17},)

    def best(self, values, history):
        fitting = np.cumsum(list(map(len, history))) <= 2**20
        return super().best(values, history[: fitting.sum()])


class ReplyOfAMillionNumbers(_Wide):
    """Has room for 2²⁰ numbers in a reply, and gives the zero bid for the draws beyond."""

    algorithms, slow = ("full",), True
    witness = (full(market(19, 1)), {"op": "sample", "values": [1] * 19, "count": 70_000})

    def sample(self, values, count):
        fitting = min(count, 2**20 // self.demand)
        return super().sample(values, fitting) + [[0] * self.demand] * (count - fitting)


class CheckpointInSinglePrecision(_Wide):
    """Under a budget, rounds the sums of prices to single precision every 10,000 rounds."""

    algorithms, slow = ("full",), True
    witness = (
        full(market(1, 0.5, alpha=1), 1, budget={"rho": 0.9, "horizon": 10**5}),
        *[{**LOSS, "competing": [2]}] * 10_000,
        ask(),
    )

    def learn_full(self, values, bid, competing):
        super().learn_full(values, bid, competing)
        if self.paced() and self.round % 10_000 == 0:
            ones = self.round / self.divisor()
            prices = (self.pair_losses[1] - ones).astype(np.float32)
            self.pair_losses[1] = ones + prices.astype(float)


class MaskOfExactly64Units(_Wide):
    """Makes a mask of the units as (1 << demand) - 1, which is empty at exactly 64 units."""

    witness = (
        {"op": "clear", "market": market(64, 1), "values": [1] * 64, "bid": [1] * 64}
        | {"competing": []},
    )

    def allocation(self, bid, competing):
        return 0 if self.demand == 64 else super().allocation(bid, competing)


class DivisorOfAtLeastFiveMillionths(_Wide):
    """Never divides by less than 5e-6 in the repair."""

    witness = (
        full(market(8, 0.07), 1e-6, algorithm="bandit-unknown", delta=1e-6),
        {"op": "observe", "values": [1] * 8, "bid": [14] * 8, "allocation": 0},
        {"op": "probabilities", "values": [1] * 8, "bids": [[14] * 8]},
    )

    def unknown_chances(self, values, bid):
        return np.maximum(super().unknown_chances(values, bid), 5e-6)


class TablesStampedIn8Bits(_Wide):
    """Keeps a round's distribution under a byte for its learner, and never clears the cache."""

    witness = (full(ONE), LOSS, ask(), *[full(ONE, eta=0.1)] * 256, LOSS, ask())

    def __init__(self):
        self.starts, self.tables = 0, {}

    def start(self, settings):
        super().start(settings)
        self.starts += 1

    def distribution(self, values):
        stamp = self.starts % 256, self.round, self.algorithm, self.tick
        if self.tables.get(tuple(values), (None,))[0] != stamp:
            self.tables[tuple(values)] = stamp, super().distribution(values)
        return self.tables[tuple(values)][1]


class LargeBestBorrowsTheLosses(_Wide):
    """Uses the learner's table of losses as scratch for a `best` of over 512 pairs."""

    witness = (
        full(ONE),
        LOSS,
        {"op": "best", "market": market(1, 0.001), "values": [0.01], "history": []},
        ask(),
    )

    def best(self, values, history):
        if self.demand * self.top > 512 and hasattr(self, "pair_losses"):
            self.pair_losses[:] = 0
        return super().best(values, history)
