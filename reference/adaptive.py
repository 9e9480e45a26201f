"""The adaptive learners by explicit sums over the strategies. docs/learners.md states the rules.

They are not in the paper. Unlike its learners, they price every past round at the coming round's λ.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from paybid.reference.auction import allocate, strategies
from paybid.reference.budget import Pacer
from paybid.reference.hedge import ListedLearner, RoundLoss, hedge
from paybid.reference.learner import Distribution
from paybid.reference.learners import playable_pairs
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Budget, Context, Feedback, Market, Settings, formulas
from paybid.spec.numbers import Number
from paybid.spec.rates import bid_vector_count

Pair = tuple[int, int]
"""A unit, counted from 0, and a bid on it."""

LEAST_MARGIN = 2.0**-40


class EvenPacer(Pacer):
    """AdaGrad on ln(1+λ), towards spending evenly what is left above the stop."""

    def __init__(self, market: Market, budget: Budget | None) -> None:
        super().__init__(market, budget)
        self.horizon = budget.horizon if budget else 0
        self.squares = (self.rho * self.demand) ** 2

    def pay(self, payment: Fraction, round_number: int) -> None:
        if self.remaining is None:
            return
        self.remaining -= payment
        if self.dual_cap:
            pace = (self.remaining - self.demand) / max(self.horizon - round_number, 1)
            excess = real(payment - min(max(pace, Fraction(0)), Fraction(self.demand)))
            self.squares = real(self.squares) + excess**2
            moved = (1 + self.dual) * mp.exp(excess / (2 * mp.sqrt(self.squares))) - 1
            self.dual = min(max(moved, 0), real(self.dual_cap))


class AdaptiveLearner(ListedLearner):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pacer = EvenPacer(self.market, settings.budget)
        top = self.market.top_bid
        pairs = product(range(self.market.demand), range(top + 1))
        self.prior = {(unit, ticks): real(Fraction(ticks + 1, top + 2)) for unit, ticks in pairs}

    def margins(self, values: Context, bid: Bid) -> list[Number]:
        """What each unit earns if it wins, with α+λ in the place of α."""
        tick, weight = real(self.market.tick), real(self.market.alpha) + self.dual
        units = zip(values, bid, strict=True)
        return [formulas.utility(real(value), ticks * tick, weight) for value, ticks in units]

    def earns(self, values: Context, bid: Bid) -> bool:
        """Whether each positive bid has a margin. If not, a lower bid is always as good."""
        units = zip(bid, self.margins(values, bid), strict=True)
        return all(ticks == 0 or margin > LEAST_MARGIN for ticks, margin in units)

    def loss(self, values: Context, bid: Bid, wins: Mapping[Pair, Number]) -> Number:
        units = zip(enumerate(bid), self.margins(values, bid), strict=True)
        return -sum(margin * wins[pair] for pair, margin in units)

    def opening_loss(self, values: Context, bid: Bid) -> Number:
        """What is charged beside the rounds in the history: one round of the prior."""
        return self.loss(values, bid, self.prior)

    def total_losses(self, values: Context) -> dict[Bid, Number]:
        """Summed anew each time, because λ moves."""
        return {
            bid: self.opening_loss(values, bid) + sum(loss(values, bid) for loss in self.history)
            for bid in strategies(self.market, values)
            if self.earns(values, bid)
        }


class AdaptiveFull(AdaptiveLearner):
    """Hedge at AdaHedge's rate, over a caution that grows from 1 to 16."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.gap = real("0.01") * self.market.demand

    def rate(self) -> Number:
        caution = min(1 + mp.sqrt(self.rounds + 1) / 30, 16)
        return mp.log(bid_vector_count(self.market)) / (caution * self.gap)

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        demand = self.market.demand
        won = {
            (unit, ticks): int(unit < allocate(self.market, (ticks,) * demand, feedback))
            for unit, ticks in self.prior
        }

        def loss(context: Context, other: Bid) -> Number:
            return self.loss(context, other, won)

        drawn = [(chance, loss(values, other)) for other, chance in self.law(values).items()]

        def mix_loss(rate: Number) -> Number:
            """The mean loss as `rate` nears 0; less for a positive rate, more for a negative."""
            return -mp.log(mp.fsum(chance * mp.exp(-rate * each) for chance, each in drawn)) / rate

        self.gap += mix_loss(-self.rate() / 8) - mix_loss(self.rate())
        return loss


class AdaptiveBandit(AdaptiveLearner):
    """A pair's rounds are pending until a bid on it, or near it, settles them, or they expire."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pending: dict[Pair, Number] = dict.fromkeys(self.prior, real(3))
        self.guess = dict(self.prior)
        self.playable = dict.fromkeys(self.prior, 1)  # One more than the rounds in which it was.
        self.squares = real("0.03")

    def rate(self) -> Number:
        return (real("0.6") + 20 / mp.sqrt(self.rounds + 1)) / mp.sqrt(self.squares)

    def law(self, values: Context) -> Distribution:
        """The rate is lower in a context whose pairs are seldom playable."""
        pairs = playable_pairs(self.market, values)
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
        playable = playable_pairs(self.market, values)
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
