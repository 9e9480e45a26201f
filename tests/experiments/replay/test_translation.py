"""The translation to the paper's model, against the reference's order book, and the command."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paybid import reference
from paybid.experiments.replay import bidders
from paybid.experiments.replay.auctions import Auction
from paybid.experiments.replay.best_bid import best_fixed_bid
from paybid.experiments.replay.history import History
from paybid.experiments.replay.model import Model
from paybid.experiments.replay.terms import Book, Terms
from paybid.spec import InvalidInput, Market
from tests.experiments.replay.running import CHECKOUT, replay, rows_by_name


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    offers=st.lists(st.tuples(st.integers(0, 14), st.integers(0, 4)), max_size=5),
    supply=st.integers(0, 12),
    lot=st.integers(1, 3),
    bid=st.lists(st.integers(0, 4), min_size=2, max_size=2),
    ties=st.sampled_from(["win", "lose"]),
    sells=st.booleans(),
)
def test_lots_won_match_an_order_book_of_single_units(offers, supply, lot, bid, ties, sells):
    """Prices are cents and quantities tenths. Our step is 3 cents, so most rivals are off it."""
    bid = sorted(bid, reverse=True)
    terms = Terms(Decimal(lot) / 10, Decimal("0.03"), ties, Decimal("0.1") if sells else None)
    rivals = [(Decimal(10 - p if sells else p) / 100, Decimal(q) / 10) for p, q in offers]
    values = (Decimal("-0.02" if sells else "0.12"),) * 2
    history = History([Auction("", Decimal(supply) / 10, values, rivals, [])], terms)

    # Six more units for sale, and six rivals whom nobody beats, let the supply fall below demand.
    market = Market(2 * lot, supply + 6, "0.01", ties=ties)
    units = [price for price, quantity in offers for _ in range(quantity)] + [200] * 6
    ours = [3 * ticks for ticks in bid for _ in range(lot)]
    won = reference.clear(market, [1] * len(ours), ours, units).allocation
    assert history.won(np.array([bid])).sum() == won // lot


def history_of(prices, values, **terms):
    """One auction for each list of rivals, who want a lot each. Ours fill the supply."""
    one, values = Decimal(1), tuple(map(Decimal, values))
    auctions = [
        Auction("", one * len(values), values, [(Decimal(price), one) for price in rivals], [])
        for rivals in prices
    ]
    return History(auctions, Terms(one, one, **terms))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    prices=st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=1, max_size=5),
    values=st.lists(st.integers(0, 5), min_size=2, max_size=2),
    alpha=st.sampled_from(["0", "0.5", "1"]),
)
def test_the_best_fixed_bid_is_the_references(prices, values, alpha):
    values = [6, *sorted(values, reverse=True)]
    history = history_of(prices, values, alpha=Decimal(alpha))
    market = Market(3, 3, Fraction(1, 6), alpha, ties="lose")
    expected = reference.best_bid(market, [Fraction(v, 6) for v in values], prices).utility
    assert best_fixed_bid(history, Model(history)).utility == 6 * expected


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    prices=st.lists(st.integers(9_000, 10_100), min_size=2, max_size=2),
    second=st.sampled_from([0, 5_000, 9_500, 10_000]),
    most_ticks=st.sampled_from([20, 300, 30_000]),
    alpha=st.sampled_from(["0.5", "1"]),
    shares=st.lists(st.floats(0, 1), min_size=2, max_size=2),
)
def test_a_bid_in_ticks_wins_and_earns_what_it_does_in_steps(
    prices, second, most_ticks, alpha, shares
):
    history = history_of([prices], [10_000, second], alpha=Decimal(alpha))
    model = Model(history, most_ticks)
    market, values = model.market, model.contexts[0]
    assert market.top_bid <= most_ticks // 2 + 1
    bid = [int(s * v / market.tick) for s, v in zip(sorted(shares)[::-1], values, strict=True)]
    expected = reference.clear(market, values, bid, model.thresholds[0].tolist())
    lots, _, utility = history.totals(model.steps(np.array([bid]), [0])[None])
    assert (lots, utility) == (expected.allocation, expected.utility * model.unit)


@pytest.mark.parametrize("ties", ["win", "lose"])
def test_every_cent_price_is_exact(ties):
    terms = Terms(Decimal(1), Decimal("0.01"), ties)
    for cents in range(1, 1581):
        book = Book([(Decimal(cents) / 100, Decimal(1))], Decimal(1), terms)
        assert book.threshold(Decimal(1)) == cents + (ties == "lose")


def test_a_seller_at_the_cap_beats_a_rival_above_it():
    terms = Terms(Decimal(1), Decimal(5), cap=Decimal(100))
    assert [terms.steps_to_beat(Decimal(price)) for price in ("100.1", 100, 99)] == [0, 1, 1]


# Lots of 10. To win one and two lots takes more than: 4 and 6; 5.5 and 5.5; nothing does; 0 and 7.
TABLE = [(1, 20, 6, 10), (1, 20, 4, 10), (2, 25, 5.5, 30), (3, 0, 1, 5), (4, 20, 7, 10)]
COLUMNS = "--auction n --supply supply --price price --quantity kg --lot 10 --step 1 --seeds 2"


@pytest.fixture
def run(tmp_path):
    def run(options, rows=TABLE, header="n,supply,price,kg"):
        path = tmp_path / "bids.csv"
        path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return replay(path, f"{COLUMNS} {options}", tmp_path)

    return run


def figures(row):
    return row["lots_won"], row.get("spend", row.get("revenue")), row["utility"]


def test_a_table_worked_by_hand(run):
    result = run("--values 10,8")
    rows = rows_by_name(result)
    assert list(rows) == [*bidders.LEARNERS, "last-marginal-price", "shaded-value"]
    assert result["best_fixed_bid"] == {"bid": [6, 6], "utility": 140}
    # Bids of (8, 6) win 1, 2, 0 and 1 lots.
    assert figures(rows["shaded-value"]) == (4, 300, 80)
    assert rows["shaded-value"]["share_of_best"] == 80 / 140
    # Bids of 0, 5, 6 and, as auction 3 has no margin, 6 again: only the last wins a lot.
    assert figures(rows["last-marginal-price"]) == (1, 60, 40)
    assert "assumed not to react" in result["text"]
    assert figures(rows_by_name(run("--values 10,8 --ties win"))["shaded-value"]) == (5, 360, 100)
    assert figures(rows_by_name(run("--values 10,8 --alpha 0"))["shaded-value"]) == (4, 300, 380)


def test_selling_mirrors_buying(run):
    buyer = run("--values 10,8")
    mirrored = [(n, supply, 12.5 - price, kg) for n, supply, price, kg in TABLE]
    seller = run("--values 2.5,4.5 --sell --cap 12.5", mirrored)
    for bought, sold in zip(buyer["bidders"], seller["bidders"], strict=True):
        lots, spend, utility = figures(bought)
        assert figures(sold) == (lots, lots * 125 - spend, utility)
    assert seller["next_bid"]["bid"] == [12.5 - price for price in buyer["next_bid"]["bid"]]


def test_learners_find_the_price_of_a_steady_rival(run):
    result = run("--values 10 --seeds 1", [(n, 10, 3.5, 10) for n in range(1000)])
    assert result["best_fixed_bid"] == {"bid": [4], "utility": 60_000}
    assert result["next_bid"]["bid"] == [4]
    # A uniform bid earns 21/66 of the best.
    assert all(rows_by_name(result)[name]["share_of_best"] > 0.6 for name in bidders.LEARNERS)


@pytest.mark.parametrize("budget", [0, 99, 100, 555])
def test_no_bidder_overspends(run, budget):
    table = [(n, 10, 3.5, 10) for n in range(40)]
    result = run(f"--values 10 --seeds 1 --budget {budget}", table)
    assert all(row["spend"] <= budget for row in result["bidders"])
    # Shading pays 80 a lot, and then bids what is left, which wins if it is 40 or more.
    assert (
        rows_by_name(result)["shaded-value"]["spend"] == {0: 0, 99: 80, 100: 80, 555: 550}[budget]
    )
    assert 10 * result["next_bid"]["bid"][0] <= budget
    # The best bid, 4, earns 1.5 times what it pays.
    assert result["best_fixed_bid"] == {"bid": None, "utility": pytest.approx(1.5 * budget)}


def test_a_tight_budget_makes_the_next_bid_wait_for_low_prices(run):
    prices = np.random.default_rng(0).choice([8, 30, 30], 300)
    table = [(n, 10, price, 10) for n, price in enumerate(prices)]
    assert run("--values 100", table)["next_bid"]["bid"][0] > 30
    assert 8 < run("--values 100 --budget 6000", table)["next_bid"]["bid"][0] < 30


def test_each_set_of_values_has_its_own_best_bid(run):
    rows = [(1, 10, 2, 10, 5), (2, 10, 6, 10, 9), (3, 10, 1, 10, 5)]
    result = run("--values worth", rows, "n,supply,price,kg,worth")
    assert result["best_fixed_bid"] == {"bid": None, "utility": 10 * (2 + 2 + 2)}
    assert figures(rows_by_name(result)["shaded-value"]) == (3, 150, 40)
    assert result["next_bid"]["bid"][0] <= 5


OWN = [
    (1, 20, 6, 10, 10, "them"),
    (1, 20, 7, 5, 5, "us"),
    (1, 20, 6, 20, 4, "us"),
    (2, 40, 3, 30, 30, "us"),
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # Only two lots of auction 2 have a value. They cost 60 and are worth 180.
        ("--awarded got", (2.9, 35 + 24 + 60, 90 - 59 + 120)),
        ("", (3, 35 + 30 + 60, 100 - 65 + 120)),
        ("--ties win", (4, 35 + 90 + 60, 180 - 125 + 120)),
        ("--reserve 6", (1, 35 + 30, 100 - 65)),
    ],
)
def test_our_own_past_bids_get_a_row(run, options, expected):
    result = run(f"--values 10,8 --exclude who=us {options}", OWN, "n,supply,price,kg,got,who")
    assert figures(rows_by_name(result)["own-past-bids"]) == expected
    assert ("leaves out 1 lots" in result["text"]) == ("reserve" not in options)


def test_a_sellers_own_bids_and_reserve_mirror_a_buyers(run):
    rows = [(n, supply, 20 - price, *rest) for n, supply, price, *rest in OWN]
    options = "--sell --cap 20 --values 10,12 --reserve 14 --exclude who=us"
    result = run(options, rows, "n,supply,price,kg,got,who")
    assert figures(rows_by_name(result)["own-past-bids"]) == (1, 200 - 65, 35)
    assert result["best_fixed_bid"]["bid"] == [14, 14]


def test_the_next_bid_meets_a_reserve_that_has_just_risen(run):
    rows = [(n, 10, 2, 10, 7 if n == 29 else 1) for n in range(30)]
    result = run("--values 10 --reserve floor", rows, "n,supply,price,kg,floor")
    assert result["next_bid"]["bid"] == [7]


def test_awards_out_of_price_order_are_counted(run):
    fair = [(1, 15, 6, 10, 10), (1, 15, 5, 10, 5), (1, 15, 4, 10, 0)]
    passed_over = [(2, 15, 6, 10, 0), (2, 15, 5, 10, 5), (2, 15, 4, 10, 10)]
    result = run("--values 9 --awarded got", fair + passed_over, "n,supply,price,kg,got")
    assert result["unexplained_awards"] == {"bids": 2, "auctions": 1}


def test_values_reach_the_learner_exactly():
    auction = Auction("", Decimal(1), (Decimal(1500), Decimal(1400)), [], [])
    model = Model(History([auction], Terms(Decimal(1), Decimal(20))))
    assert (model.market.tick, model.contexts) == (Fraction(1, 75), [(1, Fraction(14, 15))])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--values 8,10", "never rise"),
        ("--values 5 --sell", "--cap"),
        ("--values 5 --cap 9", "--sell"),
        ("--values 5,10 --sell --cap 9", "at most --cap"),
        ("--values 5 --sell --cap 9 --budget 100", "buyers only"),
        ("--values 5 --sell --cap 9 --alpha 1", "buyers only"),
        ("--values 5 --step 6", "--step must be at most 5"),
        ("--values 5 --step 1e-12", "widen --step"),
        ("--values 5 --lot 0", "--lot must be above 0"),
        ("--values 5 --lot 1,000", "no comma"),
        ("--values 5 --seeds 0", "--seeds"),
        ("--values 5 --where n", "COLUMN=TEXT"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    with pytest.raises(InvalidInput, match=message):
        run(options)


def test_the_table_is_never_overwritten(run, tmp_path):
    with pytest.raises(InvalidInput, match="overwrite"):
        run(f"--values 5 --plot '{tmp_path / 'bids.csv'}'")


def test_the_example_repeats_for_one_seed_and_draws_its_plot(tmp_path):
    def example(more):
        options = (
            "--auction day --price price --quantity tonnes --awarded awarded "
            "--exclude bidder=Ours --lot 10 --values 62,58,55 --step 0.5 --seeds 2"
        )
        return replay(CHECKOUT / "docs/replay-bids.csv", f"{options} {more}", tmp_path)

    result = example(f"--plot '{tmp_path / 'plot.svg'}'")
    assert result == example("--seed 0")
    assert result["bidders"] != example("--seed 1")["bidders"]
    assert (result["auctions"], result["rival_bids"]) == (24, 120)
    assert result["unexplained_awards"] == {"bids": 0, "auctions": 0}
    drawn = (tmp_path / "plot.svg").read_text()
    assert all(name in drawn for name in rows_by_name(result))


@pytest.mark.parametrize(("values", "said"), [("2", True), ("3", False)])
def test_a_table_in_which_nothing_can_be_won_says_so(run, values, said):
    result = run(f"--values {values}", rows=[(1, 1000, 2, 1000)])
    assert ("No bid of ours can win" in result["text"]) == said
