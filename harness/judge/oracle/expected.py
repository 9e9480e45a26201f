"""The right reply to each request: from the reference where listing is cheap, else optimized."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import msgspec
from msgspec.structs import replace

from paybid import optimized, reference
from paybid.harness.judge.oracle.conditioning import (
    Covers,
    Gauge,
    Unfair,
    covered_learner,
    tolerance,
    trusting_learner,
)
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.protocol import Conversation, Market, Observe, Start
from paybid.harness.judge.wire.serving import Adapter, record
from paybid.reference.auction import all_bids
from paybid.spec import PROTOCOL_ALGORITHMS, Bid, InvalidInput
from paybid.spec.numbers import one_of
from paybid.spec.rates import bid_vector_count

# In the unit of `effort`, which takes the reference some tens of microseconds.
CHEAP = 600
BEARABLE = 20_000
GLANCES = (7, 263)
"""So many draws are asked for once, to fill a program's caches. They need only be strategies."""
POOLED = 200
"""If a learner is asked for so many single draws, each is asked for once, and all tested as one."""
ALWAYS_LISTED, MAX_LISTED = 300, 3003
"""The most bid vectors for which draws are compared with the listed distribution."""


@dataclass(frozen=True)
class Expected:
    reply: Any = None
    tolerance: float = 0.0
    distribution: dict[Bid, float] | None = None
    """For `sample`, where the bids can be listed."""
    tested: bool = False
    """For `sample`: whether it is repeated until its draws can be tested."""
    likely_total: int = 0
    """For `sample`: a sum of ticks that the draws reach."""
    stopped: bool = False
    account: str = ""
    """Under a budget: its state in words, which is the likeliest cause of a wrong answer."""


NOTHING, STOPPED = Expected(), Expected(stopped=True)


def effort(case: Conversation) -> int:
    """Roughly how many unit weights the reference would compute."""
    markets = {request.market for request in case if hasattr(request, "market")}
    contexts = {request.values for request in case if hasattr(request, "values")}
    contexts |= (
        {each.values for each in getattr(case[0], "contexts", None) or ()} if case else set()
    )
    rounds = sum(
        isinstance(request, Observe) + len(getattr(request, "history", ())) for request in case
    )
    listing = max(
        (vector_count(market) * market.demand + market.supply // 8 for market in markets), default=0
    )
    return listing * (rounds + 1) * max(len(contexts), 1)


@lru_cache(maxsize=256)
def vector_count(market: Market) -> int:
    return bid_vector_count(market.exact())


def parts(case: Conversation) -> Iterator[Conversation]:
    """Cut before each `start`."""
    cuts = [place for place, each in enumerate(case) if not place or isinstance(each, Start)]
    return (case[begin:end] for begin, end in pairwise([*cuts, len(case)]))


def expect(
    case: Conversation, covers: Covers | None = None, implementation: Any = None
) -> list[Expected]:
    """For one of `parts`. Raises `InvalidInput` if it is not valid, or not fair."""
    if covers and effort(case) > BEARABLE:
        raise Unfair("it is too large to judge under the program's own path cover")
    if covers or implementation:
        return list(_answers(case, covers, implementation or reference))
    known = _known(case)
    if not known:
        known += list(_answers(case, None, reference if effort(case) <= CHEAP else optimized))
    return known


def remember(case: Conversation, answers: list[Expected]) -> None:
    """Take in what `expect` gave in another process."""
    _known(case)[:] = answers


@lru_cache(maxsize=8192)
def _known(case: Conversation) -> list[Expected]:
    return []


def _answers(case: Conversation, covers: Covers | None, implementation: Any) -> Iterator[Expected]:
    adapter, gauge = Adapter(implementation), None
    pooled = sum(getattr(request, "count", 0) == 1 for request in case) >= POOLED
    for request in case:
        match request:
            case protocol.Hello():
                yield Expected()
            case protocol.Clear() | protocol.Count() | protocol.Best():
                # One auction needs no listing, so the reference clears any market.
                naive = implementation is optimized and isinstance(request, protocol.Clear)
                fields = (Adapter(reference) if naive else adapter).answer(request)
                rounds = len(getattr(request, "history", [0]))
                reply = msgspec.convert(fields, protocol.REPLY_TYPES[request.op])
                yield Expected(reply, tolerance(2 * request.market.demand * rounds))
            case Start():
                one_of(request.algorithm, "algorithm", PROTOCOL_ALGORITHMS)
                gauge = Gauge(request, covers)
                shared = implementation is (reference if covers else optimized)
                learner = (
                    gauge.learner if shared else covered_learner(implementation, request, covers)
                )
                yield Expected()
            case _ if gauge is None:
                raise InvalidInput(f"{request.op} comes before any start")
            case Observe():
                stopped = gauge.learner.stopped
                gauge.record(request)
                if learner is not gauge.learner:
                    record(learner, request)
                yield STOPPED if stopped else NOTHING
            case protocol.Probabilities(values, bids):
                allowed = gauge.tolerance(values, bids)
                chances = protocol.Chances(tuple(learner.probabilities(values, bids)))
                yield Expected(chances, allowed, stopped=learner.stopped, account=_account(learner))
            case protocol.Sample(values, count):
                listable = vector_count(gauge.start.market) <= min(
                    MAX_LISTED, max(ALWAYS_LISTED, 2 * count)
                )
                listable &= count not in GLANCES
                likely = gauge.learner.sample(values, 20)
                some = all_bids(learner.market) if listable else likely
                pairs = (
                    zip(some, learner.probabilities(values, some), strict=True) if listable else ()
                )
                yield Expected(
                    tolerance=gauge.tolerance(values, some),
                    distribution=dict(pairs) or None,
                    tested=count not in (0, *GLANCES) and not (pooled and count == 1),
                    likely_total=max(map(sum, likely)),
                    stopped=learner.stopped,
                    account=_account(learner),
                )


def _account(learner: Any) -> str:
    if learner.remaining is None:
        return ""
    going_on = f"bidding goes on, with lambda {float(learner.dual):.6g}"
    state = "bidding has stopped" if learner.stopped else going_on
    return f"{float(learner.remaining):.12g} is left of the budget, and {state}"


class Follower:
    """A right learner to draw from. It catches up with a conversation only when it is needed."""

    def __init__(self, start: Start) -> None:
        self.start, self.behind = start, list[Observe]()
        self._learner: Any = None

    def caught_up(self) -> Any:
        # Another seed, or a program built on our code would share our draws.
        start = replace(self.start, seed=self.start.seed + 1)
        self._learner = self._learner or trusting_learner(start)
        for played in self.behind:
            record(self._learner, played)
        self.behind.clear()
        return self._learner
