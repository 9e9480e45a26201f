"""Putting one case to a program, and comparing its replies with the expected ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from paybid import reference
from paybid.harness.judge.oracle.conditioning import Covers, Unfair
from paybid.harness.judge.oracle.covers import MAX_COVERED, PRINTED, our_cover, read_cover, reading
from paybid.harness.judge.oracle.draws import judge_draws
from paybid.harness.judge.oracle.expected import Expected, expect, parts, vector_count
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import MAX_ROWS, Failed, Failure, Mismatch
from paybid.harness.judge.wire.protocol import Conversation, Market, Request, Start, Values
from paybid.harness.judge.wire.session import Session
from paybid.spec import Bid, InvalidInput, exact
from paybid.spec.validation import check_bid, check_no_overbid


def put(session: Session, case: Conversation, implementation: Any = None) -> Failure | None:
    """The first thing that the program gets wrong. Raises `InvalidInput` for an unusable case.

    With an `implementation`, its answers are the expected ones.
    """
    sent: list[Request] = [protocol.Hello()]
    expected = Expected()
    try:
        own_cover = session.offer.cover != "lexicographic"
        sent.clear()
        covers = [_covers(session, part, sent) if own_cover else None for part in parts(case)]
        each_part = zip(parts(case), covers, strict=True)
        answers = [
            expected
            for part, cover in each_part
            for expected in expect(part, cover, implementation)
        ]
        session.heard.append(case)
        sent.clear()
        start: Any = None
        for request, expected in zip(case, answers, strict=True):
            sent.append(request)
            start = request if isinstance(request, Start) else start
            if isinstance(request, protocol.Sample) and request.count:
                draw = partial(_valid_draws, session, start.market, request, expected, set())
                judge_draws(draw, request, expected)
            elif isinstance(request, protocol.Observe) and expected.stopped:
                _observe_after_stop(session, request)
            else:
                compare(request, session.ask(request), expected, implementation or reference)
    except Failed as failed:
        failure = failed.failure
        if failure.kind != "wrong-answer":
            session.restart()
        elif expected.account:
            failure.message += f". By now {expected.account}"
        failure.requests = tuple(sent)
        failure.stderr = session.program.stderr.decode(errors="replace")
        return failure
    return None


def _observe_after_stop(session: Session, request: protocol.Observe) -> None:
    """A learner that has stopped may record the zero bid, or refuse to."""
    try:
        session.ask(request)
    except Failed as failed:
        if failed.failure.kind != "error-reply":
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
            fields = ("allocation", "payment", "utility")
            numbers = [(name, getattr(reply, name), getattr(right, name)) for name in fields]
            _agree("the auction is cleared wrongly", numbers, allowed)
        case protocol.Count():
            _agree("the count is wrong", [("count", int(reply.count), int(right.count))], 0)
        case protocol.Best(market, values, history):
            _require_strategy(market, values, reply.bid, str(list(right.bid)))
            earned = right.utility
            if reply.bid != right.bid:
                clear = partial(implementation.clear, market.exact(), values, reply.bid)
                earned = float(sum(clear(rivals).utility for rivals in history))
            bids = Mismatch("bid", str(list(reply.bid)), f"{list(right.bid)}, or as good")
            _agree("a better bid exists", [("it earns", earned, right.utility)], allowed, bids)
            _agree(
                "the utility is wrong", [("utility", reply.utility, right.utility)], allowed, bids
            )
        case protocol.Probabilities(bids=bids_asked):
            labels = (str(list(bid)) for bid in bids_asked)
            numbers = list(zip(labels, reply.probabilities, right.probabilities, strict=True))
            _agree("the probabilities are wrong", numbers, allowed)


def _agree(
    message: str, numbers: list[tuple[str, Any, Any]], allowed: float, *first: Mismatch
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
            Mismatch(label, shown(yours), shown(expected)) for label, yours, expected in ordered
        ]
        detail = f": off by {gap:.2g}, where {allowed:.2g} is allowed" if gap <= 1e-3 else ""
        raise Failed("wrong-answer", message + detail, [*first, *rows])


def _require_strategy(market: Market, values: Values, bid: Bid, expected: str) -> None:
    exact_market = market.exact()
    try:
        check_no_overbid(exact_market, values, check_bid(exact_market, bid))
    except InvalidInput as error:
        row = Mismatch("bid", str(list(bid[: market.demand + 1])), expected)
        raise Failed("wrong-answer", f"that is no strategy: {error}", [row]) from None


def _valid_draws(
    session: Session, market: Market, request: protocol.Sample, expected: Expected, valid: set[Bid]
) -> Sequence[Bid]:
    bids: Sequence[Bid] = session.ask(request).bids
    for bid in sorted(set(bids) - valid):
        if not (expected.distribution and expected.distribution.get(bid)):
            _require_strategy(market, request.values, bid, "a strategy")
        if expected.stopped and any(bid):
            row = Mismatch("bid", str(list(bid)), str([0] * market.demand))
            raise Failed("wrong-answer", "less than the demand is left of the budget", [row])
        valid.add(bid)
    return bids
