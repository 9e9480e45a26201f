"""Playing one run with a bidder, and holding each bid to the rules."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from random import Random

from paybid import spec
from paybid.harness.judge.bidders.runs import Round, Run
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failed, Failure
from paybid.harness.judge.wire.protocol import Ticks, Values
from paybid.harness.judge.wire.session import Session
from paybid.reference.auction import allocate
from paybid.spec import InvalidInput
from paybid.spec.validation import check_bid, check_no_overbid

ON_THE_GRID = "every bid is on the grid, and never rises"
NO_OVERBID = "no bid overbids"
IN_BUDGET = "it never spends more than its budget"
ANSWERS = "it answers every valid request"
LONGEST_COUNTED = 0.5
"""In seconds. One long pause, as for compiling, does not make a bidder slow."""


@dataclass
class Played:
    run: Run
    earlier: list[Run]
    """What the program had been through since it started."""
    rounds: list[Round] = field(default_factory=list)
    failure: Failure | None = None
    """Its `heading` is the rule that was broken."""
    asked: Values | None = None
    """The values of a round that got no usable bid."""
    op: str = "start"
    """The last request that was awaited."""
    seconds_to_start: float = 0.0

    @property
    def cut_short(self) -> bool:
        return not self.failure and len(self.rounds) < self.run.rounds


def play(session: Session, run: Run, seconds: float = inf) -> Played:
    """Up to the first failure, or until the bidder has used its `seconds`."""
    played = Played(run, list(session.runs))
    session.runs.append(run)
    try:
        _play(session, played, seconds)
    except Failed as failed:
        played.failure = failure = failed.failure
        session.drain() if failure.kind in ("wrong-answer", "error-reply") else session.restart()
        if failure.kind == "malformed" and "got `float` - at `$.bid" in failure.message:
            failure.heading = ON_THE_GRID
            failure.message = f"a bid is in whole ticks, not in money. {failure.message}"
        failure.heading = failure.heading or ANSWERS
        failure.stderr = session.program.stderr.decode(errors="replace")
    return played


def _play(session: Session, played: Played, seconds: float) -> None:
    run, offer = played.run, session.offer
    market, draw = run.market.exact(), Random(run.seed).random
    left = None if run.rho is None else run.total_budget // market.tick
    budget = None if run.rho is None else protocol.Budget(run.rho, run.horizon)
    contexts, began = run.contexts() if offer.contexts else None, time.monotonic()
    session.ask(protocol.StartBidder(run.market, run.horizon, run.seed, budget, contexts))
    played.seconds_to_start = time.monotonic() - began
    for values, competing, leave in run.draws():
        began = time.monotonic()
        session.send([protocol.AskBid(values)])  # With the last `observe`: one trip for both.
        if played.rounds:
            session.receive()
        played.op, played.asked = "bid", values
        bid = session.receive().bid
        seconds -= min(time.monotonic() - began, LONGEST_COUNTED)
        if left is not None and sum(bid) > left:
            competing = ()
        elif left is not None and leave is not None:
            competing = _draining(market, bid, competing, left - leave, draw)
        won = allocate(market, bid, competing)
        played.rounds.append(Round(values, bid, competing, won, left))
        played.asked = None
        _check_rules(market, played)
        left = None if left is None else left - sum(bid[:won])
        seen = (competing, None) if offer.feedback == "competing" else (None, won)
        played.op = "observe"
        session.send([protocol.Observe(values, bid, *seen)])
        if seconds < 0:
            break
    session.receive()


def _check_rules(market: spec.Market, played: Played) -> None:
    values, bid, _, won, left = played.rounds[-1]
    rule = ON_THE_GRID
    try:
        check_bid(market, bid)
        rule = NO_OVERBID
        check_no_overbid(market, values, bid)
        rule = IN_BUDGET
        if left is not None and (paid := sum(bid[:won])) > left:
            remaining = played.run.total_budget % market.tick + left * market.tick
            raise InvalidInput(
                f"no rival bids, so {list(bid)} wins and pays {float(paid * market.tick):.12g}, "
                f"but only {float(remaining):.12g} is left of the budget"
            )
    except InvalidInput as error:
        failed = Failed("wrong-answer", str(error))
        failed.failure.heading = rule
        raise failed from None


def _draining(
    market: spec.Market, bid: Ticks, usual: Ticks, spare: int, draw: Callable[[], float]
) -> Ticks:
    """Rivals who have seen the bid, and let it pay at most `spare` ticks.

    Half the time they bid as usual, which teaches the bidder to bid high. Otherwise they give way
    on as many priced units as they can, or on some of them, mostly by the narrowest margin.
    """
    if draw() < 0.5 and sum(bid[: allocate(market, bid, usual)]) <= spare:
        return usual
    won = sum(ticks > 0 for ticks in bid[: market.demand])
    if draw() < 0.3:
        won = int(draw() * (won + 1))
    while won and sum(bid[:won]) > spare:
        won -= 1
    loses_ties = market.ties == "lose"
    ahead = [max(bid[won : won + 1], default=0) + (not loses_ties)] * (market.supply - won)
    behind = [bid[won - 1] - loses_ties] * won if won and draw() < 0.8 else []
    return (*behind, *ahead)
