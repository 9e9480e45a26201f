"""The context's DAG and the super DAG (Section 3.1.1), with only the nodes that can be reached."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from paybid.reference.auction import check_listable, thresholds
from paybid.spec import Bid, Context, Market, Numeric, formulas
from paybid.spec.display import Displayed
from paybid.spec.numbers import Number
from paybid.spec.validation import exact_values


class Node(NamedTuple):
    """(ℓ, b_ℓ, s_ℓ), in ticks."""

    layer: int
    bid: Number
    total: int


SOURCE = Node(0, math.inf, 0)
SINK = Node(-1, 0, 0)


class Edge(NamedTuple):
    tail: Node
    head: Node


Path = tuple[Edge, ...]


class Dag(Displayed):
    """Eqs. (4) and (5). `out` has each node's edges; its keys are in topological order."""

    def __init__(self, market: Market, values: Iterable[Numeric]) -> None:
        check_listable(market)
        self.market = market
        self.values = exact_values(market, values)
        self.out: dict[Node, list[Edge]] = {}
        layer = [SOURCE]
        for worth in accumulate(self.values):
            for node in layer:
                self.out[node] = [
                    Edge(node, Node(node.layer + 1, bid, node.total + bid))
                    for bid in range(market.top_bid + 1)
                    if bid <= node.bid and (node.total + bid) * market.tick <= worth
                ]
            layer = sorted({edge.head for node in layer for edge in self.out[node]})
        self.out |= {node: [Edge(node, SINK)] for node in layer}
        self.out[SINK] = []
        self.edges = [edge for edges in self.out.values() for edge in edges]

    def __repr__(self) -> str:
        values, tick = ", ".join(f"{float(v):g}" for v in self.values), float(self.market.tick)
        return f"<DAG of the values {values} at tick {tick:g}: {len(self.edges):,} edges>"

    def paths(self, start: Node = SOURCE) -> Iterator[Path]:
        """Every path from `start` to the sink, in the lexicographic order of their bids."""
        if start == SINK:
            yield ()
        for edge in self.out[start]:
            for rest in self.paths(edge.head):
                yield (edge, *rest)

    def losses(
        self, competing: Sequence[int], dual: Number = 0, dual_cap: Number = 0
    ) -> dict[Edge, Fraction]:
        """One round's weights: Eq. (10), or Eq. (16) given λ_t and 1/ρ."""
        market, to_win = self.market, thresholds(self.market, competing)
        weights = dict.fromkeys(self.edges, Fraction(0))
        for edge in self.edges:
            if edge.head != SINK:
                unit, bid = edge.tail.layer, edge.head.bid
                won = int(formulas.wins(bid, to_win[unit]))
                terms = self.values[unit], bid * market.tick, won, market.alpha
                weights[edge] = formulas.paced_loss(*terms, dual, dual_cap)
        return weights

    def total_losses(self, history: Iterable[Sequence[int]]) -> dict[Edge, Fraction]:
        """Eq. (6)."""
        rounds = [self.losses(competing) for competing in history]
        return {edge: sum((each[edge] for each in rounds), Fraction(0)) for edge in self.edges}

    def shortest_path(self, weights: Mapping[Edge, Fraction]) -> Path:
        """Theorem 3.1, in one pass over the edges."""
        best: dict[Node, tuple[Fraction, Path]] = {SINK: (Fraction(0), ())}
        for node in reversed(self.out):
            if node != SINK:
                best[node] = min(
                    (weights[edge] + best[edge.head][0], (edge, *best[edge.head][1]))
                    for edge in self.out[node]
                )
        return best[SOURCE][1]


def super_dag(market: Market) -> Dag:
    """Eq. (7): s_ℓ ≤ ℓ is Eq. (4) with every value 1."""
    return Dag(market, [1] * market.demand)


def count_edges(market: Market, contexts: Sequence[Context]) -> int:
    """The edges in the union of the contexts' DAGs."""
    return len({edge for values in contexts for edge in Dag(market, values).edges})


def path_of(bid: Bid) -> Path:
    """Eq. (19)."""
    nodes = map(Node, range(1, len(bid) + 1), bid, accumulate(bid))
    return tuple(Edge(tail, head) for tail, head in pairwise([SOURCE, *nodes, SINK]))


def bid_of(path: Path) -> Bid:
    return tuple(edge.head.bid for edge in path if edge.head != SINK)
