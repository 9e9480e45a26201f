"""`adaptive-bandit`: the best response to the models that have lately foretold its wins best.

Five trackers take the prices to move, and the counts take them to be steady. Trackers that
foretell well may still bid badly, so they must also earn more than the counts in a trial.
docs/algorithms.md states the rule.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from paybid.optimized import counting, tracking, trial
from paybid.optimized.adaptive import AdaptiveLearner
from paybid.optimized.compiling import Floats, Ints, inner, kernel
from paybid.optimized.tracking import TRACKERS
from paybid.spec import Bid, Feedback, Settings, Values

COUNTS = TRACKERS  # The last of the models.
TRACKED = 0  # A way to bid. The others are the counts' tilts, from 1 on.
SHARPNESS = 4
SHORT_RUN = 300  # So few rounds could not repay the trial or the tilts.


class AdaptiveBandit(AdaptiveLearner):
    STATE = (*AdaptiveLearner.STATE, "outcomes", "beliefs", "usual", "lags", "trial")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._positions = tracking.positions_of(self.market.top_bid)
        self.outcomes = np.zeros((2, *self.shape))
        """For each pair, the sum of the numbers of the rounds in which it won; and lost."""
        self.beliefs = tracking.first_beliefs(self.market.demand, self._positions)
        self.usual = np.zeros((2, self.market.demand))
        """The mean position of each unit's last winning bids, and how many they are."""
        self.lags = np.array([0.0] * TRACKERS + [1.0])
        """How far each model's log score is behind the best. The counts are slow starters."""
        self.trial = np.zeros(3)
        self._table = np.empty(self.shape)
        self._expected = 0.0

    def _bid_by(self, way: int, values: Values) -> Bid:
        if way == TRACKED:
            trust = _trust(self.lags[:TRACKERS])
            tracking.fill_tracked(self.beliefs, self._positions, trust, self._table)
        else:
            margins = self._read(values)[0], self._tick_cost, self.tick
            counting.fill_hoped(self.outcomes, self.rounds + 1, *margins, self._table)
            _tilt(self._table, way, self.rounds + 1)
        return self._respond(self._table, values)

    def _way_chances(self) -> Floats:
        share, tilts = (
            _counts_share(self.lags, self.trial, self.rounds + 1),
            _tilts(self.rounds + 1),
        )
        return np.array([1 - share] + [share / tilts] * tilts)

    def _distribution(self, values: Values) -> dict[Bid, float]:
        chances: dict[Bid, float] = defaultdict(float)
        for way, share in enumerate(self._way_chances().tolist()):
            if share:
                chances[self._bid_by(way, values)] += share
        return chances

    @staticmethod
    def _meets_tight_states(settings: Settings) -> bool:
        return False

    def _draw(self, values: Values) -> Bid:
        way = _draw_way(self.lags, self.trial, self.rounds + 1, self.random.random())
        return self._bid_by(way, values)

    def _sample(self, values: Values, count: int) -> list[Bid]:
        chances = self._way_chances()
        ways = self.random.choice(len(chances), count, p=chances).tolist()
        bids = {way: self._bid_by(way, values) for way in set(ways)}
        return [bids[way] for way in ways]

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        chances = self._distribution(values)
        return [chances.get(bid, 0.0) for bid in bids]

    def _marginals(self, values: Values) -> Floats:
        table = np.zeros(self.shape)
        for bid, chance in self._distribution(values).items():
            table[np.arange(len(bid)), bid] += chance
        return table

    def _chances(self) -> Floats:
        trust, tracked = _trust(self.lags), np.empty(self.shape)
        counting.fill_counted(self.outcomes, self.rounds + 1, self._table)
        tracking.fill_tracked(self.beliefs, self._positions, trust, tracked)
        blend: Floats = trust[COUNTS] * self._table + tracked
        return blend

    def _expected_payment(self, values: Values, bid: Bid) -> float:
        return self._expected

    def _take_in(self, values: Values, bid: Bid, feedback: Feedback) -> int:
        models = self.outcomes, self.beliefs, self.usual, self._positions, self.lags, self.trial
        played = self._read(values)[0], self._tick_cost, np.array(bid, np.int64), feedback
        self._expected = _add_round(*models, self.rounds + 1, *played)
        return int(feedback)


def from_version_1(learner: AdaptiveBandit, state: dict[str, Any]) -> None:
    """Version 1 kept each pair's recent chance to win, but not which bids it had made."""
    # A bid of 0 was playable in every round that it learned from, and it began that count at 1.
    seen, guess = state["playable"][0, 0] - 1, state["guess"]
    if not seen:
        return
    # Its rounds are shared evenly among the bids, and won as often as it guessed.
    tries = seen * (learner.rounds + 1) / 2 / guess.shape[1]
    learner.outcomes = tries * np.stack([guess, 1 - guess])
    medians = (guess < 0.5).sum(1).clip(max=guess.shape[1] - 1)
    learner.beliefs[tracking.MEAN] = learner._positions[medians]
    learner.beliefs[tracking.VARIANCE] /= seen
    learner.lags[COUNTS] = 0


@kernel
def _trust(lags: Floats) -> Floats:
    """Each model's weight. They sum to 1."""
    weights, total = np.empty(len(lags)), 0.0
    for model, lag in enumerate(lags):
        weights[model] = math.exp(-SHARPNESS * lag)
        total += weights[model]
    for model in range(len(lags)):
        weights[model] /= total
    return weights


@inner
def _trial_runs(trust: Floats, round_number: int) -> bool:
    return round_number > SHORT_RUN and bool(trust[COUNTS] < 0.5)


@kernel
def _counts_share(lags: Floats, turns: Floats, round_number: int) -> float:
    """The chance that the counts bid, and not the trackers."""
    trust = _trust(lags)
    if _trial_runs(trust, round_number) and trial.is_counts_turn(turns, round_number):
        return 1.0
    return float(trust[COUNTS])


@kernel
def _draw_way(lags: Floats, turns: Floats, round_number: int, uniform: float) -> int:
    share = _counts_share(lags, turns, round_number)
    return 1 + int(uniform / share * _tilts(round_number)) if uniform < share else TRACKED


@kernel
def _tilts(round_number: int) -> int:
    return math.ceil(math.sqrt(2 * round_number)) if round_number > SHORT_RUN else 1


@kernel
def _tilt(chances: Floats, way: int, round_number: int) -> None:
    """Multiply the odds of every chance by one factor, which is mostly near 1.

    Bids that are about as good then share the rounds, and their shares change gradually. Rivals
    cannot tell which will come, so the counts do not see each bid only when it is awaited.
    """
    tilts = _tilts(round_number)
    factor = math.exp(1 / math.sqrt(way) - 1 / math.sqrt(tilts + 1 - way))
    if way == 1:  # Enough to try low bids again: no other outcome would show that prices fell.
        factor = max(factor, tilts / 3)
    for unit in range(len(chances)):
        for bid in range(chances.shape[1]):
            chance = chances[unit, bid]
            chances[unit, bid] = factor * chance / (factor * chance + (1 - chance))


@kernel
def _add_round(
    outcomes: Floats,
    beliefs: Floats,
    usual: Floats,
    positions: Floats,
    lags: Floats,
    turns: Floats,
    round_number: int,
    values: Floats,
    tick_cost: float,
    bid: Ints,
    allocation: int,
) -> float:
    """Returns the ticks that the models expected the bid to pay."""
    trust, forecasts = _trust(lags), np.empty((len(lags), len(bid)))
    tracking.track(beliefs, usual, positions, bid, allocation, forecasts)
    tried, gain, expected = counting.make_room(outcomes), 0.0, 0.0
    for unit, ticks in enumerate(bid):
        won = unit < allocation
        forecasts[COUNTS, unit] = counting.counted_chance(
            outcomes, unit, ticks, round_number, tried
        )
        counting.add_outcome(outcomes, unit, ticks, won, round_number)
        gain += won * (values[unit] - tick_cost * ticks)
        for model, weight in enumerate(trust):
            chance = forecasts[model, unit]
            expected += weight * chance * ticks
            lags[model] -= math.log(chance if won else 1 - chance) / len(bid)
    # No model falls so far behind that it cannot catch up soon after a change.
    best, most = min(lags), 2 * math.log(round_number + 1)
    for model in range(len(lags)):
        lags[model] = min(lags[model] - best, most)
    trial.add_gain(turns, _trial_runs(trust, round_number), gain, round_number)
    return expected
