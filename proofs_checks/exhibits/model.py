"""Footnote 1 and Eqs. (3), (4), (5) and (47), word for word: errata 4, 7, 12 and 15."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from paybid.reference.auction import allocate
from paybid.reference.dag import SINK, SOURCE, Dag, Edge, Node
from paybid.reference.pushing import ByEdge
from paybid.spec import Bid, Context, Market
from paybid.spec.numbers import Number


def revealed(market: Market, bid: Bid, competing: Sequence[int]) -> list[int]:
    """Footnote 1: the top K+r bids of all."""
    shown = market.supply + allocate(market, bid, competing)
    return sorted([*bid, *competing], reverse=True)[:shown]


def units_won(market: Market, bid: Bid, competing: Sequence[int]) -> int:
    """The indicators of Eq. (3), with no tie rule built in."""
    top = sorted(competing)[-market.supply :]
    return sum(ticks >= top[unit] for unit, ticks in enumerate(bid))


def nodes(market: Market, values: Context) -> list[list[Node]]:
    """Eq. (4), layer by layer: any bid with any running total."""
    return [
        [
            Node(layer, bid, total)
            for bid in range(market.top_bid + 1)
            for total in range(worth // market.tick + 1)
        ]
        for layer, worth in enumerate(accumulate(values), start=1)
    ]


def edges(market: Market, values: Context) -> list[Edge]:
    """Eq. (5) on those nodes, and the edges into the sink, in topological order."""
    layers = [[SOURCE], *nodes(market, values)]
    between = [
        Edge(tail, head)
        for tails, heads in pairwise(layers)
        for tail in tails
        for head in heads
        if tail.bid >= head.bid and head.total == tail.total + head.bid
    ]
    return between + [Edge(tail, SINK) for tail in layers[-1]]


def path_sums(dag: Dag, factors: ByEdge) -> dict[Node, Number]:
    """Eq. (47): its sum runs over heads of the form (ℓ, b, s), which the sink is not."""
    sums = {SINK: 1}
    for node in reversed(dag.out):
        if node != SINK:
            inner = [edge for edge in dag.out[node] if edge.head != SINK]
            sums[node] = sum(sums[edge.head] * factors[edge] for edge in inner)
    return sums
