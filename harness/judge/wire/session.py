"""A conversation with a program: `hello`, numbered requests, and replies of the right shape."""

import json
import time
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, Self

import msgspec

from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failed
from paybid.harness.judge.wire.programs import Program
from paybid.harness.judge.wire.protocol import Offer
from paybid.spec import ALGORITHMS, InvalidInput

Request = protocol.Request | protocol.BidderRequest
TIMEOUT_SECONDS = 30.0
DRAIN_SECONDS = 1.0
QUOTED = 200
LAST_SMALL_ID, LEAP = 1000, 2 * 10**9
"""Ids are easy to read in a small case, and then need all of their 31 bits."""
_DECODER = json.JSONDecoder(parse_float=protocol.number, parse_constant=protocol.number)


def checked_timeout(seconds: float) -> float:
    if not 0 < seconds <= 10**6:
        raise InvalidInput(f"timeout must be above 0 and at most 1000000 seconds, got {seconds}")
    return seconds


class Session:
    def __init__(self, program: Program, timeout: float = TIMEOUT_SECONDS) -> None:
        self.program, self.timeout = program, checked_timeout(timeout)
        self.patience = 1.0
        """What the current check multiplies the timeout by."""
        self.heard: list[protocol.Conversation] = []
        """The cases that the program has been through since it started."""
        self.runs: list[Any] = []
        """The same for a bidder's runs."""
        self.last_offer: Offer | None = None
        """Kept through restarts."""
        self._offer: Offer | None = None
        self._last_id = 0
        self._unsent: list[bytes] = []
        self._awaited: deque[tuple[Request, int]] = deque()
        self.waited = 0.0
        """The seconds spent waiting for replies."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()

    def restart(self) -> None:
        """Stop the program. It starts again when it is next asked something."""
        self.program.stop()
        self._offer, self._last_id, self.heard, self.runs = None, 0, [], []
        self._unsent, self._awaited = [], deque()

    @property
    def offer(self) -> Offer:
        if self._offer is None:
            self._queue([protocol.Hello()])
            self._offer = self.last_offer = self.receive()
        return self._offer

    def ask(self, request: Request) -> Any:
        """The reply, as the type that its op has. Raises `Failed` for anything else."""
        self.send([request])
        return self.receive()

    def send(self, requests: Iterable[Request]) -> None:
        """Requests may go ahead of their replies, which `receive` then gives in order."""
        assert self.offer
        self._queue(requests)

    def _queue(self, requests: Iterable[Request]) -> None:
        for request in requests:
            self._last_id += LEAP if self._last_id == LAST_SMALL_ID else 1
            self._unsent.append(protocol.line(request, self._last_id))
            self._awaited.append((request, self._last_id))

    def receive(self) -> Any:
        lines, self._unsent, began = b"".join(self._unsent), [], time.monotonic()
        request, request_id = self._awaited.popleft()
        answer = self.program.exchange(lines, self.timeout * self.patience)
        self.waited += time.monotonic() - began
        return read_reply(answer, request, request_id)

    def drain(self) -> None:
        """Drop the replies that are still to come, keeping the program if that is quick."""
        until = self.waited + DRAIN_SECONDS
        with suppress(Failed):
            while self._awaited and self.waited < until:
                self.receive()
            if not self._awaited:
                return
        self.restart()


def read_reply(line: bytes, request: Request, request_id: int) -> protocol.Reply:
    if request.op == "observe" and line == b'{"id":%d}' % request_id:  # Most replies are this.
        return protocol.Done()
    quoted = line[:QUOTED].decode(errors="replace").rstrip() + "..." * (len(line) > QUOTED)
    try:
        fields = _DECODER.decode(line.decode("utf-8-sig"))
    except FloatingPointError as error:
        raise Failed("not-finite", f"the reply holds {error}: {quoted}") from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        advice = "logs belong on standard error"
        raise Failed("malformed", f"the reply is not a JSON object ({advice}): {quoted}")
    if type(fields.get("id")) is not int or fields["id"] != request_id:
        raise Failed("wrong-id", f"the reply's id should be {request_id}: {quoted}")
    if fields.get("error") is not None:
        raise Failed("error-reply", f"a valid request was refused: {quoted}")
    version = fields.get("protocol", protocol.VERSION)
    if isinstance(request, protocol.Hello) and version != protocol.VERSION:
        raise Failed("malformed", f"the reply's protocol should be {protocol.VERSION}: {quoted}")
    try:
        reply = msgspec.convert(fields, protocol.REPLY_TYPES[request.op])
    except msgspec.ValidationError as error:
        advice = " (some JSON writers turn NaN into null)" * ("got `null`" in str(error))
        raise Failed("malformed", f"{error}{advice}: {quoted}") from None
    match request, reply:
        case _, Offer(ops=ops, algorithms=algorithms):
            _check_names("ops", ops, protocol.REPLY_TYPES)
            _check_names("algorithms", algorithms, ALGORITHMS)
            if "bid" in ops and not fields.get("feedback"):
                raise Failed(
                    "malformed", f"bid needs a feedback, competing or allocation: {quoted}"
                )
        case protocol.Probabilities(bids=bids), protocol.Chances(chances) if len(chances) != len(
            bids
        ):
            raise Failed("malformed", f"{len(chances)} probabilities came for {len(bids)} bids")
        case protocol.Sample(count=count), protocol.Draws(draws) if len(draws) != count:
            raise Failed("malformed", f"{len(draws)} bids came for a count of {count}")
    return reply


def _check_names(field: str, names: Iterable[str], known: Collection[str]) -> None:
    """A misspelt name would leave its checks out, and the run green. Other names are extras."""
    for name in names:
        if name not in known and (near := get_close_matches(name.lower(), known, 1, cutoff=0.85)):
            raise Failed("malformed", f"{field} has {name[:QUOTED]!r}: is {near[0]!r} meant?")
