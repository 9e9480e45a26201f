"""What a run of the judge found, as plain data. `paybid check --json` writes a `Report`."""

from collections import Counter
from typing import Literal

import msgspec

from paybid.harness.judge.protocol import Case, Offer

Kind = Literal[
    "wrong-answer",
    "crash",
    "timeout",
    "error-reply",
    "malformed",
    "oversized",
    "not-finite",
    "wrong-id",
]
Status = Literal["passed", "failed", "not-checked"]
HELLO = "hello"
"""Stands for the check in the result of a program that could not start."""


class Row(msgspec.Struct):
    label: str
    yours: str
    due: str


class Failure(msgspec.Struct):
    """`message`, `rows` and `stderr` may quote the program: show them as text, never as markup."""

    kind: Kind
    message: str
    rows: list[Row] = []
    requests: Case = ()
    """The conversation, which ends with the request that failed."""
    stderr: str = ""
    mistakes: list[str] = []
    """The known mistakes that give the same answers, each as a clause."""
    saved: str = ""
    repeat: str = ""
    """The command that repeats the failure."""


class Result(msgspec.Struct):
    check: str
    topic: str
    claim: str
    statements: tuple[str, ...]
    status: Status
    cases: int = 0
    """How many cases passed."""
    evidence: Literal["sampled", "statistical"] = "sampled"
    reason: str = ""
    """Why it, or a part of it, was not checked."""
    failure: Failure | None = None


class Report(msgspec.Struct):
    seed: int
    offer: Offer | None
    """`None` if `hello` failed."""
    results: list[Result]
    notes: list[str] = []
    not_chosen: list[Result] = []
    """The checks that `--only` or `--case` left out."""
    uncheckable: list[str] = []
    """What the program declares without offering the means to check it."""
    format: int = 1

    @property
    def tally(self) -> Counter[Status]:
        return Counter(result.status for result in self.results + self.not_chosen)

    @property
    def exit_status(self) -> int:
        if self.tally["failed"]:
            return 1
        return 0 if self.tally["passed"] and not self.uncheckable else 2


class Failed(Exception):
    """The program did something wrong. Whoever knows the conversation fills in the rest."""

    def __init__(self, kind: Kind, message: str, rows: list[Row] | None = None) -> None:
        super().__init__(message)
        self.failure = Failure(kind, message, rows or [])
