"""Each path through `pair_hedge` is forced, and compared with Hedge over the list."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

from paybid import reference
from paybid.optimized import pair_hedge
from paybid.optimized.caps import Grid
from paybid.optimized.semiring import least_sure_mass
from paybid.reference.auction import all_bids
from paybid.reference.hedge import hedge
from paybid.reference.precision import mp
from paybid.spec import Market

MARKET = Market(4, 4, 0.125)
VALUES = (1.0, 0.5, 0.25, 0.0)
CAPS = Grid(MARKET).read(VALUES)[1]
BIDS = all_bids(MARKET)
UNITS, TICKS = np.indices((4, 9))
NOISE = np.random.default_rng(0).normal(size=(4, 9))
DRAWS = 20_000

# Each is flat along many strategies, so that the chances stay spread out at any scale.
LOGITS = {
    "plain floats": NOISE,
    "the chain mostly overbids": NOISE + 2 * TICKS,
    "the chain underflows": NOISE + 2000 * np.where(UNITS % 2, TICKS, -TICKS),
    "gentle steps in logarithms": 0.3 * TICKS + TICKS * np.array([[0], [0], [-2000], [2000]]),
    "only the tight states underflow": NOISE + 2000 * TICKS,
    "near the end of floats": NOISE + 80 * TICKS,
    "floats with few digits left": NOISE + 105 * TICKS,
    "a scale of 1e9": NOISE + 1e8 * TICKS,
}
each_regime = pytest.mark.parametrize("logits", LOGITS.values(), ids=LOGITS)


def exponents(logits):
    return {
        bid: mp.fsum(logits[unit, ticks] for unit, ticks in enumerate(bid))
        for bid in reference.strategies(MARKET, VALUES)
    }


def distribution(logits):
    chances = hedge({bid: -exponent for bid, exponent in exponents(logits).items()}, 1)
    return np.array([float(chances.get(bid, 0)) for bid in BIDS])


def draw(logits, uniforms, count):
    bids = np.empty((count, 4), np.int64)
    pair_hedge.draw(logits, CAPS, uniforms, bids)
    return bids


def tolerance(logits):
    """A sum of M logits is rounded at their own size."""
    return 1e-13 + 1e-14 * np.abs(logits).max()


def test_the_regimes_are_what_their_names_say():
    def log_scaled_best(name, bids):
        logits = np.where(CAPS[1:, None] >= TICKS * (UNITS + 1), LOGITS[name], -np.inf)
        return max(logits[range(4), bid].sum() for bid in bids) - logits.max(axis=1).sum()

    strategies, underflow = reference.strategies(MARKET, VALUES), np.log(5e-324)
    assert log_scaled_best("the chain underflows", BIDS) < underflow
    assert log_scaled_best("gentle steps in logarithms", BIDS) < underflow
    assert log_scaled_best("only the tight states underflow", BIDS) > -10
    assert log_scaled_best("only the tight states underflow", strategies) < underflow
    assert np.log(1e-250) < log_scaled_best("near the end of floats", strategies) < np.log(1e-200)
    assert underflow < log_scaled_best("floats with few digits left", strategies) < np.log(1e-315)


@each_regime
def test_probabilities(logits):
    chances = pair_hedge.probabilities(logits, CAPS, np.array(BIDS))
    assert chances == pytest.approx(distribution(logits), abs=tolerance(logits), rel=0)
    assert chances.sum() == pytest.approx(1, abs=1e-13)


def test_a_bid_that_cannot_be_played_does_not_set_the_scale():
    logits = np.where(CAPS[1:, None] >= TICKS * (UNITS + 1), NOISE, 1e18)
    chances = pair_hedge.probabilities(logits, CAPS, np.array(BIDS))
    assert chances == pytest.approx(distribution(NOISE), abs=tolerance(NOISE), rel=0)


@each_regime
def test_marginals_and_mass(logits):
    expected = np.zeros(logits.shape)
    for bid, chance in zip(BIDS, distribution(logits), strict=True):
        expected[range(4), bid] += chance
    marginals, log_mass = pair_hedge.marginals(logits, CAPS)
    assert marginals == pytest.approx(expected, abs=tolerance(logits), rel=0)
    assert marginals.sum(axis=1) == pytest.approx(1, abs=1e-13)
    mass = mp.fsum(map(mp.exp, exponents(logits).values()))
    assert log_mass == pytest.approx(float(mp.log(mass)), abs=tolerance(logits), rel=0)
    assert pair_hedge.log_mass(logits, CAPS) == log_mass


@each_regime
@pytest.mark.parametrize("spare", [0, 3, 40], ids=["tight states", "both", "mostly the chain"])
def test_draws(logits, spare):
    """Statistical, on a fixed seed: a right sampler would fail one time in a million."""
    uniforms = np.random.default_rng(1).random((DRAWS, 1 + spare, 4))
    drawn = Counter(tuple(draw(logits, rows, 1)[0]) for rows in uniforms)
    counts = np.array([drawn[bid] for bid in BIDS])
    low, high = binom.interval(1 - 1e-6 / len(BIDS), DRAWS, distribution(logits))
    assert counts.sum() == DRAWS
    assert ((low <= counts) & (counts <= high)).all()


@each_regime
@pytest.mark.parametrize("uniform", [0.0, 1 - 2**-53])
def test_the_ends_of_the_unit_interval_draw_strategies(logits, uniform):
    [bid] = draw(logits, np.full((1, 4), uniform), 1)
    assert tuple(bid) in reference.strategies(MARKET, VALUES)


@each_regime
def test_each_likely_strategy_is_drawn_from_the_middle_of_its_intervals(logits):
    """A walk inverts each unit's distribution, given the earlier ones, highest bid first."""
    chances, bids = distribution(logits), np.array(BIDS)
    for bid in bids[chances > 1e-4]:
        uniforms, reached = [], chances
        for unit, ticks in enumerate(bid):
            higher, same = reached * (bids[:, unit] > ticks), reached * (bids[:, unit] == ticks)
            uniforms.append((higher.sum() + same.sum() / 2) / reached.sum())
            reached = same
        assert (draw(logits, np.array([uniforms]), 1) == bid).all()


@each_regime
@pytest.mark.parametrize("spare", [1, 30])
def test_spare_walks_never_leave_an_overbid(logits, spare):
    uniforms = np.random.default_rng(2).random((30 + spare, 4))
    chances = dict(zip(BIDS, distribution(logits), strict=True))
    assert all(chances[tuple(bid)] > 0 for bid in draw(logits, uniforms, 30))


@pytest.mark.parametrize(("demand", "top_bid"), [(1, 1), (4, 8), (100, 300)])
def test_the_least_sure_mass_grows_with_the_number_of_paths(demand, top_bid):
    expected = math.comb(demand + top_bid, demand) * 1e-260  # The code takes it by lgamma.
    assert least_sure_mass(demand, top_bid) == pytest.approx(expected, rel=1e-11, abs=0)
