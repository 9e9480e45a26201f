"""Faults in `bandit-unknown-printed` and its path cover (Eqs. 13 to 15 and 31)."""

from ..bidder import Bidder, Small
from ..covers import listed_cover
from ..distributions import Listed, strategies


class PrintedSubtractsGains(Bidder):
    """Follows Algorithm 6, which feeds gains to an update that subtracts."""

    def gain(self, price, won):
        return -super().gain(price, won)


class PrintedGainWithoutAlpha(Bidder):
    """Leaves the leading α out of Eq. (13)."""

    def gain_floor(self):
        return super().gain_floor() - self.alpha


class PrintedDividesByHedgeAlone(Bidder):
    """Leaves the cover out of Eq. (15)."""

    def printed_chances(self, values, bid):
        return self.hedge(values).edge_chances(bid)


class PrintedCoversEachEdgeOnce(Bidder):
    """Takes the bound δ/|E| of Eq. (32) for the cover's share of an edge."""

    def printed_chances(self, values, bid):
        explored = self.delta / self.cover(values).size
        return (1 - self.delta) * self.hedge(values).edge_chances(bid) + explored


class CoverOmitsSinkEdges(Small):
    """Has no path for the edges into the sink."""

    declares_cover = False

    def cover(self, values):
        paths = listed_cover(self.graph(values))
        return Listed([bid for edge, bid in paths.items() if edge[0] < self.demand])


class CoverWithoutRepeats(Small):
    """Keeps the cover as a set, where Eq. (31) counts repeats."""

    declares_cover = False

    def cover(self, values):
        return Listed(sorted(set(listed_cover(self.graph(values)).values())))


class CoverIsEveryStrategy(Small):
    """Explores uniformly over paths, not over edges."""

    declares_cover = False

    def cover(self, values):
        return Listed(strategies(self.graph(values)))


class CoverNotAsDeclared(Small):
    """Declares the lexicographic cover but takes the largest path through each edge."""

    def cover(self, values):
        return Listed(list(listed_cover(self.graph(values), max).values()))


class PrintedDividesByPairChance(Small):
    """Divides by the chance of the (unit, bid), where Eq. (15) asks for that of the edge."""

    def cover(self, values):
        return Listed(list(listed_cover(self.graph(values)).values()))

    def printed_chances(self, values, bid):
        return self.distribution(values).pair_chances(bid)


class PrintedRateHeldToTheorem(Bidder):
    """Enforces the hypothesis η ≤ δ/(M·Ē) of Theorem 3.4 by lowering the rate it was given."""

    def start(self, settings):
        super().start(settings)
        if self.algorithm == "bandit-unknown-printed":
            edges = self.cover([1] * self.demand).size
            self.eta = min(self.eta, self.delta / (self.demand * edges))
