"""A bidder's test case: the terms of a run, and what its rounds are drawn from."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Annotated, NamedTuple

from msgspec import Meta

from paybid import spec
from paybid.harness.judge.cases.inputs import ONE
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.protocol import Market, Message, Positive, Ticks, Values, Whole
from paybid.spec import InvalidInput, exact, formulas
from paybid.spec.validation import check_values


class Stretch(Message, frozen=True, forbid_unknown_fields=True):
    """Each of its rounds draws one of `values` and one of `competing`, independently."""

    rounds: Positive
    values: Annotated[tuple[Values, ...], Meta(min_length=1)]
    competing: Annotated[tuple[Ticks, ...], Meta(min_length=1)]
    leave: Whole | None = None
    """If given, the rivals adapt, to drain the budget until so many ticks are left."""


class Run(Message, frozen=True, forbid_unknown_fields=True):
    market: Market
    horizon: Positive
    seed: protocol.Seed
    stretches: Annotated[tuple[Stretch, ...], Meta(min_length=1)]
    rho: Annotated[float, Meta(ge=0)] | None = None

    @property
    def budget(self) -> spec.Budget | None:
        """Over the whole horizon, though the stretches may end sooner."""
        return None if self.rho is None else spec.Budget(self.rho, self.horizon)

    @property
    def total_budget(self) -> Fraction:
        return Fraction(
            formulas.total_budget(exact(self.rho or 0), self.market.demand, self.horizon)
        )

    @property
    def rounds(self) -> int:
        return sum(stretch.rounds for stretch in self.stretches)

    def validate(self) -> None:
        market = self.market.exact()
        if self.rounds > self.horizon:
            raise InvalidInput(f"{self.rounds} rounds do not fit a horizon of {self.horizon}")
        for stretch in self.stretches:
            if stretch.leave is not None and self.rho is None:
                raise InvalidInput("leave needs a budget: give rho")
            for values in stretch.values:
                check_values(market, values)

    def draws(self) -> Iterator[tuple[Values, Ticks, int | None]]:
        """Each round's values, competing bids and `leave`."""
        for place, stretch in enumerate(self.stretches):
            # Only `random()` is promised to give the same numbers in every Python.
            draw = Random(f"{self.seed} {place}").random
            values, books = stretch.values, stretch.competing
            for _ in range(stretch.rounds):
                yield (
                    values[int(draw() * len(values))],
                    books[int(draw() * len(books))],
                    stretch.leave,
                )

    def contexts(self) -> tuple[protocol.KnownContext, ...]:
        """The distribution of the values, in whole millionths."""
        shares: Counter[Values] = Counter()
        for stretch in self.stretches:
            for values in stretch.values:
                shares[values] += max(1, ONE * stretch.rounds // self.rounds // len(stretch.values))
        shares[shares.most_common(1)[0][0]] += ONE - shares.total()
        return tuple(protocol.KnownContext(values, share / ONE) for values, share in shares.items())


class Round(NamedTuple):
    """One round as it was played. `left` is the budget before it, in ticks."""

    values: Values
    bid: Ticks
    competing: Ticks
    allocation: int
    left: int | None


def rho_for(total: float, market: Market, horizon: int) -> float:
    """The largest ρ in whole millionths whose budget is at most `total`."""
    return round(total * ONE) // (market.demand * horizon) / ONE
