"""The optimized learners against the reference, at the edges of floats and of the DAG."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from paybid import optimized, reference
from paybid.optimized import cover
from paybid.optimized.caps import Grid
from paybid.proofs_checks.instances.cases import every_context
from paybid.reference import dag, learners
from paybid.reference.auction import all_bids, allocate, thresholds
from paybid.reference.cover import path_cover
from paybid.spec import PROTOCOL_ALGORITHMS, Budget, Market

MARKET = Market(4, 5, 0.25, 0.5)
CONTEXTS = [((1.0, 0.5, 0.25, 0.0), 0.5), ((0.75, 0.75, 0.5, 0.5), 0.3), ((0.3, 0, 0, 0), 0.2)]
BIDS = all_bids(MARKET)


def twins(algorithm, delta=0.25, **options):
    if algorithm == "bandit-known":
        options["contexts"] = CONTEXTS
    elif algorithm != "full":
        options["delta"] = delta
    return [
        side.make_learner(MARKET, algorithm, seed=0, **options) for side in (optimized, reference)
    ]


def play(fast, naive, rounds):
    random = np.random.default_rng(0)
    for _ in range(rounds):
        values, _ = CONTEXTS[random.integers(3)]
        competing, bid = random.integers(0, 5, 5).tolist(), fast.bid(values)
        if fast.settings.algorithm == "full":
            feedback = {"competing": competing}
        else:
            feedback = {"allocation": allocate(MARKET, bid, competing)}
        fast.observe(**feedback)
        naive.record(values, bid, **feedback)


def assert_same_distribution(fast, naive, tolerance):
    for values, _ in CONTEXTS:
        chances = fast.probabilities(values, BIDS)
        assert chances == pytest.approx(naive.probabilities(values, BIDS), abs=tolerance, rel=0)
        assert sum(chances) == pytest.approx(1, abs=1e-13)


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
@pytest.mark.parametrize("eta", [0.1, 1e3, 1e7])
@pytest.mark.parametrize("budget", [None, Budget(0.05, 1000)], ids=["free", "budget"])
def test_any_rate(algorithm, eta, budget):
    fast, naive = twins(algorithm, eta=eta, decay="none", budget=budget)
    play(fast, naive, 25)
    # Logits reach about 100·η, and are rounded at that size.
    assert_same_distribution(fast, naive, 1e-12 + 1e-13 * eta)


@pytest.mark.parametrize("algorithm", ["bandit-unknown", "bandit-unknown-printed"])
def test_importance_weights_of_1e12_from_rare_exploration(algorithm):
    fast, naive = twins(algorithm, eta=50, decay="none", delta=1e-12)
    values, largest = CONTEXTS[0][0], 0
    for allocation in (0, 2, 1, 3):
        distribution = naive.distribution(values)
        bid = min(distribution, key=distribution.get)
        largest = max(largest, 1 / fast.divisors(values, bid).min())
        for learner in (fast, naive):
            learner.record(values, bid, allocation=allocation)
        assert_same_distribution(fast, naive, 1e-12)
    assert largest > 1e12


def test_one_unlikely_bid_recorded_again_and_again():
    """Each importance weight is the exponential of the last, and soon past any float."""
    fast, naive = twins("bandit-known", eta=0.2, decay="none")
    values, bid, divisors = CONTEXTS[0][0], (4, 2, 1, 0), []
    for _ in range(6):
        divisors.append(fast.divisors(values, bid).min())
        for learner in (fast, naive):
            learner.record(values, bid, allocation=2)
        assert_same_distribution(fast, naive, 1e-12)
    assert divisors[-1] == 0


@pytest.mark.parametrize("eta", [0.5, 3, 10, 30])
def test_tiny_divisors_keep_their_digits(eta):
    fast, naive = twins("bandit-known", eta=eta, decay="none")
    values, bid = CONTEXTS[1][0], (3, 2, 1, 1)
    for learner in (fast, naive):
        learner.record(values, bid, allocation=0)
    expected = [float(chance) for chance in naive.chances(bid)]
    assert fast.divisors(values, bid) == pytest.approx(expected, rel=1e-10, abs=1e-320)


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
@pytest.mark.parametrize("budget", [None, Budget(0, 1)], ids=["bidding", "stopped"])
def test_marginals(algorithm, budget):
    fast, naive = twins(algorithm, eta=0.1, budget=budget)
    play(fast, naive, 10)
    values, _ = CONTEXTS[0]
    distribution = naive.distribution(values)
    for bid in BIDS:
        if hasattr(fast, "edge_marginals"):
            parts, chances = learners.edges_of, fast.edge_marginals(values, bid)
        else:
            parts, chances = learners.pairs_of, fast.marginals(values)[range(4), bid]
        expected = [float(chance) for chance in learners.marginals(distribution, parts, bid)]
        assert chances == pytest.approx(expected, abs=1e-13, rel=0)


@pytest.mark.parametrize(("demand", "steps"), [(1, 8), (2, 6), (3, 5), (4, 3), (6, 2)])
def test_the_cover_is_counted_as_the_reference_lists_it(demand, steps):
    market = Market(demand, demand, Fraction(1, 4))
    contexts = list(every_context(demand, steps))
    for values in contexts:
        caps, listed = Grid(market).read(values)[1], Counter(path_cover(dag.Dag(market, values)))
        paths = [tuple(cover.cover_path(caps, edge)) for edge in range(cover.edge_count(caps))]
        assert Counter(paths) == listed
        through = Counter(edge for bid in paths for edge in learners.edges_of(bid))
        for bid in all_bids(market):
            assert cover.repeats(caps, np.array(bid)) == listed[bid]
            expected = [through[edge] for edge in learners.edges_of(bid)]
            assert cover.paths_through(caps, np.array(bid)).tolist() == expected
    some = contexts[1::3]
    assert cover.union_edge_count(market, some) == dag.count_edges(market, some)


def test_the_union_of_contexts_that_are_roomy_in_different_places():
    market, random = Market(4, 4, "1/7"), np.random.default_rng(0)
    for _ in range(30):
        drawn = -np.sort(-random.integers(0, 15, (3, 4)))
        contexts = [tuple(Fraction(int(each), 14) for each in row) for row in drawn]
        assert cover.union_edge_count(market, contexts) == dag.count_edges(market, contexts)


def test_a_million_ticks_are_counted():
    contexts = [(Fraction(1),), (Fraction(1, 2),)]
    assert cover.union_edge_count(Market(1, 1, 1e-6), contexts) == 2 * (10**6 + 1)


@pytest.mark.parametrize("ties", ["win", "lose"])
@pytest.mark.parametrize("rivals", [0, 1, 3, 5, 8])
@pytest.mark.parametrize("dtype", [np.int64, np.uint8, np.uint64, np.float64])
def test_thresholds_of_an_array(ties, rivals, dtype):
    market = Market(3, 5, 0.25, ties=ties)
    history = np.random.default_rng(0).integers(0, 8, (30, rivals))
    expected = [[min(least, 5) for least in thresholds(market, row)] for row in history.tolist()]
    assert optimized.thresholds(market, history.astype(dtype)).tolist() == expected


def test_a_rival_beyond_any_machine_integer():
    fast, naive = twins("full")
    for learner in (fast, naive):
        learner.record([1] * 4, [4] * 4, competing=[10**400, 10**30, 2])
    assert_same_distribution(fast, naive, 1e-13)


@pytest.mark.parametrize("algorithm", ["full", "bandit-unknown"])
def test_ten_thousand_rounds_of_fresh_values_at_cent_ticks(algorithm):
    market, random = Market(10, 10, 0.01, alpha=0), np.random.default_rng(0)
    options = {} if algorithm == "full" else {"delta": 0.1}
    learner = optimized.make_learner(market, algorithm, horizon=10_000, seed=0, **options)
    all_values = -np.sort(-random.random((10_000, 10)))
    history, bids = random.integers(10, 81, (10_000, 10)), []
    for values, competing in zip(all_values, history, strict=True):
        bids.append(learner.bid(values))
        if algorithm == "full":
            learner.observe(competing=competing)
        else:
            learner.observe(allocation=allocate(market, bids[-1], competing.tolist()))
    assert (np.diff(bids) <= 0).all()
    assert (np.cumsum(bids, axis=1) <= 100 * np.cumsum(all_values, axis=1)).all()
    assert learner.rounds == 10_000
