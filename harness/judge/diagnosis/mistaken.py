"""A variant of the reference that makes one mistake."""

import math
from abc import ABCMeta
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Unpack

from paybid import optimized, reference
from paybid.reference.auction import all_bids, allocate, prices
from paybid.reference.hedge import ListedLearner
from paybid.reference.learner import Distribution
from paybid.reference.learners import BanditUnknown, edges_of, marginals, pairs_of
from paybid.reference.precision import mp, real
from paybid.spec import (
    BestBid,
    Bid,
    Context,
    Feedback,
    Market,
    Options,
    Outcome,
    Values,
    exact,
    formulas,
)
from paybid.spec.numbers import Number
from paybid.spec.validation import exact_values


def no_overbidding(market: Market, values: Context, bid: Bid) -> bool:
    return all(formulas.no_overbidding(values, prices(market, bid)))


class Bent(ListedLearner):
    """Mixed into a reference learner, which then follows the hooks of its `mistake`."""

    mistake: ClassVar["Mistake"]

    @property
    def stopped(self) -> bool:
        return self.remaining is not None and self.mistake.stops(self.remaining, self.market.demand)

    def rate_in(self, round_number: int) -> Number:
        return real(self.settings.eta) / mp.sqrt(round_number) ** (self.settings.decay == "sqrt")

    def rate(self) -> Number:
        return self.mistake.rate(self, self.rounds + 1)

    def total_losses(self, values: Context) -> dict[Bid, Number]:
        allowed = set(self.mistake.strategies(self.market, values))
        return {bid: loss for bid, loss in super().total_losses(values).items() if bid in allowed}

    def pace(self, payment: Fraction) -> None:
        pacer, before = self.pacer, self.dual
        super().pace(payment)
        if pacer.dual_cap:
            rho = real(pacer.rho)
            rate = formulas.dual_rate(rho, pacer.demand, 1) * self.mistake.step(self.rounds + 1)
            moved = formulas.dual_step(before, rate, real(payment), rho, pacer.demand)
            pacer.dual = self.mistake.project(moved, 1 / rho)

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        seen = self.seen = tuple(map(exact, values))
        if self._sees_competing:
            feedback = self.mistake.rivals(self.market, feedback)
        super()._learn(values, bid, feedback)
        loss, scale = self.history[-1], real(self.mistake.scale(self, self.rounds + 1))
        teaches = self.mistake.teaches
        self.history[-1] = lambda other, bid: scale * teaches(seen, other) * loss(other, bid)


class PlainExp(Bent):
    """Where every weight underflows, it falls back on the uniform distribution."""

    def mixed_strategy(self, values: Context) -> Distribution:
        losses = self.total_losses(values)
        weights = {bid: math.exp(-self.rate() * loss) for bid, loss in losses.items()}
        total = sum(weights.values())
        return {bid: each / total if total else 1 / len(weights) for bid, each in weights.items()}


class ChanceInOneContext(Bent):
    def chances(self, bid: Bid) -> list[Number]:
        return marginals(self.mixed_strategy(self.seen), edges_of, bid)


class AlwaysPlayable(Bent):
    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        if isinstance(self, BanditUnknown):
            for pair in pairs_of(bid):
                self.playable_rounds[pair] = self.rounds
        super()._learn(values, bid, feedback)


class ChanceWithoutExploration(Bent):
    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        settings, self.settings = self.settings, replace(self.settings, delta=Fraction(0))
        super()._learn(values, bid, feedback)
        self.settings = settings


class DualUpdatedFirst(Bent):
    def pace(self, payment: Fraction) -> None:
        """`_learn` has done it already."""

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        won = allocate(self.market, bid, feedback) if self._sees_competing else feedback
        super().pace(sum(bid[:won]) * self.market.tick)
        super()._learn(values, bid, feedback)


@dataclass(frozen=True)
class Mistake:
    """It has the interface of `paybid.reference`. Each hook's default is what is right."""

    id: str
    says: str
    shown_by: tuple[str, ...]
    """The checks whose cases expose it, for the vectors."""
    market: Callable[[Market], Market] = lambda market: market
    allows: Callable[[Market, Context, Bid], bool] = no_overbidding
    pays: Callable[[Bid, int], int] = lambda bid, won: sum(bid[:won])
    rivals: Callable[[Market, Sequence[int]], Sequence[int]] = lambda market, competing: competing
    counted: Callable[[int], int] | None = None
    algorithm: Callable[[str], str] = lambda name: name
    learner: ABCMeta = Bent
    rate: Callable[[Bent, int], Number] = Bent.rate_in
    scale: Callable[[Bent, int], Number] = lambda learner, t: 1  # Of round t's losses.
    teaches: Callable[[Context, Context], bool] = lambda seen, other: True
    step: Callable[[int], float] = lambda t: t**-0.5  # The 1/√t of ζ_t.
    project: Callable[[Number, Number], Number] = lambda dual, cap: min(max(dual, 0), cap)
    stops: Callable[[Fraction, int], bool] = lambda left, demand: left < demand

    def strategies(self, market: Market, values: Context) -> Sequence[Bid]:
        if self.allows is no_overbidding:
            return reference.strategies(market, values)
        return [bid for bid in all_bids(market) if not any(bid) or self.allows(market, values, bid)]

    def clear(self, market: Market, values: Values, bid: Bid, competing: Sequence[int]) -> Outcome:
        market = self.market(market)
        won, _, value, _ = reference.clear(market, values, bid, self.rivals(market, competing))
        paid = self.pays(bid, won)
        return Outcome(won, paid, value, formulas.utility(value, paid * market.tick, market.alpha))

    def count_strategies(self, market: Market, values: Values) -> int:
        if self.counted:
            return self.counted(optimized.count_strategies(market, values))
        return len(self.strategies(market, exact_values(market, values)))

    def best_bid(self, market: Market, values: Values, history: Sequence[Bid]) -> BestBid:
        totals = {
            bid: sum((self.clear(market, values, bid, row).utility for row in history), Fraction(0))
            for bid in self.strategies(market, exact_values(market, values))
        }
        return BestBid(*max(totals.items(), key=lambda pair: pair[1]))

    def make_learner(self, market: Market, algorithm: str, **options: Unpack[Options]) -> Bent:
        right = reference.make_learner(self.market(market), self.algorithm(algorithm), **options)
        bent: type[Bent] = type(self.id, (self.learner, type(right)), {"mistake": self})
        return bent(right.settings)
