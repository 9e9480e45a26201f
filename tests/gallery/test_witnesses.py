"""The gallery is what it says, by a standard that owes nothing to the judge (sampled)."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom, mannwhitneyu

from tests.gallery import FAULTY, RIGHT
from tests.gallery.bidder import Bidder
from tests.gallery.conversations import answered, conversations, full, market
from tests.gallery.covers import listed_cover
from tests.gallery.distributions import strategies

TOLERANCE = 2e-8  # The protocol's 1e-9 + 1e-12·S, with S below 1e4 here.
CHANCE = 1e-12  # Of a right count of draws being called wrong; fewer than 1e5 are tested.
EACH_FAULT = [
    pytest.param(name, marks=[pytest.mark.external] * getattr(fault, "slow", False))
    for name, fault in FAULTY.items()
]


def draws_differ(bids, distribution):
    seen = Counter(map(tuple, bids))
    counts, chances = np.array(
        [(seen[bid], min(1, distribution.get(bid, 0))) for bid in {*seen, *distribution}]
    ).T
    tails = binom.cdf(counts, len(bids), chances), binom.sf(counts - 1, len(bids), chances)
    return np.min(tails) < CHANCE


def earns(request, bid):
    auction = Bidder().in_market(request)
    if tuple(bid) not in strategies(auction.graph(request["values"])):
        return np.nan
    return sum(auction.clear(request["values"], bid, rivals)[2] for rivals in request["history"])


def differs(request, reply, expected):
    if request["op"] == "sample":
        return draws_differ(reply["bids"], expected)
    if request["op"] == "count":
        return reply["count"] != expected["count"]
    if request["op"] == "best":
        reply, expected = (
            {**reply, "bid": earns(request, reply["bid"])},
            {**expected, "bid": expected["utility"]},
        )
    before_any_round = request["op"] == "probabilities" and request["id"] == 1
    allowed = 1e-9 if before_any_round else TOLERANCE
    return not all(np.allclose(reply[key], expected[key], rtol=0, atol=allowed) for key in expected)


def offered(bidder, request):
    if "market" in request:
        where = request["market"]
        if where["demand"] > bidder.max_demand or 1 / where["tick"] >= bidder.max_ticks + 1:
            return False
    if request["op"] != "start":
        return True
    return (
        request["algorithm"] in bidder.algorithms
        and (bidder.offers_budget or "budget" not in request)
        and (bidder.declares_cover or request["algorithm"] != "bandit-unknown-printed")
    )


def cover_has_wrong_size(bidder):
    """With one path for each edge, every chance at δ = 1 is a multiple of 1/|E|."""
    if "bandit-unknown-printed" not in bidder.algorithms or "probabilities" not in bidder.ops:
        return False
    bidder({"id": 1, **full(market(3, 0.25), algorithm="bandit-unknown-printed", delta=1)})
    graph = bidder.graph([1, 1, 1])
    paths = np.array(bidder.probabilities([1, 1, 1], strategies(graph))) * len(listed_cover(graph))
    return not np.allclose(paths, paths.round(), rtol=0, atol=1e-6)


def draws_depend(bidder):
    """Whether a run of 60 uniform draws comes twice; by chance, that is below 1e-39."""
    if "sample" not in bidder.ops:
        return False
    bidder({"id": 1, **full(market(1, 0.2))})
    draws = bytes(price for _ in range(2) for (price,) in bidder.sample([1], 1200))
    runs = [draws[start : start + 60] for start in range(len(draws) - 60)]
    return len(set(runs)) < len(runs)


def draws_are_too_even(bidder):
    """Whether ten runs of 1,000 tosses all split exactly in half; by chance, below 1e-15."""
    if "sample" not in bidder.ops:
        return False
    bidder({"id": 1, **full(market(1, 1))})
    return all(np.sum(bidder.sample([1], 1000)) == 500 for _ in range(10))


def explores_a_large_cover_unevenly(bidder):
    """Too many bids to list, so their totals are compared with the right bidder's."""
    start = full(market(12, 0.025), algorithm="bandit-unknown-printed", delta=1)
    if "sample" not in bidder.ops or not offered(bidder, start):
        return False
    totals = []
    for each in bidder, Bidder():
        each({"id": 1, **start})
        totals.append(np.sum(each.sample([1] * 12, 300), axis=1))
    return mannwhitneyu(*totals).pvalue < CHANCE


def witness(factory):
    """The first request that a bidder answers wrongly, if any."""
    if script := getattr(factory, "witness", None):
        bidder = factory()
        talk = [(ask, bidder(ask), expected) for ask, expected in answered(script)]
        # Single draws are taken together, so a witness asks for them from one distribution.
        singles = [(yours["bids"][0], each) for ask, yours, each in talk if ask.get("count") == 1]
        if singles and draws_differ([bid for bid, _ in singles], singles[0][1]):
            return "its single draws"
        return next((step[0] for step in talk if differs(*step)), None)
    if not factory.declares_cover and cover_has_wrong_size(factory()):
        return "its cover"
    if draws_depend(factory()) or draws_are_too_even(factory()):
        return "its draws"
    for conversation in conversations():
        bidder = factory()
        if all(offered(bidder, request) for request, _ in conversation):
            for request, expected in conversation:
                if request["op"] in bidder.ops and differs(request, bidder(request), expected):
                    return request
    return "its exploring" if explores_a_large_cover_unevenly(factory()) else None


@pytest.mark.parametrize("name", EACH_FAULT)
def test_a_fault_changes_an_answer(name):
    assert witness(FAULTY[name]) is not None


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_bidder_changes_none(name):
    assert witness(RIGHT[name]) is None


def test_the_base_bidder_agrees_with_the_example_conversation():
    example = Path(__file__).parents[1] / "fixtures" / "protocol-example.jsonl"
    lines = list(map(json.loads, example.read_text().splitlines()))
    bidder = Bidder()
    for request, expected in zip(lines[::2], lines[1::2], strict=True):
        if request["op"] not in ("hello", "sample"):
            assert not differs(request, bidder(request), expected), request
