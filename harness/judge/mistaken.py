"""A variant of the reference that makes one mistake."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from paybid import optimized, reference
from paybid.reference.auction import all_bids, prices
from paybid.spec import BestBid, Bid, Context, Market, Outcome, formulas
from paybid.spec.validation import exact_values

Rule = Callable[[Market, Context, Bid], bool]


def no_overbidding(market: Market, values: Context, bid: Bid) -> bool:
    return all(formulas.no_overbidding(values, prices(market, bid)))


@dataclass(frozen=True)
class Mistake:
    """It has the interface of `paybid.reference`, and differs from it in one of the last fields."""

    id: str
    says: str
    shown_by: tuple[str, ...]
    """The checks whose cases expose it, for the vectors."""
    market: Callable[[Market], Market] = lambda market: market
    allows: Rule = no_overbidding
    pays: Callable[[Bid, int], int] = lambda bid, won: sum(bid[:won])
    rivals: Callable[[Market, Any], Any] = lambda market, competing: competing
    counted: Callable[[int], int] | None = None
    learner: Callable[[Any], None] = lambda learner: None
    """Bends a new reference learner."""
    algorithm: Callable[[str], str] = lambda name: name

    def strategies(self, market: Market, values: Context) -> list[Bid]:
        bids = all_bids(self.market(market))
        return [bid for bid in bids if not any(bid) or self.allows(market, values, bid)]

    def clear(self, market: Market, values: Any, bid: Bid, competing: Any) -> Outcome:
        market = self.market(market)
        won, _, value, _ = reference.clear(market, values, bid, self.rivals(market, competing))
        paid = self.pays(bid, won)
        return Outcome(won, paid, value, formulas.utility(value, paid * market.tick, market.alpha))

    def count_strategies(self, market: Market, values: Any) -> int:
        if self.counted:
            return self.counted(optimized.count_strategies(market, values))
        return len(self.strategies(market, exact_values(market, values)))

    def best_bid(self, market: Market, values: Any, history: Any) -> BestBid:
        totals = {
            bid: sum((self.clear(market, values, bid, row).utility for row in history), Fraction(0))
            for bid in self.strategies(market, exact_values(market, values))
        }
        return BestBid(*max(totals.items(), key=lambda pair: pair[1]))

    def make_learner(self, market: Market, algorithm: str, **options: Any) -> Any:
        learner: Any = reference.make_learner(
            self.market(market), self.algorithm(algorithm), **options
        )
        record, totals = learner.record, learner.total_losses

        def allowed_totals(values: Context) -> dict[Bid, Any]:
            allowed = set(self.strategies(market, values))
            return {bid: total for bid, total in totals(values).items() if bid in allowed}

        if self.allows is not no_overbidding:
            learner.total_losses = allowed_totals
        if algorithm == "full":
            learner.record = lambda values, bid, competing: record(
                values, bid, competing=self.rivals(market, competing)
            )
        self.learner(learner)
        return learner
