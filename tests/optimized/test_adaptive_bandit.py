"""`adaptive-bandit`: it finds the price, forgets, is not misled, and opens what version 1 saved."""

from pathlib import Path

import numpy as np
import pytest

from paybid import optimized
from paybid.experiments import simulate
from paybid.experiments.playing import play as play_all
from paybid.reference.auction import all_bids
from paybid.spec import Market
from tests.benchmarks.reacting_rivals import (
    punishes_the_last_bid,
    punishes_the_likely_bid,
    regret_and_utility,
)
from tests.optimized.test_adaptive import assert_same_distribution, feedback, play, twins

NAME = "adaptive-bandit"
VERSION_1 = Path(__file__).parents[1] / "fixtures" / "learners-1"


def utilities(learner, values, history):
    """Each round's, where all rivals bid the round's price and α is 1."""
    market, prices = learner.market, np.array(history)
    competing = ([price] * market.supply for price in prices.tolist())
    bids = np.array(list(play_all(learner, market, [tuple(values)] * len(prices), competing)))
    return ((values - bids * float(market.tick)) * (bids >= prices[:, None])).sum(1)


def one_unit(ticks, seed=0):
    return optimized.make_learner(Market(1, 1, 1 / ticks), NAME, seed=seed)


def share_of_best(learner, history):
    best = optimized.best_bid(learner.market, [1], np.array(history)[:, None]).utility
    return utilities(learner, [1.0], history).sum() / best


def test_the_twins_agree_on_a_grid_with_gaps_and_several_windows():
    fast, naive = twins(Market(1, 1, 0.02, alpha=0.9), NAME)
    random = np.random.default_rng(0)
    for count, ticks in enumerate(random.integers(5, 41, 28).tolist()):
        outcome = feedback(fast, (ticks,), [int(random.integers(12, 40))])
        for learner in fast, naive:
            learner.record([0.85], (ticks,), **outcome)
        if count % 9 == 0:
            for value in 0.5, 1:
                assert_same_distribution(fast, naive, [value])
    assert len(naive.counts()[0].tried) > 16


def test_the_twins_give_the_same_turns_in_a_trial():
    fast, naive = twins(Market(2, 2, 0.125), NAME, seed=0)
    fast.rounds = naive.rounds = 297
    turns = set()
    for t in range(30):
        competing = [2 + 3 * (t // 5 % 2)] * 2
        bid = play(fast, [1, 0.8], competing)
        naive.record([1, 0.8], bid, **feedback(naive, bid, competing))
        assert_same_distribution(fast, naive, [1, 0.8])
        turns.add(naive.trial.is_counts_turn(naive.rounds + 1) if naive.trial_runs() else None)
    assert turns == {None, True, False}
    assert fast.trial[0] == pytest.approx(float(naive.trial.log_odds), abs=1e-9)
    assert naive.trial.log_odds != 0


def test_the_twins_share_the_rounds_alike_between_bids_that_are_about_as_good():
    fast, naive = twins(Market(1, 1, 0.2), NAME)
    for learner in fast, naive:
        learner.rounds = 400
        for bid, won in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (3, 1)] * 14 + [(1, 0)]:
            learner.record([1], (bid,), allocation=won)
    fast.lags[:-1], fast.lags[-1], naive.lags = 9, 0, [9] * 5 + [0]
    assert_same_distribution(fast, naive, [1])
    assert sum(chance > 0.1 for chance in naive.distribution([1]).values()) > 1


def test_bids_and_marginals_follow_the_probabilities():
    learner, values, draws = optimized.make_learner(Market(2, 2, 0.1), NAME, seed=0), (1, 1), 5000
    for t in range(400):
        play(learner, values, [2 + t % 2 * 4] * 2)  # Bids of 2 and of 6 earn the same.
    learner.lags[:] = [0.5] * 5 + [0]  # The trackers and the counts both have their say.
    seen = np.zeros((2, 11))
    for _ in range(draws):
        seen[[0, 1], learner.bid(values)] += 1 / draws
        learner.withdraw()
    bids, expected = all_bids(learner.market), np.zeros((2, 11))
    for bid, chance in zip(bids, learner.probabilities(values, bids), strict=True):
        expected[[0, 1], bid] += chance
    assert expected.max() < 0.9
    assert learner.marginals(values) == pytest.approx(expected, abs=1e-12)
    sampled = np.array(
        [np.bincount(b, minlength=11) for b in np.transpose(learner.sample(values, draws))]
    )
    for each in seen, sampled / draws:
        assert each == pytest.approx(expected, abs=0.04)  # By Hoeffding, all but once in 10⁵.


@pytest.mark.parametrize("margin", [20, 300, 6000])
def test_it_finds_the_price_among_ten_thousand_ticks(margin):
    earned = utilities(one_unit(10_000), [1.0], [10_000 - margin] * 100)
    assert earned[10:].mean() > 0.8 * margin / 10_000


@pytest.mark.parametrize("price", [1, 10, 37, 80, 99])
def test_it_settles_on_a_price_that_never_moves(price):
    learner = one_unit(100)
    assert share_of_best(learner, [price] * 1500) > 0.95
    advice = learner.advise([1.0])
    assert advice.bid == (price,) and advice.chances[0] > 0.95


@pytest.mark.parametrize(("before", "after"), [(20, 70), (70, 20), (60, 40)])
def test_it_forgets_a_price_that_has_gone(before, after):
    """A fall costs it no unit, so it must try lower bids again to notice one."""
    shares = []
    for seed in range(4):
        noise = np.random.default_rng(seed).integers(-3, 4, 2000)
        earned = utilities(one_unit(100, seed), [1.0], np.repeat([before, after], 1000) + noise)
        shares.append(earned[-500:].mean() / (0.97 - after / 100))
    assert np.mean(shares) > 0.85


def test_late_in_a_run_it_soon_notices_a_fall_that_costs_it_no_unit():
    """Within 5√t rounds on average. A win at 50 ticks or less earns more than 0.5."""
    delays = []
    for seed in range(4):
        after = utilities(one_unit(100, seed), [1.0], [60] * 40_000 + [20] * 4000)[40_000:]
        delays.append((np.maximum.accumulate(after) < 0.5).sum())
    assert np.mean(delays) < 1000


def test_trackers_that_foretell_well_and_bid_badly_lose_their_trial():
    history = np.where(np.arange(8000) % 10 < 3, 80, 10)
    assert share_of_best(one_unit(100), history) > 0.92


def test_spells_of_two_prices_cost_it_little():
    """Trackers foretell these well, and follow each change of spell too late."""
    rounds = np.arange(40_000)
    dear = np.random.default_rng(5).random(len(rounds)) < np.where(rounds % 60 < 30, 0.9, 0.2)
    assert share_of_best(one_unit(100), np.where(dear, 70, 5)) > 0.96


@pytest.mark.parametrize(
    ("rival", "rounds"), [(punishes_the_last_bid, 6000), (punishes_the_likely_bid, 3000)]
)
def test_a_rival_who_expects_its_cheap_bids_cannot_keep_it_on_the_dear_one(rival, rounds):
    """The dear bid alone would have a regret of 0.4 a round."""
    regret, utility = regret_and_utility(NAME, rival, rounds, seed=0)
    assert regret < 0.2 * rounds and utility > 0.37 * rounds


def test_prices_that_ruin_one_run_do_not_ruin_another():
    """They would, if its bids were not drawn."""
    victim, history = one_unit(10, seed=1), []
    for _ in range(3000):
        (bid,) = victim.bid([1.0])
        history.append(2 if bid >= 6 else 6)
        victim.observe(allocation=int(bid >= history[-1]))
    assert share_of_best(one_unit(10, seed=2), history) > 0.9


@pytest.mark.parametrize(("scenario", "share"), [("ten-units", 0.97), ("thin-margin", 0.98)])
def test_it_earns_nearly_the_best_at_a_real_size(scenario, share):
    assert (
        simulate(scenario, [NAME], horizon=4000, seeds=[7], workers=1).summary(NAME).share > share
    )


def test_version_1_keeps_what_it_had_learned():
    """It had played 300 rounds against rivals who always bid 2 ticks of 20."""
    learner = optimized.load_learner(VERSION_1 / f"{NAME}-trained.json")
    fresh = optimized.make_learner(learner.market, NAME, seed=0)
    kept, anew = (utilities(each, [1.0, 0.8], [2] * 10).mean() for each in (learner, fresh))
    assert kept > 0.9 * 1.6 > anew


def test_version_1_that_had_learned_nothing_is_a_new_learner():
    """Its budget was below the demand, so it had bid 0 for five rounds."""
    learner = optimized.load_learner(VERSION_1 / f"{NAME}-never-bid.json")
    learner.rounds = 0
    fresh = optimized.make_learner(learner.market, NAME, budget=learner.settings.budget)
    assert np.array_equal(learner.marginals([1, 0.8]), fresh.marginals([1, 0.8]))
