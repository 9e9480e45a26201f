"""Putting one case to a program, and comparing its replies with the expected ones."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, takewhile
from typing import Any

import numpy as np
from msgspec.structs import astuple

from paybid import reference
from paybid.harness.judge.oracle.conditioning import Covers, Unfair
from paybid.harness.judge.oracle.covers import MAX_COVERED, PRINTED, our_cover, read_cover, reading
from paybid.harness.judge.oracle.draws import Bids, judge_draws, judge_single_draws
from paybid.harness.judge.oracle.expected import Expected, Follower, expect, parts, vector_count
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import MAX_ROWS, Failed, Failure, Mismatch
from paybid.harness.judge.wire.protocol import Conversation, Market, Request, Start, Values
from paybid.harness.judge.wire.session import Session
from paybid.spec import Bid, InvalidInput, exact
from paybid.spec.validation import check_bid, check_no_overbid

MAX_KEPT_ROWS = 100
AHEAD = 2000
"""The most requests that are sent ahead of their replies."""


class TooSlow(Exception):
    """The program used up the time that it had for a case, without a wrong answer."""


def put(
    session: Session, case: Conversation, implementation: Any = None, seconds: float = math.inf
) -> Failure | None:
    """The first thing that the program gets wrong. Raises `InvalidInput` for an unusable case.

    With an `implementation`, its answers are the expected ones.
    """
    sent: list[Request] = [protocol.Hello()]
    expected, until = Expected(), session.waited + seconds
    try:
        own_cover = session.offer.cover != "lexicographic"
        sent.clear()
        covers = [_covers(session, part, sent) if own_cover else None for part in parts(case)]
        each_part = zip(parts(case), covers, strict=True)
        answers = [
            each for part, cover in each_part for each in expect(part, cover, implementation)
        ]
        session.heard.append(case)
        sent.clear()
        ahead, singles = 0, list[tuple[Bid, Expected]]()
        for place, (request, expected) in enumerate(zip(case, answers, strict=True)):
            sent.append(request)
            if session.waited > until:
                session.restart()
                raise TooSlow
            if isinstance(request, Start):
                follower = Follower(request)
            if expected.tested and isinstance(request, protocol.Sample):
                draw = partial(_draws, session, follower.start.market, request, expected)
                judge_draws(draw, request, expected, follower.caught_up)
                continue
            if place >= ahead:  # How many draws are needed depends on the replies. All else can go.
                untested = takewhile(lambda each: not each.tested, answers[place : place + AHEAD])
                ahead = place + len(list(untested))
                session.send(case[place:ahead])
            if isinstance(request, protocol.Observe):
                follower.behind.append(request)
                _receive_round(session, expected)
            elif isinstance(request, protocol.Sample):
                drawn = session.receive().bids
                _valid(drawn, follower.start.market, request.values, expected)
                singles += (
                    [(drawn[0], expected)] if len(drawn) == 1 and expected.distribution else []
                )
            else:
                compare(request, session.receive(), expected, implementation or reference)
        if len(singles) > 1:
            judge_single_draws(singles, follower.start.seed)
    except Failed as failed:
        failure = failed.failure
        session.drain() if failure.kind == "wrong-answer" else session.restart()
        if failure.kind == "wrong-answer" and expected.account:
            failure.message += f". By now {expected.account}"
        failure.requests = tuple(sent)
        failure.stderr = session.program.stderr.decode(errors="replace")
        return failure
    return None


def _receive_round(session: Session, expected: Expected) -> None:
    """A learner that has stopped may record the zero bid, or refuse to."""
    try:
        session.receive()
    except Failed as failed:
        if failed.failure.kind != "error-reply" or not expected.stopped:
            raise


def _covers(session: Session, part: Conversation, sent: list[Request]) -> Covers | None:
    """The program's cover of each context in `part`, or `None` where ours serves."""
    start = part[0]
    if not isinstance(start, Start) or start.algorithm != PRINTED:
        return None
    if vector_count(start.market) > MAX_COVERED or "probabilities" not in session.offer.ops:
        raise Unfair("the program's path cover cannot be read")
    learning = (protocol.Observe, protocol.Probabilities, protocol.Sample)
    covers = {}
    for values in dict.fromkeys(each.values for each in part if isinstance(each, learning)):
        sent.clear()
        explorer, asked = reading(start, values)
        for request in (explorer, asked):
            sent.append(request)
            reply = session.ask(request)
        covers[values] = read_cover(start.market, asked, reply.probabilities)
    if all(cover == our_cover(start.market, values) for values, cover in covers.items()):
        return None
    return {tuple(map(exact, values)): cover for values, cover in covers.items()}


def compare(
    request: Request, reply: Any, expected: Expected, implementation: Any = reference
) -> None:
    """Raises `Failed` unless `reply` is one of the right ones."""
    right, allowed = expected.reply, expected.tolerance
    match request:
        case protocol.Clear():
            labels = ("allocation, in units", "payment, in ticks", "utility, in money")
            numbers = list(zip(labels, astuple(reply), astuple(right), strict=True))
            _agree("the auction is cleared wrongly", numbers, allowed)
        case protocol.Count():
            _agree("the count is wrong", [("count", int(reply.count), int(right.count))], 0)
        case protocol.Best(market, values, history):
            _require_strategy(market, values, reply.bid, str(list(right.bid)))
            earned = right.utility
            if reply.bid != right.bid:
                clear = partial(implementation.clear, market.exact(), values, reply.bid)
                books = Counter(history).items()
                earned = float(sum(times * clear(book).utility for book, times in books))
            bids = Mismatch("bid, in ticks", str(list(reply.bid)), f"{list(right.bid)}, or as good")
            _agree(
                "a better bid exists",
                [("it earns, in money", earned, right.utility)],
                allowed,
                bids,
            )
            _agree(
                "the utility is wrong",
                [("utility, in money", reply.utility, right.utility)],
                allowed,
                bids,
            )
        case protocol.Probabilities(bids=bids_asked):
            chances = list(zip(bids_asked, reply.probabilities, right.probabilities, strict=True))
            _agree("the probabilities are wrong", chances, allowed)


def _agree(
    message: str, numbers: list[tuple[Any, Any, Any]], allowed: float, *first: Mismatch
) -> None:
    gap = max((abs(yours - expected) for _, yours, expected in numbers), default=0)
    if gap > allowed:

        def shown(number: float) -> str:
            digits = 6 if gap > 1e-3 else 14
            return str(number) if isinstance(number, int) else f"{number:.{digits}g}"

        # A long table is cut, so its worst rows come first.
        worst_first = sorted(numbers, key=lambda row: -abs(row[1] - row[2]))
        ordered = worst_first if len(numbers) > MAX_ROWS else numbers
        rows = [
            Mismatch(label if isinstance(label, str) else f"bid {list(label)}", *map(shown, pair))
            for label, *pair in ordered[:MAX_KEPT_ROWS]
        ]
        detail = f": off by {gap:.2g}, where {allowed:.2g} is allowed" if gap <= 1e-3 else ""
        raise Failed("wrong-answer", message + detail, [*first, *rows], float(min(gap, 1)))


def _require_strategy(market: Market, values: Values, bid: Bid, expected: str) -> None:
    exact_market = market.exact()
    try:
        check_no_overbid(exact_market, values, check_bid(exact_market, bid))
    except InvalidInput as error:
        shown = f"{list(bid[: market.demand + 1])}, of length {len(bid)}"
        row = Mismatch("bid, in ticks", shown, expected)
        raise Failed("wrong-answer", f"that is no strategy: {error}", [row]) from None


def _draws(
    session: Session, market: Market, request: protocol.Sample, expected: Expected, replies: int
) -> Bids:
    session.send([request] * replies)
    drawn = [bid for _ in range(replies) for bid in session.receive().bids]
    return _valid(drawn, market, request.values, expected)


def _valid(drawn: Sequence[Bid], market: Market, values: Values, expected: Expected) -> Bids:
    suspects = drawn
    with suppress(ValueError, OverflowError):  # They are not all of one length, or are huge.
        bids = np.array(drawn, np.int64).reshape(len(drawn), market.demand)
        worths, tick = accumulate(map(exact, values)), exact(market.tick)
        most = [worth // tick for worth in worths]
        wrong = (bids < 0) | (bids > 1 // tick) | (bids.cumsum(axis=1) > most)
        suspects = bids[wrong.any(axis=1) | (np.diff(bids) > 0).any(axis=1)].tolist()
    for bid in suspects:
        _require_strategy(market, values, bid, f"a strategy of length {market.demand}")
    if expected.stopped and bids.any():
        yours = bids[bids.any(axis=1).argmax()].tolist()
        row = Mismatch("bid, in ticks", str(yours), str([0] * market.demand))
        raise Failed("wrong-answer", "less than the demand is left of the budget", [row])
    return bids
