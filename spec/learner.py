"""The learner interface: its calls, their order and their validation. No arithmetic is here."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from threading import RLock
from typing import Any, SupportsFloat

from paybid.spec.algorithms import ALGORITHMS
from paybid.spec.model import Advice, Bid, Values
from paybid.spec.numbers import InvalidInput, Numeric, TooLarge, exact, refusal, whole
from paybid.spec.settings import Settings
from paybid.spec.validation import (
    check_allocation,
    check_bid,
    check_no_overbid,
    check_ticks,
    check_values,
    listed,
)

MAX_SAMPLED = 10**8

Feedback = Any
"""The competing bids under full information; the number of units won under bandit feedback."""


class Learner(ABC):
    """Bids round by round. A refused call raises `InvalidInput` and leaves the learner as it was.

    Threads may share one: its calls take turns. The hooks that subclasses fill in get valid input,
    and are not called once the budget stops.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.market = settings.market
        self.feedback = ALGORITHMS[settings.algorithm].feedback
        """The keyword that `observe` and `record` take: `competing` or `allocation`."""
        self.rounds = 0
        """The rounds recorded so far; the paper's t is one more."""
        self.open_round: tuple[Values, Bid] | None = None
        """The values and the bid of the round that awaits `observe`."""
        self._lock = RLock()  # Questions take it too, since they share tables and caches.
        self._half_recorded = 0  # The round being recorded. An interruption leaves it set.
        self._last_checked: tuple[object, Values] = object(), ()
        self._known_floats = {
            floats
            for context in settings.contexts
            if tuple(map(exact, floats := tuple(map(float, context)))) == context
        }
        """The known contexts that floats can mean, so that those need not be read as fractions."""
        self._zero_bid = (0,) * self.market.demand
        self._sees_competing = self.feedback == "competing"

    def bid(self, values: Iterable[Numeric]) -> Bid:
        """Draw a bid, in ticks, and open a round."""
        with self._lock:
            context = self._check_context(values)
            if self.open_round:
                raise _still_open("bid")
            bid = self._zero_bid if self.stopped else self._draw(context)
            self.open_round = context, bid
            return bid

    def observe(
        self, *, competing: Iterable[int] | None = None, allocation: int | None = None
    ) -> None:
        """Close the open round with its feedback."""
        with self._lock:
            if self._half_recorded:
                raise self._interruption()
            if not self.open_round:
                raise InvalidInput("observe needs an open round: call bid first, or use record")
            values, bid = self.open_round
            self._close(values, bid, competing, allocation)

    def withdraw(self) -> None:
        """Drop the open round, as if its bid was never asked for: nothing is learned or spent."""
        with self.held():
            if not self.open_round:
                raise InvalidInput("withdraw needs an open round: call bid first")
            self.open_round = None

    def record(
        self,
        values: Iterable[Numeric],
        bid: Iterable[int],
        *,
        competing: Iterable[int] | None = None,
        allocation: int | None = None,
    ) -> None:
        """Learn from a whole round whose bid was chosen elsewhere."""
        with self._lock:
            context, ticks = self._check_context(values), check_bid(self.market, bid)
            if self.open_round:
                raise _still_open("record")
            check_no_overbid(self.market, context, ticks)
            self._check_affordable(ticks)
            self._close(context, ticks, competing, allocation)

    def probabilities(
        self, values: Iterable[Numeric], bids: Iterable[Iterable[int]]
    ) -> list[float]:
        """The chance of each bid in the coming round; 0 for one that overbids."""
        with self._lock:
            context = self._check_context(values)
            asked = [
                check_bid(self.market, bid, f"bids[{place}]")
                for place, bid in enumerate(listed(bids, "bids"))
            ]
            if self.stopped or not asked:
                return [float(bid == self._zero_bid) for bid in asked]
            return self._probabilities(context, asked)

    def sample(self, values: Iterable[Numeric], count: int) -> list[Bid]:
        """Independent draws of the coming round's bid. No round is opened."""
        with self._lock:
            context, count = self._check_context(values), whole(count, "count")
            if count * len(context) > MAX_SAMPLED:
                raise TooLarge(f"count times demand must be at most {MAX_SAMPLED:,}, got {count}")
            return [self._zero_bid] * count if self.stopped else self._sample(context, count)

    def advise(self, values: Iterable[Numeric]) -> Advice:
        """The best bid by an adaptive learner's estimates. It draws nothing, and opens no round."""
        with self._lock:
            return self._advise(self._check_context(values))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other threads out, and refuse a learner that holds half a round."""
        with self._lock:
            if self._half_recorded:
                raise self._interruption()
            yield

    def __getstate__(self) -> dict[str, Any]:
        with self.held():
            return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    @property
    @abstractmethod
    def stopped(self) -> bool:
        """Whether so little is left of the budget that every bid is zero."""

    @property
    @abstractmethod
    def remaining(self) -> Fraction | None:
        """What is left of the budget, in the unit of the values; `None` without a budget."""

    @property
    @abstractmethod
    def dual(self) -> SupportsFloat:
        """λ, the extra weight on payments in the coming round."""

    @abstractmethod
    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]: ...

    @abstractmethod
    def _sample(self, values: Values, count: int) -> list[Bid]: ...

    @abstractmethod
    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        """Take in round `rounds + 1`, and pay for it."""

    def _draw(self, values: Values) -> Bid:
        return self._sample(values, 1)[0]

    def _advise(self, values: Values) -> Advice:
        raise InvalidInput(
            f"advise needs an adaptive learner, and this is {self.settings.algorithm}"
        )

    def _check_affordable(self, bid: Bid) -> None:
        if self.stopped and any(bid):
            raise refusal("bid", "zero, as less than the demand is left of the budget", bid)

    def _check_context(self, values: object) -> Values:
        if self._half_recorded:
            raise self._interruption()
        if values is self._last_checked[0]:  # Reading fractions again would double a round's time.
            return self._last_checked[1]
        context = check_values(self.market, values)
        if self.settings.contexts and not self._is_known(context):
            raise refusal("values", "one of the known contexts", values)
        if type(values) is tuple:  # A list may be changed between calls.
            self._last_checked = values, context
        return context

    def _is_known(self, context: Values) -> bool:
        if type(context[0]) is float:
            return context in self._known_floats
        return context in self.settings.contexts

    def _close(self, values: Values, bid: Bid, competing: object, allocation: object) -> None:
        feedback: Feedback
        if self._sees_competing and allocation is None and competing is not None:
            feedback = check_ticks(competing)
        elif not self._sees_competing and competing is None and allocation is not None:
            feedback = check_allocation(self.market, allocation)
        else:
            given = {"competing": competing, "allocation": allocation}
            raise refusal(
                f"feedback for {self.settings.algorithm}", f"{self.feedback} alone", given
            )
        self._half_recorded = self.rounds + 1
        if not self.stopped:
            self._learn(values, bid, feedback)
        self.rounds += 1
        self.open_round = None
        self._half_recorded = 0

    def _interruption(self) -> InvalidInput:
        return InvalidInput(
            f"this learner was interrupted while it recorded round {self._half_recorded}, so it "
            "may hold only a part of that round: load its last saved file, and go on from there"
        )


def _still_open(call: str) -> InvalidInput:
    return InvalidInput(f"{call} is refused while a round is open: call observe or withdraw first")
