"""Making a failing case small: fewer requests, a smaller market, plainer numbers.

Cases are steered by an oracle and may hold a thousand rounds, so they are cut down directly. A
candidate that is invalid or unfair is refused by the oracle, and simply does not count as failing.
"""

import re
import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.histories import MAX_ASKED
from paybid.harness.judge.oracle.expected import vector_count
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import (
    Budget,
    Conversation,
    KnownContext,
    Market,
    Ticks,
    Values,
)
from paybid.reference.auction import all_bids

Item = TypeVar("Item")
VISIBLE = 2e-3
PLAIN_TICKS = (1.0, 0.5, 0.25, 0.2, 0.1, 0.05)
PLAIN_SETTINGS: tuple[tuple[str, Any], ...] = (
    ("budget", None), ("decay", "none"), ("eta", 1.0), ("eta", 0.1), ("eta", 1000.0),
    ("delta", 0.5), ("seed", 0),
    ("budget", Budget(0.5, 4)), ("budget", Budget(0.5, 99)), ("budget", Budget(0.25, 99)),
)  # fmt: skip


def shrink(
    failure: Failure, attempt: Callable[[Conversation], Failure | None], seconds: float
) -> Failure:
    """The smallest failure of the same kind that `attempt` gives within the time.

    Its error stays plainly visible: a tiny one would look like rounding.
    """
    least_error = min(failure.error / 2, VISIBLE)

    def serves(found: Failure) -> bool:
        return found.kind == failure.kind and (not found.error or found.error >= least_error)

    deadline, tried = time.monotonic() + seconds, set()
    improved = True
    while improved:
        improved = False
        for simplify in (
            _fewer_requests,
            _smaller_markets,
            _plainer_settings,
            _plainer_values,
            _plainer_rounds,
        ):
            place = 0
            while True:
                size = _size(failure.requests)
                for case in islice(simplify(failure.requests), place, None):
                    if time.monotonic() > deadline:
                        return failure
                    if case not in tried and _size(case) < size:
                        tried.add(case)
                        found = attempt(case)
                        if found and serves(found) and _size(found.requests) < size:
                            failure, improved = found, True
                            break
                    place += 1
                else:
                    break
    return failure


def _size(case: Conversation) -> tuple[int, int, int, int, bytes]:
    markets = [request.market for request in case if hasattr(request, "market")]
    text = re.sub(rb"\.0\b", b"", msgspec.json.encode(case))  # So that 1 is plainer than 0.8.
    return (
        len(case),
        sum(each.demand for each in markets),
        sum(map(inputs.top_bid, markets)),
        len(text),
        text,
    )


def _without_runs(items: tuple[Item, ...]) -> Iterator[tuple[Item, ...]]:
    length = len(items)
    while length:
        for begin in range(0, len(items), length):
            yield items[:begin] + items[begin + length :]
        length //= 2


def _fewer_requests(case: Conversation) -> Iterator[Conversation]:
    first, between, last = case[:1], case[1:-1], case[-1:]
    starts = [place for place, request in enumerate(case) if request.op == "start"]
    yield last
    yield from (case[place:] for place in reversed(starts))
    if len(case) > 1:
        yield from (first + kept + last for kept in _without_runs(between))
        yield case[1:]


def _rewrite(case: Conversation, **changes: Callable[[Any], Any]) -> Conversation:
    """Change each field of these names, wherever it occurs."""

    def rewritten(message: Any) -> Any:
        present = {name: getattr(message, name, None) for name in changes}
        fields = {name: changes[name](old) for name, old in present.items() if old is not None}
        if getattr(message, "contexts", None) and "contexts" not in changes:
            fields["contexts"] = tuple(map(rewritten, message.contexts))
        return replace(message, **fields)

    return tuple(map(rewritten, case))


def _set(case: Conversation, name: str, value: object) -> Conversation:
    return _rewrite(case, **{name: lambda _: value})


def _set_market(case: Conversation, **fields: object) -> Conversation:
    return _rewrite(case, market=lambda market: replace(market, **fields))


def _last_market(case: Conversation) -> Market | None:
    return next((request.market for request in reversed(case) if hasattr(request, "market")), None)


def _reshaped(case: Conversation, market: Market, ticks: Callable[[Ticks], Ticks]) -> Conversation:
    """Carry the bids over to a smaller market, and ask about all of them if they are few."""
    case = _rewrite(case, bid=ticks, bids=lambda bids: tuple(dict.fromkeys(map(ticks, bids))))
    if vector_count(market) <= MAX_ASKED:
        case = _set(case, "bids", tuple(all_bids(market.exact())))
    return case


def _keep_units(
    case: Conversation, market: Market, begin: int, end: int, supply: int
) -> Conversation:
    demand = end - begin
    case = _rewrite(
        _set_market(case, demand=demand, supply=supply),
        values=lambda values: values[begin:end],
        allocation=lambda won: min(max(won - begin, 0), demand),
    )
    return _reshaped(
        case, replace(market, demand=demand, supply=supply), lambda bid: bid[begin:end]
    )


def _regrid(case: Conversation, market: Market, tick: float) -> Conversation:
    def scaled(ticks: Ticks) -> Ticks:
        return tuple(
            each * inputs.millionths(market.tick) // inputs.millionths(tick) for each in ticks
        )

    case = _rewrite(
        _set_market(case, tick=tick),
        competing=scaled,
        history=lambda rounds: tuple(map(scaled, rounds)),
    )
    return _reshaped(case, replace(market, tick=tick), scaled)


def _smaller_markets(case: Conversation) -> Iterator[Conversation]:
    if not (market := _last_market(case)):
        return
    demand = market.demand
    for kept in sorted({1, demand // 2, demand * 3 // 4, demand - 1} - {0, demand}):
        for supply in (kept, market.supply - demand + kept, market.supply):
            yield _keep_units(case, market, 0, kept, supply)
            yield _keep_units(case, market, demand - kept, demand, supply)
    for tick in (*PLAIN_TICKS, round(market.tick, 1), round(market.tick, 2), 2 * market.tick):
        if 0 < tick <= 1 and inputs.top_bid(replace(market, tick=tick)) <= inputs.top_bid(market):
            yield _regrid(case, market, tick)
            if inputs.top_bid(replace(market, tick=tick)) == inputs.top_bid(market):
                yield _set_market(case, tick=tick)


def _plainer_settings(case: Conversation) -> Iterator[Conversation]:
    if not (market := _last_market(case)):
        return
    yield _set_market(case, ties="win")
    yield from (_set_market(case, supply=supply) for supply in (market.demand, market.supply - 1))
    yield from (_set_market(case, alpha=alpha) for alpha in (0.0, 1.0, 0.5))
    yield from (_set(case, name, value) for name, value in PLAIN_SETTINGS)
    if used := list(dict.fromkeys(each.values for each in case if hasattr(each, "values"))):
        for listed in (used[:1], used[:2], (used + _contexts(case))[:2]):
            yield _set(
                case, "contexts", tuple(KnownContext(values, 1 / len(listed)) for values in listed)
            )
    if len(getattr(case[-1], "bids", ())) > 8:
        bids: tuple[Ticks, ...] = case[-1].bids  # type: ignore[union-attr]
        yield from (case[:-1] + _set(case[-1:], "bids", half) for half in (bids[::2], bids[1::2]))


def _contexts(case: Conversation) -> list[Values]:
    return [each.values for request in case for each in getattr(request, "contexts", None) or ()]


def _substitute(case: Conversation, old: Values, new: Values) -> Conversation:
    return _rewrite(case, values=lambda values: new if values == old else values)


def _plainer_values(case: Conversation) -> Iterator[Conversation]:
    used = [request.values for request in case if hasattr(request, "values")]
    for old in dict.fromkeys(used + _contexts(case)):
        rounded = [
            tuple(round(value * parts) / parts for value in old) for parts in (1, 2, 10, 100)
        ]
        for new in [(1.0,) * len(old), *used[-1:], *rounded]:
            yield _substitute(case, old, new)


def _lowered(ticks: Ticks) -> Iterator[Ticks]:
    yield (0,) * len(ticks)
    for place, old in enumerate(ticks):
        for new in sorted({0, 1, old // 2, old - 1}):
            if 0 <= new < old:
                yield (*ticks[:place], new, *ticks[place + 1 :])


def _plainer_rivals(rivals: Ticks) -> Iterator[Ticks]:
    yield from _without_runs(rivals)
    yield from _lowered(rivals)


def _plainer_rounds(case: Conversation) -> Iterator[Conversation]:
    def changed(place: int, **fields: object) -> Conversation:
        return (*case[:place], replace(case[place], **fields), *case[place + 1 :])

    for place, request in enumerate(case):
        history = getattr(request, "history", ())
        yield from (changed(place, history=kept) for kept in _without_runs(history))
        for number, row in enumerate(history):
            for rivals in _plainer_rivals(row):
                yield changed(place, history=(*history[:number], rivals, *history[number + 1 :]))
        if competing := getattr(request, "competing", None):
            yield from (changed(place, competing=rivals) for rivals in _plainer_rivals(competing))
        if bid := getattr(request, "bid", None):
            yield from (changed(place, bid=lower) for lower in _lowered(bid))
        if won := getattr(request, "allocation", None):
            yield changed(place, allocation=won - 1)
