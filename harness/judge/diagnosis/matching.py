"""Which known mistakes give the same answers as a program that has failed."""

from contextlib import suppress
from itertools import islice

from paybid.harness.judge.cases.checks import CHECKS, ProgramCheck, cases, missing
from paybid.harness.judge.diagnosis.mistaken import Mistake
from paybid.harness.judge.diagnosis.mistakes import MISTAKES
from paybid.harness.judge.oracle.expected import CHEAP, effort, expect, parts
from paybid.harness.judge.oracle.trial import put
from paybid.harness.judge.wire.protocol import Conversation, Sample
from paybid.harness.judge.wire.session import Session
from paybid.spec import InvalidInput

# Many mistakes coincide on one tiny case, so a match must also hold on this many others.
CONFIRMATIONS = 60
VISIBLE_IN_DRAWS = 0.01


def matching_mistakes(
    session: Session, check: ProgramCheck, seed: int, failing: Conversation
) -> list[str]:
    cheap = effort(failing) <= 10 * CHEAP
    suspects = [
        mistake
        for mistake in MISTAKES
        if (cheap or (mistake.counted and check.topic == "count"))
        and _explains(session, mistake, failing)
    ]
    if not suspects:
        return []
    offer = session.offer
    related = [
        each
        for each in dict.fromkeys([check, *CHECKS.values()])
        if (each.topic, each.algorithm) == (check.topic, check.algorithm)
        and not (each.at_scale or missing(each, offer))
    ]
    others = (case for each in related for case in cases(each, seed, offer))
    confirming = list(islice((case for case in others if effort(case) <= 2 * CHEAP), CONFIRMATIONS))
    return [
        mistake.says
        for mistake in suspects
        if not any(_contradicts(session, mistake, case) for case in confirming)
    ]


def _explains(session: Session, mistake: Mistake, failing: Conversation) -> bool:
    try:
        if isinstance(failing[-1], Sample):
            # Draws can pass by luck, so the mistake must at least change their law.
            *_, part = parts(failing)
            right, bent = (
                expect(part, implementation=each)[-1].distribution or {} for each in (None, mistake)
            )
            if all(abs(bent[bid] - right[bid]) < VISIBLE_IN_DRAWS for bid in right):
                return False
        return put(session, failing, mistake) is None
    except (InvalidInput, ArithmeticError):
        return False


def _contradicts(session: Session, mistake: Mistake, case: Conversation) -> bool:
    """A mistake may be unable to follow a whole history, as when it stops too soon."""
    for end in range(len(case), 0, -1):
        if case[end - 1].op not in ("start", "observe"):
            with suppress(InvalidInput, ArithmeticError):
                return put(session, case[:end], mistake) is not None
    return False
