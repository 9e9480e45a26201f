"""Algorithms 3 and 6 line by line (errata 2 and 3), and a second legal path cover (erratum 14).

With `mended`, each has the one change that makes it play Eq. (31).
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable

from paybid.reference.cover import path_cover, prefixes
from paybid.reference.dag import SINK, Dag, Edge, bid_of, path_of
from paybid.reference.learner import Distribution
from paybid.reference.learners import mix
from paybid.reference.precision import mp, real
from paybid.reference.pushing import (
    ByEdge,
    SharedCoefficients,
    WeightPushing,
    edge_marginals,
    path_chance,
)
from paybid.spec import Bid, Context, Settings, formulas
from paybid.spec.numbers import Number


class Listing(ABC):
    """What the two share. A round is `begin`, which is told the coin of line 4, then `finish`."""

    def __init__(self, settings: Settings, mended: bool) -> None:
        self.settings, self.market, self.mended = settings, settings.market, mended
        self.round = 0

    def rate(self, round_number: int) -> Number:
        return real(self.settings.eta) / mp.sqrt(
            round_number if self.settings.decay == "sqrt" else 1
        )

    def begin(self, explores: bool) -> None:
        self.round += 1

    def hedge_part(self, values: Context) -> Distribution:
        dag = Dag(self.market, values)
        chances = self.chances(dag)
        return {bid_of(path): path_chance(chances, path) for path in dag.paths()}

    def mixed_strategy(self, values: Context) -> Distribution:
        cover = path_cover(Dag(self.market, values))
        return mix(self.hedge_part(values), cover, self.settings.delta)

    def finish(self, values: Context, bid: Bid, allocation: int) -> None:
        """Eq. (15) by one pass over the edges, and then the update."""
        dag = Dag(self.market, values)
        by_hedge, delta = edge_marginals(dag, self.chances(dag)), real(self.settings.delta)
        covered = Counter(edge for other in path_cover(dag) for edge in path_of(other))
        played = {
            edge: formulas.mixture(by_hedge[edge], real(covered[edge]) / len(dag.edges), delta)
            for edge in path_of(bid)
            if edge.head != SINK
        }
        self.learn(played, allocation)

    def terms(self, edge: Edge, allocation: int) -> tuple[Number, int, Number]:
        """The price, the indicator of winning, and α."""
        price = real(edge.head.bid * self.market.tick)
        return price, int(edge.head.layer <= allocation), real(self.market.alpha)

    @abstractmethod
    def chances(self, dag: Dag) -> ByEdge:
        """φ."""

    @abstractmethod
    def learn(self, played: ByEdge, allocation: int) -> None:
        """`played` has the chance of each edge of the bid."""


class Algorithm3(Listing):
    """Lines 14 and 15 are read as running in every round, which is the kinder reading."""

    def __init__(self, settings: Settings, contexts: Iterable[Context], mended: bool) -> None:
        super().__init__(settings, mended)
        self.pushing = {v: WeightPushing(Dag(self.market, v), self.rate(1)) for v in contexts}
        self.gains: dict[Context, ByEdge] = {values: {} for values in self.pushing}

    def begin(self, explores: bool) -> None:
        super().begin(explores)
        if self.mended or not explores:  # Line 9 is in the else-branch.
            for values, pushing in self.pushing.items():
                losses = {edge: -self.gains[values].get(edge, 0) for edge in pushing.dag.edges}
                pushing.update(losses, self.rate(self.round))

    def chances(self, dag: Dag) -> ByEdge:
        return self.pushing[dag.values].chances

    def learn(self, played: ByEdge, allocation: int) -> None:
        for values in self.gains:
            self.gains[values] = {
                edge: formulas.estimate(
                    formulas.edge_gain(
                        real(values[edge.tail.layer]), *self.terms(edge, allocation)
                    ),
                    1,
                    chance,
                )
                for edge, chance in played.items()
            }


class Algorithm6(Listing):
    def __init__(self, settings: Settings, mended: bool) -> None:
        super().__init__(settings, mended)
        self.shared = SharedCoefficients(self.market, self.rate(1))

    def chances(self, dag: Dag) -> ByEdge:
        return self.shared.chances(dag)

    def learn(self, played: ByEdge, allocation: int) -> None:
        sign = -1 if self.mended else 1  # Line 13 hands gains to (45) and (46), which subtract.
        coefficients = dict.fromkeys(self.shared.scaled, (0, 0))
        for edge, chance in played.items():
            x, y = formulas.gain_coefficients(*self.terms(edge, allocation), 1, chance)
            coefficients[edge] = sign * x, sign * y
        self.shared.update(coefficients, self.rate(self.round + 1))


def highest_cover(dag: Dag) -> list[Bid]:
    """Algorithm 4 with other pointers: it leaves each node by the highest bids."""
    prefix = prefixes(dag)
    return [bid_of((*prefix[edge.tail], edge, *max(dag.paths(edge.head)))) for edge in dag.edges]
