"""Faults in exponential weights (Algorithms 1 and 5, Eqs. 8 to 10, 18 and 22)."""

import math

import numpy as np

from ..bidder import Bidder
from ..distributions import Hedge
from ..graph import Graph

UNDERFLOW = -745  # The exponential of anything less is 0 in doubles.


class HedgeWrongSign(Bidder):
    """Favours the bids that lost most."""

    def scores(self, losses, value):
        return -super().scores(losses, value)


class LossNotDivided(Bidder):
    """Leaves out the divisor 1 + α of Eq. (10)."""

    def loss(self, price, won):
        return super().loss(price, won) * self.divisor()


class LossPricedInTicks(Bidder):
    """Subtracts ticks from values in the learner's loss."""

    def loss(self, price, won):
        return super().loss(price / float(self.tick), won)


class LossChargesLosingBids(Bidder):
    """Puts the indicator of Eq. (10) on the value alone."""

    def loss(self, price, won):
        return np.array([-won, 1 + self.price_of_money() * price + 0 * won]) / self.divisor()


class RateOneRoundLate(Bidder):
    """Takes t to be the number of rounds recorded."""

    def rate(self):
        return self.eta / math.sqrt(max(1, self.round - 1)) if self.decay == "sqrt" else self.eta


class RateOneRoundEarly(Bidder):
    """Uses the η of the next round, misled by Eq. (45)."""

    def rate(self):
        return self.eta / math.sqrt(self.round + 1) if self.decay == "sqrt" else self.eta


class DecayIgnored(Bidder):
    """Keeps the rate constant."""

    def rate(self):
        return self.eta


class RateCappedAtOne(Bidder):
    """Takes η₀ = 1 and a non-increasing rate to mean η ≤ 1."""

    def rate(self):
        return min(1.0, super().rate())


class EachLossKeepsItsRate(Bidder):
    """Leaves the exponent γ out of Eqs. (8) and (9)."""

    algorithms = ("full",)

    def loss(self, price, won):
        return self.rate() * super().loss(price, won)

    def scores(self, losses, value):
        return super().scores(losses, value) / self.rate()


class LossAtRealisedValues(Bidder):
    """Scores each past round by its own values, not by those asked about."""

    def learn_full(self, values, bid, competing):
        slope, offset = self.loss(self.prices(), self.wins(competing))
        self.pair_losses[1] += slope * np.array(values)[:, None] + offset


class NoCrossLearning(Bidder):
    """Updates only the DAG of the context that came."""

    algorithms = ("full",)

    def start(self, settings):
        super().start(settings)
        self.by_context = {}

    def select(self, values):
        self.pair_losses = self.by_context.setdefault(tuple(values), 0 * self.pair_losses)

    def learn_full(self, values, bid, competing):
        self.select(values)
        super().learn_full(values, bid, competing)

    def hedge(self, values):
        self.select(values)
        return super().hedge(values)


class UpdatesOnlyPlayablePairs(Bidder):
    """Updates the shared coefficients on this round's DAG, not on the super DAG."""

    def learn_full(self, values, bid, competing):
        self.pair_losses += self.loss(self.prices(), self.wins(competing)) * self.playable(values)


class LearnerWinsAllTies(Bidder):
    """Clears ties rightly, but learns from Eq. (10) as printed."""

    def learn_full(self, values, bid, competing):
        rivals = competing if self.wins_ties else [rival - 1 for rival in competing]
        super().learn_full(values, bid, rivals)


class NoWeightPushing(Bidder):
    """Normalises the edges at each node by their own weights, without Γ."""

    algorithms = ("full",)

    class hedge_type(Hedge):
        def moves(self, unit, previous, spent):
            open_ = np.isfinite(super().moves(unit, previous, spent))
            return np.where(open_, self.scores[unit, : previous + 1], -np.inf)

        def probability(self, bid):
            if not self.graph.admits(bid):
                return 0.0
            steps = zip(self.graph.nodes_on(bid), bid, strict=True)
            moves = [(self.moves(*node), price) for node, price in steps]
            return np.exp(sum(row[price] - np.logaddexp.reduce(row) for row, price in moves))


class OverbidsGetProbability(Bidder):
    """Divides a bid's weight by the total without asking whether it is a strategy."""

    class hedge_type(Hedge):
        def probability(self, bid):
            return np.exp(self.score(bid) - self.log_total)


class NormalisedOverBidsAsked(Bidder):
    """Takes the bids asked about to be all the strategies."""

    def probabilities(self, values, bids):
        chances = super().probabilities(values, bids)
        total = sum(chances) or 1
        return [chance / total for chance in chances]


class ExpUnderflows(Bidder):
    """Takes exponentials before dividing, and comes to 0/0."""

    class hedge_type(Hedge):
        def probability(self, bid):
            weight = np.exp(self.score(bid)) if self.graph.admits(bid) else 0.0
            return weight / np.exp(self.log_total)


class ScoresClipped(Bidder):
    """Keeps `exp` in range by clipping its argument."""

    def scores(self, losses, value):
        return np.clip(super().scores(losses, value), -700, 700)


class SinglePrecisionLosses(Bidder):
    """Keeps the cumulative losses in 32-bit floats."""

    def start(self, settings):
        super().start(settings)
        self.pair_losses = self.pair_losses.astype(np.float32)


class ProbabilityFloor(Bidder):
    """Keeps every strategy's chance above 1e-7."""

    class hedge_type(Hedge):
        def probability(self, bid):
            return max(1e-7, super().probability(bid)) if self.graph.admits(bid) else 0.0


class ForgetsOldRounds(Bidder):
    """Keeps its history in a ring of 128 rounds."""

    def start(self, settings):
        super().start(settings)
        self.ring = []

    def learn_full(self, values, bid, competing):
        self.ring.append(self.loss(self.prices(), self.wins(competing)))
        self.pair_losses += self.ring[-1] - (self.ring.pop(0) if len(self.ring) > 128 else 0)


class SpendKeptInAByte(Bidder):
    """Has room in the learner's tables for a cumulative bid of 255 ticks."""

    def hedge(self, values):
        distribution = super().hedge(values)
        limits = tuple(min(limit, 255) for limit in distribution.graph.limits)
        return Hedge(
            Graph(self.top, limits, distribution.graph.ceilings),
            distribution.scores,
            distribution.bonuses,
        )


class WorthlessRoundsSkipped(Bidder):
    """Returns early from a round whose values are all zero."""

    def observe(self, values, bid, competing, allocation):
        if any(values):
            super().observe(values, bid, competing, allocation)


class AnswersInSortedOrder(Bidder):
    """Answers in the order of its own map of the bids, not in the order asked."""

    def probabilities(self, values, bids):
        return super().probabilities(values, sorted(bids))


class RepeatedBidGetsZero(Bidder):
    """Finds each bid's place in the reply by a dictionary, so a bid asked twice is filled once."""

    def probabilities(self, values, bids):
        place = {tuple(bid): index for index, bid in enumerate(bids)}
        chances = super().probabilities(values, bids)
        return [p if place[tuple(bids[index])] == index else 0.0 for index, p in enumerate(chances)]


class LayersShiftedSeparately(Bidder):
    """Exponentiates each unit's scores less their maximum, which no strategy need come near."""

    def hedge(self, values):
        distribution = super().hedge(values)
        shifted = distribution.scores - distribution.scores.max(axis=1, keepdims=True)
        return Hedge(
            distribution.graph,
            np.where(shifted < UNDERFLOW, -np.inf, shifted),
            distribution.bonuses,
        )


class _QuickLogAdd:
    """Stands in for `np.logaddexp`, with the larger term alone when they are far apart."""

    def accumulate(self, terms):
        sums = terms.copy()
        for row in range(1, len(terms)):
            pair = sums[row - 1], terms[row]
            far_apart = abs(pair[0] - pair[1]) > 15
            sums[row] = np.where(far_apart, np.maximum(*pair), np.logaddexp(*pair))
        return sums

    def reduce(self, terms):
        return self.accumulate(terms)[-1]


class LogSumDropsSmallTerms(Bidder):
    """Skips `log1p` for terms more than 15 apart, a cut-off meant for single precision."""

    class hedge_type(Hedge):
        def __init__(self, graph, scores, bonuses):
            super().__init__(graph, scores, bonuses)
            self.tables, self.log_total = graph.sweep(scores, _QuickLogAdd(), bonuses)


class RateTableRunsOut(Bidder):
    """Looks up 1/√t in a table of 1,024 entries, and stays on the last."""

    def rate(self):
        if self.decay == "sqrt":
            return self.eta / math.sqrt(min(self.round, 1024))
        return self.eta


class UpdateStopsAtHopelessUnit(Bidder):
    """Leaves the update at the first unit that this round's values could not have won."""

    def learn_full(self, values, bid, competing):
        wins = self.wins(competing)
        within_reach = (wins * self.playable(values)).any(axis=1)
        self.pair_losses += self.loss(self.prices(), wins * within_reach.cumprod()[:, None])


class ZeroAlphaTakesDefault(Bidder):
    """Reads the learner's cost of capital as `alpha || 1`."""

    def start(self, settings):
        self.alpha = self.alpha or 1
        super().start(settings)


class VanishedWeightsNeverReturn(Bidder):
    """Drops a positive bid from its sparse table once its weight underflows beside zero's."""

    def start(self, settings):
        super().start(settings)
        self.dropped = np.zeros((self.demand, self.top + 1), bool)

    def observe(self, values, bid, competing, allocation):
        super().observe(values, bid, competing, allocation)
        if self.algorithm == "full":
            scores = self.scores(self.pair_losses, np.array(values)[:, None])
            self.dropped |= (scores - scores[:, :1] < UNDERFLOW) & self.playable(values)

    def hedge(self, values):
        distribution = super().hedge(values)
        return Hedge(
            distribution.graph,
            np.where(self.dropped, -np.inf, distribution.scores),
            distribution.bonuses,
        )


class NegativeUtilityClipped(Bidder):
    """Takes no overbidding to mean that no unit loses money, and clips its utility in `full`."""

    def scores(self, losses, value):
        scores = super().scores(losses, value)
        if self.algorithm != "full":
            return scores
        score_of_never_winning = -self.rate() * (self.round - 1) / self.divisor()
        return np.maximum(scores, score_of_never_winning)


class DecayedRateInMillionths(Bidder):
    """Keeps η/√t in the six-place fixed-point type that holds η."""

    def rate(self):
        return round(super().rate(), 6)


class FullBufferLosesRound(Bidder):
    """Flushes a buffer of 512 books when it is full, and loses the book that found it so."""

    def learn_full(self, values, bid, competing):
        if self.round % (512 + 1):
            super().learn_full(values, bid, competing)


class ProbabilitiesToEightPlaces(Bidder):
    """Prints probabilities with numpy's default of eight decimal places."""

    def probabilities(self, values, bids):
        return [round(chance, 8) for chance in super().probabilities(values, bids)]
