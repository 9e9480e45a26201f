"""What a program can do wrong."""

from typing import Any

import msgspec

from paybid.harness.judge.wire.protocol import Conversation

HEADINGS = {
    "wrong-answer": "Wrong answer",
    "regret": "Too much regret",
    "crash": "Crash",
    "timeout": "Timeout",
    "error-reply": "Error reply",
    "malformed": "Malformed reply",
    "oversized": "Oversized reply",
    "not-finite": "Not a finite number",
    "wrong-id": "Wrong id",
}
"""By the kind of failure."""
MAX_ROWS = 10
"""The most mismatches that a terminal shows."""


def printable(text: str) -> str:
    """A program's words, with nothing left that a terminal would act on."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


class Mismatch(msgspec.Struct):
    label: str
    yours: str
    expected: str = msgspec.field(name="due")  # Its key in format 1 of the JSON report.


class Failure(msgspec.Struct):
    """`message`, `rows` and `stderr` may quote the program: show them as text, never as markup."""

    kind: str
    message: str
    rows: list[Mismatch] = []
    requests: Conversation = ()
    """The conversation, which ends with the request that failed."""
    runs: list[Any] = []
    """For a bidder that picks its own bids, these stand for `requests`, and `steps` tells them."""
    steps: list[tuple[str, str]] = []
    where: str = ""
    """That bidder's failing request and its round."""
    stderr: str = ""
    mistakes: list[str] = []
    """The known mistake that fits best, if one does, as a clause."""
    error: float = 0.0
    """How far off a number is, up to 1."""
    scenario: str = ""
    """The one in which it was found."""
    heading: str = ""
    """The claim that the shrunk case breaks, and what it is about."""
    same_cause_as: str = ""
    """The earlier check whose failure looks like the same fault."""
    saved: str = ""
    repeat: str = ""
    """The command that repeats the failure."""


class Failed(Exception):
    """The program did something wrong. Whoever knows the conversation fills in the rest."""

    def __init__(
        self, kind: str, message: str, rows: list[Mismatch] | None = None, error: float = 0.0
    ) -> None:
        super().__init__(message)
        self.failure = Failure(kind, message, rows or [], error=error)
