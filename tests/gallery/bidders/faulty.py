"""Bidders with one defect each. `caught_by` names one check that fails it."""

import math
from fractions import Fraction
from itertools import accumulate

from tests.gallery.bidders.right import EpsilonGreedy, Exp3, PerturbedLeader, Ucb


def caught_by(check):
    def mark(bidder):
        bidder.check = f"bidder-{check}"
        return bidder

    return mark


# The grid and no-overbidding


@caught_by("valid")
class RoundsToNearest(PerturbedLeader):
    """Rounds what the units are worth to the nearest tick."""

    def caps(self, values):
        return [round(worth / self.market.tick) for worth in accumulate(values)]


@caught_by("valid")
class ToleratesAMillionth(PerturbedLeader):
    """Allows a bid that costs a millionth more than it is worth."""

    def caps(self, values):
        return [int((worth + 1.5e-6) / self.market.tick) for worth in accumulate(values)]


@caught_by("valid")
class ChecksOnlyTheTotal(Ucb):
    """Holds only the whole bid to what all units are worth."""

    def caps(self, values):
        return super().caps(values)[-1:] * self.demand


@caught_by("valid")
class SkipsTheMiddle(Exp3):
    """Checks the first unit and the total, but no sum between them."""

    def caps(self, values):
        caps = super().caps(values)
        return caps[:1] + caps[-1:] * (self.demand - 1)


@caught_by("valid")
class CachesByRoundedValues(EpsilonGreedy):
    """Takes values that agree to four places for the same context."""

    def prepare(self):
        super().prepare()
        self.first_seen = {}

    def strategies(self, values):
        key = tuple(round(value, 4) for value in values)
        return super().strategies(self.first_seen.setdefault(key, values))


@caught_by("valid")
class ScalesWorthByAlpha(PerturbedLeader):
    """Holds α times the price, not the price, to what the units are worth."""

    def caps(self, values):
        return [int(cap / max(self.market.alpha, Fraction(1, 2))) for cap in super().caps(values)]


@caught_by("valid")
class BidsRise(Ucb):
    """Lists its bid from the lowest price up."""

    def bid(self, values):
        return super().bid(values)[::-1]


@caught_by("valid")
class BidsInMoney(Ucb):
    """Gives prices, not ticks."""

    def bid(self, values):
        return [float(ticks * self.market.tick) for ticks in super().bid(values)]


@caught_by("valid")
class DropsZeros(PerturbedLeader):
    """Leaves out the units that it bids nothing for."""

    def bid(self, values):
        return [ticks for ticks in super().bid(values) if ticks]


@caught_by("valid")
class NeedsAFullBook(PerturbedLeader):
    """Raises an exception if there are fewer rivals than units."""

    def thresholds(self, competing):
        sorted(competing)[-self.market.supply]
        return super().thresholds(competing)


@caught_by("valid")
class OverbidsLate(Ucb):
    """After 2,000 rounds it answers the previous round's values."""

    def bid(self, values):
        return super().bid(self.values if self.rounds >= 2000 else values)


@caught_by("valid")
class SharesItsCache(Ucb):
    """Keeps the strategies of a context for later runs, in other markets."""

    shared = {}  # noqa: RUF012

    def prepare(self):
        super().prepare()
        self.known = self.shared


@caught_by("large")
class HasEightUnits(Ucb):
    """Bids for at most eight units."""

    def bid(self, values):
        return super().bid(values)[:8]


# The budget


@caught_by("budget")
class StopsAtZero(PerturbedLeader):
    """Bids until nothing is left."""

    def stopped(self):
        return self.left <= 0


@caught_by("budget")
class KeepsOneUnitBack(Exp3):
    """Stops when less than 1 is left, not less than M."""

    def stopped(self):
        return self.left < 1


@caught_by("budget")
class StopsATickLate(PerturbedLeader):
    """Goes on with a tick less than M."""

    def stopped(self):
        return self.left < self.demand - self.market.tick


@caught_by("budget")
class RoundsTheBudgetUp(Ucb):
    """Counts its budget in ticks, to the nearest."""

    def total(self, budget):
        return round(super().total(budget) / self.market.tick) * self.market.tick


@caught_by("budget")
class ZeroMeansNoBudget(Ucb):
    """Takes ρ = 0 for no budget."""

    def total(self, budget):
        return super().total(budget) or math.inf


@caught_by("budget")
class BudgetsForTheSupply(Ucb):
    """Takes ρKT for its budget."""

    def total(self, budget):
        return budget.rho * self.market.supply * budget.horizon


@caught_by("budget")
class PaysAUniformPrice(EpsilonGreedy):
    """Counts each unit at its lowest winning bid."""

    def payment(self, won):
        return won * self.last[won - 1] * self.market.tick


@caught_by("budget")
class PaysForOneUnit(Ucb):
    """Counts only the first unit that it wins."""

    def payment(self, won):
        return super().payment(min(won, 1))


@caught_by("budget")
class PaysTheThreshold(PerturbedLeader):
    """Counts what would have sufficed, not what it bid."""

    def units_won(self, competing):
        self.sufficed = self.thresholds(competing)
        return super().units_won(competing)

    def payment(self, won):
        return sum(self.sufficed[:won]) * self.market.tick


@caught_by("budget")
class ForgetsTiesItWon(PerturbedLeader):
    """Pays nothing for a unit that it won on a tie."""

    def units_won(self, competing):
        return super().units_won([ticks + (self.market.ties == "win") for ticks in competing])


@caught_by("budget")
class DiscountsByAlpha(Exp3):
    """Takes α times each payment off its budget."""

    def payment(self, won):
        return self.market.alpha * super().payment(won)


@caught_by("budget")
class StopsCounting(Ucb):
    """Counts the payments of its first 1,024 rounds only."""

    def payment(self, won):
        return super().payment(won) * (self.rounds < 1024)


@caught_by("learns-budget")
class BudgetsForOneUnit(Ucb):
    """Takes ρT for its budget."""

    def total(self, budget):
        return budget.rho * budget.horizon


# Learning


@caught_by("learns")
class BidsZero(Ucb):
    """Never bids."""

    def pick(self, bids):
        return bids[0]


@caught_by("learns")
class BidsAtRandom(EpsilonGreedy):
    """Always explores."""

    def explores(self):
        return True


@caught_by("learns")
class NeverExplores(EpsilonGreedy):
    """Keeps to the first bid that it tried."""

    def explores(self):
        return False


@caught_by("learns")
class KeepsEightArms(Ucb):
    """Has room for a context's first eight strategies."""

    def pick(self, bids):
        return super().pick(bids[:8])


@caught_by("learns")
class WrongSign(Exp3):
    """Prefers the bids that earned least."""

    def weights(self, logits):
        return super().weights([-logit for logit in logits])


@caught_by("learns")
class CountsWinsNotProfit(Ucb):
    """Leaves the price out of its reward."""

    def reward(self, won):
        return won / self.demand


@caught_by("learns")
class TakesAlphaForOne(PerturbedLeader):
    """Maximizes profit, whatever α is."""

    def margin(self, value, ticks):
        return value - float(self.market.tick) * ticks


@caught_by("learns")
class OneTableForAllContexts(Ucb):
    """Pools the rewards of all contexts."""

    def context(self, values):
        return None


@caught_by("learns")
class AnswersTheLastRound(PerturbedLeader):
    """Remembers one round."""

    def noise(self):
        return 0

    def learn(self, competing):
        self.prepare()
        super().learn(competing)


@caught_by("learns")
class LearnsAsIfTiesWereWon(PerturbedLeader):
    """Pays by the market's rule for ties, but learns as if it won them."""

    def learn(self, competing):
        super().learn(
            [ticks - (self.market.ties == "lose" and ticks > 0) for ticks in competing if ticks]
        )


@caught_by("learns")
class RewardsTwoUnits(Ucb):
    """Gets no reward for a unit past the second."""

    def reward(self, won):
        return super().reward(min(won, 2))


@caught_by("learns-dags")
class PoolsGainsOverContexts(Exp3):
    """As the paper's Eq. (14): a bid gains nothing in rounds whose values do not allow it."""

    def context(self, values):
        return None


@caught_by("learns-above-value")
class NeverAboveAUnitsValue(Exp3):
    """Holds each bid to its own unit's value, as Appendix B.1 warns against."""

    def strategies(self, values):
        most = [Fraction(str(value)) // self.market.tick for value in values]
        return [bid for bid in super().strategies(values) if all(map(int.__le__, bid, most))]


@caught_by("learns-above-value")
class FloorsInFloats(Ucb):
    """Misses a bid that costs exactly what it is worth, if floats say otherwise."""

    def caps(self, values):
        floats = [int(worth / float(self.market.tick)) for worth in accumulate(values)]
        return list(map(min, floats, super().caps(values)))


@caught_by("learns-change")
class StopsLearning(PerturbedLeader):
    """Learns from its first 3,000 rounds only."""

    def learn(self, competing):
        if self.rounds < 3000:
            super().learn(competing)


@caught_by("learns-change")
class Overflows(PerturbedLeader):
    """Keeps its counts in 13 bits."""

    def learn(self, competing):
        super().learn(competing)
        self.wins = [
            [count * (count < 2**13) or -(2**13) * (count > 0) for count in row]
            for row in self.wins
        ]


@caught_by("learns-full")
class LearnsLargestRivalFirst(PerturbedLeader):
    """Learns as if its first unit had to beat the highest of the rivals that matter."""

    def learn(self, competing):
        self.wins.reverse()
        super().learn(competing)
        self.wins.reverse()


@caught_by("learns-full")
class LearnsOnlyTwoUnits(PerturbedLeader):
    """Never sees a win past the second unit."""

    def learn(self, competing):
        super().learn(competing)
        self.wins[2:] = [[0] * (self.top + 1) for _ in self.wins[2:]]


@caught_by("learns-full")
class CountsOnlyTheFirstTicks(PerturbedLeader):
    """Its table of wins ends at 16 ticks."""

    def margin(self, value, ticks):
        return super().margin(value, ticks) * (ticks < 16)
