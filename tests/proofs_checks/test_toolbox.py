"""A user's own estimator and conjecture get true verdicts."""

import subprocess
import sys
from fractions import Fraction

import pytest

from paybid import reference
from paybid.proofs_checks.instances.estimates import agree, edge_moments
from paybid.proofs_checks.toolbox import estimator_moments, find_bias
from paybid.reference.dag import path_of
from paybid.spec import InvalidInput, Market

GAMMA = Fraction(1, 10)


def test_moments_worked_by_hand():
    """The bid 1/2 has the loss 1/4 under v = 1. Only that context makes it, so q is 1/2 · 1/3."""
    contexts = [([1], 0.5), ([0], 0.5)]
    found = estimator_moments(lambda s: s.loss / (s.q + GAMMA), Market(1, 1, 0.5), contexts, [1])
    [half] = [each for each in found if each.edge.head.bid == 1]
    assert (len(found), half.loss) == (4, Fraction(1, 4))
    assert (half.mean, half.second_moment) == (Fraction(5, 32), Fraction(75, 512))


def test_moments_of_eq_11_are_the_reference_learners():
    market = Market(2, 3, "1/3", "1/2", "lose")
    contexts = [
        ((Fraction(1), Fraction(1, 3)), Fraction(1, 4)),
        ((Fraction(1, 2),) * 2, Fraction(3, 4)),
    ]
    learner = reference.make_learner(market, "bandit-known", contexts=contexts, eta=1)
    learner.record(contexts[0][0], (2, 1), allocation=1)

    def weigh(values, bid):
        return str(learner.distribution(values)[bid])

    found = estimator_moments(lambda s: s.loss / s.q, market, contexts, [0, 1, 2], weigh)
    squares = {(each.values, each.edge): each.second_moment for each in found}
    for edge in edge_moments(learner, contexts, [0, 1, 2]):
        assert agree(edge.square, squares.pop((edge.values, path_of(edge.prefix)[-2])))
    assert not squares


@pytest.mark.parametrize(
    ("estimator", "contexts", "rarity"),
    [
        (lambda s: s.loss / (s.q + 0.01), 1, 1),
        (lambda s: s.loss / s.p, 2, 1),
        (lambda s: s.loss / max(s.q, Fraction(1, 500)), 1, 1000),
        (lambda s: float("nan"), 1, 1),
    ],
)
def test_the_smallest_bias_is_found(estimator, contexts, rarity):
    bias = find_bias(estimator)
    assert (bias.market.demand, bias.market.tick, len(bias.contexts)) == (1, 1, contexts)
    assert bias.rarity == rarity and f"a mean estimate of {bias.moments.mean}" in str(bias)


def test_an_unbiased_estimator_that_scores_unplayed_edges_passes():
    assert find_bias(lambda s: 1 - s.played * (1 - s.loss) / s.q) is None


def test_weights_must_be_a_distribution():
    with pytest.raises(InvalidInput, match="weigh"):
        estimator_moments(abs, Market(1, 1, 1), [([1], 1)], [], lambda values, bid: 0)


CONJECTURES = """
import pytest
from hypothesis import strategies as st
from paybid.proofs_checks.properties.bijection import paths_are_the_strategies as imported
from paybid.proofs_checks.toolbox import exhaustive, sampled, scope

@sampled("mine", st.integers(0, 9), "digits")
def paths_are_the_strategies(digit):
    return digit < 10

@exhaustive("mine", scope("below {size}", size=(9, 99))(range))
@sampled("mine", st.just(0), "zero")
def test_all_are_small(digit):
    return digit < 7

@pytest.mark.xfail(strict=True)
@sampled("mine", st.integers(0, 9), "digits")
def known_to_fail(digit):
    return False
"""


def test_a_users_checks_are_collected_and_run(tmp_path):
    (tmp_path / "test_mine.py").write_text(CONJECTURES)
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed, 1 xfailed" in done.stdout, done.stdout
    assert "Failing case: 7" in done.stdout
