"""`adaptive-full`: its forecast, its fallback to Hedge, and what it earns."""

import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from paybid import optimized
from paybid.experiments import simulate
from paybid.optimized import forecasting
from paybid.reference.forecasting import forecast
from paybid.spec import Budget, Market, TooLarge
from paybid.spec.rates import log_bid_vectors
from tests.optimized.test_adaptive import TOLERANCE, assert_same_distribution, play, twins

NAME = "adaptive-full"


def share_of_each_rounds_best(prices, top_bid):
    """For one unit of value 1, against a bidder who knows each price beforehand."""
    learner = optimized.make_learner(Market(1, 1, Fraction(1, top_bid)), NAME)
    bids = np.array([play(learner, [1], [price])[0] for price in prices])
    return ((top_bid - bids) * (bids >= prices)).sum() / (top_bid - np.array(prices)).sum()


def best_fixed_share(prices):
    fixed = max((1000 - bid) * sum(price <= bid for price in prices) for bid in set(prices))
    return fixed / sum(1000 - price for price in prices)


@pytest.mark.parametrize(("demand", "top_bid"), [(1, 150), (3, 12)])
@pytest.mark.parametrize("rounds", [1, 2, 9, 40, 47])
def test_the_forecast_is_the_twins(demand, top_bid, rounds):
    random = np.random.default_rng(rounds)
    walk = random.normal(0.5, 0.3, (rounds, demand)) + random.normal(0, 0.1, (rounds, 1)).cumsum(0)
    thresholds = np.sort((walk * top_bid).astype(np.int64).clip(0, top_bid + 1))
    recent = np.pad(thresholds, ((forecasting.WINDOW, 0), (0, 0)))[-forecasting.WINDOW :].T.copy()
    chances = np.empty((demand, top_bid + 1))
    forecasting.forecast(recent, rounds, chances)
    expected = np.array(list(forecast(thresholds.tolist(), top_bid).values()), float)
    assert chances.ravel() == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("top_bid", [100, 10_000, 100_000])
def test_a_constant_price_is_found_at_once_on_any_grid(top_bid):
    learner, price = optimized.make_learner(Market(2, 2, Fraction(1, top_bid)), NAME), top_bid - 20
    bids = [play(learner, [1, 1], [price, price]) for _ in range(20)]
    assert all(price <= bid[1] <= bid[0] < top_bid for bid in bids[1:])
    assert set(bids[2:]) == {(price, price)}
    advice = learner.advise([1, 1])
    assert advice.bid == (price, price) and min(advice.chances) > 0.95


def test_prices_that_repeat_exactly_are_bid_exactly():
    learner = optimized.make_learner(Market(1, 1, 0.01), NAME)
    bids = [play(learner, [1], [price]) for price in [71, 71, 71, 11] * 10]
    assert set(bids[8:]) <= {(11,), (71,)}


def test_a_grid_that_could_need_too_much_memory_is_refused_where_caps_can_bind():
    for alpha, budget in (0.5, None), (1, Budget(0.1, 10)):
        with pytest.raises(TooLarge, match="GiB"):
            optimized.make_learner(Market(2, 2, 1e-5, alpha), NAME, budget=budget)


@pytest.mark.parametrize(
    "prices",
    [
        [200 + 3 * t for t in range(200)],
        [200, 600] * 100,
        [200, 200, 200, 200, 200, 600, 600] * 30,
        [200] * 100 + [700] * 100,
    ],
    ids=["trend", "alternating", "weekly", "switch"],
)
def test_it_follows_prices_that_no_fixed_bid_suits(prices):
    assert share_of_each_rounds_best(prices, 1000) > best_fixed_share(prices) + 0.02


@pytest.mark.parametrize("cycle", [3, 5, 7, 12])
def test_it_finds_a_cycle_in_noisy_prices(cycle):
    random = np.random.default_rng(cycle)
    usual = random.permutation(np.linspace(300, 800, cycle))
    prices = (np.resize(usual, 200) + random.normal(0, 15, 200)).astype(int).tolist()
    assert share_of_each_rounds_best(prices, 1000) > 1.2 * best_fixed_share(prices)


def test_the_recent_forecast_does_not_count_on_a_great_bargain_again():
    recent, chances = np.random.default_rng(0).integers(180, 190, (1, 40)), np.empty((1, 201))
    recent[0, 30] = 50
    forecasting.forecast(recent, 40, chances)
    assert chances[0, 150] < TOLERANCE
    expected = np.array(list(forecast(recent.T.tolist(), 200).values()), float)
    assert chances[0] == pytest.approx(expected, abs=TOLERANCE)


def punishing_price(learner, values):
    """One tick if the coming bid is likely to be 0, and otherwise 0."""
    chances = learner.marginals(values)
    return 1 if chances[0, 0] > 0.5 else 0


def test_rivals_who_know_its_bid_force_hedge_on_it_and_the_bound_holds():
    """The forecast alone would lose 1/4 of a unit in each round, or more."""
    market, values, rounds = Market(1, 1, 0.5), [1.0], 4096
    learner, margins = optimized.make_learner(market, NAME), np.array([1, 0.5, 0])
    earned, history, hedged = 0.0, [], []
    for _ in range(rounds):
        chances, price = learner.marginals(values)[0], punishing_price(learner, values)
        earned += (chances * margins)[price:].sum()
        history.append([price])
        hedged.append(chances.max() < 1)
        learner.record(values, (0,), competing=[price])
    regret = optimized.best_bid(market, values, history).utility - earned
    assert 0 < regret <= 1 + math.sqrt(rounds) * (1 + 1.71 * math.sqrt(log_bid_vectors(market)))
    # The forecast gets another try after each power of two, and at no other time.
    returns = [t for t in range(1, rounds) if hedged[t - 1] and not hedged[t]]
    assert returns and all(t.bit_count() == 1 for t in returns)


@pytest.mark.parametrize(("alpha", "budget"), [(1, None), (0.75, Budget(0.9, 30))])
def test_the_twin_falls_back_on_the_same_hedge_in_the_same_rounds(alpha, budget):
    fast, naive = twins(Market(2, 2, 0.5, alpha), NAME, budget=budget, seed=0)
    values, hedged = [1.0, 1.0], []
    for learner in fast, naive:
        learner.regret = 5.0
    for _ in range(20):
        hedged.append(naive.hedges())
        assert_same_distribution(fast, naive, values)
        competing = [punishing_price(fast, values)] * 2
        naive.record(values, play(fast, values, competing), competing=competing)
        assert fast.regret == pytest.approx(float(naive.regret), abs=TOLERANCE)
    assert hedged[0] and not all(hedged) and any(hedged[hedged.index(False) :])


@pytest.mark.parametrize("alpha", [0, 1])
def test_hedge_keeps_within_the_values_and_what_is_left(alpha):
    fast, naive = twins(Market(3, 3, 0.25, alpha), NAME, budget=Budget(1, 1), seed=0)
    for learner in fast, naive:
        learner.record([1, 1, 1], (3, 3, 2), competing=[1, 2])
        learner.regret = 100.0
    assert_same_distribution(fast, naive, [0.8, 0.6, 0.3])
    drawn = set(fast.sample([0.8, 0.6, 0.3], 2000))
    assert len(drawn) > 3 and drawn == set(naive.distribution([0.8, 0.6, 0.3]))


def test_the_regret_is_the_twins_once_the_frequencies_alone_are_answered():
    fast, naive = twins(Market(1, 1, 0.125), NAME)
    random, weights = Random(0), []
    fast.fit[0] = naive.agreement = -0.5  # As if the recent forecast had done badly.
    for _ in range(16):
        values, competing = [random.uniform(0.5, 1)], [random.randrange(7)]
        naive.record(values, play(fast, values, competing), competing=competing)
        weights.append(fast._weight)
    assert 0 in weights and any(weights[1:])
    assert fast.regret == pytest.approx(float(naive.regret), abs=TOLERANCE)


def test_the_recorded_bids_do_not_sway_it_without_a_budget():
    own, other = (optimized.make_learner(Market(2, 2, 0.05), NAME) for _ in range(2))
    random = Random(0)
    for _ in range(100):
        competing = random.choices(range(15), k=2)
        assert other.advise([0.9, 0.7]).bid == play(own, [0.9, 0.7], competing)
        other.record([0.9, 0.7], (0, 0), competing=competing)
    assert own.regret == other.regret


@pytest.mark.parametrize("rho", [0.02, 0.05, 0.125], ids=["under M", "1.2 M", "3 M"])
def test_a_small_budget_is_spent_well(rho):
    market = Market(10, 10, 0.01)
    shares = []
    for seed in range(8):
        random, values = np.random.default_rng(seed), np.linspace(0.95, 0.35, 10).tolist()
        learner = optimized.make_learner(market, NAME, budget=Budget(rho, 24))
        history = random.integers(10, 81, (24, 10)).tolist()
        earned = sum(
            optimized.clear(market, values, play(learner, values, each), each).utility
            for each in history
        )
        wins, total = optimized.win_counts(market, history), rho * 240
        bound = min(
            dual * total + optimized.best_response(market, values, wins, 1 + dual).utility
            for dual in np.linspace(0, 6, 31)
        )
        shares.append(earned / bound)
    assert np.mean(shares) > 0.85


@pytest.mark.parametrize("horizon", [20, 60, 250])
def test_a_budget_for_a_few_units_buys_them_all(horizon):
    budget = Budget(Fraction(2, horizon), horizon)
    learner = optimized.make_learner(Market(1, 1, 0.01), NAME, budget=budget)
    assert sum(play(learner, [1], [50]) >= (50,) for _ in range(horizon)) >= 3
    assert learner.remaining < 0.5


def test_a_tight_budget_is_not_spent_on_a_guess_from_one_price():
    market, budget = Market(2, 2, Fraction(1, 60)), Budget(Fraction(11, 120), 10)
    learner = optimized.make_learner(market, NAME, budget=budget)
    bids = [ticks for _ in range(10) for ticks in play(learner, [1, 1], [21, 21])]
    assert [ticks for ticks in bids if ticks >= 21] == [21] * 5


def test_against_steady_rivals_at_a_real_size_it_earns_nearly_the_best():
    market = Market(10, 10, 0.01)
    result = simulate("steady", [NAME], market=market, horizon=2000, seeds=[7], workers=1)
    assert result.summary(NAME).share > 0.99
