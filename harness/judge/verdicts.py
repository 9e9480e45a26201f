"""Running checks on a program, and turning a failure into a small one that explains itself."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from msgspec.structs import replace

from paybid.harness.judge.cases.checks import CHECKS, ProgramCheck, cases, missing, uncheckable
from paybid.harness.judge.diagnosis.matching import matching_mistakes
from paybid.harness.judge.diagnosis.shrinking import shrink
from paybid.harness.judge.oracle.conditioning import Unfair
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.oracle.draws import SMALL_REPLY
from paybid.harness.judge.oracle.trial import put
from paybid.harness.judge.results import HELLO, CheckResult, Report, Status
from paybid.harness.judge.saved import SavedCase
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import Conversation, Offer
from paybid.harness.judge.wire.session import Session
from paybid.spec import InvalidInput

SCALE_PATIENCE = 4
MAX_REPEATED_DRAWS = 10_000
# One mistake often fails many checks, and the first failure is the one that gets read.
FIRST_SHRINK_SECONDS, LATER_SHRINK_SECONDS = 10.0, 1.0
PRINTED_NOTE = (
    f"{PRINTED} is judged as the paper prints it. Its estimator (14) is biased, so its regret is "
    "linear on some inputs (erratum 1): for use, implement bandit-unknown, the repair."
)


def judge(
    session: Session,
    checks: Iterable[ProgramCheck] = CHECKS.values(),
    *,
    seed: int = 0,
    stop_at_first: bool = False,
    explain: bool = True,
    on_result: Callable[[CheckResult], object] = lambda _: None,
) -> Report:
    """`explain` shrinks failures and looks for known mistakes. Neither changes a verdict."""
    report, halted = Report(seed, None, []), ""
    for check in checks:
        if halted:
            result = _result(check, "not-checked", reason=halted)
        else:
            seconds = LATER_SHRINK_SECONDS if report.tally["failed"] else FIRST_SHRINK_SECONDS
            result = run_check(session, check, seed, seconds * explain)
            report.offer = report.offer or session.last_offer
        if result.check == HELLO:
            report.results.append(result)
            on_result(result)
            result = _result(check, "not-checked", reason=(halted := "hello failed"))
        elif result.failure and result.failure.kind == "timeout":
            halted = "an earlier request timed out"
        elif result.failure and stop_at_first:
            halted = "the run stopped at the first failure"
        if check.algorithm == PRINTED and result.status != "not-checked" and report.offer:
            report.notes = [PRINTED_NOTE]
        report.results.append(result)
        on_result(result)
    return _completed(report)


def _completed(report: Report, *, repeating: bool = False) -> Report:
    """Add what was not checked, so that a pass claims no more than it should."""
    chosen = {result.check for result in report.results}
    for check in CHECKS.values():
        if check.id not in chosen:
            report.not_chosen.append(_result(check, "not-checked", reason="it was not chosen"))
        elif report.offer and not repeating and (gap := uncheckable(check, report.offer)):
            report.uncheckable += [gap] * (gap not in report.uncheckable)
    return report


def run_check(
    session: Session, check: ProgramCheck, seed: int, shrink_seconds: float = FIRST_SHRINK_SECONDS
) -> CheckResult:
    session.patience = 1
    if failure := put(session, ()):
        return _result(check, "failed", failure=failure)
    offer = session.offer
    if reason := missing(check, offer):
        return _result(check, "not-checked", reason=reason)
    session.patience = SCALE_PATIENCE if check.at_scale else 1
    result = _result(check, "passed")
    if check.algorithm and ("sample" in check.ops or "probabilities" not in offer.ops):
        result.evidence = "statistical"
    for case in cases(check, seed, offer):
        heard = session.heard
        try:
            failure = put(session, case)
        except Unfair:
            result.reason = "some cases need the lexicographic cover, and were left out"
            continue
        if failure:
            result.status, result.failure = "failed", failure
            if shrink_seconds and failure.kind != "timeout":
                result.failure = _explained(session, failure, heard, shrink_seconds)
                if failure.kind == "wrong-answer":
                    small = result.failure.requests
                    result.failure.mistakes = matching_mistakes(session, check, seed, small)
            return result
        result.cases += 1
    if not result.cases:
        return _result(check, "not-checked", reason="no case suits the program's own path cover")
    return result


def repeat(session: Session, saved: SavedCase) -> Report:
    """Judge one saved case, as it stands."""
    check = CHECKS[saved.check]
    failure = put(session, ())
    if not failure:
        if absent := next(_not_offered(saved.requests, session.offer), None):
            raise InvalidInput(f"the case needs {absent}, which the program does not offer")
        session.patience = SCALE_PATIENCE if check.at_scale else 1
        try:
            failure = put(session, saved.requests)
        except InvalidInput as error:
            raise InvalidInput(f"the case cannot be judged: {error}") from None
    result = _result(check, "failed" if failure else "passed", failure=failure)
    result.cases = int(not failure)
    if any(isinstance(request, protocol.Sample) for request in saved.requests):
        result.evidence = "statistical"
    return _completed(Report(0, session.last_offer, [result]), repeating=True)


def _result(
    check: ProgramCheck, status: Status, *, reason: str = "", failure: Failure | None = None
) -> CheckResult:
    if failure and failure.requests == (protocol.Hello(),):
        return CheckResult(
            HELLO, HELLO, "the program says what it offers", (), status, failure=failure
        )
    return CheckResult(
        check.id, check.topic, check.claim, check.statements, status, reason=reason, failure=failure
    )


def _not_offered(case: Conversation, offer: Offer) -> Iterator[str]:
    for request in case:
        if request.op not in (*offer.ops, "hello"):
            yield request.op
        if isinstance(request, protocol.Start):
            if request.algorithm not in offer.algorithms:
                yield request.algorithm
            if request.budget and not offer.budget:
                yield "a budget"
        if market := getattr(request, "market", None):
            if offer.max_demand and market.demand > offer.max_demand:
                yield f"a demand of {market.demand}"
            if offer.max_ticks and market.exact().top_bid > offer.max_ticks:
                yield f"a tick of {market.tick}"


def _attempt(session: Session, case: Conversation, *, afresh: bool) -> Failure | None:
    if afresh:
        session.restart()
    try:
        return put(session, case)
    except InvalidInput:
        return None


def _with_more_draws(case: Conversation) -> Conversation:
    """Where draws barely show a fault, more of them make it repeat surely."""
    *history, last = case
    if isinstance(last, protocol.Sample) and last.count >= SMALL_REPLY:
        last = replace(last, count=min(5 * last.count, MAX_REPEATED_DRAWS))
    return *history, last


def _explained(
    session: Session, failure: Failure, heard: list[Conversation], seconds: float
) -> Failure:
    """A small case that fails a program which has just been started."""
    afresh, warm = (partial(_attempt, session, afresh=each) for each in (True, False))
    earlier, needed = heard[:-1], 0
    alone, case = afresh(failure.requests), _with_more_draws(failure.requests)
    while not (alone := alone or afresh((*chain(*earlier[len(earlier) - needed :]), *case))):
        if needed == len(earlier):
            failure.message += ". It did not happen again when the conversation was repeated"
            return failure
        needed = min(4 * needed + 1, len(earlier))
    # Restarts are slow, so they are kept for failures that depend on what came before.
    small = None if needed else afresh(_with_more_draws(shrink(alone, warm, seconds).requests))
    return small if small and small.kind == alone.kind else shrink(alone, afresh, seconds)
