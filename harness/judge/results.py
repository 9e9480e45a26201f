"""What a run of the judge found, as plain data. `paybid check --json` writes a `Report`."""

from collections import Counter
from typing import Literal

import msgspec

from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import Offer
from paybid.spec.display import Displayed

Status = Literal["passed", "failed", "not-checked"]
HELLO = "hello"
"""Stands for the check in the result of a program that could not start."""


class CheckResult(msgspec.Struct):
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


class Report(msgspec.Struct, Displayed):
    seed: int
    offer: Offer | None
    """`None` if `hello` failed."""
    results: list[CheckResult]
    notes: list[str] = []
    not_chosen: list[CheckResult] = []
    """The checks that `--only` or `--case` left out."""
    uncheckable: list[str] = []
    """What the program declares without offering the means to check it."""
    format: int = 1

    @property
    def tally(self) -> Counter[Status]:
        return Counter(result.status for result in self.results + self.not_chosen)

    def __repr__(self) -> str:
        return f"<judged: {', '.join(f'{count} {status}' for status, count in self.tally.items())}>"

    @property
    def exit_status(self) -> int:
        if self.tally["failed"]:
            return 1
        return 0 if self.tally["passed"] and not self.uncheckable else 2
