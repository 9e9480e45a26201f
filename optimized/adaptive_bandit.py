"""`adaptive-bandit`: Hedge on estimated wins, with no division by the chance of a bid.

A pair's rounds are *pending* until a bid on it, or near it, settles them all with its outcome. A
pair that is bid with chance q waits 1/q rounds on average, so this is importance weighting, with
q averaged over the contexts as they came, and it also suits bids that were chosen elsewhere.
Rounds that wait too long expire as wins, which draws the learner back to the pair.
docs/learners.md states the rule.
"""

import math
from typing import Any

import numpy as np

from paybid.optimized.adaptive import AdaptiveLearner, scores
from paybid.optimized.caps import top_bids
from paybid.optimized.compiling import Floats, Ints, kernel
from paybid.spec import Bid, Feedback, Settings, Values

RATE = 0.6  # A higher rate does worse against seasonal rivals.
EARLY_RATE = 20
FIRST_SQUARES = 0.03
PRIOR_ROUNDS = 3.0
EXPIRY = 0.8
REACH = 2  # A bid speaks for those within about REACH/√t of the whole range.
DOUBT = 0.1  # Keeps every guess away from 0 and 1, where conditioning on it would divide by 0.


class AdaptiveBandit(AdaptiveLearner):
    STATE = (*AdaptiveLearner.STATE, "settled", "pending", "guess", "playable", "squares")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.settled = np.zeros(self.shape)
        """Each pair's wins in its settled rounds."""
        self.pending = np.full(self.shape, PRIOR_ROUNDS)
        self.guess = self.prior.copy()
        """Each pair's recent chance to win, at which its pending rounds count meanwhile."""
        self.playable = np.ones(self.shape)
        """One more than the rounds in which each pair could be bid without overbidding."""
        self.squares = FIRST_SQUARES
        """The sum over the rounds of the mean squared margin of the bid."""

    def _rate(self) -> float:
        return (RATE + EARLY_RATE / math.sqrt(self.rounds + 1)) / math.sqrt(self.squares)

    def _chances(self) -> Floats:
        return self.guess

    def _logits(self, values: Floats, caps: Ints) -> Floats:
        wins = self.settled + self.pending * self.guess
        # Estimates that only a rare context can test are noisier, so it trusts them less.
        rarity = _mean_rarity(self.playable, caps, self.rounds + 1)
        return scores(wins, values, self._tick_cost, self._rate() / math.sqrt(rarity))

    def _take_in(self, values: Values, bid: Bid, feedback: Feedback) -> int:
        ticks = np.array(bid, np.int64)
        floats, caps = self._read(values)
        margins = floats - self._tick_cost * ticks
        self.squares += float(margins @ margins) / len(bid)
        tables = self.settled, self.pending, self.guess, self.playable, self.prior
        _settle(*tables, caps, ticks, feedback, self.rounds + 1)
        return int(feedback)


def from_version_1(learner: AdaptiveBandit, state: dict[str, Any]) -> None:
    for name in "settled", "pending", "guess", "playable", "squares":
        setattr(learner, name, state[name])


@kernel
def _mean_rarity(playable: Floats, caps: Ints, round_number: int) -> float:
    """One over the share of rounds in which a pair was playable, averaged over those that are."""
    rarities, pairs = 0.0, 0
    for unit, top in enumerate(top_bids(caps)):
        pairs += top + 1
        for bid in range(top + 1):
            rarities += round_number / playable[unit, bid]
    return rarities / pairs


@kernel
def _settle(
    settled: Floats,
    pending: Floats,
    guess: Floats,
    playable: Floats,
    prior: Floats,
    caps: Ints,
    played: Ints,
    allocation: int,
    round_number: int,
) -> None:
    bids = guess.shape[1]
    step, doubt = 1 / math.sqrt(round_number + 1), DOUBT / (round_number + 1)
    nearness = np.exp(np.arange(bids) / (-REACH * (bids - 1) / math.sqrt(round_number)))
    for unit, top in enumerate(top_bids(caps)):
        won = unit < allocation
        # The last winning bid would win each earlier unit too, and the first losing bid would
        # lose each later one.
        known = played[allocation - 1] if won else played[allocation]
        at_known = guess[unit, known]
        for bid in range(bids):
            before, at_best = guess[unit, bid], 1.0
            if won:
                outcome = 1.0 if bid >= known else before / at_known
            elif bid <= known:
                outcome = at_best = 0.0
            else:
                outcome = (before - at_known) / (1 - at_known)
            waiting = pending[unit, bid] + 1
            answered = waiting * nearness[abs(bid - played[unit])]
            expired = 0.0
            if bid <= top:
                expired = (waiting - answered) * EXPIRY / math.sqrt(bids * playable[unit, bid])
                playable[unit, bid] += 1
            settled[unit, bid] += answered * outcome + expired * at_best
            pending[unit, bid] = waiting - answered - expired
            guess[unit, bid] += step * (outcome - before) + doubt * (prior[unit, bid] - before)
