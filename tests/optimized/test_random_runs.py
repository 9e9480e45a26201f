"""Short seeded runs on markets of many shapes: quick enough to try on every mutant."""

import math
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from paybid import optimized, reference
from paybid.proofs_checks.engine.sampling import assert_drawn_from, opened_bids
from paybid.reference import learners
from paybid.reference.auction import all_bids, allocate
from paybid.spec import ALGORITHMS, Budget, Market

SHAPES = [(1, 5), (2, 7), (3, 4), (4, 3), (5, 1)]  # Demand, and the top bid.
TOLERANCE = 1e-11  # Rounding, which each importance weight magnifies.
FALSE_ALARM = 1e-6 / (2 * len(ALGORITHMS))
EDGE_ALGORITHMS = ["bandit-known", "bandit-unknown-printed"]


def some_contexts(market, random):
    """Fractions whose running totals are often on the grid, higher floats, and the highest."""
    steps = [Fraction(step, 2 * market.top_bid) for step in range(2 * market.top_bid + 1)]
    low, high = (sorted(random.choices(steps, k=market.demand), reverse=True) for _ in range(2))
    return [low, [float(value + 1) / 2 for value in high], [1] * market.demand]


def twins(algorithm, market, contexts, budget=None, eta=0.3):
    shares = range(1, len(contexts) + 1)
    contexts = [
        (values, Fraction(share, sum(shares)))
        for values, share in zip(contexts, shares, strict=True)
    ]
    options = {"eta": eta, "delta": 0.3, "contexts": contexts}
    taken = {name: options[name] for name in options.keys() & ALGORITHMS[algorithm].options}
    return [
        side.make_learner(market, algorithm, budget=budget, seed=0, **taken)
        for side in (optimized, reference)
    ]


def play_round(fast, naive, values, random):
    market, bid = fast.market, fast.bid(values)
    competing = random.choices(range(market.top_bid), k=market.supply - random.randrange(2))
    told = {"competing": competing, "allocation": allocate(market, bid, competing)}
    kind = ALGORITHMS[fast.settings.algorithm].feedback
    fast.observe(**{kind: told[kind]})
    naive.record(values, bid, **{kind: told[kind]})


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(("demand", "top_bid"), SHAPES)
@pytest.mark.parametrize(
    "budget", [None, Budget(0.15, 12), Budget(0.5, 4)], ids=["free", "paced", "short"]
)
def test_same_distribution_and_account(algorithm, demand, top_bid, budget):
    random = Random(f"{algorithm} {demand} {budget}")
    alpha, ties = random.choice([0, 0.3, 0.7]), random.choice(["win", "lose"])
    market = Market(demand, demand + 1, Fraction(1, top_bid), alpha, ties)
    contexts, bids = some_contexts(market, random), all_bids(market)
    fast, naive = twins(algorithm, market, contexts, budget)
    for values in contexts * 2:
        play_round(fast, naive, values, random)
        assert (fast.remaining, fast.stopped) == (naive.remaining, naive.stopped)
        assert fast.dual == pytest.approx(float(naive.dual), abs=TOLERANCE)
        expected = naive.probabilities(values, bids)
        assert fast.probabilities(values, bids) == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("values", [[1, 0.4, 0], [0.9, 0.7, 0.7]], ids=["steep", "flat"])
def test_draws_follow_the_distribution(algorithm, values):
    """Statistical, on fixed seeds: right samplers would fail one time in a million."""
    random = Random(0)
    fast, naive = twins(algorithm, Market(3, 3, "1/3", 0.2), [values])
    for _ in range(2):
        play_round(fast, naive, values, random)
    samples = {
        "sample": fast.sample(values, 2000),
        "bid": opened_bids(fast, values, 200),
        "the reference": naive.sample(values, 2000),
    }
    assert [len(drawn) for drawn in samples.values()] == [2000, 200, 2000]
    assert_drawn_from(naive.distribution(values), samples, FALSE_ALARM)


@pytest.mark.parametrize("algorithm", EDGE_ALGORITHMS)
@pytest.mark.parametrize("in_logarithms", [False, True])
@pytest.mark.parametrize("values", [(1.0, 1.0, 1.0), (1.0, 0.5, 0.25)], ids=["ones", "steep"])
def test_each_edge_as_the_only_one_stored_for_its_node(algorithm, in_logarithms, values):
    """A top bid of 3 fills every bit of an edge's key."""
    market = Market(3, 3, "1/3", 0.5)
    bids = all_bids(market)
    for played in reference.strategies(market, values):
        fast, naive = twins(algorithm, market, [values], eta=0.05)
        if in_logarithms:
            fast._least_sure = math.inf
        for learner in fast, naive:
            learner.record(values, played, allocation=2)
        expected = naive.probabilities(values, bids)
        assert fast.probabilities(values, bids) == pytest.approx(expected, abs=TOLERANCE)
        expected = learners.marginals(naive.distribution(values), learners.edges_of, played)
        assert fast.edge_marginals(values, played) == pytest.approx(
            np.float64(expected), rel=TOLERANCE
        )


@pytest.mark.parametrize("uniform", [0.0, 1 - 2**-53])
def test_the_ends_of_the_unit_interval_draw_no_edge_without_weight(uniform):
    market, values = Market(2, 2, 0.5), (1.0, 1.0)
    fast, _ = twins("bandit-known", market, [values], eta=1e4)
    for shunned in (0, 0), (2, 2):
        fast.record(values, shunned, allocation=0)
    fast.random = SimpleNamespace(random=lambda shape: np.full(shape, uniform))
    assert fast.bid(values) == ((1, 1) if uniform else (1, 0))
    assert fast.probabilities(values, all_bids(market)) == [0, 0.5, 0.5, 0, 0, 0]


def chance_of_the_higher_bid(exponents):
    """Of two bids, whose weights are e to minus these."""
    market, values = Market(1, 1, 1), (1.0,)
    fast, _ = twins("bandit-known", market, [values], eta=1)
    for bid in (0,), (1,):
        fast.record(values, bid, allocation=0)
    fast.intercepts[:2] = np.array(exponents) / fast._rate()
    return fast.edge_marginals(values, (1,))


def test_a_chance_lost_to_underflow_on_the_way_is_summed_again():
    """Every path is unlikely, so an edge's mass underflows although its chance does not."""
    assert chance_of_the_higher_bid([500, 900]) == pytest.approx([math.exp(-400)], rel=1e-12, abs=0)


def test_a_node_whose_every_edge_is_light_keeps_its_digits():
    """Its running sum is 2, and taking nearly all of that away would leave three digits."""
    assert chance_of_the_higher_bid([30, 31]) == pytest.approx([1 / (1 + math.e)], rel=1e-12)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_stopped_learner_bids_zero(algorithm):
    market, values = Market(2, 2, 0.5), (1.0, 1.0)
    least = Fraction(1, 1 if ALGORITHMS[algorithm].paces_by_algorithm_2 else 4)  # M, or a tick.
    for learner in twins(algorithm, market, [values], Budget(least * Fraction(99, 100), 1)):
        assert learner.probabilities(values, [(0, 0), (1, 0)]) == [1, 0]
        assert learner.sample(values, 2) == [(0, 0)] * 2
        if hasattr(learner, "marginals"):
            assert learner.marginals(values).tolist() == [[1, 0, 0]] * 2
    for learner in twins(algorithm, market, [values], Budget(least, 1)):
        assert not learner.stopped
