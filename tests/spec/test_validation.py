"""Bad input gets one error that names its field and value, and changes nothing."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from paybid import optimized, reference
from paybid.reference.auction import all_bids
from paybid.spec import PROTOCOL_ALGORITHMS, Budget, InvalidInput, Market, TooLarge, exact

MARKET = Market(2, 3, 0.25)
VALUES = [0.75, 0.25]
BIDS = reference.strategies(MARKET, VALUES)
both = pytest.mark.parametrize("side", [reference, optimized], ids=["reference", "optimized"])


def learner_of(side, algorithm):
    contexts = [(VALUES, 1)] if algorithm == "bandit-known" else None
    return side.make_learner(MARKET, algorithm, contexts=contexts, budget=Budget(0.2, 50), seed=1)


def feedback_for(algorithm):
    return {"competing": [1, 2]} if algorithm == "full" else {"allocation": 1}


@pytest.mark.parametrize(
    "tenth", [0.1, "0.1", "1/10", Decimal("0.1"), Fraction(1, 10), np.float64(0.1), np.float32(0.1)]
)
def test_a_float_means_its_shortest_decimal(tenth):
    assert exact(tenth) == Fraction(1, 10)
    assert Market(1, 1, tenth, tenth) == Market(np.int64(1), 1, "1/10", "1/10")


@both
@pytest.mark.parametrize(
    "read", [list, np.array, np.float32, iter, lambda v: map(str, v), lambda v: map(exact, v)]
)
def test_example_1_from_any_kind_of_number(side, read):
    market, values, bid = Market(5, 5, 0.1), [1, 0.9, 0.7, 0.6, 0.4], [9, 9, 7, 6, 5]
    outcome = side.clear(market, read(values), np.array(bid), np.array([10, 8, 4, 3, 2]))
    assert (outcome.allocation, float(outcome.value), outcome.payment) == (3, 2.6, 25)
    learner = side.make_learner(market, "full")
    assert learner.probabilities(read(values), [bid])[0] > 0
    learner.record(read(values), bid, competing=[])  # In floats its 3.6 would be an overbid.


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Market(3, 2, 0.1), "demand.*supply of 2.*3"),
        (lambda: Market(0, 2, 0.1), "demand.*0"),
        (lambda: Market(1.5, 2, 0.1), "demand.*1.5"),
        (lambda: Market(True, 2, 0.1), "demand.*True"),
        (lambda: Market(1, 0, 0.1), "supply.*0"),
        (lambda: Market(1, 1, 0), "tick.*0"),
        (lambda: Market(1, 1, 1.5), "tick.*1.5"),
        (lambda: Market(1, 1, "1/0"), "tick.*1/0"),
        (lambda: Market(1, 1, "1e-999999999"), "tick.*exponent"),
        (lambda: Market(1, 1, float("inf")), "tick.*inf"),
        (lambda: Market(1, 1, 0.1, -0.1), "alpha.*-0.1"),
        (lambda: Market(1, 1, 0.1, 1, "draw"), "ties.*draw"),
        (lambda: Budget(-1, 5), "rho.*-1"),
        (lambda: Budget(0.5, 0), "horizon.*0"),
    ],
)
def test_bad_market_or_budget(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()


@both
@pytest.mark.parametrize(
    ("algorithm", "options", "message"),
    [
        ("hedge", {}, "algorithm.*'full'.*'hedge'"),
        ("full", {"eta": 0}, "eta.*0"),
        ("full", {"eta": 1e31}, "eta.*1e\\+31"),
        ("full", {"decay": "log"}, "decay.*log"),
        ("full", {"delta": 0.5}, "delta.*left out.*0.5"),
        ("full", {"etta": 1}, "etta.*left out"),
        ("full", {"budget": 5}, "budget.*5"),
        ("full", {"seed": -1}, "seed.*-1"),
        ("full", {"horizon": 0}, "horizon.*0"),
        ("bandit-unknown", {}, "horizon"),
        ("bandit-unknown", {"eta": 1, "delta": 0}, "delta.*0"),
        ("bandit-known", {}, "needs contexts"),
        ("bandit-known", {"contexts": [(VALUES, 0.9)]}, "sum to 1.*0.9"),
        ("bandit-known", {"contexts": [(VALUES, 1), ([0, 0], 0)]}, r"contexts\[1\] probability"),
        ("bandit-known", {"contexts": [(VALUES,)]}, r"contexts\[0\].*pair"),
    ],
)
def test_bad_options(side, algorithm, options, message):
    with pytest.raises(InvalidInput, match=message):
        side.make_learner(MARKET, algorithm, **options)


@both
@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_a_refused_call_changes_nothing(side, algorithm):
    learner, twin = learner_of(side, algorithm), learner_of(side, algorithm)
    good = feedback_for(algorithm)
    wrong_kind = feedback_for("bandit" if algorithm == "full" else "full")
    [kind] = good

    def refused(message, call, *arguments, **keywords):
        with pytest.raises(InvalidInput, match=message):
            call(*arguments, **keywords)

    refused(r"values\[1\] = 0.5 is above values\[0\] = 0.25", learner.bid, [0.25, 0.5])
    refused(r"values\[0\].*1.5", learner.bid, [1.5, 0.5])
    refused(r"values\[1\].*-0.5", learner.bid, [0.5, -0.5])
    refused(r"values\[1\].*nan", learner.bid, [0.5, float("nan")])
    refused("values.*2 numbers", learner.bid, [0.5])
    refused("values.*a list", learner.bid, "10")
    refused("values.*a list", learner.bid, 0.5)
    refused(r"bid \[3, 2\] overbids", learner.record, VALUES, [3, 2], **good)
    refused(r"bid\[0\].*0.5", learner.record, VALUES, [0.5, 0], **good)
    refused(r"bid\[1\] = 2", learner.record, VALUES, [1, 2], **good)
    refused("bid.*2 numbers", learner.record, VALUES, [1], **good)
    refused(r"bids\[0\]\[0\].*top bid.*5", learner.probabilities, VALUES, [[5, 0]])
    refused("count.*-1", learner.sample, VALUES, -1)
    refused("count.*at most", learner.sample, VALUES, 10**12)
    refused("open round", learner.observe, **good)
    refused("open round", learner.withdraw)
    if algorithm == "bandit-known":
        refused("known contexts.*0.5", learner.bid, [0.5, 0.5])

    assert learner.bid(VALUES) == twin.bid(VALUES)
    refused("round is open", learner.bid, VALUES)
    refused("round is open", learner.record, VALUES, [0, 0], **good)
    for feedback in ({}, wrong_kind, good | wrong_kind):
        refused(f"{kind} alone", learner.observe, **feedback)
    if algorithm == "full":
        refused(r"competing\[1\].*-1", learner.observe, competing=[1, -1])
        refused(r"competing\[0\].*0.3", learner.observe, competing=[0.3])
    else:
        refused("allocation.*demand of 2.*3", learner.observe, allocation=3)

    for each in (learner, twin):
        each.observe(**good)
    assert learner.probabilities(VALUES, BIDS) == twin.probabilities(VALUES, BIDS)
    assert (learner.rounds, learner.remaining) == (1, twin.remaining)
    assert learner.bid(VALUES) == twin.bid(VALUES)


@both
@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_a_withdrawn_round_teaches_nothing(side, algorithm):
    learner, twin = learner_of(side, algorithm), learner_of(side, algorithm)
    learner.bid(VALUES)
    learner.withdraw()
    for each in (learner, twin):
        each.record(VALUES, [3, 1], **feedback_for(algorithm))
    assert learner.probabilities(VALUES, BIDS) == twin.probabilities(VALUES, BIDS)
    assert (learner.rounds, learner.remaining) == (1, twin.remaining)


@both
def test_a_list_changed_between_calls_is_read_again(side):
    learner, values = side.make_learner(MARKET, "full"), [1.0, 1.0]
    assert learner.probabilities(values, [[4, 4]])[0] > 0
    values[1] = 0.0
    assert learner.probabilities(values, [[4, 4]]) == [0]


@both
@pytest.mark.parametrize(("tick", "ticks"), [(Fraction(1, 4), 3), (1, 1)])
def test_an_overbid_by_less_than_a_float_is_refused(side, tick, ticks):
    learner = side.make_learner(Market(2, 3, tick), "full")
    with pytest.raises(InvalidInput, match="overbids"):
        learner.record([tick * ticks - Fraction(1, 10**30), 0], [ticks, 0], competing=[])


@both
def test_equal_contexts_add_up(side):
    contexts = [(VALUES, 0.25), (["3/4", "1/4"], 0.5), ([1, 1], 0.25)]
    settings = side.make_learner(MARKET, "bandit-known", contexts=contexts).settings
    assert list(settings.contexts.values()) == [Fraction(3, 4), Fraction(1, 4)]


def test_the_reference_refuses_what_it_cannot_list_and_gives_the_count():
    market = Market(10, 10, 0.01)
    count = optimized.count_strategies(market, [1] * 10)
    with pytest.raises(TooLarge, match=f" {count} bid vectors"):
        reference.best_bid(market, [1] * 10, [])
    with pytest.raises(TooLarge, match="over 1e600"):
        reference.make_learner(Market(10**6, 10**6, 1e-9), "full")


@pytest.mark.parametrize("market", [Market(500, 500, 0.001), Market(1, 1, 1e-30)])
def test_the_optimized_side_refuses_a_huge_market_and_gives_the_memory(market):
    values = [1] * market.demand
    for call in (
        lambda: optimized.make_learner(market, "bandit-unknown-printed", horizon=10),
        lambda: optimized.best_bid(market, values, []),
        lambda: optimized.count_strategies(market, values),
    ):
        with pytest.raises(TooLarge, match=r"could need [\d,]+ GiB"):
            call()


@pytest.mark.parametrize("tick", [0.1, "1/3", 1])
@pytest.mark.parametrize("values", [[0.7, 0.1, 0.1], [0.3, 0.3, 0.3], [1, "1/3", 0], [0.0] * 3])
def test_exactly_the_overbids_are_refused(tick, values):
    market = Market(3, 3, tick)
    learner, strategies = (
        optimized.make_learner(market, "full"),
        reference.strategies(market, values),
    )
    for bid in all_bids(market):
        if bid in strategies:
            learner.record(values, bid, competing=[])
        else:
            with pytest.raises(InvalidInput, match="overbids"):
                learner.record(values, bid, competing=[])


def test_an_overbid_is_told_where_it_begins():
    with pytest.raises(InvalidInput, match=r"winning 2 units would cost 1.25 and be worth 1$"):
        learner_of(optimized, "full").record(VALUES, [3, 2], competing=[])


@pytest.mark.parametrize("values", [[1.5], [-0.5], [2], [-1], [float("nan")], (), np.array(0.5)])
def test_a_lone_bad_value(values):
    with pytest.raises(InvalidInput, match="values"):
        optimized.make_learner(Market(1, 1, 0.5), "full").bid(values)


@both
@pytest.mark.parametrize(
    ("history", "message"),
    [
        ([[1], [2, -1]], r"history\[1\]\[1\].*-1"),
        (np.array([[1, 1], [2, -1]]), r"history\[1\]\[1\].*-1"),
        (np.array([[0.5]]), r"history\[0\]\[0\].*0.5"),
        (np.array([[True]]), r"history\[0\]\[0\].*True"),
        (np.ones((1, 1, 1), int), r"history\[0\]\[0\].*a number"),
        (np.array([1, 2]), r"history\[0\].*a list"),
    ],
)
def test_bad_history(side, history, message):
    with pytest.raises(InvalidInput, match=message):
        side.best_bid(MARKET, VALUES, history)


@both
def test_a_stopped_learner_records_only_the_zero_bid(side):
    learner = side.make_learner(MARKET, "full", budget=Budget(0, 1))
    with pytest.raises(InvalidInput, match="bid must be zero"):
        learner.record(VALUES, [1, 0], competing=[])
    learner.record(VALUES, [0, 0], competing=[])
    assert (learner.rounds, learner.remaining) == (1, 0)


@both
def test_a_known_context_is_matched_by_what_its_numbers_mean(side):
    contexts = [(["9/10"], 0.5), (["1/3"], 0.5)]
    learner = side.make_learner(Market(1, 1, 0.5), "bandit-known", contexts=contexts)
    for value in 0.9, "0.9", "1/3":
        assert learner.probabilities([value], [[2]]) == [0]
    for value in 1 / 3, Fraction(0.9):
        with pytest.raises(InvalidInput, match="known contexts"):
            learner.bid([value])


def test_a_refusal_says_whether_zero_is_allowed():
    with pytest.raises(InvalidInput, match=r"tick must be in \(0, 1\]"):
        Market(1, 1, 0)
    with pytest.raises(InvalidInput, match=r"alpha must be in \[0, 1\]"):
        Market(1, 1, 1, alpha=2)
