"""Starting a bidder: one of ours by its algorithm, or a user's by its object or `module:object`."""

import math
import sys
import traceback
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from fractions import Fraction
from itertools import count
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
    formulas,
)
from paybid.spec.numbers import one_of, refusal
from paybid.spec.validation import check_bid, check_no_overbid

RATES = ("eta", "decay", "delta")
Contexts = Iterable[tuple[Iterable[Numeric], Numeric]]
Named = str | MakeBidder
"""An algorithm, perhaps with rates as in `full:eta=2`; or `module:object`; or that object."""


class BidderFailed(InvalidInput):
    """A user's bidder raised an exception, or broke a rule of the auction."""


def name_of(bidder: Named) -> str:
    return bidder if isinstance(bidder, str) else getattr(bidder, "__name__", type(bidder).__name__)


def by_name(bidders: Iterable[Named] | Named, taken: Container[str] = ()) -> dict[str, Named]:
    """Different bidders of one name are numbered."""
    named: dict[str, Named] = {}
    for each in [bidders] if isinstance(bidders, str) or callable(bidders) else bidders:
        names = (name_of(each) + f" ({place})" * (place > 1) for place in count(1))
        free = (name for name in names if name not in taken or name == each)
        named[next(name for name in free if named.get(name, each) == each)] = each
    return named


def start_bidder(
    bidder: Named,
    market: Market,
    *,
    budget: Budget | None,
    horizon: int,
    seed: int,
    contexts: Contexts | None = None,
) -> "Learner | Watched":
    """`contexts` is the distribution of the values, for a bidder that must be told it."""
    make, name = maker_of(bidder), name_of(bidder)
    terms: dict[str, Any] = {"budget": budget, "horizon": horizon, "seed": seed}
    if getattr(make, "knows_contexts", False):
        if contexts is None:
            raise InvalidInput(f"{name} needs a list of contexts, not continuous values")
        terms["contexts"] = list(contexts)
    if isinstance(make, OurLearner):
        return make(market, **terms)
    return Watched(name, make, market, terms)


def closed_after(bidder: "Learner | Watched") -> AbstractContextManager["Learner | Watched"]:
    return closing(bidder) if isinstance(bidder, Watched) else nullcontext(bidder)


def maker_of(bidder: Named) -> MakeBidder:
    if not isinstance(bidder, str):
        return bidder
    if ":" in bidder and bidder.split(":")[0] not in ALGORITHMS:
        return load_bidder(bidder)
    return OurLearner(bidder)


def feedback_of(make: MakeBidder, name: str) -> str:
    given = getattr(make, "feedback", None)
    return one_of(given, f"the feedback of {name}", ("competing", "allocation"))


class OurLearner:
    """One of our algorithms as a `MakeBidder`."""

    def __init__(self, name: str) -> None:
        self.algorithm, _, rates = name.partition(":")
        if self.algorithm not in ALGORITHMS:
            known = f"one of {', '.join(ALGORITHMS)}, or module:object"
            raise refusal("learner", known, self.algorithm)
        record = ALGORITHMS[self.algorithm]
        self.feedback, self.knows_contexts = record.feedback, record.knows_contexts
        self.rates: dict[str, Any] = {}
        for setting in filter(None, rates.split(",")):
            key, equals, value = map(str.strip, setting.partition("="))
            if key not in RATES or not equals:
                raise refusal(f"a setting of {self.algorithm}", "eta=, decay= or delta=", setting)
            self.rates[key] = value

    def __call__(self, market: Market, **terms: Any) -> Learner:
        return make_learner(market, self.algorithm, **terms, **self.rates)


def load_bidder(name: str) -> MakeBidder:
    """The current folder comes last, so that its files cannot hide Python's own modules."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return cast(MakeBidder, resolve_name(name))
    except Exception as error:
        raise InvalidInput(f"cannot load {name}: {describe_error(error)}") from error


def describe_error(error: BaseException) -> str:
    if isinstance(error, BidderFailed):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    ours = place.filename.startswith("<") or Path(place.filename).name == "pkgutil.py"
    where = "" if ours else f" ({Path(place.filename).name}, line {place.lineno})"
    return f"{type(error).__name__}: {error}{where}"


class Watched:
    """A user's bidder, held to the auction's rules. It is given copies of the values and bids."""

    def __init__(self, name: str, make: MakeBidder, market: Market, terms: dict[str, Any]) -> None:
        self.name, self.market, self.rounds = name, market, 0
        self.feedback = feedback_of(make, name)
        for limit, size in ("max_demand", market.demand), ("max_ticks", market.top_bid):
            if size > (most := getattr(make, limit, None) or size):
                raise InvalidInput(f"{name} declares a {limit} of {most}, and this needs {size}")
        self.remaining: Fraction | None = None
        if budget := terms["budget"]:
            self.remaining = formulas.total_budget(budget.rho, market.demand, budget.horizon)
        self._bid: Bid = ()
        self._bidder = self._call("start", lambda: make(market, **terms))

    def close(self) -> None:
        """A bidder may have a `close` too, as a program's does to end its process."""
        if callable(close := getattr(self._bidder, "close", None)):
            self._call("close", close)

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
            raise self._failure(f"failed to {step}: {describe_error(error)}") from error

    def _failure(self, what: str) -> BidderFailed:
        return BidderFailed(f"in round {self.rounds + 1}, {self.name} {what}")
