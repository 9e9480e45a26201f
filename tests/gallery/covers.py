"""Edge path covers (Section 3.2.2): one path for each edge, those into the sink included."""

from functools import lru_cache

import numpy as np

from .distributions import strategies


class LexicographicCover:
    """The smallest prefix, the edge, then zeros; counted without being listed.

    The smallest prefix to a node spreads the earlier ticks as evenly as it can, larger bids first.
    """

    def __init__(self, graph):
        self.graph = graph
        self.size = sum(layer.sum() for layer in graph.in_degrees[1:])
        self.size += np.count_nonzero(graph.in_degrees[-1])
        self.out_degrees = [
            np.sign(graph.in_degrees[unit])
            * graph.before(unit, np.sign(graph.in_degrees[unit + 1]), 0).cumsum(axis=0)
            for unit in range(graph.demand)
        ] + [np.sign(graph.in_degrees[-1])]
        # For each node, the edges whose prefix passes through it or ends at it.
        self.descendants = [layer.copy() for layer in self.out_degrees]
        for units in range(graph.demand, 1, -1):
            price, spent = np.nonzero(graph.in_degrees[units])
            parent = ((spent - price) // (units - 1), spent - price)
            np.add.at(self.descendants[units - 1], parent, self.descendants[units][price, spent])

    def probability(self, bid):
        if not self.graph.admits(bid):
            return 0.0
        paths = sum(
            (units < 3 or bid[0] - bid[units - 2] <= 1) and not any(bid[units + 1 :])
            for units in range(len(bid) + 1)
        )
        return paths / self.size

    def edge_chances(self, bid):
        in_degrees, paths = self.graph.in_degrees, np.ones(len(bid))
        for (unit, previous, spent), price in zip(self.graph.nodes_on(bid), bid, strict=True):
            if unit == 0 or previous == spent // unit:  # The edge lies on prefixes.
                paths[unit] += self.descendants[unit + 1][price, spent + price]
            if unit > 0 and price == 0:  # It lies on suffixes.
                paths[unit] += in_degrees[unit][previous, spent]
                if previous == 0:
                    earlier = in_degrees[1:unit]
                    paths[unit] += sum(layer[:, spent : spent + 1].sum() for layer in earlier)
        return paths / self.size

    def sample(self, random, count):
        bids = np.zeros((count, self.graph.demand + 1), int)  # A last column for the sink.
        edges = random.integers(self.size, size=count)
        for unit, degrees in enumerate(self.out_degrees):
            ends = degrees.cumsum()
            here = np.flatnonzero((edges >= 0) & (edges < ends[-1]))
            nodes = np.searchsorted(ends, edges[here], side="right")
            previous, spent = np.unravel_index(nodes, degrees.shape)
            bids[here, unit] = ends[nodes] - 1 - edges[here]
            if unit > 0:
                bids[here, unit - 1] = previous
            if unit > 1:
                even, extra = np.divmod(spent - previous, unit - 1)
                bids[here, : unit - 1] = even[:, None] + (np.arange(unit - 1) < extra[:, None])
            edges = edges - ends[-1]
        return bids[:, :-1]


lexicographic_cover = lru_cache(maxsize=32)(LexicographicCover)


@lru_cache(maxsize=32)
def listed_cover(graph, pick=min):
    """For each edge, the path that `pick` takes among those through it. For small markets only."""
    through = {}
    for bid in strategies(graph):
        for node, price in zip(graph.nodes_on(bid), bid, strict=True):
            through.setdefault((*node, price), []).append(bid)
        through.setdefault((graph.demand, bid[-1], sum(bid), None), []).append(bid)
    return {edge: pick(bids) for edge, bids in through.items()}
