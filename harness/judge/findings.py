"""What a shrunk failure is about, and whether two failures look like one fault."""

from paybid.harness.judge.cases.checks import CHECKS, ProgramCheck
from paybid.harness.judge.oracle.expected import CHEAP, effort
from paybid.harness.judge.results import CheckResult
from paybid.harness.judge.wire.protocol import Conversation, Start

NEEDS = {
    "budget": "budget",
    "sampler": "sample",
    "restart": "restart",
    "interleaved": "other requests",
    "long": "size",
    "large": "size",
    "scale": "size",
    "capacity": "size",
}
"""From a word in a check's id to what a case must hold for the check's claim to describe it."""


def _features(case: Conversation) -> set[str]:
    """What is left of a case after shrinking is what the fault needs."""
    starts = [request for request in case if isinstance(request, Start)]
    ops = {request.op for request in case}
    found = {
        "budget": any(start.budget for start in starts),
        "restart": len(starts) > 1,
        "other requests": starts and ops & {"clear", "count", "best"},
        "size": effort(case) > CHEAP or len(case) > 30,
    }
    asked = "start" if case[-1].op == "probabilities" else case[-1].op
    return {name for name, holds in found.items() if holds} | ops & {"start", "observe"} | {asked}


def plainest(check: ProgramCheck, case: Conversation) -> ProgramCheck:
    """The check whose claim the case breaks: shrinking may remove what `check` is about."""
    has = _features(case)
    if all(need in has for word, need in NEEDS.items() if word in check.family):
        return check
    if case[-1].op == "hello":
        return check
    if case[-1].op in ("clear", "count", "best"):
        return CHECKS[f"{case[-1].op}-small"]
    family = "sampler" if "sample" in has else "budget-dual" if "budget" in has else "law"
    return CHECKS[f"{check.algorithm}-{family}"]


def same_cause(earlier: CheckResult, later: CheckResult) -> bool:
    """They match one known mistake, or the later case holds all that the earlier one needs."""
    first, second = earlier.failure, later.failure
    if not first or not second or first.kind != second.kind:
        return False
    if second.mistakes:
        return first.mistakes == second.mistakes
    needs, has = _features(first.requests), _features(second.requests)
    same_algorithm = CHECKS[earlier.check].algorithm == CHECKS[later.check].algorithm
    return needs <= has if same_algorithm else needs == has and not first.mistakes
