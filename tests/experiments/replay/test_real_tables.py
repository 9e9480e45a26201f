"""The outside check: our thresholds against allocations that real auctioneers recorded."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from paybid.experiments.replay.auctions import Layout, read_auctions
from paybid.experiments.replay.terms import Book, Terms
from paybid.optimized import thresholds
from paybid.spec import Market
from tests.experiments.replay.running import CHECKOUT, replay

DATA = CHECKOUT.parent / "shared" / "data"
pytestmark = pytest.mark.skipif(
    not DATA.exists(), reason="the real tables state no licence and are not shipped: docs/replay.md"
)


@pytest.fixture(scope="module")
def quotas():
    layout = Layout(["auction"], "pb", "qb", ["1"], supply="quotatot", awarded="qr")
    auctions, _ = read_auctions([DATA / "setofbids.csv"], layout)
    assert (len(auctions), sum(len(auction.awards) for auction in auctions)) == (40, 12_400)
    return auctions


def recorded_margin(auction):
    return min(price for (price, _), got in auction.awards if got)


def test_the_optimized_thresholds_give_the_recorded_allocations(quotas):
    """Each kilogram is a unit, so the least bid that wins one more is the margin."""
    for auction in quotas:
        prices, quantities, received = np.array([(*bid, got) for bid, got in auction.awards], int).T
        market = Market(1, int(auction.supply), Fraction(1, 2000), ties="win")
        margin = thresholds(market, np.repeat(prices, quantities)[None])[0, 0]
        assert margin == recorded_margin(auction)
        assert (received == quantities)[prices > margin].all()
        assert not received[prices < margin].any()


def test_each_bid_replayed_against_the_others_gets_what_it_got(quotas):
    one = Decimal(1)
    for auction in quotas:
        margin, awards = recorded_margin(auction), sorted(auction.awards, reverse=True)
        offers = [offer for offer, _ in awards]
        for place, ((price, quantity), got) in enumerate(awards):
            others = Book(offers[:place] + offers[place + 1 :], auction.supply, Terms(one, one))
            whole = others.threshold(quantity)
            filled = whole is not None and price >= whole
            # With ties won, a bid one cent lower would do.
            refused = price < others.threshold(one) - 1
            if filled or refused:
                assert got == (quantity if filled else 0)
            assert filled or refused or price == margin


def test_the_quota_auctions_replay(tmp_path):
    options = (
        "--auction auction --price pb --quantity qb --supply quotatot "
        "--lot 5000 --values 1500,1400,1200 --step 20 --seed 0"
    )
    result = replay(DATA / "setofbids.csv", options, tmp_path)
    assert (result["auctions"], len(result["bidders"])) == (40, 5)
    assert all(row["utility"] > 0 and row["lots_won"] <= 3 * 39 for row in result["bidders"])
    assert all(price % 20 == 0 and 0 <= price <= 1500 for price in result["next_bid"]["bid"])


def test_the_reserve_tenders_replay(tmp_path):
    options = (
        "--auction Ausschreibung --price Leistungspreis --quantity 'Angebotenes Volumen' "
        "--awarded 'Zugesprochenes Volumen' --where 'Beschreibung=Tertiary Power DOWN' "
        "--sell --cap 6000 --lot 5 --values 1000,1200 --step 50 --seeds 2"
    )
    result = replay(DATA / "swissgrid-2024-early.csv", options, tmp_path)
    assert (result["auctions"], result["rival_bids"]) == (14, 478)
    assert all(0 <= row["utility"] <= row["revenue"] for row in result["bidders"])
    assert all(1000 <= price <= 6000 for price in result["next_bid"]["bid"])
