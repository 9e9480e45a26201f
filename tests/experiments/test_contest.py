"""Several learners are cleared together, as one sorted order book would clear them."""

import csv
import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paybid import optimized, reference
from paybid.experiments import Contest, Entrant, load_contest, simulate, simulate_contest
from paybid.experiments.contest_figure import plot_contest
from paybid.experiments.scenarios.valuations import ListedValues
from paybid.experiments.simulation.together import books_of
from paybid.spec import InvalidInput, Market
from tests.command import exit_status

BIDS = st.lists(st.integers(0, 3), min_size=1, max_size=4).map(lambda bid: tuple(sorted(bid)[::-1]))


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(BIDS, min_size=2, max_size=4), st.integers(4, 9), st.randoms())
def test_each_bidder_wins_what_the_references_order_book_gives_it(bids, supply, random):
    ranks, sold = random.sample(range(len(bids)), len(bids)), 0
    for bid, own, book in zip(bids, ranks, books_of(bids, ranks), strict=True):
        market, values = Market(len(bid), supply, "1/3"), [1] * len(bid)
        others = [
            (ticks, rank > own)
            for b, rank in zip(bids, ranks, strict=True)
            if rank != own
            for ticks in b
        ]
        expected = reference.clear(market, values, bid, *zip(*others, strict=True))
        assert optimized.clear(market, values, bid, book)[:2] == expected[:2]
        sold += expected.allocation
    assert sold == min(supply, sum(map(len, bids)))


def constant(bid):
    class Constant:
        feedback = "allocation"

        def __init__(self, market, **terms): ...

        def bid(self, values):
            return bid

        def observe(self, allocation): ...

    return Constant


def of_constants(supply, *bidders):
    entrants = []
    for place, (values, bid) in enumerate(bidders):
        market = Market(len(bid), supply, 0.1)
        entrants.append(
            Entrant(str(place), constant(bid), market, ListedValues.of(market, [(values, 1)]))
        )
    return Contest("constants", tuple(entrants), horizon=3000)


def test_a_market_worked_by_hand():
    """The second bidder's 0.4 and the first one's 0.5 win, though the first values both most."""
    result = simulate_contest(
        of_constants(2, ([0.9, 0.8], (5, 1)), ([0.6], (4,))), horizon=10, seeds=1
    )
    totals = [
        total[0, -1] for total in (result.sold, result.revenue, result.welfare, result.efficient)
    ]
    assert totals == pytest.approx([20, 9, 15, 17])
    second = result.bidders["1"].summary("1")
    assert (second.spend, second.utility) == pytest.approx((4, 2))
    assert second.regret == pytest.approx(2)  # A bid of 0.2 would have won too.


def test_ties_go_to_each_bidder_equally_often():
    result = simulate_contest(of_constants(1, *[([1], (5,))] * 3), seeds=1)
    wins = [runs.spend[0, -1] / 0.5 for runs in result.runs.values()]
    assert sum(wins) == result.sold[0, -1] == 3000
    assert wins == pytest.approx([1000] * 3, abs=130)  # Five standard deviations.


@pytest.fixture(scope="module")
def named():
    return simulate_contest("three-learners", horizon=300, seeds=2)


def test_the_supply_is_sold_once_and_the_accounts_add_up(named):
    assert (named.sold == 6 * named.checkpoints).all()
    spend, utility = (
        sum(getattr(runs, curve) for runs in named.runs.values()) for curve in ("spend", "utility")
    )
    np.testing.assert_allclose(spend, named.revenue)
    np.testing.assert_allclose(utility, named.welfare - named.revenue, atol=1e-9)
    assert (named.welfare <= named.efficient + 1e-9).all()
    budgeted = named.bidders["on-a-budget"]
    assert (
        0
        < budgeted.summary("on-a-budget").max_spend
        <= budgeted.scenario.total_budget
        == Fraction(120)
    )


def test_a_seed_repeats_and_the_bidders_have_their_own_values(named):
    again = simulate_contest("three-learners", horizon=300, seeds=[1])
    assert (again.revenue[0] == named.revenue[1]).all() and (
        again.revenue != named.revenue[0]
    ).any()
    assert again.efficient[0, -1] / 1800 > 0.8  # With the same values for all it would be 0.79.


def test_the_plot_draws_the_result(named):
    prices, _, spend, regret = plot_contest(named).axes
    assert prices.lines[0].get_ydata()[0] == pytest.approx(
        (named.revenue / named.sold)[:, 0].mean()
    )
    for panel, curve in (spend, "spend"), (regret, "regret"):
        ends = [getattr(runs, curve)[:, -1].mean() for runs in named.runs.values()]
        assert [line.get_ydata()[-1] for line in panel.lines] == pytest.approx(ends)


FILE = """
[market]
supply = 3
tick = 0.1
[[bidders]]
name = "=1+1"
learner = "full:eta=2"
demand = 2
alpha = 0.5
contexts = [{values = [0.9, 0.4]}]
[[bidders]]
learner = "bandit-known"
demand = 3
rho = 0.1
[[bidders.contexts]]
values = [0.8, 0.7, 0.1]
"""


def test_the_command_reads_a_file_and_writes_three(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two.toml").write_text(FILE)
    words = "two.toml --horizon 40 --seeds 1 -l full --json o.json --csv o.csv --plot o.svg"
    assert exit_status("simulate", *words.split()) == 0
    written, out = json.loads((tmp_path / "o.json").read_text()), capsys.readouterr().out
    assert [each["scenario"] for each in written["bidders"]] == ["=1+1", "bidder 2"]
    assert f"{written['revenue'][0][-1] / 120:.3f}" in out and "eta" not in out
    first = next(csv.DictReader((tmp_path / "o.csv").read_text().splitlines()))
    assert (first["bidder"], first["sold"]) == ("'=1+1", "3.0")
    assert (tmp_path / "o.svg").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("demand = 3", "demand = 4", "bidder 2: demand must be at most the supply"),
        ("tick = 0.1", 'tick = 0.1\nties = "win"', "unknown field `ties`"),
        ("demand = 3", 'demand = 3\nname = "=1+1"', "different names"),
        ("rho = 0.1", "rho = -1", "rho"),
        ("[market]", "horizon = 1e9\n[market]", "too long"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "two.toml").write_text(FILE.replace(old, new))
    with pytest.raises(InvalidInput, match=message):
        load_contest(tmp_path / "two.toml")


def test_each_kind_of_scenario_names_its_own_function():
    with pytest.raises(InvalidInput, match="with simulate_contest"):
        simulate("three-learners")
    with pytest.raises(InvalidInput, match=r"with simulate$"):
        simulate_contest("steady")
    first, second = of_constants(1, ([1], (5,)), ([1], (5,))).entrants
    with pytest.raises(InvalidInput, match="share the supply"):
        Contest("", (first, replace(second, market=Market(1, 2, 0.1))), 9)
