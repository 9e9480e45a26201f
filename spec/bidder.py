"""What any bidder must offer, to be judged, simulated or replayed. No subclassing is needed."""

from collections.abc import Sequence
from typing import Protocol

from paybid.spec.model import Budget, Market


class Bidder(Protocol):
    """One run of a bidder: `bid` and `observe` are called in turn, once each for a round."""

    def bid(self, values: Sequence[float]) -> Sequence[int]:
        """A price in whole ticks for each unit, highest first, that does not overbid `values`."""

    def observe(
        self, *, competing: Sequence[int] | None = None, allocation: int | None = None
    ) -> None:
        """The round's feedback: the rivals' bids in ticks, or the number of units won."""


class MakeBidder(Protocol):
    """A class, or any callable, that starts a `Bidder`. `budget` may be `None`."""

    @property
    def feedback(self) -> str:
        """Which keyword `observe` is given: `"competing"` or `"allocation"`."""

    def __call__(self, market: Market, *, budget: Budget | None, horizon: int, seed: int) -> Bidder:
        """A new bidder for `horizon` rounds."""
