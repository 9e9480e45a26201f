"""From rivals' prices and quantities to the least bid that wins each lot, without rounding.

A seller is a buyer of `cap` − price. Our bids are whole steps; rivals keep their own prices.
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

    def price(self, steps: int) -> Decimal:
        return self.mirror(EXACT.multiply(self.step, steps))

    def steps_to_beat(self, price: Decimal) -> int:
        """Our least bid that ranks ahead of a rival's price."""
        return self.steps_to_reach(price, strictly=self.ties == "lose")

    def steps_to_reach(self, price: Decimal, *, strictly: bool = False) -> int:
        seen = self.mirror(price)
        if seen < 0:
            return 0
        steps, rest = EXACT.divmod(seen, self.step)
        return int(steps) + (rest > 0 or strictly)


class Book:
    """One auction's bids that meet the reserve price, best price first."""

    def __init__(
        self, offers: Iterable[Offer], supply: Decimal, terms: Terms, reserve: Decimal | None = None
    ) -> None:
        self.supply, self.terms, self.reserve = supply, terms, reserve
        self.least_bid = 0 if reserve is None else terms.steps_to_reach(reserve)
        valid = (offer for offer in offers if offer[1] and self._allows(offer[0]))
        self.offers = sorted(valid, reverse=not terms.sells)
        with localcontext(EXACT):
            self.least_supply, self.most_supply = supply * (1 - RESIDUE), supply * (1 + RESIDUE)
            self.depth = list(accumulate(quantity for _, quantity in self.offers))

    def _allows(self, price: Decimal) -> bool:
        return self.reserve is None or self.terms.mirror(price) >= self.terms.mirror(self.reserve)

    def threshold(self, quantity: Decimal) -> int | None:
        """The least bid, in steps, that leaves room for `quantity`; `None` if no bid does."""
        room = EXACT.subtract(self.most_supply, quantity)
        if room < 0:
            return None
        served = bisect_right(self.depth, room)
        if served == len(self.offers):
            return self.least_bid
        return self.terms.steps_to_beat(self.offers[served][0])

    def left_at(self, price: Decimal) -> Decimal:
        """The supply that the rivals ahead of our `price` leave, which may be negative."""
        if not self._allows(price):
            return Decimal(0)
        find, mirror = bisect_left if self.terms.ties == "win" else bisect_right, self.terms.mirror
        ahead = find(self.offers, -mirror(price), key=lambda offer: -mirror(offer[0]))
        return EXACT.subtract(self.supply, self.depth[ahead - 1]) if ahead else self.supply

    def thresholds(self, lots: int, never: int) -> list[int]:
        """β of Eq. (3): lot j wins whole if j lots fit beside the rivals who are ahead of it."""
        each = (self.threshold(EXACT.multiply(self.terms.lot, j)) for j in range(1, lots + 1))
        return [never if steps is None else min(steps, never) for steps in each]

    @property
    def marginal_price(self) -> Decimal | None:
        """The worst price that gets anything, if any does."""
        if not self.offers or not self.supply:
            return None
        last = bisect_left(self.depth, self.least_supply)
        return self.offers[min(last, len(self.offers) - 1)][0]


def unexplained(
    awards: list[tuple[Offer, Decimal]], supply: Decimal, terms: Terms, reserve: Decimal | None
) -> int:
    """The bids better than the margin and not filled, or worse than it and not refused."""
    margin = Book((offer for offer, _ in awards), supply, terms, reserve).marginal_price
    return sum(
        got != (quantity if margin is not None and (price < margin) == terms.sells else 0)
        for (price, quantity), got in awards
        if price != margin
    )
