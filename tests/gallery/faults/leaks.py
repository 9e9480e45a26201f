"""Faults of state: what one learner or question leaves behind for the next."""

import math

import numpy as np

from ..bidder import Bidder


class _KeepsAcrossStart(Bidder):
    """Keeps one attribute of the last learner, if its shape still fits."""

    def start(self, settings):
        old = getattr(self, self.kept, None)
        super().start(settings)
        if old is not None and np.shape(old) == np.shape(getattr(self, self.kept)):
            setattr(self, self.kept, old)


class LossesSurviveStart(_KeepsAcrossStart):
    """Reuses the table of losses, uncleared, when the market has the same size."""

    kept = "pair_losses"


class RoundSurvivesStart(_KeepsAcrossStart):
    """Does not reset t."""

    kept = "round"


class DualSurvivesStart(_KeepsAcrossStart):
    """Does not reset λ."""

    kept = "dual"


class PlayableCountsSurviveStart(_KeepsAcrossStart):
    """Does not reset the repair's counts N."""

    kept = "playable_rounds"


class BudgetSurvivesStart(Bidder):
    """Keeps the last learner's budget settings when the next has none."""

    last_budget = None

    def start(self, settings):
        self.last_budget = settings.get("budget", self.last_budget)
        super().start({**settings, "budget": self.last_budget})


class LimitsCachedByValues(Bidder):
    """Caches the DAG by the values, though it depends on the tick too."""

    def __init__(self):
        self.known_limits = {}

    def limits(self, values):
        return self.known_limits.setdefault(tuple(values), super().limits(values))


class DistributionCachedByRound(Bidder):
    """Computes one distribution a round, whatever values are asked about next."""

    def start(self, settings):
        super().start(settings)
        self.distributions = {}

    def probabilities(self, values, bids):
        distribution = self.distributions.setdefault(self.round, self.distribution(values))
        return [float(distribution.probability(bid)) for bid in bids]


class DistributionCachedByValues(Bidder):
    """Caches a context's distribution, and drops it only when that context is observed."""

    def start(self, settings):
        super().start(settings)
        self.distributions = {}

    def observe(self, values, bid, competing, allocation):
        super().observe(values, bid, competing, allocation)
        self.distributions.pop(tuple(values), None)

    def probabilities(self, values, bids):
        distribution = self.distributions.setdefault(tuple(values), self.distribution(values))
        return [float(distribution.probability(bid)) for bid in bids]


class QuestionReplacesAlpha(Bidder):
    """Keeps α in a global, so that `clear`, `count` or `best` changes the learner's."""

    def in_market(self, request):
        self.alpha = request["market"]["alpha"]
        return super().in_market(request)


class BookBufferKeepsTail(Bidder):
    """Sorts each round's book into one buffer, where a shorter book leaves the last one's tail."""

    def enter(self, market):
        super().enter(market)
        self.buffer = []

    def ranked(self, competing):
        self.buffer[: len(competing)] = super().ranked(competing)
        return self.buffer


class LongerHistoryTakenToExtend(Bidder):
    """Tallies only the new rounds when `best` gets a longer history in the same market."""

    def __init__(self):
        self.tallies = {}

    def total_wins(self, history):
        market = self.demand, self.supply, self.tick, self.alpha, self.wins_ties
        rounds, wins = self.tallies.get(market, (0, 0))
        if len(history) <= rounds:
            rounds, wins = 0, 0
        wins = wins + super().total_wins(history[rounds:])
        self.tallies[market] = len(history), wins
        return wins


class CoverCachedByTotalWorth(Bidder):
    """Caches a learner's covers by the last limit alone, though the DAG depends on them all."""

    def start(self, settings):
        super().start(settings)
        self.covers = {}

    def cover(self, values):
        return self.covers.setdefault(self.limits(values)[-1], super().cover(values))


class EstimatorUsesLastSampledDistribution(Bidder):
    """Takes the repair's p from the round's last `sample`, though that may be for other values."""

    def start(self, settings):
        super().start(settings)
        self.sampled = {}

    def sample(self, values, count):
        self.sampled = {self.round: self.distribution(values)}
        return super().sample(values, count)

    def unknown_chances(self, values, bid):
        return (self.sampled.get(self.round) or self.distribution(values)).pair_chances(bid)


class BestPricedWithDual(Bidder):
    """Shares its margins with the learner, so that `best` charges α + λ for money."""

    dual = 0.0

    def margins(self, values):
        return np.array(values)[:, None] - self.price_of_money() * self.prices()


class ClearSpendsBudget(Bidder):
    """Takes the payment off the balance inside the clearing code, which `clear` runs too."""

    remaining = math.inf

    def on_clear(self, request):
        reply = super().on_clear(request)
        self.remaining -= reply["payment"] * self.exact(request["market"]["tick"])
        return reply


class DrawnContextCountsAsPlayable(Bidder):
    """Updates N on first sight of a round's values, which may be a `sample` for other values."""

    def start(self, settings):
        super().start(settings)
        self.drawn_for = {}

    def sample(self, values, count):
        self.drawn_for.setdefault(self.round, values)
        return super().sample(values, count)

    def count_playable(self, values, bid):
        playable = self.playable(self.drawn_for.pop(self.round, values))
        playable[range(self.demand), bid] = True  # What was played is playable, so N is never 0.
        self.playable_rounds += playable


class RepeatedStartOnlyReseeds(Bidder):
    """Keeps the old learner, with its rounds, when `start` changes nothing but the seed."""

    last_settings = None

    def start(self, settings):
        unseeded = {key: value for key, value in settings.items() if key not in ("id", "seed")}
        if unseeded == self.last_settings:
            self.random = np.random.default_rng(settings["seed"])
        else:
            super().start(settings)
        self.last_settings = unseeded
