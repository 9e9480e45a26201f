"""`adaptive-bandit` from its list of rounds, pair by pair. docs/algorithms.md states the rule."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from paybid.reference.adaptive import AdaptiveLearner, Table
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

SOBER, CAREFUL, BOLD = 0.05, 0.2, 0.4


class Tracker:
    """One unit's threshold, as a random walk over the positions of the bids."""

    def __init__(self, walk: Sequence[float], edge: Number) -> None:
        self.drift, self.noise, self.pull = map(real, walk)
        self.edge = edge
        self.mean, self.variance = edge / 5, edge**2 / 10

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

    def wilson(self, window: Sequence[int], won: bool, optimism: Number) -> Number:
        """An upper bound on the chance of this outcome among these bids."""
        inside = [each for each in self.attempts if each.ticks in window]
        tries = real(sum(each.round_number for each in inside)) / self.now
        hits = real(sum(each.round_number for each in inside if each.won == won)) / self.now
        z2 = optimism * mp.root(self.now / tries, 4)
        width = mp.sqrt(z2 * (hits * (tries - hits) / tries + z2 / 4))
        return (hits + z2 / 2 + width) / (tries + z2)

    def bound(self, ticks: int, won: bool, optimism: Number = SOBER) -> Number:
        """Winning is no likelier than at higher bids, and losing no likelier than at lower ones."""
        higher = [each for each in self.tried if each >= ticks]
        lower = [each for each in reversed(self.tried) if each <= ticks]
        onward = higher if won else lower
        windows = {tuple(onward[: 4**level]) for level in range(len(onward))}
        return min((self.wilson(window, won, optimism) for window in windows), default=real(1))

    def forecast(self, ticks: int) -> Number:
        winning, losing = self.bound(ticks, won=True), self.bound(ticks, won=False)
        return winning / (winning + losing)

    def chance(self, ticks: int) -> Number:
        return self.forecast(ticks) if ticks >= self.lowest_win else real(0)

    def hope(self, ticks: int, value: Number, cost: Number, tick: Number, bold: bool) -> Number:
        """The optimistic chance, if each tick that is paid has this `cost`."""

        def at_tried(bid: int) -> Number:
            bound = self.bound(bid, won=True, optimism=BOLD if bold else CAREFUL)
            if bold or bid >= self.lowest_win:
                return bound
            proven = value - cost * self.lowest_win if self.lowest_win <= self.top_bid else 0
            return bound * min(2 * max(proven, tick) / max(value - cost * bid, tick), 1) ** 1.5

        low = max((each for each in self.tried if each <= ticks), default=-1)
        high = min((each for each in self.tried if each > ticks), default=self.top_bid + 1)
        promising = real(high - low)
        if cost:  # Past this many ticks, even the chance of `high` would earn less than `low`.
            promising = min(promising, (value / cost - low) * (1 - at_tried(low) / at_tried(high)))
        along = min((ticks - low) / max(promising / 2, real(1)), 1)
        return (1 - along) * at_tried(low) + along * at_tried(high)


class Side:
    """The turns that one side had in the trial, discounted."""

    def __init__(self) -> None:
        self.turns = self.surplus = real(0)

    def fade(self, kept: Number) -> None:
        self.turns, self.surplus = kept * self.turns, kept * self.surplus

    def promise(self, deviation: Number) -> Number:
        return self.surplus / (self.turns + 1) + deviation / mp.sqrt(self.turns + 1)


class AdaptiveBandit(AdaptiveLearner):
    """The models are five trackers and, last, the counts."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        units, edge = range(self.market.demand), self.position(self.market.top_bid)
        self.trackers = [[Tracker(walk, edge) for _ in units] for walk in WALKS]
        self.attempts: list[list[Attempt]] = [[] for _ in units]
        self.lags = [real(0)] * len(WALKS) + [real(1)]
        self.tracking, self.counting = Side(), Side()
        self.recent_gain = self.mean_square = self.expected = real(0)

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

    def tracked(self) -> list[Table]:
        return [
            {(unit, ticks): units[unit].chance(self.position(ticks)) for unit, ticks in self.pairs}
            for units in self.trackers
        ]

    def hoped(self, values: Context, bold: bool) -> Table:
        counts, tick = self.counts(), real(self.market.tick)
        cost = (real(self.market.alpha) + self.dual) * tick
        return {
            (unit, ticks): counts[unit].hope(ticks, real(values[unit]), cost, tick, bold)
            for unit, ticks in self.pairs
        }

    def trust(self) -> list[Number]:
        weights = [mp.exp(-4 * lag) for lag in self.lags]
        return [weight / mp.fsum(weights) for weight in weights]

    def turn(self) -> Side | None:
        """Whose turn it is in the trial, which runs while the trackers lead."""
        if self.rounds < 300 or self.trust()[-1] >= 0.5:
            return None
        deviation = mp.sqrt(self.mean_square)
        return max(self.tracking, self.counting, key=lambda side: side.promise(deviation))

    def mixed_strategy(self, values: Context) -> Distribution:
        t = self.rounds + 1
        bold = mp.sqrt(t) / (2 * (t + 1000))
        trust = [0] * len(WALKS) + [1] if self.turn() is self.counting else self.trust()
        tables = [*self.tracked(), self.hoped(values, bold=False)]
        chances: Distribution = defaultdict(int)
        for weight, table in zip(trust, tables, strict=True):
            chances[self.respond(table, values)] += (1 - bold) * weight
        chances[self.respond(self.hoped(values, bold=True), values)] += bold
        return {bid: chance for bid, chance in chances.items() if chance}

    def chances(self) -> Table:
        counts, trust = self.counts(), self.trust()
        counted = {(unit, ticks): counts[unit].chance(ticks) for unit, ticks in self.pairs}
        tables = [*self.tracked(), counted]
        return {pair: mp.fdot(trust, [table[pair] for table in tables]) for pair in self.pairs}

    def expected_payment(self, values: Context, bid: Bid) -> Number:
        return self.expected

    def remember(self, values: Context, bid: Bid, feedback: Feedback) -> None:
        self.try_out(sum(self.margins(values, bid)[:feedback]))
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

    def try_out(self, gain: Number) -> None:
        surplus, fading = gain - self.recent_gain, 1 / (10 * mp.sqrt(self.rounds + 1))
        if side := self.turn():
            side.turns += 1
            side.surplus += surplus
        for side in self.tracking, self.counting:
            side.fade(1 - fading)
        self.recent_gain += surplus / 10
        self.mean_square += fading * (gain**2 - self.mean_square)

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
