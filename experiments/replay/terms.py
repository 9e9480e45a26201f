"""From prices and quantities to the paper's model, and back, without rounding.

A lot is the paper's unit, and the highest value is its 1. A seller is a buyer of `cap` − price.
Rivals stay off the grid: all that the model needs of them is the least bid that wins each lot.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context, Decimal, Inexact, InvalidOperation, localcontext
from itertools import accumulate

from paybid.spec import InvalidInput
from paybid.spec.numbers import in_unit_interval, one_of, refusal

EXACT = Context(prec=1000, traps=[Inexact, InvalidOperation])
RESIDUE = Decimal("1e-12")
"""A relative difference this small comes from the arithmetic of whatever wrote the table."""

Offer = tuple[Decimal, Decimal]
"""A bid's price and quantity."""


@dataclass(frozen=True)
class Terms:
    """How the user bids, in the table's units. A `cap` makes the user a seller."""

    lot: Decimal
    step: Decimal
    ties: str = "lose"
    cap: Decimal | None = None
    budget: Decimal | None = None
    alpha: Decimal | None = None
    shade: Decimal = Decimal("0.2")

    def __post_init__(self) -> None:
        for option, number in (("--lot", self.lot), ("--step", self.step)):
            if number <= 0:
                raise refusal(option, "above 0", str(number))
        one_of(self.ties, "--ties", ("win", "lose"))
        in_unit_interval(str(self.shade), "--shade")
        in_unit_interval(str(self.alpha or 0), "--alpha")
        if (self.budget or 0) < 0:
            raise refusal("--budget", "at least 0", str(self.budget))
        if self.sells and (self.budget is not None or self.alpha is not None):
            raise InvalidInput("--budget and --alpha are for buyers only: a seller pays nothing")

    @property
    def sells(self) -> bool:
        return self.cap is not None

    def mirror(self, price: Decimal) -> Decimal:
        """A price as a buyer would see it. Mirroring twice gives the price back."""
        return price if self.cap is None else EXACT.subtract(self.cap, price)

    def price(self, ticks: int) -> Decimal:
        return self.mirror(EXACT.multiply(self.step, ticks))

    def ticks_to_beat(self, price: Decimal) -> int:
        """Our least bid that ranks ahead of a rival's price."""
        seen = self.mirror(price)
        if seen < 0:
            return 0
        ticks, rest = EXACT.divmod(seen, self.step)
        return int(ticks) + (rest > 0 or self.ties == "lose")


class Book:
    """One auction's bids, best price first."""

    def __init__(self, offers: Iterable[Offer], supply: Decimal, terms: Terms) -> None:
        self.supply, self.terms = supply, terms
        self.offers = sorted((offer for offer in offers if offer[1]), reverse=not terms.sells)
        with localcontext(EXACT):
            self.least_supply, self.most_supply = supply * (1 - RESIDUE), supply * (1 + RESIDUE)
            self.depth = list(accumulate(quantity for _, quantity in self.offers))

    def threshold(self, quantity: Decimal) -> int | None:
        """The least bid, in ticks, that leaves room for `quantity`; `None` if no bid does."""
        room = EXACT.subtract(self.most_supply, quantity)
        if room < 0:
            return None
        served = bisect_right(self.depth, room)
        return self.terms.ticks_to_beat(self.offers[served][0]) if served < len(self.offers) else 0

    def thresholds(self, lots: int, never: int) -> list[int]:
        """β of Eq. (3): lot j wins whole if j lots fit beside the rivals who are ahead of it."""
        each = (self.threshold(EXACT.multiply(self.terms.lot, j)) for j in range(1, lots + 1))
        return [never if ticks is None else min(ticks, never) for ticks in each]

    @property
    def marginal_price(self) -> Decimal | None:
        """The worst price that gets anything, if any does."""
        if not self.offers or not self.supply:
            return None
        last = bisect_left(self.depth, self.least_supply)
        return self.offers[min(last, len(self.offers) - 1)][0]


def unexplained(awards: list[tuple[Offer, Decimal]], supply: Decimal, terms: Terms) -> int:
    """The bids better than the margin and not filled, or worse than it and not refused."""
    margin = Book((offer for offer, _ in awards), supply, terms).marginal_price
    return sum(
        got != (quantity if margin is not None and (price < margin) == terms.sells else 0)
        for (price, quantity), got in awards
        if price != margin
    )
