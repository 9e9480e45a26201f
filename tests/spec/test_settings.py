"""The default rates, and each limit on input from both of its sides."""

import math
from dataclasses import FrozenInstanceError
from fractions import Fraction

import pytest

from paybid import optimized, reference
from paybid.optimized.caps import check_memory
from paybid.optimized.pair_hedge import check_size
from paybid.reference.auction import check_listable
from paybid.reference.dag import Dag
from paybid.spec import PROTOCOL_ALGORITHMS, Budget, InvalidInput, Market, Settings, TooLarge, exact

MARKET = Market(3, 4, 0.25, alpha=0.5)
CONTEXTS = [((1, 0, 0), 0.5), ((0.5, 0.5, 0.5), 0.5)]
ROUNDING = 1e-14  # Of a few float operations.
both = pytest.mark.parametrize("side", [reference, optimized], ids=["reference", "optimized"])


@both
@pytest.mark.parametrize("horizon", [1, 10**6], ids=["delta capped", "delta tuned"])
def test_default_rates(side, horizon):
    log_bids, pairs, super_edges = math.log(35), 15, len(Dag(MARKET, [1, 1, 1]).edges)
    edges = len({edge for values, _ in CONTEXTS for edge in Dag(MARKET, values).edges})
    repaired = min(1, math.cbrt(1.5**2 * log_bids * pairs**2 / (3 * horizon)))
    printed = min(1, math.cbrt(log_bids * super_edges / horizon))
    expected = {
        "full": (math.sqrt(log_bids) / 3, "sqrt", 0),
        "bandit-known": (math.sqrt(log_bids / (3 * edges)), "sqrt", 0),
        "bandit-unknown": (math.sqrt(log_bids * repaired / 3 / horizon) / pairs, "none", repaired),
        "bandit-unknown-printed": (printed**2 / (3 * super_edges), "none", printed),
        "adaptive-full": (0, "none", 0),
    }
    for algorithm, (eta, decay, delta) in expected.items():
        contexts = CONTEXTS if algorithm == "bandit-known" else None
        for options in {"horizon": horizon}, {"budget": Budget(0.5, horizon)}:
            got = side.make_learner(MARKET, algorithm, contexts=contexts, **options).settings
            rates = float(got.eta), float(got.delta)
            assert rates == pytest.approx((eta, delta), rel=ROUNDING, abs=0), algorithm
            assert got.decay == decay


def test_the_papers_algorithms():
    assert PROTOCOL_ALGORITHMS == (
        "full",
        "bandit-known",
        "bandit-unknown",
        "bandit-unknown-printed",
    )


def test_what_is_left_out():
    assert Market(1, 1, 0.5) == Market(1, 1, 0.5, alpha=1, ties="win")
    settings = optimized.make_learner(MARKET, "adaptive-full").settings
    assert settings == Settings(MARKET, "adaptive-full")


@pytest.mark.parametrize("fixed", [MARKET, Budget(1, 1), Settings(MARKET, "full")])
def test_a_validated_object_cannot_be_changed(fixed):
    with pytest.raises(FrozenInstanceError):
        setattr(fixed, next(iter(vars(fixed))), -1)


def with_eta(eta):
    return optimized.make_learner(MARKET, "full", eta=eta)


def with_total_chance(total):
    return optimized.make_learner(MARKET, "bandit-known", contexts=[((1, 1, 1), total)])


def with_bid_vectors(count):
    check_listable(Market(1, 1, Fraction(1, count - 1)))


def with_draws(count):
    stopped = optimized.make_learner(Market(10**4, 10**4, 1), "full", budget=Budget(0, 1))
    stopped.sample([0.0] * 10**4, count)


HAIR = Fraction(1, 10**40)


@pytest.mark.parametrize(
    ("call", "last_taken", "first_refused"),
    [
        (exact, "1e400", "1e401"),
        (exact, "1e-400", "1e-401"),
        (with_eta, 10**30, 10**30 + 1),
        (with_eta, HAIR, 0),
        (with_total_chance, "1.000000001", Fraction("1.000000001") + HAIR),
        (with_total_chance, "0.999999999", Fraction("0.999999999") - HAIR),
        (with_bid_vectors, 200_000, 200_001),
        (with_draws, 10**4, 10**4 + 1),
    ],
)
def test_each_limit_is_where_its_message_says(call, last_taken, first_refused):
    call(last_taken)
    with pytest.raises(InvalidInput):
        call(first_refused)


def test_the_memory_limit_is_four_gibibytes():
    check_memory(MARKET, floats=2**29)
    for floats, gibibytes in (2**29 + 1, 5), (2**40, "8,192"):
        with pytest.raises(TooLarge, match=f"need {gibibytes} GiB.* limit is 4 GiB"):
            check_memory(MARKET, floats)


@pytest.mark.parametrize(
    ("demand", "last_taken"),
    [(1, 33_554_431), (2, 23_153), (1000, 31), (16_376, 1)],
)
def test_the_finest_grid_that_fits(demand, last_taken):
    """Two floats for each of M(M−1)(n+1)²/4 nodes, and sixteen M×(n+1) tables."""
    check_size(Market(demand, demand, Fraction(1, last_taken)))
    with pytest.raises(TooLarge):
        check_size(Market(demand, demand, Fraction(1, last_taken + 1)))


def test_the_edge_learners_need_more_memory():
    """M+2 layers of ((M−1)n+1)(n+1) floats."""
    market = Market(3, 3, Fraction(1, 10_000))
    optimized.make_learner(market, "full")
    with pytest.raises(TooLarge, match="need 8 GiB"):
        optimized.make_learner(market, "bandit-unknown-printed", eta=1, delta=1)
