"""`adaptive-full` by explicit sums over the strategies. docs/learners.md states the rule."""

from paybid.reference.adaptive import AdaptiveLearner, Table
from paybid.reference.auction import allocate
from paybid.reference.forecasting import forecast
from paybid.reference.hedge import RoundLoss
from paybid.reference.learner import Distribution
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Settings
from paybid.spec.numbers import Number
from paybid.spec.rates import bid_vector_count


class AdaptiveFull(AdaptiveLearner):
    """The best response to a forecast; Hedge while that forecast's regret is past its allowance."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.thresholds: list[list[int]] = []
        self.recent_forecast: Table = self.prior
        self.agreement = self.disagreement = self.regret = real(0)

    def frequencies(self) -> Table:
        return {
            (unit, ticks): real(sum(ticks >= each[unit] for each in self.thresholds))
            / max(len(self.thresholds), 1)
            for unit, ticks in self.prior
        }

    def chances(self) -> Table:
        if not self.thresholds:
            return self.prior
        fitted = self.agreement / (self.disagreement + real("1e-9"))
        weight = min(max(2 * fitted - real("0.5") + real(10) / len(self.thresholds), 0), 1)
        return {
            pair: weight * self.recent_forecast[pair] + (1 - weight) * frequency
            for pair, frequency in self.frequencies().items()
        }

    def stage(self) -> int:
        """N: the coming round's number, rounded up to a power of two."""
        return 1 << len(self.thresholds).bit_length()

    def hedges(self) -> bool:
        return bool(self.regret > self.market.demand * mp.sqrt(self.stage()))

    def rate(self) -> Number:
        return (
            4 * mp.sqrt(mp.log(bid_vector_count(self.market)) / self.stage()) / self.market.demand
        )

    def law(self, values: Context) -> Distribution:
        if self.hedges():
            return super().law(values)
        return {self.respond(self.chances(), values): real(1)}

    def best_total(self, values: Context) -> Number:
        """What the best fixed bid for these values would have gained so far."""
        frequencies = self.frequencies()
        best = self.respond(frequencies, values)
        return len(self.thresholds) * sum(self.gains(values, best, frequencies))

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        demand = self.market.demand
        won = {
            (unit, ticks): int(unit < allocate(self.market, (ticks,) * demand, feedback))
            for unit, ticks in self.prior
        }
        hedged, best_before = self.hedges(), self.best_total(values)
        gained = sum(self.gains(values, self.respond(self.chances(), values), won))
        if self.thresholds:
            self.refit(won)
        # A threshold is the number of bids that lose.
        bids = range(self.market.top_bid + 1)
        self.thresholds.append([sum(1 - won[unit, b] for b in bids) for unit in range(demand)])
        self.recent_forecast = forecast(self.thresholds, self.market.top_bid)
        if not hedged:
            self.regret += self.best_total(values) - best_before - gained
        return lambda context, other: self.loss(context, other, won)

    def refit(self, won: Table) -> None:
        """Least squares: how far from the frequencies towards the recent forecast the wins lie."""
        frequencies = self.frequencies()
        leads = [self.recent_forecast[pair] - frequencies[pair] for pair in won]
        surprises = [won[pair] - frequencies[pair] for pair in won]
        kept = 1 - 1 / (10 * mp.sqrt(len(self.thresholds) + 1))
        self.agreement = kept * self.agreement + mp.fdot(leads, surprises)
        self.disagreement = kept * self.disagreement + mp.fdot(leads, leads)
