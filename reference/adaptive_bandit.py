"""`adaptive-bandit` from its list of rounds, pair by pair. docs/algorithms.md states the rule."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from paybid.reference.adaptive import AdaptiveLearner, Table
from paybid.reference.forecasting import normalised
from paybid.reference.learner import Distribution
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Settings
from paybid.spec.numbers import Number

WALKS = [
    (0.8, 0.2, 0.25),
    (0.4, 0.1, 0.125),
    (0.2, 0.05, 0.0625),
    (0.05, 0.0125, 0),
    (0.05, 0.4, 0),
]
"""Each tracker's drift, noise and pull."""


class Tracker:
    """One unit's threshold, as a random walk over the positions of the bids."""

    def __init__(self, walk: Sequence[float], edge: Number) -> None:
        self.drift, self.noise, self.pull = map(real, walk)
        self.edge = edge
        self.mean, self.variance = edge / 3, edge**2 / 10

    def slope(self) -> Number:
        return real("1.7") / mp.sqrt(self.noise**2 + self.variance)

    def belief(self, position: Number) -> Number:
        return mp.sigmoid(self.slope() * (position - self.mean))

    def forecast(self, position: Number) -> Number:
        """What it is scored on: the belief, with some doubt."""
        return real("0.03") + real("0.94") * self.belief(position)

    def chance(self, position: Number) -> Number:
        """What it bids on: the belief, with a spread of at most 1."""
        return mp.sigmoid(max(self.slope(), real("1.7")) * (position - self.mean))

    def learn(self, position: Number, won: bool, usual: Number | None) -> None:
        chance, slope = self.belief(position), self.slope()
        mean = self.mean + self.variance * slope * (chance - won)
        if usual is not None:
            mean += self.pull * (usual - mean)
        self.mean = min(max(mean, -self.edge), self.edge)
        learned = (self.variance * slope) ** 2 * chance * (1 - chance)
        self.variance = min(self.variance - learned + self.drift**2, self.edge**2)


def pool(units: Sequence[Tracker]) -> None:
    """Give all units the mean of their means, weighted by how sure each is."""
    precisions = [1 / each.variance for each in units]
    common = mp.fdot(precisions, [each.mean for each in units]) / mp.fsum(precisions)
    for each in units:
        each.mean = common


class Attempt(NamedTuple):
    round_number: int
    ticks: int
    won: bool


class Counts:
    """One unit's attempts, as round `now` weighs them."""

    def __init__(self, attempts: Sequence[Attempt], now: int, top_bid: int) -> None:
        self.attempts, self.now, self.top_bid = attempts, now, top_bid
        self.tried = sorted({each.ticks for each in attempts})
        self.lowest_win = min((each.ticks for each in attempts if each.won), default=top_bid + 1)

    def wilson(self, window: Sequence[int], won: bool) -> Number:
        """An upper bound on the chance of this outcome among these bids."""
        inside = [each for each in self.attempts if each.ticks in window]
        tries = real(sum(each.round_number for each in inside)) / self.now
        hits = real(sum(each.round_number for each in inside if each.won == won)) / self.now
        z2 = real("0.03") * mp.log(self.now + 1)
        width = mp.sqrt(z2 * (hits * (tries - hits) / tries + z2 / 4))
        return (hits + z2 / 2 + width) / (tries + z2)

    def bound(self, ticks: int, won: bool) -> Number:
        """Winning is no likelier than at higher bids, and losing no likelier than at lower ones."""
        higher = [each for each in self.tried if each >= ticks]
        lower = [each for each in reversed(self.tried) if each <= ticks]
        onward = higher if won else lower
        windows = {tuple(onward[: 4**level]) for level in range(len(onward))}
        return min((self.wilson(window, won) for window in windows), default=real(1))

    def forecast(self, ticks: int) -> Number:
        winning, losing = self.bound(ticks, won=True), self.bound(ticks, won=False)
        return winning / (winning + losing)

    def chance(self, ticks: int) -> Number:
        return self.forecast(ticks) if ticks >= self.lowest_win else real(0)

    def hope(self, ticks: int, value: Number, cost: Number) -> Number:
        """The optimistic chance, if each tick that is paid has this `cost`."""
        low = max((each for each in self.tried if each <= ticks), default=-1)
        high = min((each for each in self.tried if each > ticks), default=self.top_bid + 1)
        at_low, at_high = (self.bound(bid, won=True) for bid in (low, high))
        promising = real(high - low)
        if cost:  # Past this many ticks, even the chance of `high` would earn less than `low`.
            promising = min(promising, (value / cost - low) * (1 - at_low / at_high))
        along = min((ticks - low) / max(promising / 2, real(1)), 1)
        return (1 - along) * at_low + along * at_high

    def restraint(self, ticks: int, value: Number, cost: Number, tick: Number) -> Number:
        """What the hope is multiplied by: less than 1 for a long shot."""
        if ticks >= self.lowest_win:
            return 1
        proven = value - cost * self.lowest_win if self.lowest_win <= self.top_bid else 0
        times = max(value - cost * ticks, tick) / max(proven, tick)
        return min(max(mp.sqrt(self.now) / 8, 2) / times, real(1)) ** 1.5


def tilted(chances: Table, factor: Number) -> Table:
    """With the odds of every chance multiplied by `factor`."""
    return {pair: factor * each / (factor * each + 1 - each) for pair, each in chances.items()}


class Trial:
    """How the trackers and the counts share the turns, and what they have lately gained."""

    def __init__(self) -> None:
        self.log_odds = self.recent_gain = self.mean_square = real(0)

    def is_counts_turn(self, t: int) -> bool:
        return bool(mp.frac(t * mp.phi) < mp.sigmoid(self.log_odds))

    def add(self, gain: Number, t: int, running: bool) -> None:
        surplus = gain - self.recent_gain
        self.recent_gain += surplus / 10
        self.mean_square += (gain**2 - self.mean_square) / min(t, 100)
        if running:
            share, most = mp.sigmoid(self.log_odds), mp.log(4 * t) / 2
            deviation = mp.sqrt(share * (1 - share) * (self.mean_square + real("1e-30")) * t)
            step = 2 * surplus * (self.is_counts_turn(t) - share) / deviation
            self.log_odds = min(max(self.log_odds + step, -most), most)


class AdaptiveBandit(AdaptiveLearner):
    """The models are five trackers and, last, the counts."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        units, edge = range(self.market.demand), self.position(self.market.top_bid)
        self.trackers = [[Tracker(walk, edge) for _ in units] for walk in WALKS]
        self.attempts: list[list[Attempt]] = [[] for _ in units]
        self.lags = [real(0)] * len(WALKS) + [real(1)]
        self.trial, self.expected = Trial(), real(0)

    def position(self, ticks: int) -> Number:
        return mp.log(real(2 * ticks + 1) / (2 * (self.market.top_bid - ticks) + 1))

    def usual(self, unit: int) -> Number | None:
        """The mean position of about the last twenty winning bids."""
        wins = [self.position(each.ticks) for each in self.attempts[unit] if each.won]
        mean = real(0)
        for count, position in enumerate(wins, 1):
            mean += (position - mean) / min(count, 20)
        return mean if wins else None

    def counts(self) -> list[Counts]:
        return [Counts(each, self.rounds + 1, self.market.top_bid) for each in self.attempts]

    def tracked(self, trust: Sequence[Number]) -> Table:
        """The trackers' chances, each times its `trust`."""
        return {
            (unit, ticks): mp.fdot(
                trust, [units[unit].chance(self.position(ticks)) for units in self.trackers]
            )
            for unit, ticks in self.pairs
        }

    def hoped(self, values: Context) -> Table:
        counts, tick = self.counts(), real(self.market.tick)
        cost = (real(self.market.alpha) + self.dual) * tick
        return {
            (unit, ticks): counts[unit].hope(ticks, real(values[unit]), cost)
            * counts[unit].restraint(ticks, real(values[unit]), cost, tick)
            for unit, ticks in self.pairs
        }

    def trust(self) -> Sequence[Number]:
        return normalised([mp.exp(-4 * lag) for lag in self.lags])

    def trial_runs(self) -> bool:
        return self.rounds >= 300 and bool(self.trust()[-1] < 0.5)

    def mixed_strategy(self, values: Context) -> Distribution:
        t, (*trackers, counts) = self.rounds + 1, self.trust()
        if self.trial_runs() and self.trial.is_counts_turn(t):
            counts = real(1)
        chances: Distribution = defaultdict(int)
        chances[self.respond(self.tracked(normalised(trackers)), values)] = 1 - counts
        hoped, tilts = self.hoped(values), int(mp.ceil(mp.sqrt(2 * t))) if t > 300 else 1
        for j in range(1, tilts + 1):
            factor = mp.exp(1 / mp.sqrt(j) - 1 / mp.sqrt(tilts + 1 - j))
            if j == 1:
                factor = max(factor, real(tilts) / 3)
            chances[self.respond(tilted(hoped, factor), values)] += counts / tilts
        return {bid: chance for bid, chance in chances.items() if chance}

    def chances(self) -> Table:
        counts, (*trackers, trust) = self.counts(), self.trust()
        return {
            (unit, ticks): tracked + trust * counts[unit].chance(ticks)
            for (unit, ticks), tracked in self.tracked(trackers).items()
        }

    def expected_payment(self, values: Context, bid: Bid) -> Number:
        return self.expected

    def remember(self, values: Context, bid: Bid, feedback: Feedback) -> None:
        gain = sum(self.margins(values, bid)[:feedback])
        self.trial.add(gain, self.rounds + 1, self.trial_runs())
        self.score(bid, feedback)
        for unit, ticks in enumerate(bid):
            self.count(unit, Attempt(self.rounds + 1, ticks, unit < feedback))
            usual = self.usual(unit)
            for units in self.trackers:
                units[unit].learn(self.position(ticks), unit < feedback, usual)
        for units in self.trackers[:3]:
            pool(units)

    def count(self, unit: int, new: Attempt) -> None:
        """A win below all others erases the losses in between."""
        erased = range(new.ticks, self.counts()[unit].lowest_win) if new.won else ()
        self.attempts[unit] = [each for each in self.attempts[unit] if each.ticks not in erased]
        self.attempts[unit].append(new)

    def score(self, bid: Bid, allocation: int) -> None:
        forecasts = [
            [tracker.forecast(self.position(b)) for tracker, b in zip(units, bid, strict=True)]
            for units in self.trackers
        ] + [[counts.forecast(b) for counts, b in zip(self.counts(), bid, strict=True)]]
        self.expected = mp.fdot(self.trust(), [mp.fdot(each, bid) for each in forecasts])

        def log_loss(chances: list[Number]) -> Number:
            came = chances[:allocation] + [1 - chance for chance in chances[allocation:]]
            return -mp.fsum(map(mp.log, came)) / len(bid)

        lags = [lag + log_loss(each) for lag, each in zip(self.lags, forecasts, strict=True)]
        self.lags = [min(lag - min(lags), 2 * mp.log(self.rounds + 2)) for lag in lags]
