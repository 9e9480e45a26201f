"""The paper's learners, edge by edge, on numbers that count what is done with them.

Building a DAG and following its pointers involve no such number, and are not counted.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from paybid.proofs_checks.instances.games import KNOWN, PRINTED, Book, Contexts
from paybid.reference.auction import allocate, thresholds
from paybid.reference.budget import Pacer
from paybid.reference.cover import prefixes, sample_cover
from paybid.reference.dag import SINK, Dag, Edge, Node, Path, bid_of
from paybid.reference.pushing import (
    ByEdge,
    SharedCoefficients,
    WeightPushing,
    edge_marginals,
    walk,
)
from paybid.spec import Bid, Context, Settings, formulas
from paybid.spec.numbers import Number

Weight = Callable[[Number, Edge], Number]
"""An edge's loss in this round, given its unit's value."""


@dataclass
class Tally:
    operations: int = 0
    held: int = 0
    most_held: int = 0


TALLY = Tally()


def _counting(operation: Callable[..., Number]) -> Callable[..., Number]:
    def counted(*operands: Number) -> Number:
        TALLY.operations += 1
        result = operation(*map(float, operands))
        return result if isinstance(result, bool) else Counted(result)

    return counted


class Counted(float):
    """A float whose arithmetic and comparisons add to `TALLY`, as do those of their results."""

    def __init__(self, _: Number) -> None:
        TALLY.held += 1
        TALLY.most_held = max(TALLY.most_held, TALLY.held)

    def __del__(self) -> None:
        TALLY.held -= 1


for _name in "add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "pow", "neg", "lt":
    setattr(Counted, f"__{_name}__", _counting(getattr(float, f"__{_name}__")))
counted_exp = _counting(math.exp)


def cover_counts(dag: Dag) -> dict[Edge, Number]:
    """How many paths of the cover have each edge. Eq. (15) needs this, and there is no time to
    list them. An edge is on its own path, and on those whose pointers lead through it."""
    to_source = {path[-1] for path in prefixes(dag).values() if path}
    to_sink = {edges[0] for edges in dag.out.values() if edges}
    below: dict[Node, Number] = defaultdict(lambda: Counted(0))
    above: dict[Node, Number] = defaultdict(lambda: Counted(0))
    for edge in reversed(dag.edges):
        below[edge.tail] += 1 + below[edge.head] * (edge in to_source)
    for edge in dag.edges:
        above[edge.head] += 1 + above[edge.tail] * (edge in to_sink)
    return {
        edge: 1 + below[edge.head] * (edge in to_source) + above[edge.tail] * (edge in to_sink)
        for edge in dag.edges
    }


class EdgeByEdge:
    """Algorithm 1, or 3 as mended, at a constant rate. Under a budget, Algorithm 2."""

    def __init__(self, settings: Settings, contexts: Contexts) -> None:
        self.settings, self.market, self.contexts = settings, settings.market, contexts
        self.rate, self.random = Counted(settings.eta), Random(settings.seed)
        self.pacer, self.rounds = Pacer(self.market, settings.budget), 0
        self.start()

    def start(self) -> None:
        self.pushing = {
            values: WeightPushing(Dag(self.market, values), self.rate, counted_exp)
            for values, _ in self.contexts
        }

    def chances(self, values: Context) -> tuple[Dag, ByEdge]:
        return self.pushing[values].dag, self.pushing[values].chances

    def learn(self, weight: Weight) -> None:
        for values, pushing in self.pushing.items():
            losses = {
                edge: 0 if edge.head == SINK else weight(Counted(values[edge.tail.layer]), edge)
                for edge in pushing.dag.edges
            }
            pushing.update(losses, self.rate)

    def play(self, values: Context, book: Book) -> Bid:
        """One whole round."""
        market, algorithm = self.market, self.settings.algorithm
        dag, chances = self.chances(values)
        explores = self.random.random() < self.settings.delta
        path = sample_cover(dag, self.random) if explores else walk(dag, chances, self.random)
        divisors, to_win = self.divisors(dag, chances, path), thresholds(market, book)
        terms = [float(each) for each in (market.alpha, self.pacer.dual, self.pacer.dual_cap)]

        def weight(value: Number, edge: Edge) -> Number:
            price, unit = Counted(edge.head.bid * float(market.tick)), edge.tail.layer
            won = formulas.wins(edge.head.bid, to_win[unit])
            if algorithm == PRINTED:
                loss = -formulas.paced_gain(value, price, won, *terms)
            else:
                loss = formulas.paced_loss(value, price, won, *terms)
            if algorithm == "full":
                return loss
            return formulas.estimate(loss, edge in divisors, divisors.get(edge, 1))

        self.learn(weight)
        bid, self.rounds = bid_of(path), self.rounds + 1
        self.pacer.pay(sum(bid[: allocate(market, bid, book)]) * market.tick, self.rounds)
        return bid

    def divisors(self, dag: Dag, chances: ByEdge, path: Path) -> ByEdge:
        """Eq. (12) or (15), for the edges that were played."""
        if self.settings.algorithm == KNOWN:
            each = [(p, edge_marginals(*self.chances(values))) for values, p in self.contexts]
            return {edge: sum(of.get(edge, 0) * float(p) for p, of in each) for edge in path}
        if self.settings.algorithm == PRINTED:
            by_hedge, covered = edge_marginals(dag, chances), cover_counts(dag)
            delta = float(self.settings.delta)
            return {
                edge: formulas.mixture(by_hedge[edge], covered[edge] / len(dag.edges), delta)
                for edge in path
            }
        return {}


class SharedEdgeByEdge(EdgeByEdge):
    """Algorithm 5, or 6 as mended."""

    def start(self) -> None:
        self.shared = SharedCoefficients(self.market, self.rate, counted_exp)

    def chances(self, values: Context) -> tuple[Dag, ByEdge]:
        dag = Dag(self.market, values)
        return dag, self.shared.chances(dag)

    def learn(self, weight: Weight) -> None:
        at = {edge: [weight(Counted(v), edge) for v in (0, 1)] for edge in self.shared.scaled}
        self.shared.update(
            {edge: (one - zero, zero) for edge, (zero, one) in at.items()}, self.rate
        )
