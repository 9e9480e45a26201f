"""Run every bidder, and give the result in the user's units."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from paybid.experiments.replay import bidders
from paybid.experiments.replay.auctions import Auction
from paybid.experiments.replay.terms import Terms, unexplained
from paybid.optimized.compiling import Ints
from paybid.spec import TooLarge
from paybid.spec.numbers import whole

ADVISER = "adaptive-full"
# By default a long table gets fewer seeds: its own rounds average the draws out.
MOST_SEEDS, ROUNDS_OVER_SEEDS = 20, 5_000
MAX_BIDS = 5 * 10**7  # Seeds times auctions times lots.


class Replay:
    def __init__(
        self, auctions: Sequence[Auction], terms: Terms, seed: int = 0, seeds: int | None = None
    ) -> None:
        if seeds is None:
            seeds = max(1, min(MOST_SEEDS, ROUNDS_OVER_SEEDS // len(auctions)))
        self.seeds = range(whole(seed, "--seed"), seed + whole(seeds, "--seeds", least=1))
        if seeds * len(auctions) * len(auctions[0].values) > MAX_BIDS:
            raise TooLarge(f"seeds times auctions times lots must be at most {MAX_BIDS:,}")
        self.auctions, self.terms = auctions, terms
        self.history = history = bidders.History(auctions, terms)
        self.bids: dict[str, Ints] = {}
        """Each bidder's ticks, by seed, auction and lot."""
        for name in bidders.LEARNERS:
            runs = np.array([np.array(bidders.play_learner(history, name, s)) for s in self.seeds])
            self.bids[name] = runs[:, :-1]
            if name == ADVISER:
                self.next_bid = runs[0, -1]
        self.bids |= {name: bidders.play_rule(history, name)[None] for name in bidders.RULES}
        self.best = bidders.best_fixed_bid(history)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The JSON document. Sums are exact until they become floats here."""
        best, fixed = self.best, len(self.history.contexts) == 1
        return {
            "version": 1,
            "side": "sell" if self.terms.sells else "buy",
            "auctions": len(self.auctions),
            "rival_bids": sum(len(auction.rivals) for auction in self.auctions),
            "seeds": list(self.seeds),
            "bidders": [self._row(name, bids) for name, bids in self.bids.items()],
            "best_fixed_bid": {
                "bid": self._prices(best.bids[0]) if fixed and best.bids is not None else None,
                "utility": float(best.utility * self.history.money),
            },
            "next_bid": {"bidder": ADVISER, "bid": self._prices(self.next_bid)},
            "unexplained_awards": self._unexplained(),
            "notes": list(self._notes()),
        }

    def _row(self, name: str, bids: Ints) -> dict[str, Any]:
        lots, payment, utility = self.history.totals(bids)
        terms, paid = self.terms, payment * self.history.money
        flow = {"spend": float(paid)}
        if terms.cap is not None:
            flow = {"revenue": float(lots * Fraction(terms.lot) * Fraction(terms.cap) - paid)}
        return {
            "name": name,
            "lots_won": float(lots),
            **flow,
            "utility": float(utility * self.history.money),
            "share_of_best": float(utility / self.best.utility) if self.best.utility else None,
        }

    def _prices(self, ticks: Iterable[int]) -> list[float]:
        return [float(self.terms.price(int(count))) for count in ticks]

    def _unexplained(self) -> dict[str, int] | None:
        if not self.auctions[0].awards:
            return None
        counts = [unexplained(each.awards, each.supply, self.terms) for each in self.auctions]
        return {"bids": sum(counts), "auctions": sum(map(bool, counts))}

    def _notes(self) -> Iterable[str]:
        yield "Rivals are assumed not to react: they bid as they did, whatever we bid."
        if min(least[0] for least in self.history.thresholds) > self.history.market.top_bid:
            yield (
                "No bid of ours can win in any auction, so the next bid means nothing: "
                "are --lot and --values in the table's units?"
            )
        if len(self.history.contexts) > 1:
            yield (
                "Values vary: the best fixed bid is one for each set of values, "
                "and the next bid takes the last auction's values."
            )
        if self.terms.budget is not None:
            reserve = float(self.history.money * self.history.market.demand)
            yield (
                f"Every bidder bids 0 once less than {reserve:,.15g} is left, the most that one "
                "auction can cost. The next bid comes out of what is left."
            )
        if self.best.bids is None:
            yield "The budget binds: the best fixed bid is a mix that keeps to it on average."
