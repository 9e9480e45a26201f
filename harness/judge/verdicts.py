"""Running checks on a program, and turning a failure into a small one that explains itself."""

import math
from collections.abc import Callable, Iterable, Iterator

from paybid.harness.judge import coverage, findings
from paybid.harness.judge.allowance import Allowance
from paybid.harness.judge.bidders import checks as bidders
from paybid.harness.judge.cases.ahead import Ahead
from paybid.harness.judge.cases.checks import CHECKS, ProgramCheck, missing, scenarios, uncheckable
from paybid.harness.judge.cases.scenarios import Depth
from paybid.harness.judge.diagnosis.matching import best_mistake
from paybid.harness.judge.diagnosis.repeating import isolated
from paybid.harness.judge.oracle.conditioning import Unfair
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.oracle.trial import TooSlow, put
from paybid.harness.judge.results import HELLO, CheckResult, Report, Status, heading
from paybid.harness.judge.saved import SavedCase
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import Conversation, Offer
from paybid.harness.judge.wire.session import TIMEOUT_SECONDS, Session
from paybid.spec import InvalidInput

ALL_CHECKS = [*CHECKS.values(), *bidders.CHECKS.values()]
SCALE_PATIENCE = 4
# One mistake often fails many checks, and the first failure is the one that gets read.
FIRST_SHRINK_SECONDS, LATER_SHRINK_SECONDS = 10.0, 1.0
PRINTED_NOTE = (
    f"{PRINTED} is judged as the paper prints it. Its estimator (14) is biased, so its regret is "
    "linear on some inputs (erratum 1): for use, implement bandit-unknown, the repair."
)


def judge(
    session: Session,
    checks: Iterable[ProgramCheck] = ALL_CHECKS,
    *,
    seed: int = 0,
    depth: Depth = "default",
    stop_at_first: bool = False,
    explain: bool = True,
    ahead: Ahead | None = None,
    on_result: Callable[[CheckResult], object] = lambda _: None,
) -> Report:
    """`explain` shrinks failures and looks for known mistakes. Neither changes a verdict."""
    report, halted, checks = Report(seed, None, [], depth=depth), "", list(checks)
    for check in checks:
        if not concerns(check, report.offer) and (report.offer or halted):
            continue
        if reason := halted or bidders.needless(check, report.results):
            result = _result(check, "not-checked", reason=reason)
        else:
            seconds = LATER_SHRINK_SECONDS if report.tally["failed"] else FIRST_SHRINK_SECONDS
            result = run_check(session, check, seed, seconds * explain, depth, ahead)
            if ahead and session.last_offer and not report.offer:
                ahead.start(
                    [each for each in checks if each.id in CHECKS], seed, session.last_offer, depth
                )
            report.offer = report.offer or session.last_offer
            if result.check != HELLO and not concerns(check, report.offer):
                continue
        if result.check == HELLO:
            report.results.append(result)
            on_result(result)
            result = _result(check, "not-checked", reason=(halted := "hello failed"))
        elif failure := result.failure:
            same_cause = bidders.same_cause if failure.runs else findings.same_cause
            firsts = (
                first
                for first, *_ in report.findings
                if (first.check in CHECKS) == (check.id in CHECKS)
            )
            alike = (first for first in firsts if same_cause(first, result))
            failure.same_cause_as = next((first.check for first in alike), "") if explain else ""
            if failure.kind == "timeout":
                halted = "an earlier request timed out"
            elif stop_at_first:
                halted = "the run stopped at the first failure"
        if check.algorithm == PRINTED and result.status != "not-checked" and report.offer:
            report.notes = [PRINTED_NOTE]
        report.results.append(result)
        on_result(result)
    return _completed(report)


def concerns(check: ProgramCheck, offer: Offer | None) -> bool:
    """A program may be a bidder of its own, an implementation of the paper, or both."""
    if not offer or "bid" not in offer.ops:
        return check.id in CHECKS
    return (
        check.id not in CHECKS
        or bool(uncheckable(check, offer))
        or not all(missing(each, offer) for each in CHECKS.values())
    )


def why_not(check: ProgramCheck, offer: Offer, depth: Depth) -> str:
    """Why the check cannot run on this program, or nothing if it can."""
    return (missing if check.id in CHECKS else bidders.missing)(check, offer, depth)


def _completed(report: Report, *, repeating: bool = False) -> Report:
    """Add what was not checked, so that a pass claims no more than it should."""
    report.reach = coverage.furthest(each for result in report.results for each in result.reach)
    chosen = {result.check for result in report.results}
    for check in (each for each in ALL_CHECKS if concerns(each, report.offer)):
        if check.id not in chosen:
            report.not_chosen.append(_result(check, "not-checked", reason="it was not chosen"))
        elif report.offer and not repeating and (gap := uncheckable(check, report.offer)):
            report.uncheckable += [gap] * (gap not in report.uncheckable)
    return report


def run_check(
    session: Session,
    check: ProgramCheck,
    seed: int,
    shrink_seconds: float = FIRST_SHRINK_SECONDS,
    depth: Depth = "default",
    ahead: Ahead | None = None,
) -> CheckResult:
    session.patience = 1
    if failure := put(session, ()):
        return _result(check, "failed", failure=failure)
    offer, ahead = session.offer, ahead or Ahead()
    if reason := why_not(check, offer, depth):
        return _result(check, "not-checked", reason=reason)
    if check.id in bidders.CHECKS:
        return bidders.run_check(session, check, seed, shrink_seconds, depth)
    session.patience = SCALE_PATIENCE if check.at_scale else 1
    result = _result(check, "passed")
    if check.algorithm and ("sample" in check.ops or "probabilities" not in offer.ops):
        result.evidence = "statistical"
    allowance = Allowance(check, depth, max(session.timeout / TIMEOUT_SECONDS, 1))
    for scenario in scenarios(check, offer, depth):
        work, heard, waited = scenario.work, session.heard, session.waited
        try:
            if work and not allowance.fits(work):
                raise TooSlow
            case = ahead.conversation(check, scenario, seed, offer)
            failure = put(session, case, seconds=allowance.most if work else math.inf)
            if not failure:
                result.cases += bool(case)
                result.reach = coverage.furthest([*result.reach, *coverage.measure(case)])
        except Unfair:
            result.reason = "some cases need the lexicographic cover, and were left out"
        except TooSlow:
            result.too_slow[scenario.name] = scenario.sizes
        if failure:
            result.status = "failed"
            result.failure = _explained(session, check, seed, failure, heard, shrink_seconds)
            result.failure.scenario = scenario.name
            return result
        if work and session.waited > waited:
            allowance.spend(work, session.waited - waited)
    if not result.cases:
        return _result(check, "not-checked", reason="no case suits the program's own path cover")
    return result


def _explained(
    session: Session,
    check: ProgramCheck,
    seed: int,
    failure: Failure,
    heard: list[Conversation],
    seconds: float,
) -> Failure:
    if seconds and failure.kind != "timeout":
        failure = isolated(session, failure, heard, seconds)
        plain = findings.plainest(check, failure.requests)
        if plain is not check:
            failure.heading = heading(plain.algorithm or plain.topic, plain.claim, plain.statements)
        if failure.kind == "wrong-answer":
            failure.mistakes = best_mistake(session, plain, seed, failure.requests)
    return failure


def repeat(session: Session, saved: SavedCase) -> Report:
    """Judge one saved case, as it stands."""
    check, runs = bidders.read(saved) if saved.runs else (CHECKS[saved.check], ())
    failure = put(session, ())
    if runs and not failure:
        results = [bidders.repeat(session, check, runs)]
        return _completed(Report(0, session.last_offer, results), repeating=True)
    if not failure:
        if absent := next(_not_offered(saved.requests, session.offer), None):
            raise InvalidInput(f"the case needs {absent}, which the program does not offer")
        session.patience = SCALE_PATIENCE if check.at_scale else 1
        try:
            failure = put(session, saved.requests)
        except InvalidInput as error:
            raise InvalidInput(f"the case cannot be judged: {error}") from None
    result = _result(check, "failed" if failure else "passed", failure=failure)
    if not failure:
        result.cases, result.reach = 1, coverage.furthest(coverage.measure(saved.requests))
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
