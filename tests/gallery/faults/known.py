"""Faults in `bandit-known` (Eqs. 11 and 12)."""

from collections import defaultdict

import numpy as np

from ..bidder import Bidder


class KnownDividesByOwnContext(Bidder):
    """Divides by Eq. (15) where Eq. (12) belongs."""

    def known_chances(self, values, bid):
        return self.hedge(values).edge_chances(bid)


class KnownContextsEquallyLikely(Bidder):
    """Averages over the contexts without their probabilities."""

    def start(self, settings):
        super().start(settings)
        self.contexts = [(values, 1 / len(self.contexts)) for values, _ in self.contexts]


class KnownEqualContextsOverwrite(Bidder):
    """Keeps the contexts in a dictionary, so that equal ones do not add up."""

    def start(self, settings):
        super().start(settings)
        self.contexts = list({tuple(values): chance for values, chance in self.contexts}.items())


class KnownDividesByPathChance(Bidder):
    """Divides by the chance of the whole path, as EXP3 would."""

    def known_chances(self, values, bid):
        return sum(chance * self.hedge(other).probability(bid) for other, chance in self.contexts)


class KnownEstimatesPairs(Bidder):
    """Estimates a weight for each (unit, bid), not for each edge."""

    def learn_known(self, values, bid, allocation):
        chances = sum(p * self.hedge(other).pair_chances(bid) for other, p in self.contexts)
        self.charge_pairs(bid, self.loss(*self.outcome(bid, allocation)) / chances)


class KnownSkipsContextsThatOverbid(Bidder):
    """Leaves a context out of Eq. (12) if the whole bid overbids, though an edge may be in it."""

    def known_chances(self, values, bid):
        distributions = [(self.hedge(other), chance) for other, chance in self.contexts]
        return sum(
            chance * distribution.edge_chances(bid)
            for distribution, chance in distributions
            if distribution.graph.admits(bid)
        )


class KnownDenominatorPadded(Bidder):
    """Adds 1e-6 to q for safety."""

    def known_chances(self, values, bid):
        return super().known_chances(values, bid) + 1e-6


class KnownChancesAtNextRate(Bidder):
    """Advances the round before it computes q."""

    def known_chances(self, values, bid):
        self.round += 1
        chances = super().known_chances(values, bid)
        self.round -= 1
        return chances


class KnownMergesContextsWithOneDag(Bidder):
    """Lets one context stand for all that share its DAG, though their weights differ."""

    def start(self, settings):
        super().start(settings)
        first = {}
        self.contexts = [(first.setdefault(tuple(self.limits(v)), v), p) for v, p in self.contexts]


class KnownDropsRareContexts(Bidder):
    """Saves time by leaving other contexts of chance below 0.001 out of Eq. (12)."""

    def known_chances(self, values, bid):
        kept = [(other, p) for other, p in self.contexts if p >= 1e-3 or other == values]
        return sum(chance * self.hedge(other).edge_chances(bid) for other, chance in kept)


class ImportanceWeightsClipped(Bidder):
    """Never divides by less than 1e-4 in Eq. (11)."""

    def known_chances(self, values, bid):
        return np.maximum(1e-4, super().known_chances(values, bid))


class KnownRefreshesOwnContextOnly(Bidder):
    """Pushes weights for the context that came, and reuses the others' old ones in Eq. (12)."""

    def start(self, settings):
        super().start(settings)
        self.pushed = {tuple(values): self.hedge(values) for values, _ in self.contexts}

    def known_chances(self, values, bid):
        self.pushed[tuple(values)] = self.hedge(values)
        return sum(
            chance * self.pushed[tuple(other)].edge_chances(bid) for other, chance in self.contexts
        )


class KnownSortsContextsAlone(Bidder):
    """Sorts the contexts for look-up, and leaves their probabilities in the order given."""

    def start(self, settings):
        super().start(settings)
        ordered = sorted((values for values, _ in self.contexts), reverse=True)
        chances = [chance for _, chance in self.contexts]
        self.contexts = list(zip(ordered, chances, strict=True))


class KnownTeachesOnlyWholePaths(Bidder):
    """Updates only the contexts that admit the whole bid; offers only `bandit-known`."""

    ops = ("start", "probabilities", "sample", "observe")
    algorithms = ("bandit-known",)
    declares_cover = False

    def start(self, settings):
        super().start(settings)
        self.losses_by_context = defaultdict(lambda: [{} for _ in range(self.demand)])

    def hedge(self, values):
        self.edge_losses = self.losses_by_context[tuple(values)]
        return super().hedge(values)

    def charge_edges(self, values, bid, losses):
        for context in {tuple(other) for other, _ in self.contexts}:
            if self.graph(context).admits(bid):
                self.edge_losses = self.losses_by_context[context]
                super().charge_edges(values, bid, losses)
