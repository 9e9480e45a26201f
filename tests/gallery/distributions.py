"""Distributions over bids.

Each has `probability(bid)` and `sample(random, count)`. For the estimators, `edge_chances(bid)`
gives the chance of each edge on the bid's path, and `pair_chances(bid)` that of each (unit, price).
"""

from collections import Counter
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from .graph import from_above


class Hedge:
    """Eq. (22) by weight pushing: a path's chance is proportional to exp(its score)."""

    def __init__(self, graph, scores, bonuses):
        self.graph, self.scores, self.bonuses = graph, scores, bonuses
        self.tables, self.log_total = graph.sweep(scores, np.logaddexp, bonuses)
        self.no_bonus = np.zeros(graph.top + 1)

    def bonus(self, unit, previous, spent):
        return self.bonuses[unit].get((previous, spent), self.no_bonus)

    def score(self, bid):
        steps = zip(self.graph.nodes_on(bid), bid, strict=True)
        return sum(self.scores[node[0], price] + self.bonus(*node)[price] for node, price in steps)

    def probability(self, bid):
        return np.exp(self.score(bid) - self.log_total) if self.graph.admits(bid) else 0.0

    def moves(self, unit, previous, spent):
        """The logarithms of Eq. (48), up to a constant, for the bids 0..previous."""
        return (self.tables[unit][:, spent] + self.bonus(unit, previous, spent))[: previous + 1]

    def uniforms(self, random, count):
        return random.random((self.graph.demand, count))

    def sample(self, random, count):
        bids = np.zeros((count, self.graph.demand), int)
        previous, spent = np.full(count, self.graph.top), np.zeros(count, int)
        for unit, uniform in enumerate(self.uniforms(random, count)):
            nodes = spent * (self.graph.top + 1) + previous
            order = np.argsort(nodes)
            for here in np.split(order, np.flatnonzero(np.diff(nodes[order])) + 1) if count else ():
                moves = self.moves(unit, previous[here[0]], spent[here[0]])
                steps = np.exp(moves - moves.max()).cumsum()
                bids[here, unit] = np.searchsorted(steps, uniform[here] * steps[-1], side="right")
            previous, spent = bids[:, unit], spent + bids[:, unit]
        return bids

    def arrivals(self):
        """Appendix C.4: by unit, the log weight of all ways to each node and to each bid."""
        layer = self.graph.source(-np.inf, 0)
        for unit, bonuses in enumerate(self.bonuses):
            special = [node for node in bonuses if node[1] < layer.shape[1]]
            plain = layer.copy()
            for node in special:
                plain[node] = -np.inf
            inflow = from_above(np.logaddexp, plain)
            for previous, spent in special:
                extra = layer[previous, spent] + bonuses[previous, spent][: previous + 1]
                inflow[: previous + 1, spent] = np.logaddexp(inflow[: previous + 1, spent], extra)
            yield layer, inflow
            layer = self.graph.after(unit, inflow + self.scores[unit][:, None], -np.inf)

    def edge_chances(self, bid):
        chances = np.zeros(len(bid))
        for node, (layer, _) in zip(self.graph.nodes_on(bid), self.arrivals(), strict=True):
            unit, previous, spent = node
            if spent < layer.shape[1]:
                through = layer[previous, spent] + self.moves(*node)[bid[unit]]
                chances[unit] = np.exp(through - self.log_total)
        return chances

    def pair_chances(self, bid):
        layers = zip(bid, self.tables, self.arrivals(), strict=True)
        return np.array(
            [
                np.exp(inflow[price] + table[price] - self.log_total).sum()
                for price, table, (_, inflow) in layers
            ]
        )


class Listed:
    """A list of bids, repeats adding up, with equal chances unless they are given."""

    def __init__(self, bids, weights=None):
        self.bids = np.array(bids)
        weights = np.ones(len(bids)) if weights is None else np.asarray(weights)
        self.chances = weights / weights.sum()

    @cached_property
    def by_bid(self):
        totals = Counter()
        for bid, chance in zip(self.bids.tolist(), self.chances, strict=True):
            totals[tuple(bid)] += chance
        return totals

    def probability(self, bid):
        return self.by_bid[tuple(bid)]

    def sample(self, random, count):
        return self.bids[random.choice(len(self.bids), count, p=self.chances)]

    def edge_chances(self, bid):
        same_head = (self.bids == bid) & (self.bids.cumsum(axis=1) == np.cumsum(bid))
        same_head[:, 1:] &= self.bids[:, :-1] == bid[:-1]
        return self.chances @ same_head

    def pair_chances(self, bid):
        return self.chances @ (self.bids == bid)


class Mixture:
    """Eq. (31): `rare` with chance `share`, else `usual`."""

    def __init__(self, usual, rare, share):
        self.usual, self.rare, self.share = usual, rare, share

    def mix(self, usual, rare):
        return (1 - self.share) * usual + self.share * rare

    def probability(self, bid):
        return self.mix(self.usual.probability(bid), self.rare.probability(bid))

    def edge_chances(self, bid):
        return self.mix(self.usual.edge_chances(bid), self.rare.edge_chances(bid))

    def pair_chances(self, bid):
        return self.mix(self.usual.pair_chances(bid), self.rare.pair_chances(bid))

    def sample(self, random, count):
        bids = self.usual.sample(random, count)
        rare = random.random(count) < self.share
        bids[rare] = self.rare.sample(random, rare.sum())
        return bids


@lru_cache(maxsize=32)
def strategies(graph):
    """Every path, in lexicographic order. For small markets only."""
    rising = combinations_with_replacement(range(graph.top + 1), graph.demand)
    return sorted(bid[::-1] for bid in rising if graph.admits(bid[::-1]))
