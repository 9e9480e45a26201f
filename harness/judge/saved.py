"""A failing case as a file."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from paybid.harness.judge.cases.checks import CHECKS
from paybid.harness.judge.results import HELLO, CheckResult
from paybid.harness.judge.wire.protocol import Conversation, Message
from paybid.harness.judge.wire.session import TIMEOUT_SECONDS
from paybid.spec import InvalidInput, TooLarge

FORMAT = 1
ESCAPES = {"\\": r"\\", "\n": r"\n", "\t": r"\t"}
MAX_BYTES = 256 * 2**20
MAX_DEMAND, LEAST_TICK, MAX_DRAWS = 1000, 0.00001, 100_000


class Versioned(Message, frozen=True):
    format: int


class SavedCase(Versioned, frozen=True):
    """It holds no answers: those are worked out again, so a case may be edited or written anew."""

    check: str
    requests: Conversation = ()
    runs: tuple[Any, ...] = ()
    """In place of `requests`, for a bidder that picks its own bids."""


def save(folder: Path, check: str, case: Sequence[object], key: str = "requests") -> Path:
    """One request, or one run, a line."""
    requests = b",\n ".join(map(msgspec.json.encode, case)).decode()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{check}.json"
    path.write_text(f'{{"format": {FORMAT}, "check": "{check}", "{key}": [\n {requests}\n]}}\n')
    return path


def keep(result: CheckResult, folder: Path, program: Sequence[str], timeout: float) -> None:
    """Save the result's failure, and write into it the command that repeats it."""
    failure = result.failure
    assert failure
    if result.check == HELLO:  # Any run repeats it.
        return
    try:
        key = "runs" if failure.runs else "requests"
        failure.saved = str(save(folder, result.check, getattr(failure, key), key))
    except OSError as error:  # The verdict matters more than the file.
        failure.message += f" (the case could not be saved: {error})"
        return
    patience = ["--timeout", f"{timeout:g}"] * (timeout != TIMEOUT_SECONDS)
    words = ["paybid", "check", "--case", failure.saved, *patience, *program]
    failure.repeat = " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """For a POSIX shell. A newline or a tab would not survive being shown and copied."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = "".join(
        ESCAPES.get(char)
        or (char if char.isprintable() else "".join(f"\\0{byte:03o}" for byte in os.fsencode(char)))
        for char in word
    )
    return f'"$(printf %b {shlex.quote(escaped)})"'


def load(path: Path) -> SavedCase:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TooLarge(f"{path} is larger than {MAX_BYTES} bytes")
    try:
        text = data.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=Versioned).format
        if version != FORMAT:
            raise InvalidInput(
                f"{path} has format {version}, and this paybid reads format {FORMAT}"
            )
        saved = msgspec.json.decode(text, type=SavedCase)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not a saved case in UTF-8 JSON: {error}") from None
    if saved.runs:
        return saved
    if saved.check not in CHECKS:
        raise InvalidInput(f"{path} names the check {saved.check!r}, which does not exist")
    if not saved.requests:
        raise InvalidInput(f"{path} has no requests")
    for request in saved.requests:
        market = getattr(request, "market", None)
        too_wide = market and (market.demand > MAX_DEMAND or market.tick < LEAST_TICK)
        if too_wide or getattr(request, "count", 0) > MAX_DRAWS:
            raise TooLarge(
                f"{path}: a case may have a demand up to {MAX_DEMAND}, a tick down to "
                f"{LEAST_TICK:f} and a count up to {MAX_DRAWS}"
            )
    return saved
