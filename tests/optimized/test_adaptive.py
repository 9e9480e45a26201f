"""The adaptive learners: their twins' distribution, their safety, and that they learn."""

import math
from collections import Counter
from fractions import Fraction
from itertools import accumulate
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from paybid import optimized, reference
from paybid.experiments import simulate
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.adversary import face_adversary
from paybid.reference.auction import all_bids, allocate
from paybid.spec import Budget, InvalidInput, Market, exact

ADAPTIVE = ["adaptive-full", "adaptive-bandit"]
TOLERANCE = 1e-9  # The protocol's, for a probability.
each_learner = pytest.mark.parametrize("algorithm", ADAPTIVE)


def feedback(learner, bid, competing):
    if learner.settings.algorithm == "adaptive-full":
        return {"competing": competing}
    return {"allocation": allocate(learner.market, bid, competing)}


def play(learner, values, competing):
    bid = learner.bid(values)
    learner.observe(**feedback(learner, bid, competing))
    return bid


def twins(market, algorithm, **options):
    return [each.make_learner(market, algorithm, **options) for each in (optimized, reference)]


def assert_same_distribution(fast, naive, values):
    bids = all_bids(fast.market)
    expected = naive.probabilities(values, bids)
    assert fast.probabilities(values, bids) == pytest.approx(expected, abs=TOLERANCE)
    assert fast.dual == pytest.approx(float(naive.dual), abs=TOLERANCE)
    assert fast.remaining == naive.remaining
    advice, expected = fast.advise(values), naive.advise(values)
    assert advice.bid == expected.bid
    assert np.array(advice[1:]) == pytest.approx(np.array(expected[1:]), abs=TOLERANCE)


@each_learner
def test_any_recorded_bids_give_the_twins_distribution(algorithm):
    @settings(max_examples=60, deadline=None, derandomize=True)
    @given(cases.runs([algorithm], max_rounds=6))
    def check(run):
        fast, naive = twins(run.market, algorithm, **run.options)
        for each in run.rounds:
            bid = each.bid if naive.affords(each.bid) else (0,) * run.market.demand
            for learner in fast, naive:
                learner.record(each.values, bid, **feedback(learner, bid, each.competing))
        for values, _ in run.contexts:
            assert_same_distribution(fast, naive, values)

    check()


@each_learner
@pytest.mark.parametrize(("alpha", "rho"), [(1, None), (0, 0.15), (0.5, 0.05)])
def test_rounding_does_not_build_up_over_a_run_and_past_its_horizon(algorithm, alpha, rho):
    market, random = Market(2, 3, 0.25, alpha), Random(0)
    fast, naive = twins(market, algorithm, budget=rho and Budget(rho, 50), seed=0)
    for _ in range(55):
        values = sorted([random.random(), random.choice([0.25, 0.5, 1.0])], reverse=True)
        competing = random.choices(range(4), k=3)
        bid = play(fast, values, competing)
        naive.record(values, bid, **feedback(naive, bid, competing))
        assert_same_distribution(fast, naive, values)


@each_learner
@pytest.mark.parametrize("rounds", [10**3, 10**6])
def test_late_rounds_follow_the_twins_schedules(algorithm, rounds):
    fast, naive = twins(Market(2, 2, 0.25, alpha=0.5), algorithm, budget=Budget(0.1, 2 * 10**6))
    for learner in fast, naive:
        learner.rounds = rounds
        for bid in (3, 1), (2, 2), (1, 0):
            learner.record([0.9, 0.6], bid, **feedback(learner, bid, [1, 2]))
    assert_same_distribution(fast, naive, [0.8, 0.3])


@each_learner
def test_draws_follow_the_twins_distribution(algorithm):
    values, draws = [0.8, 0.5, 0.2], 20_000
    fast, naive = twins(Market(3, 3, 0.25, alpha=0), algorithm, seed=0)
    for learner in fast, naive:
        learner.record(values, (2, 2, 2), **feedback(learner, (2, 2, 2), [1, 2, 3]))
    counts, distribution = Counter(fast.sample(values, draws)), naive.distribution(values)
    assert set(counts) <= set(distribution)
    # Hoeffding's inequality: a right sampler fails with a chance below 10⁻⁶.
    slack = math.sqrt(math.log(2 * len(distribution) * 1e6) / (2 * draws))
    for bid, chance in distribution.items():
        assert counts[bid] / draws == pytest.approx(float(chance), abs=slack)


@each_learner
@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_never_overbids_or_overspends_when_rivals_reward_it(algorithm, alpha):
    market, budget, random = Market(6, 6, 0.01, alpha), Budget(0.2, 300), Random(1)
    learner = optimized.make_learner(market, algorithm, budget=budget, seed=0)
    left = budget.rho * market.demand * budget.horizon
    for _ in range(2 * budget.horizon):
        values = sorted((random.randint(30, 100) / 100 for _ in range(6)), reverse=True)
        competing = [random.randint(40, 80) for _ in range(6)]
        bid = play(learner, values, competing)
        for total, worth in zip(accumulate(bid), accumulate(map(exact, values)), strict=True):
            assert total * market.tick <= worth
        assert sum(bid) * market.tick <= left
        left -= sum(bid[: allocate(market, bid, competing)]) * market.tick
        assert learner.remaining == left >= 0
    assert left < 1


@each_learner
def test_a_bid_may_total_what_is_left_and_no_more(algorithm):
    for learner in twins(Market(2, 2, 0.1), algorithm, budget=Budget(0.0375, 10)):
        with pytest.raises(InvalidInput, match=r"could cost 0\.8, and only 0\.75 is left"):
            learner.record([1, 1], (4, 4), **feedback(learner, (4, 4), [9, 9]))
        learner.record([1, 1], (4, 3), **feedback(learner, (4, 3), [0, 9]))
        assert (learner.remaining, learner.stopped) == (Fraction(35, 100), False)
        learner.record([1, 1], (2, 1), **feedback(learner, (2, 1), []))
        assert (learner.remaining, learner.stopped) == (Fraction(5, 100), True)
        assert learner.advise([1, 1]).bid == (0, 0)


@each_learner
def test_advice_is_the_same_for_every_seed_and_changes_nothing(algorithm):
    learners = [optimized.make_learner(Market(2, 2, 0.05), algorithm, seed=s) for s in (0, 1, 1)]
    for learner in learners:
        for t in range(60):
            bid = (t % 15,) * 2
            learner.record([0.9, 0.8], bid, **feedback(learner, bid, [4, 6]))
    advice = learners[0].advise([0.9, 0.8])
    assert advice == learners[1].advise([0.9, 0.8])
    assert min(advice.chances) > 0.5
    margins = np.array([0.9, 0.8]) - 0.05 * np.array(advice.bid)
    assert advice.utilities == pytest.approx(margins * advice.chances)
    assert learners[1].sample([0.9, 0.8], 20) == learners[2].sample([0.9, 0.8], 20)


def test_the_papers_learners_give_no_advice():
    with pytest.raises(InvalidInput, match="needs an adaptive learner"):
        optimized.make_learner(Market(1, 1, 0.5), "full").advise([1])


def test_an_adversary_cannot_make_them_overspend():
    assert face_adversary(ADAPTIVE, optimized.make_learner, deep=False, runs=15).cases >= 30


@each_learner
def test_a_profit_maximizer_never_bids_a_units_value_or_more(algorithm):
    learner = optimized.make_learner(Market(2, 2, 0.1), algorithm)
    for _ in range(30):
        chances = learner.marginals([0.9, 0.3])
        assert chances[0, 9:].sum() == chances[1, 3:].sum() == 0
        play(learner, [0.9, 0.3], [9, 9])


@each_learner
def test_recording_an_unlikely_bid_does_not_derail_it(algorithm):
    learner, values = optimized.make_learner(Market(1, 1, 0.1), algorithm, seed=0), [1.0]
    for _ in range(2000):
        play(learner, values, [3])
    for bid in (10,), (9,), (0,):
        learner.record(values, bid, **feedback(learner, bid, [3]))
    assert learner.probabilities(values, [(3,)])[0] > 0.5


def test_the_bandit_learns_from_a_log_of_bids_that_it_did_not_choose():
    learner, random = optimized.make_learner(Market(1, 1, 0.1), "adaptive-bandit"), Random(0)
    for _ in range(2000):
        bid = (random.randint(0, 10),)
        learner.record([1.0], bid, **feedback(learner, bid, [4]))
    assert learner.marginals([1.0]).argmax() == 4


@each_learner
def test_a_saved_learner_goes_on_with_the_same_bids(algorithm, tmp_path):
    def bids(learner):
        return [play(learner, [0.9, 0.6], [t % 7, 3]) for t in range(40)], learner.dual

    learner = optimized.make_learner(Market(2, 2, 0.1), algorithm, budget=Budget(0.1, 100), seed=0)
    bids(learner)
    optimized.save_learner(learner, tmp_path / "learner")
    assert bids(optimized.load_learner(tmp_path / "learner")) == bids(learner)


@pytest.mark.parametrize(
    ("algorithm", "paper"), [("adaptive-full", "full"), ("adaptive-bandit", "bandit-known")]
)
@pytest.mark.parametrize("scenario", ["steady", "steady-budget"])
def test_has_a_third_of_the_papers_regret(algorithm, paper, scenario):
    result = simulate(scenario, [algorithm, paper], horizon=3000, seeds=[7], workers=1)
    assert result.summary(algorithm).regret < result.summary(paper).regret / 3
