"""Run every bidder, and give the result in the user's units."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from paybid.experiments.bidders import Named, by_name
from paybid.experiments.replay import bidders, own_bids
from paybid.experiments.replay.advice import ADVISER, next_bid
from paybid.experiments.replay.auctions import Auction
from paybid.experiments.replay.best_bid import best_fixed_bid
from paybid.experiments.replay.history import History, Totals
from paybid.experiments.replay.model import Model
from paybid.experiments.replay.terms import Terms, unexplained
from paybid.optimized.compiling import Ints
from paybid.spec import TooLarge
from paybid.spec.numbers import whole

# By default a long table gets fewer seeds: its many auctions average the draws out.
MOST_SEEDS, ROUNDS_OVER_SEEDS = 20, 5_000
MAX_BIDS = 5 * 10**7  # Seeds times auctions times lots.


class Replay:
    """What each bidder would have earned. `summary` is the JSON document of `paybid replay`."""

    def __init__(
        self,
        auctions: Sequence[Auction],
        terms: Terms,
        seed: int = 0,
        seeds: int | None = None,
        learners: Iterable[Named] | Named = (),
        ordering: str = "",
    ) -> None:
        if seeds is None:
            seeds = max(1, min(MOST_SEEDS, ROUNDS_OVER_SEEDS // len(auctions)))
        self.seeds = range(whole(seed, "--seed"), seed + whole(seeds, "--seeds", least=1))
        if seeds * len(auctions) * len(auctions[0].values) > MAX_BIDS:
            raise TooLarge(f"seeds times auctions times lots must be at most {MAX_BIDS:,}")
        self.auctions, self.terms, self.ordering = auctions, terms, ordering
        self.history = history = History(auctions, terms)
        models = {most: Model(history, most) for most in set(bidders.LEARNERS.values())}
        self.models = {name: models[most] for name, most in bidders.LEARNERS.items()}
        added = by_name(learners, taken={*bidders.LEARNERS, *bidders.RULES, own_bids.NAME})
        self.models = {
            name: bidders.model_for(history, each) for name, each in added.items()
        } | self.models
        self.bids: dict[str, Ints] = {
            name: np.array(
                [bidders.play_learner(model, added.get(name, name), seed) for seed in self.seeds]
            )
            for name, model in self.models.items()
        }
        """Each bidder's steps, by seed, auction and lot."""
        self.bids |= {name: bidders.play_rule(history, name)[None] for name in bidders.RULES}
        self.own: list[Totals] = []
        """What the user's own bids earned in each auction; empty if the table names none."""
        self.lots_left_out = Fraction(0)
        if any(auction.own for auction in auctions):
            for auction in auctions:
                totals, left_out = own_bids.own_totals(auction, history)
                self.own.append(totals)
                self.lots_left_out += left_out
        self.best = best_fixed_bid(history, self.models[ADVISER])
        self.next_bid = next_bid(history, self.models[ADVISER], self.best.dual)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The JSON document. Sums are exact until they become floats here."""
        best, fixed = self.best, len(self.history.contexts) == 1
        totals = {name: self.history.totals(bids) for name, bids in self.bids.items()}
        if self.own:
            totals[own_bids.NAME] = Totals(*np.array(self.own).sum(0))
        return {
            "version": 1,
            "side": "sell" if self.terms.sells else "buy",
            "auctions": len(self.auctions),
            "rival_bids": sum(len(auction.rivals) for auction in self.auctions),
            "seeds": list(self.seeds),
            "bidders": [self._row(name, each) for name, each in totals.items()],
            "best_fixed_bid": {
                "bid": self._prices(best.bids[0]) if fixed and best.bids is not None else None,
                "utility": float(best.utility),
            },
            "next_bid": {
                "bidder": ADVISER,
                "bid": self._prices(self.next_bid.steps),
                "chance_of_winning": self.next_bid.chances,
                "expected_profit": self.next_bid.profits,
            },
            "unexplained_awards": self._unexplained(),
            "notes": list(self._notes()),
        }

    def _row(self, name: str, totals: Totals) -> dict[str, Any]:
        terms, (lots, paid, utility) = self.terms, totals
        flow = {"spend": float(paid)}
        if terms.cap is not None:
            flow = {"revenue": float(lots * Fraction(terms.lot) * Fraction(terms.cap) - paid)}
        return {
            "name": name,
            "lots_won": float(lots),
            **flow,
            "utility": float(utility),
            "share_of_best": float(utility / self.best.utility) if self.best.utility else None,
        }

    def _prices(self, steps: Iterable[int]) -> list[float]:
        return [float(self.terms.price(int(count))) for count in steps]

    def _unexplained(self) -> dict[str, int] | None:
        if not self.auctions[0].awards:
            return None
        counts = [
            unexplained(each.awards, each.supply, self.terms, each.reserve)
            for each in self.auctions
        ]
        return {"bids": sum(counts), "auctions": sum(map(bool, counts))}

    def _notes(self) -> Iterable[str]:
        yield "Rivals are assumed not to react: they bid as they did, whatever we bid."
        if self.history.thresholds.min() > self.history.top_bid:
            yield (
                "No bid of ours can win in any auction, so the next bid means nothing: "
                "are --lot and --values in the table's units?"
            )
        if len(self.history.contexts) > 1:
            yield (
                "Values vary: the best fixed bid is one for each set of values, "
                "and the next bid takes the last auction's values."
            )
        if len(set(self.history.least_bids)) > 1:
            yield "The reserve price varies: the next bid takes the last auction's."
        for name, model in self.models.items():
            if model.stride > 1:
                step = (model.stride * self.terms.step).normalize()
                yield f"To save time, {name} bids in steps of {step:f}."
        if self.lots_left_out:
            yield (
                f"{own_bids.NAME} leaves out {float(self.lots_left_out):,.6g} lots that you won "
                "beyond those that --values gives a value for."
            )
        if self.terms.budget is not None:
            most = float(self.history.money * self.models["full"].unit * self.history.lots)
            yield (
                f"Bids are capped by what is left of the budget, but full stops once less than "
                f"{most:,.15g} is left, as in the paper. "
                "The next bid assumes the same budget again, for as many auctions."
            )
        if self.best.bids is None:
            yield "The budget binds: the best fixed bid is a mix that stays within it on average."
