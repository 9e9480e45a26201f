"""The competing bids, phase by phase. Rivals see neither the bidder's values nor its bids.

Prices are in the unit of the values, on the grid or off it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np

from paybid.optimized.compiling import Floats, Ints
from paybid.spec import Market, Numeric, exact
from paybid.spec.numbers import refusal, whole
from paybid.spec.settings import PROBABILITY_SLACK
from paybid.spec.validation import listed

MAX_PRICE = 1000  # No value is above 1, so a higher price is in some other unit.
ABSENT = -1  # Pads a round with fewer bids. A rival's zero would differ: it may win a tie.


@dataclass(frozen=True)
class UniformRivals:
    """`count` bids a round (by default the supply), each uniform from `low` to `high`.

    A sine wave of height `swing` moves them all, `cycles` times in the phase.
    """

    low: float
    high: float
    count: int | None = None
    swing: float = 0.0
    cycles: float = 1.0
    share: float = 1.0

    def __post_init__(self) -> None:
        if _price(self.low, "low") > _price(self.high, "high"):
            raise refusal("low", f"at most high, {self.high}", self.low)
        _price(self.swing, "swing")
        _check_positive(self.cycles, "cycles")
        _check_positive(self.share, "share")
        if self.count is not None:
            whole(self.count, "count")

    def width(self, market: Market) -> int:
        return market.supply if self.count is None else self.count

    def draw(self, market: Market, rounds: int, rng: np.random.Generator) -> Floats:
        """Prices in ticks, not yet whole."""
        low, high, swing = (
            float(exact(x) / market.tick) for x in (self.low, self.high, self.swing)
        )
        wave = swing * np.sin(np.linspace(0, math.tau * self.cycles, rounds, endpoint=False))
        return rng.uniform(low, high, (rounds, self.width(market))) + wave[:, None]


@dataclass(frozen=True)
class ListedRivals:
    """Each round is one of the lists in `bids`, drawn by `probabilities` or else uniformly."""

    bids: Sequence[Sequence[Numeric]]
    probabilities: Sequence[float] | None = None
    share: float = 1.0

    def __post_init__(self) -> None:
        vars(self).update(bids=[listed(prices, "bids") for prices in listed(self.bids, "bids")])
        if not self.bids:
            raise refusal("bids", "one list of prices or more", self.bids)
        for row, prices in enumerate(self.bids):
            for place, price in enumerate(prices):
                _price(price, f"bids[{row}][{place}]")
        _check_positive(self.share, "share")
        if self.probabilities is not None:
            given = listed(self.probabilities, "probabilities")
            chances = [exact(chance, "probabilities") for chance in given]
            if len(chances) != len(self.bids):
                raise refusal("probabilities", "one for each list in bids", self.probabilities)
            if min(chances) < 0 or abs(sum(chances, Fraction(-1))) > PROBABILITY_SLACK:
                raise refusal("probabilities", "at least 0, and sum to 1", self.probabilities)
            vars(self).update(probabilities=list(map(float, chances)))

    def width(self, market: Market) -> int:
        return max(map(len, self.bids))

    def draw(self, market: Market, rounds: int, rng: np.random.Generator) -> Floats:
        """Prices in ticks, not yet whole; NaN where a list is short."""
        table = np.full((len(self.bids), self.width(market)), np.nan)
        for row, prices in zip(table, self.bids, strict=True):
            row[: len(prices)] = [exact(price) / market.tick for price in prices]
        return table[rng.choice(len(table), rounds, p=self.probabilities)]


Phase = UniformRivals | ListedRivals


def draw_competing(
    market: Market, phases: Sequence[Phase], horizon: int, rng: np.random.Generator
) -> Ints:
    """A row of competing bids for each round, in whole ticks. Phases last as their `share` says."""
    ends = list(accumulate(exact(phase.share) for phase in phases))
    borders = pairwise([0, *(round(horizon * end / ends[-1]) for end in ends)])
    # Rounding this way changes no outcome: a bid on the grid beats both prices or neither.
    to_grid = np.ceil if market.ties == "win" else np.floor
    competing = np.full((horizon, max(phase.width(market) for phase in phases)), ABSENT)
    for phase, (start, stop) in zip(phases, borders, strict=True):
        ticks = to_grid(phase.draw(market, stop - start, rng))
        competing[start:stop, : ticks.shape[1]] = np.nan_to_num(ticks.clip(min=0), nan=ABSENT)
    return competing


def _price(price: Numeric, field: str) -> Fraction:
    value = exact(price, field)
    if not 0 <= value <= MAX_PRICE:
        raise refusal(field, f"a price from 0 to {MAX_PRICE}, in the unit of the values", price)
    return value


def _check_positive(number: float, field: str) -> None:
    if exact(number, field) <= 0:
        raise refusal(field, "above 0", number)
