"""A learner that is interrupted, shared between threads or pickled gives no wrong answer."""

import copy
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

from paybid import optimized, reference
from paybid.spec import ALGORITHMS, Budget, InvalidInput, Market

MARKET = Market(2, 2, "1/3")
CONTEXTS = [((1.0, 0.7), 0.5), ((0.7, 0.0), 0.5)]
VALUES, OTHER = (values for values, _ in CONTEXTS)
BIDS = reference.strategies(MARKET, VALUES)
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)
both = pytest.mark.parametrize("side", [reference, optimized], ids=["reference", "optimized"])


def feedback(learner):
    kind = ALGORITHMS[learner.settings.algorithm].feedback
    return {kind: [1] if kind == "competing" else 1}


def after_one_round(side, algorithm):
    contexts = CONTEXTS if "contexts" in ALGORITHMS[algorithm].options else None
    learner = side.make_learner(
        MARKET, algorithm, contexts=contexts, budget=Budget(0.1, 99), seed=3
    )
    learner.record(VALUES, (2, 1), **feedback(learner))
    return learner


def seen(learner):
    chances = learner.probabilities(VALUES, BIDS)
    return learner.rounds, learner.open_round, learner.remaining, float(learner.dual), chances


def interrupted(line, call, *arguments, **keywords):
    """Raise what Ctrl-C does before the call's `line`-th line of ours. False if it has fewer."""
    lines = count()

    def trace(frame, event, argument):
        if not frame.f_globals.get("__name__", "").startswith("paybid."):
            return None
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call(*arguments, **keywords)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@every_algorithm
def test_an_interrupted_round_is_whole_or_absent_or_stops_the_learner(algorithm, tmp_path):
    def opened():
        learner = after_one_round(optimized, algorithm)
        learner.bid(VALUES)
        return learner

    twin = opened()
    absent = seen(twin)
    twin.observe(**feedback(twin))
    refusals = 0
    for line in count():
        learner = opened()
        if not interrupted(line, learner.observe, **feedback(learner)):
            break
        with suppress(InvalidInput):
            assert seen(learner) in (absent, seen(twin))
            continue
        refusals += 1
        for call, arguments in [
            (learner.observe, feedback(learner)),
            (learner.withdraw, {}),
            (learner.bid, {"values": VALUES}),
            (learner.record, {"values": VALUES, "bid": (0, 0), **feedback(learner)}),
            (optimized.save_learner, {"learner": learner, "path": tmp_path / "bidder.json"}),
            (copy.deepcopy, {"x": learner}),
        ]:
            with pytest.raises(InvalidInput, match="interrupted while it recorded round 2"):
                call(**arguments)
    assert refusals


@every_algorithm
def test_an_interrupted_question_changes_no_later_answer(algorithm):
    learner = after_one_round(optimized, algorithm)
    expected = seen(learner)
    learner.probabilities(OTHER, BIDS[:1])
    for line in count():
        assert seen(learner) == expected
        if not interrupted(line, learner.probabilities, OTHER, BIDS[:1]):
            break


@every_algorithm
def test_threads_that_read_one_learner_get_its_own_answers(algorithm):
    learner = after_one_round(optimized, algorithm)
    expected = {values: learner.probabilities(values, BIDS[:2]) for values in (VALUES, OTHER)}

    def give_way(frame, event, argument):
        time.sleep(1e-4)
        return give_way

    def ask_slowly():
        sys.settrace(give_way)  # The other thread runs between any two lines of this one.
        return learner.probabilities(VALUES, BIDS[:2])

    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(ask_slowly)
        while not slow.done():
            assert learner.probabilities(OTHER, BIDS[:2]) == expected[OTHER]
            time.sleep(1e-5)
    assert slow.result() == expected[VALUES]


@both
@every_algorithm
@pytest.mark.parametrize("copied", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy])
def test_a_copy_goes_on_as_the_original_does(side, algorithm, copied):
    learner = after_one_round(side, algorithm)
    learner.bid(VALUES)
    twin = copied(learner)
    for each in (learner, twin):
        each.observe(**feedback(each))
        each.bid(OTHER)
    assert seen(twin) == seen(learner)
    assert twin.sample(VALUES, 20) == learner.sample(VALUES, 20)
