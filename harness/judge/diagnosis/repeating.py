"""From a failure as it was found to a small one that a freshly started program repeats."""

import time
from functools import partial
from itertools import chain

from msgspec.structs import replace

from paybid.harness.judge.diagnosis.shrinking import shrink
from paybid.harness.judge.oracle.draws import SMALL_REPLY
from paybid.harness.judge.oracle.trial import put
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import Conversation, Sample
from paybid.harness.judge.wire.session import Session
from paybid.spec import InvalidInput

MAX_REPEATED_DRAWS = 10_000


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
    if isinstance(last, Sample) and SMALL_REPLY <= last.count < MAX_REPEATED_DRAWS:
        last = replace(last, count=min(5 * last.count, MAX_REPEATED_DRAWS))
    return *history, last


def isolated(
    session: Session, failure: Failure, heard: list[Conversation], seconds: float
) -> Failure:
    """`heard` is all that the program had been through. As much of it is kept as is needed."""
    afresh, warm = (partial(_attempt, session, afresh=each) for each in (True, False))
    earlier, needed, deadline = heard[:-1], 0, time.monotonic() + 3 * seconds
    alone, case = afresh(failure.requests), _with_more_draws(failure.requests)
    while not (alone := alone or afresh((*chain(*earlier[len(earlier) - needed :]), *case))):
        if needed == len(earlier) or time.monotonic() > deadline:
            failure.message += ". It did not happen again when the conversation was repeated"
            return failure
        needed = min(4 * needed + 1, len(earlier))
    # Restarts are slow, so they are kept for failures that depend on what came before.
    small = None if needed else afresh(_with_more_draws(shrink(alone, warm, seconds).requests))
    return small if small and small.kind == alone.kind else shrink(alone, afresh, seconds)
