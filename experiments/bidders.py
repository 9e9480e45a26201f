"""Starting a bidder: one of ours by its algorithm, or a user's by its object or `module:object`."""

import math
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from paybid.optimized import make_learner
from paybid.optimized.auction import round_thresholds, units_won
from paybid.spec import (
    ALGORITHMS,
    Bid,
    Budget,
    InvalidInput,
    Learner,
    MakeBidder,
    Market,
    Numeric,
    Options,
    formulas,
)
from paybid.spec.numbers import one_of, refusal
from paybid.spec.validation import check_bid, check_no_overbid

RATES = ("eta", "decay", "delta")
Named = str | MakeBidder
"""An algorithm, perhaps with rates as in `full:eta=2`; or `module:object`; or that object."""


class BidderFailed(InvalidInput):
    """A user's bidder raised an exception, or broke a rule of the auction."""


def name_of(bidder: Named) -> str:
    return bidder if isinstance(bidder, str) else getattr(bidder, "__name__", type(bidder).__name__)


def start_bidder(
    bidder: Named,
    market: Market,
    *,
    budget: Budget | None,
    horizon: int,
    seed: int,
    contexts: Iterable[tuple[Iterable[Numeric], Numeric]] | None = None,
) -> "Learner | Watched":
    """`contexts` is the distribution of the values, for an algorithm that must be told it."""
    if not isinstance(bidder, str) or (":" in bidder and bidder.split(":")[0] not in ALGORITHMS):
        make = load_bidder(bidder) if isinstance(bidder, str) else bidder
        return Watched(name_of(bidder), make, market, budget, horizon, seed)
    algorithm, _, rates = bidder.partition(":")
    if algorithm not in ALGORITHMS:
        raise refusal("learner", f"one of {', '.join(ALGORITHMS)}, or module:object", algorithm)
    options = Options(horizon=horizon, budget=budget, seed=seed)
    for setting in filter(None, rates.split(",")):
        key, equals, value = map(str.strip, setting.partition("="))
        if key not in RATES or not equals:
            raise refusal(f"a setting of {algorithm}", "eta=, decay= or delta=", setting)
        options |= cast(Options, {key: value})
    if ALGORITHMS[algorithm].knows_contexts:
        if contexts is None:
            raise InvalidInput(f"{algorithm} needs a list of contexts, not continuous values")
        options["contexts"] = contexts
    return make_learner(market, algorithm, **options)


def load_bidder(name: str) -> MakeBidder:
    """The current folder comes last, so that its files cannot hide Python's own modules."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return cast(MakeBidder, resolve_name(name))
    except Exception as error:
        raise InvalidInput(f"cannot load {name}: {_describe(error)}") from error


def _describe(error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    ours = place.filename.startswith("<") or Path(place.filename).name == "pkgutil.py"
    where = "" if ours else f" ({Path(place.filename).name}, line {place.lineno})"
    return f"{type(error).__name__}: {error}{where}"


class Watched:
    """A user's bidder, held to the auction's rules. It is given copies of the values and bids."""

    def __init__(
        self,
        name: str,
        make: MakeBidder,
        market: Market,
        budget: Budget | None,
        horizon: int,
        seed: int,
    ) -> None:
        self.name, self.market, self.rounds = name, market, 0
        given = getattr(make, "feedback", None)
        self.feedback = one_of(given, f"the feedback of {name}", ("competing", "allocation"))
        self.remaining: Fraction | None = None
        if budget:
            self.remaining = formulas.total_budget(budget.rho, market.demand, budget.horizon)
        self._bid: Bid = ()
        self._bidder = self._call(
            "start", lambda: make(market, budget=budget, horizon=horizon, seed=seed)
        )

    @property
    def dual(self) -> float:
        """Its own λ, if it shows one."""
        dual = getattr(self._bidder, "dual", None)
        return float(dual) if isinstance(dual, int | float) else math.nan

    def bid(self, values: Sequence[Numeric]) -> Bid:
        floats = tuple(map(float, values))
        given = self._call("bid", lambda: self._bidder.bid(list(floats)))
        try:
            self._bid = check_bid(self.market, given)
            check_no_overbid(self.market, floats, self._bid)
        except InvalidInput as error:
            raise self._failure(
                f"made an invalid bid for the values {list(floats)}: {error}"
            ) from None
        return self._bid

    def observe(
        self, *, competing: Sequence[int] | None = None, allocation: int | None = None
    ) -> None:
        seen: dict[str, Any] = {"allocation": allocation}
        if competing is not None:
            seen = {"competing": list(competing)}
            allocation = units_won(self._bid, round_thresholds(self.market, competing))
        if self.remaining is not None:
            self.remaining -= sum(self._bid[:allocation]) * self.market.tick
            if self.remaining < 0:
                raise self._failure(f"went {float(-self.remaining):g} over its budget")
        self._call("observe", lambda: self._bidder.observe(**seen))
        self.rounds += 1

    def _call(self, step: str, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except (Exception, SystemExit) as error:
            raise self._failure(f"failed to {step}: {_describe(error)}") from error

    def _failure(self, what: str) -> BidderFailed:
        return BidderFailed(f"in round {self.rounds + 1}, {self.name} {what}")
