"""`adaptive-bandit`: the best response to whichever model has lately foretold the allocations best.

Five trackers take the prices to move, and the counts take them to be steady. A tracker that
foretells well may still bid badly, so it must also earn more than the counts in a trial.
docs/algorithms.md states the rule.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from paybid.optimized import counting, tracking
from paybid.optimized.adaptive import AdaptiveLearner
from paybid.optimized.compiling import Floats, Ints, inner, kernel
from paybid.optimized.tracking import TRACKERS
from paybid.spec import Bid, Feedback, Settings, Values

COUNTS, BOLD = TRACKERS, TRACKERS + 1  # The ways to bid that follow the trackers' own.
SHARPNESS = 4
FIRST_TRIAL = 300  # A shorter run could not repay a trial.
BOLD_DELAY = 1000
MEMORY = 10  # A trial remembers about MEMORY·√t rounds, and the recent gain about MEMORY rounds.
TRACKERS_TURN, COUNTS_TURN, ANY_ROUND = range(3)  # The rows of a trial.
TURNS, SURPLUS = range(2)  # The columns of a side's row.
GAIN, SQUARE = range(2)  # Those of the last row.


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
        self.trial = np.zeros((3, 2))
        """Each side's turns, and their surplus over the recent gain; that gain, and its square."""
        self._table = np.empty(self.shape)
        self._expected = 0.0

    def _bid_by(self, way: int, values: Values) -> Bid:
        if way < TRACKERS:
            tracking.fill_tracked(self.beliefs, self._positions, way, self._table)
        else:
            margins = self._read(values)[0], self._tick_cost, self.tick
            counting.fill_hoped(self.outcomes, self.rounds + 1, *margins, way == BOLD, self._table)
        return self._respond(self._table, values)

    def _distribution(self, values: Values) -> dict[Bid, float]:
        chances: dict[Bid, float] = defaultdict(float)
        for way, share in enumerate(_shares(self.lags, self.trial, self.rounds + 1).tolist()):
            chances[self._bid_by(way, values)] += share
        return chances

    @staticmethod
    def _meets_tight_states(settings: Settings) -> bool:
        return False

    def _draw(self, values: Values) -> Bid:
        way = _draw_way(self.lags, self.trial, self.rounds + 1, self.random.random())
        return self._bid_by(way, values)

    def _sample(self, values: Values, count: int) -> list[Bid]:
        bids, chances = zip(*self._distribution(values).items(), strict=True)
        return [bids[place] for place in self.random.choice(len(bids), count, p=chances).tolist()]

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        chances = self._distribution(values)
        return [chances.get(bid, 0.0) for bid in bids]

    def _marginals(self, values: Values) -> Floats:
        table = np.zeros(self.shape)
        for bid, chance in self._distribution(values).items():
            table[np.arange(len(bid)), bid] += chance
        return table

    def _chances(self) -> Floats:
        trust = _trust(self.lags)
        counting.fill_counted(self.outcomes, self.rounds + 1, self._table)
        blend: Floats = trust[COUNTS] * self._table
        for tracker in range(TRACKERS):
            tracking.fill_tracked(self.beliefs, self._positions, tracker, self._table)
            blend += trust[tracker] * self._table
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
def _turn(trust: Floats, trial: Floats, round_number: int) -> int:
    """While the trackers lead, the side whose mean surplus plus one standard error is higher."""
    if round_number <= FIRST_TRIAL or trust[COUNTS] >= 0.5:
        return ANY_ROUND
    ours, theirs = trial[COUNTS_TURN, TURNS] + 1, trial[TRACKERS_TURN, TURNS] + 1
    # Not the surpluses' own deviation: that is 0 while a side loses every round, and would keep it.
    deviation = math.sqrt(trial[ANY_ROUND, SQUARE])
    counts = trial[COUNTS_TURN, SURPLUS] / ours + deviation / math.sqrt(ours)
    trackers = trial[TRACKERS_TURN, SURPLUS] / theirs + deviation / math.sqrt(theirs)
    return COUNTS_TURN if counts > trackers else TRACKERS_TURN


@kernel
def _shares(lags: Floats, trial: Floats, round_number: int) -> Floats:
    """The chance of each way to bid."""
    trust, shares = _trust(lags), np.zeros(BOLD + 1)
    shares[BOLD] = math.sqrt(round_number) / (2 * (round_number + BOLD_DELAY))
    counts_only = _turn(trust, trial, round_number) == COUNTS_TURN
    for model, weight in enumerate(trust):
        shares[COUNTS if counts_only else model] += weight * (1 - shares[BOLD])
    return shares


@kernel
def _draw_way(lags: Floats, trial: Floats, round_number: int, uniform: float) -> int:
    shares, way = _shares(lags, trial, round_number), 0
    while way < BOLD and uniform >= shares[way]:
        uniform, way = uniform - shares[way], way + 1
    return way


@kernel
def _add_round(
    outcomes: Floats,
    beliefs: Floats,
    usual: Floats,
    positions: Floats,
    lags: Floats,
    trial: Floats,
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
    _add_to_trial(trial, _turn(trust, trial, round_number), gain, round_number)
    return expected


@inner
def _add_to_trial(trial: Floats, turn: int, gain: float, round_number: int) -> None:
    surplus, fading = gain - trial[ANY_ROUND, GAIN], 1 / (MEMORY * math.sqrt(round_number))
    for side in range(ANY_ROUND):
        trial[side, TURNS] = (1 - fading) * (trial[side, TURNS] + (side == turn))
        trial[side, SURPLUS] = (1 - fading) * (trial[side, SURPLUS] + (side == turn) * surplus)
    trial[ANY_ROUND, GAIN] += surplus / MEMORY
    trial[ANY_ROUND, SQUARE] += fading * (gain**2 - trial[ANY_ROUND, SQUARE])
