"""`adaptive-full`: the best response to a forecast, with Hedge to fall back on.

The forecast blends one made from the recent rounds with the frequencies of all rounds. If its
regret ever passes an allowance, Hedge bids for a while. docs/algorithms.md proves the bound.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paybid.optimized.adaptive import AdaptiveLearner
from paybid.optimized.auction import round_thresholds, units_won
from paybid.optimized.compiling import Floats, Ints, kernel, relaxed
from paybid.optimized.forecasting import WINDOW, forecast
from paybid.optimized.pair_learners import PairHedge
from paybid.optimized.responding import respond, total_gain
from paybid.spec import Bid, Feedback, Settings, Values
from paybid.spec.rates import log_bid_vectors

MEMORY = 10  # The blend is fitted to about the last MEMORY·√t rounds.
HEAD_START = 10  # The recent forecast leads for about this many rounds, before a fit can tell.
LEAST_DISAGREEMENT = 1e-9
LEAST_MARGIN = 2.0**-40  # Above rounding, so that a bid of exactly the value is always barred.
BARRED = -1e200  # A logit must be finite. This one's weight is exactly 0.


class AdaptiveFull(AdaptiveLearner, PairHedge):
    """Bids `_sure_bid`, or where there is none draws from Hedge."""

    STATE = (*AdaptiveLearner.STATE, "seen", "wins", "recent", "fit", "regret")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        demand, bids = self.shape
        self.prior = np.tile(np.arange(1, bids + 1) / (bids + 1), (demand, 1))
        """Each pair's chance to win, if its threshold is as likely to be any of 0 to n+1."""
        self.seen = 0
        """The rounds learned from, which leaves out those of a stopped learner."""
        self.wins = np.zeros(self.shape)
        """In how many of them each bid would have won each unit."""
        self.recent = np.zeros((self.market.demand, WINDOW), np.int64)
        """Each unit's last thresholds, the latest at the end."""
        self.fit = np.zeros(2)
        """Two discounted sums, whose ratio is the least-squares weight of the recent forecast."""
        self.regret = 0.0
        """The forecast's, over the rounds in which Hedge did not bid."""
        self._recent_forecast, self._blend = self.prior.copy(), self.prior.copy()
        self._weight = 1.0  # Of the recent forecast in the blend.
        self._best_fixed = np.empty(self.market.demand, np.int64)
        self._forecast_after = 0  # Forecasts are made when first needed, and are not saved.
        self._last_bid: tuple[object, int, Bid] = None, 0, ()

    def _chances(self) -> Floats:
        if self._forecast_after != self.seen:
            forecast(self.recent, self.seen, self._recent_forecast)
            self._weight = _blend(
                self.wins, self.fit, self._recent_forecast, self._blend, self.seen
            )
            self._forecast_after = self.seen
        return self._blend

    def _stage(self) -> int:
        """N: the coming round's number, rounded up to a power of two."""
        return 1 << self.seen.bit_length()

    def _sure_bid(self, values: Values) -> Bid | None:
        """The coming round's bid, unless it is drawn."""
        if self.regret > self.market.demand * math.sqrt(self._stage()):
            return None
        if values is not self._last_bid[0] or self.seen != self._last_bid[1]:
            self._last_bid = values, self.seen, self._respond(self._chances(), values)
        return self._last_bid[2]

    def _draw(self, values: Values) -> Bid:
        return self._sure_bid(values) or super()._draw(values)

    def _sample(self, values: Values, count: int) -> list[Bid]:
        sure = self._sure_bid(values)
        return [sure] * count if sure else super()._sample(values, count)

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        sure = self._sure_bid(values)
        return (
            [float(bid == sure) for bid in bids] if sure else super()._probabilities(values, bids)
        )

    def _marginals(self, values: Values) -> Floats:
        if sure := self._sure_bid(values):
            return np.equal.outer(sure, np.arange(self.shape[1])).astype(np.float64)
        return super()._marginals(values)

    @staticmethod
    def _meets_tight_states(settings: Settings) -> bool:
        return settings.market.alpha < 1 or settings.budget is not None

    def _hedge(self, values: Values) -> tuple[Floats, Ints]:
        logits, caps = super()._hedge(values)
        if self.alpha + self._dual >= 1:
            # Every overbid is barred already, so only the budget can limit the running totals.
            caps = self._affordable(caps[1] * np.arange(len(caps)))
        return logits, caps

    def _logits(self, values: Floats, caps: Ints) -> Floats:
        rate = 4 * math.sqrt(log_bid_vectors(self.market) / self._stage()) / self.market.demand
        return _scores(self.wins, values, self._tick_cost, rate)

    def _expected_payment(self, values: Values, bid: Bid) -> float:
        """In ticks, of the bid that it would make now: λ then rises before it overspends."""
        chances = self._chances()
        return _weighted_total(chances, np.array(self._respond(chances, values), np.int64))

    def _take_in(self, values: Values, bid: Bid, feedback: Feedback) -> int:
        to_win = round_thresholds(self.market, feedback)
        self._chances()  # The fit needs the forecast that was made before this round.
        # The forecast answers for its own bid, whichever was recorded.
        own = self._sure_bid(values)
        before = self._best_total(values, None if self._weight else own) if own else 0.0
        least = np.array(to_win, np.int64)
        _add_round(self.wins, self.recent, self.fit, self._recent_forecast, self.seen, least)
        self.seen += 1
        if own:
            won = units_won(own, to_win)
            gained = sum(self._read(values)[0][:won].tolist()) - self._tick_cost * sum(own[:won])
            self.regret += self._best_total(values) - before - gained
        return units_won(bid, to_win)

    def _best_total(self, values: Values, known: Bid | None = None) -> float:
        """What the best fixed bid for these values would have gained so far.

        That bid is `known` where the frequencies alone have just been answered.
        """
        (floats, caps), tick_cost, bid = self._read(values), self._tick_cost, self._best_fixed
        if known:
            bid[:] = known
        else:
            respond(self.wins, floats, tick_cost, caps, bid, self.seen or 1)
        return total_gain(self.wins, floats, tick_cost, bid)


def from_version_1(learner: AdaptiveFull, state: dict[str, Any]) -> None:
    """Version 1 kept the wins, with a prior added, but not the order of the rounds."""
    learner.wins = np.rint(state["wins"] - learner.prior)
    # It counted rounds after it had stopped too. Then the wins are all that tells how many it saw.
    stopped = learner.remaining is not None and learner.remaining < learner.market.demand
    learner.seen = int(learner.wins.max()) if stopped else learner.rounds
    # Evenly spaced quantiles stand in for the recent rounds: shuffled, with the median last.
    count = min(learner.seen, WINDOW)
    order = np.random.default_rng(0).permutation(count)
    order = order[np.argsort(order == count // 2, kind="stable")]
    ranks = (order + 0.5) * learner.seen / max(count, 1)
    learner.recent[:, WINDOW - count :] = [np.searchsorted(row, ranks) for row in learner.wins]


@kernel
def _scores(wins: Floats, values: Floats, tick_cost: float, rate: float) -> Floats:
    """`rate` times each pair's utility from `wins`.

    A positive bid that earns nothing when it wins is barred: a lower one is always as good.
    """
    table = np.empty(wins.shape)
    for unit in range(wins.shape[0]):
        for bid in range(wins.shape[1]):
            margin = values[unit] - tick_cost * bid
            allowed = margin > LEAST_MARGIN or bid == 0
            table[unit, bid] = rate * margin * wins[unit, bid] if allowed else BARRED
    return table


@kernel
def _weighted_total(chances: Floats, bid: Ints) -> float:
    total = 0.0
    for unit, ticks in enumerate(bid):
        total += chances[unit, ticks] * ticks
    return total


@kernel
def _add_round(
    wins: Floats, recent: Ints, fit: Floats, recent_forecast: Floats, seen: int, to_win: Ints
) -> None:
    if seen:
        _refit(fit, wins, recent_forecast, to_win, seen)
    for unit, least in enumerate(to_win):
        for ticks in range(np.uint64(least), np.uint64(wins.shape[1])):
            wins[unit, ticks] += 1
        for at in range(WINDOW - 1):
            recent[unit, at] = recent[unit, at + 1]
        recent[unit, WINDOW - 1] = least


@relaxed("reassoc", "contract")
def _refit(fit: Floats, wins: Floats, recent_forecast: Floats, to_win: Ints, seen: int) -> None:
    agreement = disagreement = 0.0
    each = 1 / seen
    for unit in range(len(to_win)):
        least = to_win[unit]
        for ticks in range(wins.shape[1]):
            frequency = wins[unit, ticks] * each
            lead = recent_forecast[unit, ticks] - frequency
            agreement += lead * ((1.0 if ticks >= least else 0.0) - frequency)
            disagreement += lead * lead
    kept = 1 - 1 / (MEMORY * math.sqrt(seen + 1))
    fit[0], fit[1] = kept * fit[0] + agreement, kept * fit[1] + disagreement


@kernel
def _blend(wins: Floats, fit: Floats, recent_forecast: Floats, blend: Floats, seen: int) -> float:
    """Fill `blend`, and return the recent forecast's weight in it."""
    # Stretched, so that a fitted weight below 1/4, which is mostly noise, counts as 0.
    weight = 2 * fit[0] / (fit[1] + LEAST_DISAGREEMENT) - 0.5 + HEAD_START / seen
    weight = min(max(weight, 0.0), 1.0)
    each = (1 - weight) / seen
    for unit in range(wins.shape[0]):
        for ticks in range(wins.shape[1]):
            blend[unit, ticks] = weight * recent_forecast[unit, ticks] + each * wins[unit, ticks]
    return float(weight)
