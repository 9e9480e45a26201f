"""A program as a bidder, for `simulate` and `replay`."""

import math
import re
import shlex
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from paybid.experiments.bidders import BidderFailed, Named
from paybid.harness.judge.cases.inputs import ONE
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failed, printable
from paybid.harness.judge.wire.programs import Command
from paybid.harness.judge.wire.session import TIMEOUT_SECONDS, Session
from paybid.spec import ALGORITHMS, Budget, InvalidInput, Market, Numeric, exact


def named(text: str) -> Named:
    """What `-l` means: an algorithm, `module:object`, or a program with a path or arguments."""
    if text.partition(":")[0] in ALGORITHMS or re.fullmatch(r"[\w.-]*(:[\w.]*)?", text):
        if text not in ALGORITHMS and Path(text).is_file():
            raise InvalidInput(
                f"to run {text} as a program, write ./{text} or name its interpreter"
            )
        return text
    return ProgramBidder(text)


class ProgramBidder:
    """Makes a bidder of a program that offers `bid`. Each run has a process of its own."""

    def __init__(
        self, command: str | Sequence[str | PathLike[str]], timeout: float = TIMEOUT_SECONDS
    ) -> None:
        try:
            self.words = (
                shlex.split(command)
                if isinstance(command, str)
                else [fspath(word) for word in command]
            )
        except ValueError as error:
            raise InvalidInput(f"cannot read the command {command}: {error}") from None
        if not self.words:
            raise InvalidInput("the command is empty")
        self.__name__, self.timeout = shlex.join(self.words), timeout
        self.folder = Path.cwd()  # A worker may have been started elsewhere.
        with self._session() as session:
            try:
                self.offer = session.offer
            except Failed as failed:
                raise InvalidInput(
                    f"{self.__name__} failed at hello: {_why(failed, session)}"
                ) from None
        if "bid" not in self.offer.ops:
            raise InvalidInput(f"{self.__name__} does not offer the op bid in its hello")
        self.feedback: str = self.offer.feedback or ""
        self.knows_contexts = self.offer.contexts
        self.max_demand, self.max_ticks = self.offer.max_demand, self.offer.max_ticks

    def _session(self) -> Session:
        return Session(Command(self.words, self.folder), self.timeout)

    def __call__(
        self,
        market: Market,
        *,
        budget: Budget | None,
        horizon: int,
        seed: int,
        contexts: Iterable[tuple[Iterable[Numeric], Numeric]] | None = None,
    ) -> "_Running":
        if budget and not self.offer.budget:
            raise BidderFailed("its hello does not offer a budget")
        for name in "tick", "alpha":
            if getattr(market, name) * ONE % 1:
                raise BidderFailed(f"a program needs a {name} of at most six decimal places")
        terms: Any = (
            market.demand,
            market.supply,
            float(market.tick),
            float(market.alpha),
            market.ties,
        )
        known = tuple(
            protocol.KnownContext(tuple(map(_rounded_down, values)), float(chance))
            for values, chance in contexts or ()
        )
        rate = protocol.Budget(_rounded_down(budget.rho), budget.horizon) if budget else None
        start = protocol.StartBidder(
            protocol.Market(*terms), horizon, seed % 2**31, rate, known or None
        )
        return _Running(self._session(), start)


class _Running:
    def __init__(self, session: Session, start: protocol.StartBidder) -> None:
        self.session = session
        self._bid: protocol.Ticks = ()
        try:
            self._ask(start)
        except BaseException:
            self.close()
            raise

    def bid(self, values: Sequence[float]) -> Sequence[int]:
        self._values = tuple(map(_rounded_down, values))
        reply: protocol.OwnBid = self._ask(protocol.AskBid(self._values))
        self._bid = reply.bid
        return self._bid

    def observe(
        self, *, competing: Sequence[int] | None = None, allocation: int | None = None
    ) -> None:
        rivals = None if competing is None else tuple(competing)
        self._ask(protocol.Observe(self._values, self._bid, rivals, allocation))

    def close(self) -> None:
        self.session.restart()

    def _ask(self, request: protocol.BidderRequest) -> Any:
        try:
            return self.session.ask(request)
        except Failed as failed:
            raise BidderFailed(_why(failed, self.session)) from None


def _rounded_down(number: Numeric) -> float:
    """To the protocol's six decimal places. Down, so that no limit is loosened."""
    if isinstance(number, float) and round(number, 6) == number:
        return number
    return math.floor(exact(number) * ONE) / ONE


def _why(failed: Failed, session: Session) -> str:
    session.restart()
    last_lines = session.program.stderr.decode(errors="replace").splitlines()[-8:]
    return "\n| ".join(map(printable, [failed.failure.message, *last_lines]))
