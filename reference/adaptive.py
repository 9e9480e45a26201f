"""What the adaptive learners share: the best response, advice, and the budget rule.

They are not in the paper. Unlike its learners, they price every past round at the coming round's λ.
docs/algorithms.md states the rules.
"""

from abc import abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from paybid.reference.auction import strategies
from paybid.reference.budget import Pacer
from paybid.reference.learner import NaiveLearner
from paybid.reference.precision import mp, real
from paybid.spec import (
    Advice,
    Bid,
    Budget,
    Context,
    Market,
    Settings,
    Values,
    exact,
    formulas,
)
from paybid.spec.numbers import Number
from paybid.spec.validation import check_within_budget

Pair = tuple[int, int]
"""A unit, counted from 0, and a bid on it."""

Table = Mapping[Pair, Number]

# Gains are rounded to this, so that bids which are equally good tie in floats too.
GRAIN = 2.0**-40


class EvenPacer(Pacer):
    """Steers λ towards spending evenly what is left, and stops only below one tick."""

    def __init__(self, market: Market, budget: Budget | None) -> None:
        super().__init__(market, budget)
        self.tick, self.horizon = market.tick, budget.horizon if budget else 0
        self.spent = Fraction(0)
        if self.dual_cap and not self.stopped:
            self.dual = max(mp.sqrt(real(self.dual_cap)) / 2 - real(market.alpha), real(0))

    @property
    def stopped(self) -> bool:
        return self.remaining is not None and self.remaining < self.tick

    def charge(self, paid: Fraction) -> None:
        if self.remaining is not None:
            self.remaining -= paid
            self.spent += paid

    def steer(self, paid: Fraction, expected: Number, round_number: int) -> None:
        if self.remaining is not None and self.dual_cap and not self.stopped:
            left = self.remaining // self.tick * self.tick
            to_come = max(self.horizon - round_number, 1)
            aim = real(min(left / to_come, Fraction(self.demand)))
            purse = min(self.spent, left)
            trust = real(purse / (purse + 3 * self.demand))
            payment = trust * real(paid) + (1 - trust) * expected
            step = (payment / aim - 1) / (4 * real(min(round_number, to_come)) ** 0.75)
            moved = (1 + self.dual) * mp.exp(min(step, real("0.5"))) - 1
            self.dual = min(max(moved, real(0)), real(self.dual_cap))


class AdaptiveLearner(NaiveLearner):
    pacer: EvenPacer

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pacer = EvenPacer(self.market, settings.budget)
        self.pairs = list(product(range(self.market.demand), range(self.market.top_bid + 1)))

    @abstractmethod
    def chances(self) -> Table:
        """The estimated chance that each pair wins in the coming round."""

    @abstractmethod
    def expected_payment(self, values: Context, bid: Bid) -> Number:
        """In ticks, for the round that was just taken in."""

    def margins(self, values: Context, bid: Bid) -> list[Number]:
        """What each unit earns if it wins, with α+λ in the place of α."""
        tick, weight = real(self.market.tick), real(self.market.alpha) + self.dual
        units = zip(values, bid, strict=True)
        return [formulas.utility(real(value), ticks * tick, weight) for value, ticks in units]

    def gains(self, values: Context, bid: Bid, wins: Table) -> list[Number]:
        units = zip(enumerate(bid), self.margins(values, bid), strict=True)
        return [margin * wins[pair] for pair, margin in units]

    def affords(self, bid: Bid) -> bool:
        return self.remaining is None or sum(bid) * self.market.tick <= self.remaining

    def allowed(self, values: Context) -> list[Bid]:
        """The bids that neither overbid nor could cost more than is left."""
        return [bid for bid in strategies(self.market, values) if self.affords(bid)]

    def respond(self, chances: Table, values: Context) -> Bid:
        """The allowed bid with the highest expected gain; of several, the lowest."""

        def grains(bid: Bid) -> Number:
            return sum(mp.nint(gain / GRAIN) for gain in self.gains(values, bid, chances))

        return max(sorted(self.allowed(values)), key=grains)

    def pace(self, payment: Fraction) -> None:
        values, bid, _ = self._learned[-1]
        self.pacer.charge(payment)
        expected = self.expected_payment(tuple(map(exact, values)), bid) * real(self.market.tick)
        self.pacer.steer(payment, expected, self.rounds + 1)

    def _advise(self, values: Values) -> Advice:
        context, table = tuple(map(exact, values)), self.chances()
        bid = self.respond(table, context)
        chances = tuple(float(table[pair]) for pair in enumerate(bid))
        utilities = tuple(
            chance * float(formulas.utility(value, ticks * self.market.tick, self.market.alpha))
            for chance, value, ticks in zip(chances, context, bid, strict=True)
        )
        return Advice(bid, chances, utilities)

    def _check_affordable(self, bid: Bid) -> None:
        check_within_budget(self.market, bid, self.remaining)
