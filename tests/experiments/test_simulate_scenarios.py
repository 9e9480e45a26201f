"""Named scenarios are what they claim to be, and scenario files are read or clearly refused."""

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from paybid import reference
from paybid.experiments import SCENARIOS, Scenario, load_scenario
from paybid.experiments.scenarios.rivals import ListedRivals, UniformRivals
from paybid.experiments.scenarios.valuations import ListedValues, UniformValues
from paybid.experiments.simulation.baseline import baseline
from paybid.optimized import best_response
from paybid.spec import InvalidInput, Market

FIXTURE = Path(__file__).parents[1] / "fixtures" / "scenario-v1.toml"


def best_bid(scenario, seed):
    rounds = scenario.draw(seed)
    alpha = float(scenario.market.alpha)
    return best_response(scenario.market, rounds.contexts[0], rounds.wins, alpha).bid


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_named_scenario_adapts_to_a_horizon_and_a_market(name):
    market = Market(2, 5, 0.02, alpha=0.5, ties="lose")
    rounds = load_scenario(name, horizon=7, market=market).draw(0)
    assert rounds.contexts[rounds.picks].shape == rounds.thresholds.shape == (7, 2)
    assert rounds.competing.shape == (7, 5)


def test_the_seasons_and_the_switch_move_the_prices():
    seasons = load_scenario("seasonal", horizon=2000).draw(0).competing.reshape(5, 2, -1).mean(2)
    assert (seasons[:, 0] > seasons[:, 1] + 2).all()
    switch = load_scenario("switch", horizon=1000).draw(0).competing
    assert switch[:400].max() == 4 and switch[400:].min() == 5


@pytest.mark.parametrize("ties", ["win", "lose"])
def test_the_two_point_adversary_has_the_papers_parameters(ties):
    """δ = 1/(4√(2T)) is 1/40 at T = 50, and the bound is e^(−1/2)·(2/5)·3·5/8."""
    scenario = load_scenario("lower-bound", horizon=50, market=Market(3, 3, 0.1, ties=ties))
    assert [phase.probabilities[0] for (phase,) in scenario.worlds] == [0.525, 0.475]
    assert set(scenario.draw(0).thresholds.ravel()) == {2, 6}
    assert scenario.lower_bound == pytest.approx(0.75 / np.sqrt(np.e))
    assert load_scenario("lower-bound", market=Market(3, 3, 0.1, alpha=0.9)).lower_bound is None


def test_appendix_b1_is_won_by_bidding_above_a_units_value():
    scenario = load_scenario("appendix-b.1", horizon=1)
    (values, _), *_ = scenario.contexts
    assert baseline(scenario, 0, np.array([1])).optimum == pytest.approx(sum(values))
    assert best_bid(scenario, 0)[1] * scenario.market.tick > values[1]


def test_spend_or_save_has_two_futures_after_one_past():
    scenario = load_scenario("spend-or-save", horizon=100)
    save, spend = (scenario.draw(seed).competing for seed in (0, 1))
    assert (save[:50] == spend[:50]).all()
    optima = [baseline(scenario, seed, np.array([100])).optimum for seed in (0, 1)]
    assert optima == pytest.approx([100 * 0.6, 50 * 0.2])


def test_the_steady_budget_binds():
    found = baseline(load_scenario("steady-budget", horizon=1000), 0, np.array([1000]))
    assert found.kind == "exact" and found.optimum < 0.9 * found.without_budget


@pytest.mark.parametrize("ties", ["win", "lose"])
@pytest.mark.parametrize("prices", [[], [0], [0.3], [0.3, 0.29], [0.31, 0.7, 0.6], [1.05, 0.01]])
def test_rivals_off_the_grid_clear_as_their_true_prices_do(ties, prices):
    market, fine = Market(2, 2, 0.1, ties=ties), Market(2, 2, 0.01, ties=ties)
    phases = ListedRivals([prices]), UniformRivals(0, 1, count=4)
    rounds = Scenario("prices", market, UniformValues(), (phases,), 2).draw(0)
    cents = [round(100 * price) for price in prices]
    for ticks in range(11):
        expected = reference.clear(fine, [1, 1], [10 * ticks] * 2, cents).allocation
        assert (ticks >= rounds.thresholds[0]).sum() == expected
        seen = rounds.competing_lists(slice(0, 1))[0]
        assert reference.clear(market, [1, 1], [ticks] * 2, seen).allocation == expected


def test_a_short_list_of_rivals_is_not_padded_with_bids():
    rivals = ((ListedRivals([[], [0, 0.5]]),),)
    rounds = Scenario("few", Market(2, 2, 0.5, ties="lose"), UniformValues(), rivals, 20).draw(0)
    assert set(map(tuple, rounds.thresholds)) == {(0, 0), (1, 2)}


def test_a_file_of_format_1_is_read():
    market = Market(2, 3, 0.05, ties="lose")
    values = ListedValues({(0.9, 0.6): Fraction(7, 10), (0.5, 0.5): Fraction(3, 10)})
    phases = (
        UniformRivals(0.2, 0.7, count=4, swing=0.1, cycles=2, share=3),
        ListedRivals([[0.8, 0.33, 0.3], [0.5]], [0.25, 0.75]),
    )
    expected = Scenario("scenario-v1", market, values, (phases,), 2000, 0.15)
    assert load_scenario(FIXTURE) == expected
    assert load_scenario(FIXTURE, horizon=5, rho=0) == replace(expected, horizon=5, rho=0)


def test_a_file_saved_on_windows_is_the_same(tmp_path):
    saved = tmp_path / FIXTURE.name
    saved.write_text(FIXTURE.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_scenario(saved) == load_scenario(FIXTURE)


def test_quoted_numbers_are_the_same(tmp_path):
    saved = tmp_path / FIXTURE.name
    saved.write_text(re.sub(r"\d[\d.]*", r'"\g<0>"', FIXTURE.read_text()))
    assert load_scenario(saved) == load_scenario(FIXTURE)


def test_the_shortest_file(tmp_path):
    path = tmp_path / "short.toml"
    path.write_text(
        'horizon = 1e3\nmarket = {demand = 1, supply = 1, tick = "1/3"}\n'
        "uniform_values = {low = 0, high = 1}\n[rivals]\nlow = 0\nhigh = 1\n"
    )
    rivals = ((UniformRivals(0, 1),),)
    assert load_scenario(path) == Scenario(
        "short", Market(1, 1, "1/3"), UniformValues(), rivals, 1000
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format"),
        ("horizon", "horizn", "unknown field `horizn`"),
        ("horizon = 2000", "horizon = 0", "horizon must be"),
        ("horizon = 2000", "horizon = 1e12", "too long"),
        ("rho = 0.15", "rho = -1", "rho must be at least 0"),
        ("rho = 0.15", "rho = 0,15", "line 3"),
        ("rho = 0.15", "uniform_values = {low = 0, high = 1}", "either"),
        ("demand = 2", "demand = 3", r"contexts\[0\] values must be 3 numbers"),
        ("[0.9, 0.6]", "[0.6, 0.9]", "non-increasing"),
        ("probability = 0.7", "probability = 0.6", "sum to 1"),
        ("low = 0.2", "low = 0.8", r"rivals\[0\]: low must be at most high"),
        ("low = 0.2", "low = nan", "finite"),
        ("low = 0.2", "", "either low and high"),
        ("share = 1", "swing = 1", r"rivals\[1\]: give either"),
        ("share = 1", "share = 0", "share must be above 0"),
        ("[0.5]]", "[-0.5]]", r"bids\[1\]\[0\] must be a price"),
        ("[0.25, 0.75]", "[1]", "one for each list"),
        ("[0.25, 0.75]", "[25, 75]", "sum to 1"),
    ],
)
def test_a_mistake_in_a_file_is_named(old, new, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(InvalidInput, match=rf"mine\.toml: .*{message}"):
        load_scenario(path)
