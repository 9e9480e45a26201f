"""The generators keep the protocol's promises, and reach the hard cases."""

import json
import math
from collections import Counter
from decimal import Decimal

import msgspec
import pytest

from paybid import optimized
from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.checks import CHECKS, cases, scenarios, select
from paybid.harness.judge.cases.scenarios import DEEP_REPEATS
from paybid.harness.judge.oracle import draws, expected
from paybid.harness.judge.oracle.conditioning import Gauge, Unfair
from paybid.harness.judge.wire.protocol import (
    KnownContext,
    Market,
    Observe,
    Probabilities,
    Request,
    Start,
)
from paybid.harness.judge.wire.serving import record, start_learner
from paybid.spec import PROTOCOL_ALGORITHMS
from paybid.spec.statements import statements
from tests.harness.judge.variants_of_ours import EVERYTHING


def parts_of(name, offer=EVERYTHING):
    return [
        part
        for check in select(name)
        for case in cases(check, 0, offer)
        for part in expected.parts(case)
    ]


def replay(part):
    """Each request after `start`, with the learner as that request finds it."""
    learner = start_learner(optimized, part[0])
    for request in part[1:]:
        yield request, learner
        if isinstance(request, Observe):
            record(learner, request)


def test_each_check_is_tied_to_statements_of_the_paper():
    for check in CHECKS.values():
        assert check.statements and set(check.statements) <= statements().keys(), check.id


def test_no_case_is_lost_as_unfair_and_all_are_valid_with_six_decimals():
    def at_most_six_places(text):
        assert Decimal(text).as_tuple().exponent >= -6
        return float(text)

    for check in CHECKS.values():
        made = list(cases(check, 0, EVERYTHING))
        assert len(made) == len(scenarios(check, EVERYTHING, "quick")), check.id
        sent = json.loads(msgspec.json.encode(made), parse_float=at_most_six_places)
        assert msgspec.convert(sent, list[tuple[Request, ...]]) == made


@pytest.mark.parametrize(("demand", "ticks"), [(1, 1), (2, 3)])
def test_cases_keep_within_small_limits(demand, ticks):
    offer = msgspec.structs.replace(EVERYTHING, max_demand=demand, max_ticks=ticks)
    names = "clear,count,best,*-extreme,*-restart,*-large,full-budget-*,full-interleaved"
    markets = [
        each.market for part in parts_of(names, offer) for each in part if hasattr(each, "market")
    ]
    assert max(market.demand for market in markets) == demand
    assert max(map(inputs.top_bid, markets)) == ticks


def test_counts_pass_what_floats_and_words_hold():
    counts = [int(expected.expect(part)[0].reply.count) for part in parts_of("count-large")]
    assert any(count < 2**63 and count != int(float(count)) for count in counts)
    assert max(counts) > 2**64


def test_some_count_has_limbs_that_start_with_zero():
    counts = [expected.expect(part)[0].reply.count for part in parts_of("count-large")]
    assert any(count[-9] == count[-18] == "0" for count in counts if len(count) > 18)


def test_some_best_total_passes_32_bits_of_millionths():
    assert (
        max(expected.expect(part)[0].reply.utility for part in parts_of("best-large")) > 2**32 / 1e6
    )


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_large_markets_are_asked_about_chances_that_the_tolerance_cannot_hide(algorithm):
    parts = parts_of(f"{algorithm}-large")
    assert max(part[0].market.demand for part in parts) == 32
    assert max(inputs.top_bid(part[0].market) for part in parts) == 40
    for part in parts:
        wanted = expected.expect(part)[-1]
        assert max(wanted.reply.probabilities) > 1000 * wanted.tolerance


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_histories_are_long_and_rates_underflow(algorithm):
    rounds = [sum(each.op == "observe" for each in part) for part in parts_of(f"{algorithm}-long")]
    assert max(rounds) > (4096 if algorithm == "full" else 512)
    sizes = [
        (expected.expect(part)[-1].tolerance - 1e-9) * 1e12
        for part in parts_of(f"{algorithm}-extreme")
    ]
    assert sum(math.exp(-size) == 0 for size in sizes) >= 3 and max(sizes) < 1e6


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS[1:])
def test_estimators_divide_by_little_but_never_by_less_than_promised(algorithm):
    least = min(
        min(learner.divisors(request.values, request.bid))
        for part in parts_of(f"{algorithm}-extreme")
        for request, learner in replay(part)
        if isinstance(request, Observe)
    )
    assert 1e-6 <= least < 1e-4


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_every_branch_of_the_dual_update_is_followed_by_a_round(algorithm):
    branches = Counter()
    for part in parts_of(f"{algorithm}-budget-dual"):
        cap = 1 / part[0].budget.rho
        for request, learner in replay(part):
            if isinstance(request, Observe) and learner.rounds and cap > 1:
                dual = float(learner.dual)
                branches[
                    "floor" if dual == 0 else "cap" if math.isclose(dual, cap) else "free"
                ] += 1
    assert min(branches[name] for name in ("floor", "cap", "free")) >= 5


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_the_learner_is_asked_on_both_sides_of_the_stop(algorithm):
    spare = [
        learner.remaining - learner.market.demand
        for part in parts_of(f"{algorithm}-budget-stop")
        for request, learner in replay(part)
        if isinstance(request, Probabilities) and learner.rounds and part[0].budget
    ]
    assert spare.count(0) >= 5
    assert any(-1e-3 < left < 0 for left in spare)


def test_a_history_in_which_rounding_compounds_is_refused():
    """Two bids are driven back to an exact tie again and again, at a rate that magnifies errors."""
    market, values = Market(1, 1, 1.0, 0.0, "win"), (1.0,)
    gauge = Gauge(
        Start(market, "bandit-known", 300.0, "none", 0, contexts=(KnownContext(values, 1.0),))
    )
    with pytest.raises(Unfair, match="rounding compounds"):
        for bid in [0, 1, 1] * 4:
            gauge.record(Observe(values, (bid,), allocation=0))


def test_a_run_cannot_make_enough_tests_to_pass_the_false_alarm_bound():
    """Any question may become one for draws."""
    asked = sum(each.op in ("probabilities", "sample") for part in parts_of("*") for each in part)
    heavy = sum(
        bool(each.work) for check in CHECKS.values() for each in scenarios(check, None, "deep")
    )
    most_batches = len(list(draws.batch_sizes(draws.SMALL_REPLY)))
    # Twice the repeats allow for other seeds and limits. No heavy case tests 50 sets of draws.
    assert most_batches * (2 * DEEP_REPEATS * asked + 50 * heavy) <= draws.MAX_TESTS
    assert draws.MAX_TESTS * draws.LEVEL <= 1e-6
