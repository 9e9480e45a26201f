"""What a run of the judge found, as plain data. `paybid check --json` writes a `Report`."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

import msgspec

from paybid.harness.judge.coverage import Reach
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import Offer
from paybid.spec.display import Displayed

Status = Literal["passed", "failed", "not-checked"]
HELLO = "hello"
"""Stands for the check in the result of a program that could not start."""


def heading(subject: str, claim: str, statements: tuple[str, ...]) -> str:
    return f"{subject}: {claim}" + f" ({', '.join(statements)})" * bool(statements)


class Regret(msgspec.Struct):
    """How a bidder did in one market in which it should learn."""

    scenario: str
    rounds: int
    share_of_limit: float
    """Its loss late in the run, over what is allowed. It fails above 1."""
    regrets: dict[str, float]
    """Its regret over the run as `yours`, and that of two of our learners on the same rounds."""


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
    reach: list[Reach] = []
    """How far the cases that passed went."""
    too_slow: dict[str, Mapping[str, int]] = {}
    """The scenarios that the program was too slow for, with their sizes."""
    regrets: list[Regret] = []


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
    reach: list[Reach] = []
    """How far all checks went."""
    depth: str = "default"
    format: int = 1

    @property
    def findings(self) -> list[list[CheckResult]]:
        """The failed checks, grouped by cause."""
        groups: dict[str, list[CheckResult]] = {}
        for result in self.results:
            if result.failure:
                groups.setdefault(result.failure.same_cause_as or result.check, []).append(result)
        return list(groups.values())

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
