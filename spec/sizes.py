"""The sizes of a problem that default rates and regret bounds depend on."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

from paybid.spec import rates
from paybid.spec.model import Context, Market
from paybid.spec.numbers import InvalidInput

EdgeCounter = Callable[[Market, Sequence[Context]], int]
"""Counts the edges in the union of some contexts' DAGs. Each implementation brings its own."""


class Sizes:
    def __init__(
        self, market: Market, contexts: Sequence[Context], horizon: int | None, count: EdgeCounter
    ) -> None:
        self.demand, self.alpha = market.demand, market.alpha
        self.log_bids, self.pairs = rates.log_bid_vectors(market), rates.pair_count(market)
        self._market, self._contexts, self._horizon, self._count = market, contexts, horizon, count

    @cached_property
    def edges(self) -> int:
        return self._count(self._market, self._contexts)

    @cached_property
    def super_edges(self) -> int:
        """The super DAG, Eq. (7), is the DAG of the context in which every value is 1."""
        return self._count(self._market, [(Fraction(1),) * self.demand])

    @property
    def horizon(self) -> int:
        if self._horizon is None:
            raise InvalidInput(
                "this algorithm tunes its rates to the horizon: "
                "give horizon, a budget, or both eta and delta"
            )
        return self._horizon
