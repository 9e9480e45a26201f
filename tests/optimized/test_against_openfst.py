"""Past the sizes that can be listed, OpenFst sums and searches the paper's DAG edge by edge."""

import numpy as np
import pytest

from paybid import optimized
from paybid.optimized import cover, edge_sums, pair_hedge
from paybid.optimized.caps import Grid
from paybid.optimized.semiring import LINEAR, LOG
from paybid.spec import Market
from tests.edge_list import edge_list, openfst_machine

pytestmark = pytest.mark.external

MARKET = Market(12, 12, 0.025, alpha=0.1)
VALUES = tuple(np.linspace(0.97, 0.11, 12).tolist())
CAPS = Grid(MARKET).read(VALUES)[1]
PRINTED_DIGITS = 1e-8  # OpenFst hands weights over as text, with nine digits.


@pytest.fixture(scope="module")
def edges():
    return edge_list(MARKET, VALUES)


def log_mass(edges, logits):
    import pywrapfst

    machine = openfst_machine(edges, -logits, "log64")
    return -float(pywrapfst.shortestdistance(machine, delta=1e-15, reverse=True)[0])


def test_counts(edges):
    assert cover.edge_count(CAPS) == len(edges.tails)
    count = optimized.count_strategies(MARKET, VALUES)
    assert np.log(count) == pytest.approx(log_mass(edges, 0.0 * edges.bids), rel=PRINTED_DIGITS)


@pytest.mark.parametrize("slope", [0, 1, 100], ids=["level", "binding", "underflowing"])
def test_total_mass(edges, slope):
    logits = np.random.default_rng(0).normal(size=(12, 41)) + slope * np.arange(41)
    expected = log_mass(edges, edges.weights(logits))
    assert pair_hedge.log_mass(logits, CAPS) == pytest.approx(expected, rel=PRINTED_DIGITS)


@pytest.mark.parametrize("ring", [LINEAR, LOG], ids=["linear", "log"])
def test_total_mass_with_weights_for_single_edges(edges, ring):
    random, layout = np.random.default_rng(0), edge_sums.Layout(40, 11 * 40 + 1, 6)
    nodes = edges.heads[-1] + 1
    last, totals = np.full(nodes, 40), np.zeros(nodes, int)
    for unit in range(12):
        layer = edges.units == unit
        last[edges.heads[layer]] = edges.bids[layer]
        totals[edges.heads[layer]] = totals[edges.tails[layer]] + edges.bids[layer]
    keys = edge_sums.edge_key.py_func(
        layout, edges.units, totals[edges.tails], last[edges.tails], edges.bids
    )
    own = (random.random(len(keys)) < 0.05) & (edges.units < 12)
    logits, order = np.where(own, random.normal(0, 3, len(keys)), 0), np.argsort(keys[own])
    convert = np.exp if ring == LINEAR else np.array
    weights, shared = convert(logits[own][order]), convert(np.zeros(12))
    sums = np.empty(12 * layout.totals * 41)
    mass = edge_sums.sum_backward(
        edge_sums.Weighted(ring, layout, CAPS, keys[own][order], weights, shared, sums)
    )
    ours = np.log(mass) if ring == LINEAR else mass
    assert ours == pytest.approx(log_mass(edges, logits), rel=PRINTED_DIGITS)


def test_shortest_path(edges):
    import pywrapfst

    history = np.random.default_rng(0).integers(4, 33, (200, 12))
    wins = (np.arange(41) >= np.sort(history)[:, :, None]).sum(axis=0)
    utilities = wins * (np.array(VALUES)[:, None] - 0.1 * 0.025 * np.arange(41))
    machine = openfst_machine(edges, edges.weights(-utilities), "standard")
    path = pywrapfst.shortestpath(machine).topsort()
    bid = [arc.ilabel - 1 for state in path.states() for arc in path.arcs(state)][:12]
    best = optimized.best_bid(MARKET, VALUES, history)
    assert best.bid == tuple(bid)
    assert best.utility == pytest.approx(utilities[range(12), bid].sum(), rel=1e-14)
