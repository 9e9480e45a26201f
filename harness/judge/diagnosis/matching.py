"""Which known mistake best fits the answers of a program that has failed."""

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


def best_mistake(
    session: Session, check: ProgramCheck, seed: int, failing: Conversation
) -> list[str]:
    """What it says, if there is one."""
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
    support = {mistake.says: _support(session, mistake, confirming) for mistake in suspects}
    best = max(support, key=support.__getitem__)
    return [best] if support[best] >= 0 else []


def _explains(session: Session, mistake: Mistake, failing: Conversation) -> bool:
    try:
        if isinstance(failing[-1], Sample):
            # Draws can pass by luck, so the mistake must at least change their distribution.
            *_, part = parts(failing)
            right, bent = (
                expect(part, implementation=each)[-1].distribution or {} for each in (None, mistake)
            )
            if all(abs(bent[bid] - right[bid]) < VISIBLE_IN_DRAWS for bid in right):
                return False
        return put(session, failing, mistake) is None
    except (InvalidInput, ArithmeticError):
        return False


def _support(session: Session, mistake: Mistake, confirming: list[Conversation]) -> int:
    """How many requests the program answers as the mistake does, or -1 if it ever differs."""
    agreed = 0
    for case in confirming:
        # A mistake may be unable to follow a whole history, as when it stops too soon.
        for end in range(len(case), 0, -1):
            if case[end - 1].op not in ("start", "observe"):
                with suppress(InvalidInput, ArithmeticError):
                    if put(session, case[:end], mistake):
                        return -1
                    agreed += end
                    break
    return agreed
