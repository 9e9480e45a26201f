"""Constants that no run comes close enough to check, worked by hand."""

import math

import pytest

from paybid.spec.bounds import HedgeBounds, lower_bound, pacing_bound


def test_hoeffdings_step():
    """The span is 1 + 1 + 3, and a round's losses spread over 5·4/5 = 4."""
    bounds = HedgeBounds(6, demand=5, alpha=1, horizon=9, last_rate=2, rate_sum=7, dual_cap=3)
    assert bounds.hoeffding() == pytest.approx(5 * (6 / 2 + 7 * 4**2 / 8))


def test_pacing_costs_an_early_stop_and_the_regret_of_the_dual():
    assert pacing_bound(0.4, demand=3, horizon=16) == pytest.approx(7.5 + 45)


def test_the_lower_bound():
    """At γ = 3 the gap is 2/5, and √50 / √2 is 5."""
    assert lower_bound(3, 3, 50) == pytest.approx(2 / 5 * 3 * 5 / 8 / math.sqrt(math.e))
