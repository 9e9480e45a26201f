"""`adaptive-bandit` by explicit sums over the strategies. docs/learners.md states the rule."""

from paybid.reference.adaptive import AdaptiveLearner, Pair, Table
from paybid.reference.hedge import RoundLoss, hedge
from paybid.reference.learner import Distribution
from paybid.reference.learners import playable_pairs
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Settings
from paybid.spec.numbers import Number


class AdaptiveBandit(AdaptiveLearner):
    """A pair's rounds are pending until a bid on it, or near it, settles them, or they expire."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pending: dict[Pair, Number] = dict.fromkeys(self.prior, real(3))
        self.guess = dict(self.prior)
        self.playable = dict.fromkeys(self.prior, 1)  # One more than the rounds in which it was.
        self.squares = real("0.03")

    def playable_pairs(self, values: Context) -> list[Pair]:
        pairs = playable_pairs(self.market, values)
        return [(unit, ticks) for unit, ticks in pairs if self.affords((ticks,) * (unit + 1))]

    def chances(self) -> Table:
        return self.guess

    def rate(self) -> Number:
        return (real("0.6") + 20 / mp.sqrt(self.rounds + 1)) / mp.sqrt(self.squares)

    def law(self, values: Context) -> Distribution:
        """The rate is lower in a context whose pairs are seldom playable."""
        pairs = self.playable_pairs(values)
        rarity = mp.fsum(real(self.rounds + 1) / self.playable[pair] for pair in pairs) / len(pairs)
        return hedge(self.total_losses(values), self.rate() / mp.sqrt(rarity))

    def opening_loss(self, values: Context, bid: Bid) -> Number:
        """The history holds the settled wins. The pending rounds count at the guess."""
        guessed = {pair: self.pending[pair] * self.guess[pair] for pair in enumerate(bid)}
        return self.loss(values, bid, guessed)

    def outcome(self, unit: int, ticks: int, played: Bid, allocation: int) -> Number:
        """The chance that this pair won, given the allocation, if the guess is the true law."""
        guess = self.guess
        if unit < allocation:
            last_winner = played[allocation - 1]
            return guess[unit, min(ticks, last_winner)] / guess[unit, last_winner]
        first_loser = played[allocation]
        above = guess[unit, max(ticks, first_loser)] - guess[unit, first_loser]
        return above / (1 - guess[unit, first_loser])

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        t, top = self.rounds + 1, self.market.top_bid
        outcomes = {pair: self.outcome(*pair, bid, feedback) for pair in self.prior}
        playable = self.playable_pairs(values)
        settled: dict[Pair, Number] = {}
        for pair, outcome in outcomes.items():
            unit, ticks = pair
            waiting = self.pending[pair] + 1
            answered = waiting * mp.exp(-abs(ticks - bid[unit]) * mp.sqrt(t) / (2 * top))
            expiry = real("0.8") / mp.sqrt((top + 1) * self.playable[pair])
            expired = (waiting - answered) * expiry if pair in playable else 0
            self.playable[pair] += pair in playable
            surely_lost = unit >= feedback and ticks <= bid[feedback]
            settled[pair] = answered * outcome + (0 if surely_lost else expired)
            self.pending[pair] = waiting - answered - expired
            guess = self.guess[pair]
            learned = (outcome - guess) / mp.sqrt(t + 1)
            doubted = (self.prior[pair] - guess) / (10 * (t + 1))
            self.guess[pair] = guess + learned + doubted
        self.squares += mp.fsum(margin**2 for margin in self.margins(values, bid)) / len(bid)
        return lambda context, other: self.loss(context, other, settled)
