"""Speaking the protocol for an implementation in Python.

`python -m paybid.harness.judge.wire.serving module:object` is what `paybid check --python` runs.
"""

import json
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

import msgspec

from paybid import spec
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.protocol import Request
from paybid.spec import InvalidInput

Handler = Callable[[dict[str, Any]], Any]
"""From a request to its reply, both as dicts."""

MAX_REQUEST_BYTES = 64 * 2**20
MAX_SAMPLE = 10**6
CANNOT_LOAD = "paybid cannot load"

OPS_OF = {
    "clear": ["clear"],
    "count_strategies": ["count"],
    "best_bid": ["best"],
    "make_learner": ["start", "probabilities", "sample", "observe"],
}
OUR_OFFERS: dict[str, dict[str, Any]] = {
    "paybid.optimized": {"cover": "lexicographic"},
    "paybid.reference": {"cover": "lexicographic", "max_demand": 3, "max_ticks": 5},
}


def start_learner(implementation: Any, start: protocol.Start) -> Any:
    options: dict[str, Any] = {"eta": start.eta, "decay": start.decay, "seed": start.seed}
    if start.delta is not None:
        options["delta"] = start.delta
    if start.contexts is not None:
        options["contexts"] = [(list(row.values), row.probability) for row in start.contexts]
    if start.budget is not None:
        options["budget"] = spec.Budget(start.budget.rho, start.budget.horizon)
    return implementation.make_learner(start.market.exact(), start.algorithm, **options)


def record(learner: Any, played: protocol.Observe) -> None:
    given = {"competing": played.competing, "allocation": played.allocation}
    feedback = {name: value for name, value in given.items() if value is not None}
    learner.record(played.values, played.bid, **feedback)


class Adapter:
    """A handler for anything with the interface of `paybid.optimized`, or a part of it.

    Its attribute `HELLO`, a dict, overrides fields of the reply to `hello`.
    """

    def __init__(self, implementation: Any) -> None:
        self.implementation = implementation
        self.learner: Any = None

    def __call__(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            reply = self.answer(typed(request))
        except (InvalidInput, msgspec.ValidationError) as error:
            reply = {"error": str(error)}
        return {"id": request.get("id"), **reply}

    def offer(self) -> dict[str, Any]:
        ours = self.implementation
        name = getattr(ours, "__name__", type(ours).__name__)
        learns = hasattr(ours, "make_learner")
        inferred = {
            "protocol": protocol.VERSION,
            "name": name,
            "ops": [
                op for function, ops in OPS_OF.items() if hasattr(ours, function) for op in ops
            ],
            "algorithms": list(spec.PROTOCOL_ALGORITHMS) if learns else [],
            "budget": learns,
        }
        return {**inferred, **OUR_OFFERS.get(name, {}), **getattr(ours, "HELLO", {})}

    def answer(self, request: Request) -> dict[str, Any]:
        ours = self.implementation
        match request:
            case protocol.Hello():
                return self.offer()
            case protocol.Clear(market, values, bid, competing):
                outcome = ours.clear(market.exact(), values, bid, competing)
                cleared = {"allocation": outcome.allocation, "payment": outcome.payment}
                return cleared | {"utility": float(outcome.utility)}
            case protocol.Count(market, values):
                return {"count": str(ours.count_strategies(market.exact(), values))}
            case protocol.Best(market, values, history):
                best = ours.best_bid(market.exact(), values, history)
                return {"bid": best.bid, "utility": float(best.utility)}
            case protocol.Start():
                self.learner = start_learner(ours, request)
                return {}
            case _ if self.learner is None:
                raise InvalidInput(f"{request.op} needs a learner: send start first")
            case protocol.Probabilities(values, bids):
                return {"probabilities": list(map(float, self.learner.probabilities(values, bids)))}
            case protocol.Sample(values, count):
                if count > MAX_SAMPLE:
                    raise spec.TooLarge(f"count must be at most {MAX_SAMPLE}, got {count}")
                return {"bids": self.learner.sample(values, count)}
            case protocol.Observe():
                record(self.learner, request)
                return {}


def typed(request: dict[str, Any], kind: Any = Request) -> Any:
    try:
        return msgspec.convert(request, kind)
    except msgspec.ValidationError:  # Perhaps only because 2.0 stands for 2, as JSON allows.
        return msgspec.convert(json.loads(encode(request), parse_float=protocol.number), kind)


def handler_for(target: object) -> Handler:
    if isinstance(target, type):
        raise InvalidInput(
            f"{target.__name__} is a class: give an instance of it. "
            "A bidder's class needs a feedback, and --bidder"
        )
    if callable(target):
        return target
    if isinstance(target, Collection) or not any(hasattr(target, name) for name in OPS_OF):
        raise InvalidInput(
            f"{target!r} is not a callable from a request to a reply, "
            f"and has none of {', '.join(OPS_OF)}"
        )
    return Adapter(target)


def encode(reply: object) -> bytes:
    """One line. NaN is written as it is, for the judge to see; numpy's types become plain."""
    return json.dumps(reply, default=_plain, separators=(",", ":")).encode() + b"\n"


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else float(value)


def serve(handler: Handler, requests: BinaryIO, replies: BinaryIO, *, survive: bool = True) -> None:
    """With `survive`, whatever the handler raises becomes an error reply."""
    while line := requests.readline(MAX_REQUEST_BYTES):
        if len(line) == MAX_REQUEST_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = requests.readline(MAX_REQUEST_BYTES)
            reply = _error(f"a request may have at most {MAX_REQUEST_BYTES} bytes")
        elif line.isspace():
            continue
        else:
            reply = _reply_to(handler, line, survive)
        replies.write(reply)
        replies.flush()


def _reply_to(handler: Handler, line: bytes, survive: bool) -> bytes:
    try:
        request = msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return _error(f"a request must be one JSON object on one line: {error}")
    try:
        return encode(handler(request))
    except Exception as error:
        if not survive:
            raise
        return _error(f"{type(error).__name__}: {error}", request.get("id"))


def _error(reason: str, request_id: object = None) -> bytes:
    return encode(
        {"id": request_id if isinstance(request_id, int | float) else None, "error": reason}
    )


def main(name: str, load: Callable[[str], Handler], *, survive: bool = False) -> None:
    # Whatever the user's code prints must not mix with the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        handler = load(name)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}".removeprefix("InvalidInput: ")
        sys.exit(f"{CANNOT_LOAD} {name}: {reason.removeprefix(f'cannot load {name}: ')}")
    serve(handler, sys.stdin.buffer, replies, survive=survive)


if __name__ == "__main__":
    sys.path.insert(0, str(Path.cwd()))
    main(sys.argv[1], lambda name: handler_for(resolve_name(name)))
