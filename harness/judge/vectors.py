"""Test vectors: cases with their replies. Each exposes a known mistake, or a lack of capacity."""

from collections.abc import Iterator
from typing import Any

import msgspec

from paybid.harness.judge.cases import landmarks
from paybid.harness.judge.cases.checks import ProgramCheck, cases, conversation
from paybid.harness.judge.diagnosis.mistaken import Mistake
from paybid.harness.judge.diagnosis.mistakes import MISTAKES
from paybid.harness.judge.oracle.expected import CHEAP, Expected, effort, expect, parts
from paybid.harness.judge.oracle.trial import compare
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failed
from paybid.harness.judge.wire.protocol import Conversation, Request
from paybid.reference import strategies
from paybid.spec import PROTOCOL_ALGORITHMS, InvalidInput

FORMAT = 1
NO_DRAWS = protocol.Offer(
    1, "", ("clear", "count", "best", "start", "probabilities", "observe"), PROTOCOL_ALGORITHMS
)
SEEDS = 40
"""The most seeds whose cases are searched for one that exposes a mistake."""


class Step(msgspec.Struct, omit_defaults=True):
    """`request` is a request of the protocol and `reply` a right reply, both with their id."""

    request: dict[str, Any]
    reply: dict[str, Any]
    tolerance: float = 0.0
    """How far a utility or a probability may be off."""
    optimal_bids: list[protocol.Ticks] = []
    """For `best`: the reply's bid may be any of these."""


class Vector(msgspec.Struct):
    id: str
    """Permanent: the check, a slash, and the mistake or the size."""
    exposes: str
    statements: tuple[str, ...]
    algorithm: str | None
    budget: bool
    cover: str | None
    """If set, the replies are those of a program with this path cover."""
    steps: list[Step]
    demand: int = 0
    top_bid: int = 0
    """These two let a program skip what is past its limits."""


class Vectors(msgspec.Struct):
    format: int
    protocol: int
    vectors: list[Vector]


def schema() -> dict[str, Any]:
    return protocol.DIALECT | msgspec.json.schema(Vectors)


def vectors(checks: list[ProgramCheck], *, large: bool = True) -> Vectors:
    found = [
        _vector(check, mistake.id, mistake.says, _exposing(check, mistake))
        for check in checks
        for mistake in MISTAKES
        if check.id in mistake.shown_by
    ]
    for check in checks if large else ():
        for each in landmarks.scenarios(check):
            says = f"a fault that shows only with {each.name.replace('-', ' ')}"
            found.append(_vector(check, each.name, says, conversation(check, each, 0, NO_DRAWS)))
    return Vectors(FORMAT, protocol.VERSION, found)


def _exposing(check: ProgramCheck, mistake: Mistake) -> Conversation:
    candidates = (
        part for seed in range(SEEDS) for case in cases(check, seed) for part in parts(case)
    )
    small = (case for case in candidates if mistake.counted or effort(case) <= CHEAP)
    return next(filter(None, (_exposing_part(case, mistake) for case in small)))


def _vector(check: ProgramCheck, name: str, exposes: str, case: Conversation) -> Vector:
    # A round after the stop has two right replies, so it is left out.
    pairs = zip(case, expect(case), strict=True)
    kept = [
        (request, answer)
        for request, answer in pairs
        if not (answer.stopped and request.op == "observe")
    ]
    markets = [request.market for request in case if hasattr(request, "market")]
    return Vector(
        f"{check.id}/{name}",
        exposes,
        check.statements,
        check.algorithm or None,
        any(getattr(request, "budget", None) for request in case),
        "lexicographic" if check.algorithm.endswith("printed") else None,
        [_step(number, *pair) for number, pair in enumerate(kept, 1)],
        max(market.demand for market in markets),
        max(market.exact().top_bid for market in markets),
    )


def _exposing_part(case: Conversation, mistake: Mistake) -> Conversation:
    """The case up to where the mistake first gives a wrong reply; empty if it never does."""
    try:
        answers = expect(case, implementation=mistake)
    except (InvalidInput, ArithmeticError):
        return ()
    for place, (request, expected, answer) in enumerate(
        zip(case, expect(case), answers, strict=True)
    ):
        try:
            compare(request, answer.reply, expected)
        except Failed:
            return case[: place + 1]
    return ()


def _step(number: int, request: Request, expected: Expected) -> Step:
    step = Step({"id": number, **protocol.to_json(request)}, {"id": number})
    if expected.reply:
        step.reply |= protocol.to_json(expected.reply)
        step.tolerance = 0.0 if isinstance(request, protocol.Count) else expected.tolerance
    if isinstance(request, protocol.Best):
        step.optimal_bids = list(_optimal_bids(request, expected))
    return step


def _optimal_bids(request: protocol.Best, expected: Expected) -> Iterator[protocol.Ticks]:
    if effort((request,)) > CHEAP:  # A large case is made to have one.
        yield expected.reply.bid
        return
    for bid in strategies(request.market.exact(), request.values):
        try:
            compare(request, protocol.BestFound(bid, expected.reply.utility), expected)
        except Failed:
            continue
        yield bid
