"""`adaptive-full` by explicit sums over the strategies. docs/algorithms.md states the rule."""

from paybid.reference.adaptive import GRAIN, AdaptiveLearner, Table
from paybid.reference.auction import allocate
from paybid.reference.forecasting import forecast
from paybid.reference.hedge import ListedLearner, RoundLoss
from paybid.reference.learner import Distribution
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Settings
from paybid.spec.numbers import Number
from paybid.spec.rates import bid_vector_count


class AdaptiveFull(AdaptiveLearner, ListedLearner):
    """The best response to a forecast; Hedge while that forecast's regret is past its allowance."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        bids = self.market.top_bid + 1
        self.prior = {(unit, ticks): real(ticks + 1) / (bids + 1) for unit, ticks in self.pairs}
        self.thresholds: list[list[int]] = []
        self.recent_forecast: Table = self.prior
        self.agreement = self.disagreement = self.regret = real(0)

    def frequencies(self) -> Table:
        return {
            (unit, ticks): real(sum(ticks >= each[unit] for each in self.thresholds))
            / max(len(self.thresholds), 1)
            for unit, ticks in self.pairs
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

    def loss(self, values: Context, bid: Bid, wins: Table) -> Number:
        return -sum(self.gains(values, bid, wins))

    def earns(self, values: Context, bid: Bid) -> bool:
        """Whether each positive bid has a margin. If not, a lower bid is always as good."""
        units = zip(bid, self.margins(values, bid), strict=True)
        return all(ticks == 0 or margin > GRAIN for ticks, margin in units)

    def total_losses(self, values: Context) -> dict[Bid, Number]:
        """Summed anew each time, because λ moves."""
        return {
            bid: sum(loss(values, bid) for loss in self.history)
            for bid in self.allowed(values)
            if self.earns(values, bid)
        }

    def mixed_strategy(self, values: Context) -> Distribution:
        if self.hedges():
            return super().mixed_strategy(values)
        return {self.respond(self.chances(), values): real(1)}

    def best_total(self, values: Context) -> Number:
        """What the best fixed bid for these values would have gained so far."""
        frequencies = self.frequencies()
        best = self.respond(frequencies, values)
        return len(self.thresholds) * sum(self.gains(values, best, frequencies))

    def expected_payment(self, values: Context, bid: Bid) -> Number:
        """In ticks, of the bid that it would make now for the same values."""
        chances = self.chances()
        pairs = enumerate(self.respond(chances, values))
        return sum(chances[unit, ticks] * ticks for unit, ticks in pairs)

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        demand = self.market.demand
        won = {
            (unit, ticks): int(unit < allocate(self.market, (ticks,) * demand, feedback))
            for unit, ticks in self.pairs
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
