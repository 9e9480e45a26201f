"""Faults in pacing and stopping (Algorithm 2, Eqs. 16, 17 and 35)."""

import math

import numpy as np

from ..bidder import Bidder
from ..distributions import Mixture
from .offline import wrapped_millionths


class BudgetWithoutDemand(Bidder):
    """Sets B = ρT."""

    def whole_budget(self):
        return self.rho * self.horizon


class BudgetInFloats(Bidder):
    """Keeps the balance in a float, and stops when exactly M is left."""

    def whole_budget(self):
        return float(self.rho) * self.demand * self.horizon


class StopsAtExactlyDemand(Bidder):
    """Goes on only while more than M is left."""

    def stopped(self):
        return self.remaining <= self.demand


class StopsWhenEmpty(Bidder):
    """Bids until nothing is left, and so may overspend."""

    def stopped(self):
        return self.remaining <= 0


class StopsBelowOne(Bidder):
    """Keeps a reserve for one unit, not for M."""

    def stopped(self):
        return self.remaining < 1


class StopsAtHorizon(Bidder):
    """Bids zero after round T."""

    def stopped(self):
        return super().stopped() or self.round > (self.horizon or math.inf)


class StopCheckedOnlyAfterPaying(Bidder):
    """Bids in the first round even if the whole budget is below M."""

    def stopped(self):
        return self.round > 1 and super().stopped()


class AmpleBudgetNeverStops(Bidder):
    """Drops a budget with ρ ≥ 1, which can still run out past the horizon."""

    def stopped(self):
        return super().stopped() and self.rho < 1


class ZeroBudgetIsNoBudget(Bidder):
    """Tests `if rho`."""

    def whole_budget(self):
        return super().whole_budget() if self.rho else math.inf


class ExploresAfterStopping(Bidder):
    """Stops Hedge but not the exploration."""

    def distribution(self, values):
        distribution = super().distribution(values)
        if self.stopped() and self.delta is not None:
            return Mixture(distribution, self.exploration(values), self.delta)
        return distribution


class SpendScaledByAlpha(Bidder):
    """Takes α times the payment out of the budget."""

    def spend(self, bid, allocation):
        return self.exact(self.alpha) * super().spend(bid, allocation)


class SpendIncludesLosingBids(Bidder):
    """Takes the whole bid out of the budget."""

    def spend(self, bid, allocation):
        return super().spend(bid, self.demand)


class PacedAtRhoOne(Bidder):
    """Applies the dual and its divisor for ρ ≤ 1."""

    def paced(self):
        return self.rho is not None and 0 < self.rho <= 1


class DivisorWithoutRho(Bidder):
    """Keeps the divisor of Eq. (10) in Eq. (16)."""

    def divisor(self):
        return 1 + self.alpha


class DivisorUsesDual(Bidder):
    """Replaces α by α + λ in the divisor too."""

    def divisor(self):
        return 1 + self.price_of_money()


class DualScalesAlpha(Bidder):
    """Prices money at α(1 + λ)."""

    def price_of_money(self):
        return self.alpha * (1 + self.dual)


class GainKeepsUnpacedFloor(Bidder):
    """Leaves 1/ρ out of the numerator of Eq. (35)."""

    def gain_floor(self):
        return self.alpha


class DualMovesBeforeWeights(Bidder):
    """Weighs round t with the λ of round t + 1."""

    def learn(self, values, bid, competing, allocation):
        dual = self.dual
        if self.paced():
            self.move_dual(self.spend(bid, allocation))
        super().learn(values, bid, competing, allocation)
        self.dual = dual


class DualWrongSign(Bidder):
    """Ascends along g, which already carries a minus sign."""

    def overspend(self, spend):
        return -super().overspend(spend)


class DualTargetWithoutDemand(Bidder):
    """Compares the payment with ρ, not ρM."""

    def overspend(self, spend):
        return float(spend - self.rho)


class DualMayBeNegative(Bidder):
    """Projects λ from above only."""

    def project(self, dual):
        return min(dual, 1 / float(self.rho))


class DualUnbounded(Bidder):
    """Projects λ from below only."""

    def project(self, dual):
        return max(dual, 0.0)


class DualCappedAtOne(Bidder):
    """Keeps λ in [0, 1]."""

    def project(self, dual):
        return min(super().project(dual), 1.0)


class DualRateFollowsDecay(Bidder):
    """Keeps ζ constant when η is."""

    def dual_rate(self):
        return super().dual_rate() * (1 if self.decay == "sqrt" else math.sqrt(self.round))


class DualRateUsesHorizon(Bidder):
    """Divides ζ by √T, not √t."""

    def dual_rate(self):
        return super().dual_rate() * math.sqrt(self.round / self.horizon)


class DualRestsWhenNothingPaid(Bidder):
    """Updates λ only in rounds with a payment."""

    def move_dual(self, spend):
        if spend:
            super().move_dual(spend)


class BanditsNotPaced(Bidder):
    """Moves λ under full information only."""

    def move_dual(self, spend):
        if self.algorithm == "full":
            super().move_dual(spend)


class ReserveIsTopBid(Bidder):
    """Stops below M top bids, which is less than M if 1/ε is not whole."""

    def stopped(self):
        return self.remaining < self.demand * self.top * self.tick


class BudgetFlooredToTicks(Bidder):
    """Keeps the balance in whole ticks."""

    def whole_budget(self):
        return self.whole_ticks(super().whole_budget()) * self.tick


class GenerousStopSlack(Bidder):
    """Mends float error in the balance with a slack of 1e-5."""

    def stopped(self):
        return self.remaining < self.demand - 1e-5


class DualProjectedLazily(Bidder):
    """Projects the sum of all steps, not each step."""

    def start(self, settings):
        super().start(settings)
        self.steps = 0.0

    def move_dual(self, spend):
        self.steps += self.dual_rate() * self.overspend(spend)
        self.dual = self.project(self.steps)


class DualFrozenPastHorizon(Bidder):
    """Stops moving λ after round T."""

    def move_dual(self, spend):
        if self.round <= self.horizon:
            super().move_dual(spend)


class DualCappedAtThousand(Bidder):
    """Guards 1/ρ against a tiny ρ by holding λ below 1,000."""

    def project(self, dual):
        return min(super().project(dual), 1000.0)


class BudgetWraps(Bidder):
    """Keeps the balance in 32-bit millionths, which wrap for a budget above 2,147."""

    def whole_budget(self):
        return wrapped_millionths(super().whole_budget())


class LossTableCachedByBook(Bidder):
    """Reuses the last round's losses when the book repeats, though λ has moved since."""

    def start(self, settings):
        super().start(settings)
        self.last_book = None

    def learn_full(self, values, bid, competing):
        if competing != self.last_book:
            self.last_book = list(competing)
            self.last_losses = self.loss(self.prices(), self.wins(competing))
        self.pair_losses += self.last_losses


class BatchPricedAtLastDual(Bidder):
    """Adds up the wins between two questions, and prices them all with the last round's λ."""

    def start(self, settings):
        super().start(settings)
        self.open_batch()

    def open_batch(self):
        self.settled_losses = self.pair_losses.copy()
        self.batch_rounds, self.batch_wins = 0, 0

    def learn_full(self, values, bid, competing):
        self.batch_rounds += 1
        self.batch_wins += self.wins(competing)
        mean_loss = self.loss(self.prices(), self.batch_wins / self.batch_rounds)
        self.pair_losses = self.settled_losses + self.batch_rounds * mean_loss

    def distribution(self, values):
        self.open_batch()
        return super().distribution(values)


class EmptyBookCostsNothing(Bidder):
    """Clears a round for the budget only `if competing`, so that an empty book is free."""

    def observe(self, values, bid, competing, allocation):
        self.unopposed = competing == []
        super().observe(values, bid, competing, allocation)

    def spend(self, bid, allocation):
        return super().spend(bid, 0 if self.unopposed else allocation)


class StopFlagSetBeforePaying(Bidder):
    """Refreshes its stop flag before it takes the payment, and so stops one round late."""

    def start(self, settings):
        super().start(settings)
        self.exhausted = super().stopped()

    def settle(self, spend):
        self.exhausted = super().stopped()
        super().settle(spend)

    def stopped(self):
        return self.exhausted


class DualTargetInWholeTicks(Bidder):
    """Keeps the target ρM in the integer type of the payment that it is compared with."""

    def overspend(self, spend):
        return float(spend - self.whole_ticks(self.rho * self.demand) * self.tick)


class RateFrozenPastHorizon(Bidder):
    """Lets η decay only up to a budget's horizon."""

    def rate(self):
        if self.decay == "sqrt" and self.horizon is not None:
            return self.eta / math.sqrt(min(self.round, self.horizon))
        return super().rate()


class RhoClampedToOne(Bidder):
    """Treats every ρ above 1 as 1, and so runs out too soon past the horizon."""

    def whole_budget(self):
        return min(self.rho, 1) * self.demand * self.horizon


class SpendWinsAllTies(Bidder):
    """Learns by the market's tie rule, but charges the budget as if every tie were won."""

    def observe(self, values, bid, competing, allocation):
        self.book = competing
        super().observe(values, bid, competing, allocation)

    def spend(self, bid, allocation):
        if self.book is not None and not self.wins_ties:
            allocation = self.allocation([price + 1 for price in bid], self.book)
        return super().spend(bid, allocation)


class ZeroAlphaSkipsPrices(Bidder):
    """Has a fast path that leaves prices out for α = 0, though λ still charges for them."""

    def price_of_money(self):
        return super().price_of_money() if self.alpha else 0


class GainFloorFollowsDual(Bidder):
    """Gets Eq. (35) from Eq. (13) by writing α + λ for the leading α, where α + 1/ρ belongs."""

    def gain_floor(self):
        return self.price_of_money()


class DualTermNotImportanceWeighted(Bidder):
    """Adds λ times the payment to the repair's estimate after dividing by p, not before."""

    def learn_unknown(self, values, bid, allocation):
        self.count_playable(values, bid)
        price, won = self.outcome(bid, allocation)
        penalty = np.array([np.zeros(self.demand), self.dual * price * won]) / self.divisor()
        weights = self.rarity(bid) / self.unknown_chances(values, bid)
        self.charge_pairs(bid, (self.loss(price, won) - penalty) * weights + penalty)


class ReserveIsSupply(Bidder):
    """Stops when less than K is left, not M."""

    def stopped(self):
        return self.remaining < self.supply
