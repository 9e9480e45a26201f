"""The trial between `adaptive-bandit`'s trackers and its counts."""

import math

import numpy as np
import pytest

from paybid.optimized import trial
from paybid.reference.adaptive_bandit import Trial
from paybid.spec import Market
from tests.optimized.test_adaptive import assert_same_distribution, twins


def state_of(naive):
    return pytest.approx(list(map(float, [naive.log_odds, naive.recent_gain, naive.mean_square])))


@pytest.mark.parametrize("counts_earn_more", [True, False])
def test_the_side_that_earns_more_gets_all_but_a_few_turns_in_both_twins(counts_earn_more):
    fast, naive = np.zeros(3), Trial()
    for t in range(1, 401):
        turn = naive.is_counts_turn(t)
        assert trial.is_counts_turn(fast, t) == turn
        gain = 0.5 if turn == counts_earn_more else 0.1
        trial.add_gain(fast, t > 20, gain, t)
        naive.add(gain, t, running=t > 20)
        assert fast == state_of(naive)
    # The other side keeps one turn in about 2√t.
    assert math.log(30) < fast[trial.LOG_ODDS] * (1 if counts_earn_more else -1) < math.log(41)


def test_a_rounds_gain_is_the_margin_of_the_units_won():
    fast, naive = twins(Market(2, 2, 0.25, alpha=0.5), "adaptive-bandit")
    for learner in fast, naive:
        learner.record([1, 0.75], (3, 2), allocation=1)
    assert fast.trial[trial.MEAN_SQUARE] == pytest.approx((1 - 0.5 * 0.75) ** 2)
    assert fast.trial == state_of(naive.trial)


@pytest.mark.parametrize(("rounds", "tilted"), [(299, False), (300, True)])
@pytest.mark.parametrize("counts_lag", [-1, 1])
def test_the_trial_and_the_tilts_begin_after_round_300(rounds, tilted, counts_lag):
    fast, naive = twins(Market(1, 1, 0.25), "adaptive-bandit")
    for learner in fast, naive:
        learner.rounds = rounds - 5
        for bid, won in (0, 0), (1, 0), (1, 1), (2, 1), (0, 0):
            learner.record([1], (bid,), allocation=won)
    fast.lags[:] = naive.lags = [0] * 5 + [counts_lag]
    fast.trial[trial.LOG_ODDS] = naive.trial.log_odds = 1
    assert_same_distribution(fast, naive, [1])
    fast.record([1], (2,), allocation=1)
    assert (fast.trial[trial.LOG_ODDS] != 1) == (tilted and counts_lag > 0)


def test_it_goes_on_after_so_long_without_a_gain_that_floats_underflow():
    state = np.array([-6, 0, 1e-322])
    trial.add_gain(state, True, 0.0, 100_001)
    assert state[trial.LOG_ODDS] == -6
