"""Ways to bend a new reference learner, for the known mistakes."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from paybid.reference.auction import allocate
from paybid.reference.hedge import Distribution, RoundLoss
from paybid.reference.learners import edges_of, marginals
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, formulas
from paybid.spec.numbers import Number

Bend = Callable[[Any], None]


def _rate(learner: Any, round_number: int) -> Number:
    eta = real(learner.settings.eta)
    return eta / mp.sqrt(round_number) if learner.settings.decay == "sqrt" else eta


def own_rate(learner: Any) -> Number:
    return _rate(learner, learner.rounds + 1)


def next_rate(learner: Any) -> Number:
    return _rate(learner, learner.rounds + 2)


def rate_of_round(used: Callable[[int], int]) -> Bend:
    def bend(learner: Any) -> None:
        learner.rate = lambda: _rate(learner, used(learner.rounds + 1))

    return bend


def scaled_losses(factor: Callable[[Any], Number], *, rate_applied: bool = False) -> Bend:
    def bend(learner: Any) -> None:
        right = learner.round_loss

        def round_loss(*played: Any) -> RoundLoss:
            loss, scale = right(*played), real(factor(learner))
            return lambda values, bid: scale * loss(values, bid)

        learner.round_loss = round_loss
        if rate_applied:
            learner.rate = lambda: 1

    return bend


def own_context_only(learner: Any) -> None:
    right = learner.round_loss

    def round_loss(seen: Context, *rest: Any) -> RoundLoss:
        loss = right(seen, *rest)
        return lambda values, bid: loss(values, bid) * (values == seen)

    learner.round_loss = round_loss


def plain_exp(learner: Any) -> None:
    """Where every weight underflows, it falls back on the uniform distribution."""

    def law(values: Context) -> Distribution:
        losses = learner.total_losses(values)
        weights = {bid: math.exp(-learner.rate() * loss) for bid, loss in losses.items()}
        total = sum(weights.values())
        return {
            bid: weight / total if total else 1 / len(weights) for bid, weight in weights.items()
        }

    learner.law = law


def chance_in_one_context(learner: Any) -> None:
    right = learner.round_loss

    def round_loss(values: Context, *rest: Any) -> Any:
        learner.chances = lambda bid: marginals(learner.law(values), edges_of, bid)
        return right(values, *rest)

    learner.round_loss = round_loss


def always_playable(learner: Any) -> None:
    class EveryRound(Counter[Any]):
        def __getitem__(self, pair: Any) -> Any:
            return learner.rounds

    learner.playable_rounds = EveryRound()


def chance_without_exploration(learner: Any) -> None:
    right, settings = learner.round_loss, learner.settings

    def round_loss(*played: Any) -> Any:
        learner.settings = replace(settings, delta=Fraction(0))
        loss = right(*played)
        learner.settings = settings
        return loss

    learner.round_loss = round_loss


def dual_rule(
    *, cap: bool = True, floor: bool = True, step: Callable[[int], float] = lambda t: t**-0.5
) -> Bend:
    """`step` stands in for the 1/√t of ζ_t."""

    def bend(learner: Any) -> None:
        pacer, right = learner.pacer, learner.pace

        def pace(payment: Fraction) -> None:
            before = pacer.dual
            right(payment)
            if pacer.dual_cap:
                rho = real(pacer.rho)
                rate = formulas.dual_rate(rho, pacer.demand, 1) * step(learner.rounds + 1)
                moved = formulas.dual_step(before, rate, real(payment), rho, pacer.demand)
                pacer.dual = min(max(moved, 0 if floor else -mp.inf), 1 / rho if cap else mp.inf)

        learner.pace = pace

    return bend


def dual_updated_first(learner: Any) -> None:
    right, pace, market = learner.round_loss, learner.pace, learner.market

    def round_loss(values: Context, bid: Bid, feedback: Feedback) -> Any:
        won = feedback if isinstance(feedback, int) else allocate(market, bid, feedback)
        pace(sum(bid[:won]) * market.tick)
        return right(values, bid, feedback)

    learner.round_loss, learner.pace = round_loss, lambda payment: None


def stops_when(rule: Callable[[Fraction, int], bool]) -> Bend:
    def bend(learner: Any) -> None:
        class Pacer(type(learner.pacer)):  # type: ignore[misc]
            @property
            def stopped(self) -> bool:
                return self.remaining is not None and rule(self.remaining, self.demand)

        learner.pacer = Pacer(learner.market, learner.settings.budget)

    return bend
