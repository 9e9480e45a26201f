"""The inequalities in one variable that the regret proofs use.

z3 knows no `exp`, so sympy differentiates and z3 settles the sign of what is left.
"""

from collections.abc import Callable, Iterator

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.spec.numbers import Number

X = sympy.Symbol("x", real=True)
Steps = Iterator[Identity | Implication]


def _flat_at_zero(gap: Number, curvature: Number) -> Steps:
    """The gap and its slope vanish at 0, so it is at least 0 as far as `curvature` is."""
    yield Identity(gap.subs(X, 0), 0, near_miss=1)
    yield Identity(gap.diff(X).subs(X, 0), 0, near_miss=1)
    yield Identity(gap.diff(X, 2), curvature, near_miss=-curvature)


def _quadratic_above_exp(exponent: Number, cap: int) -> Steps:
    """e^y ≤ 1 + y + y² as far as e^y ≤ `cap`."""

    def curvature(power: Number) -> Number:
        return 2 - power

    power = sympy.exp(exponent)
    yield from _flat_at_zero(1 + exponent + exponent**2 - power, curvature(power))
    power = z3.Real("power")
    yield Implication([power > 0, power <= cap], curvature(power) >= 0, curvature(power) >= 1.5)


@proved("eq-24", "a step: every x ≥ 0, by the second derivative")
def exp_of_a_loss_is_below_its_quadratic() -> Steps:
    yield from _quadratic_above_exp(-X, cap=1)


@proved("theorem-3.4-shared-edges", "a step: every x ≤ 1, by the second derivative")
def exp_of_a_small_gain_is_below_its_quadratic() -> Steps:
    """The gap is convex up to ln 2. From there it is concave, so its ends decide."""
    yield from _quadratic_above_exp(X, cap=2)
    at_one = (1 + X + X**2 - sympy.exp(X)).subs(X, 1)
    yield Identity(sympy.sign(at_one), 1, near_miss=-1)


@proved("eq-24", "a step: every x > −1, by the second derivative; and x² − x stays above −1")
def log_is_below_its_tangent() -> Steps:
    yield from _flat_at_zero(X - sympy.log(1 + X), 1 / (1 + X) ** 2)
    x = z3.Real("x")
    yield Implication([x > -1], 1 / (1 + x) ** 2 > 0, near_miss=1 / (1 + x) ** 2 > 1)
    yield Implication([], 4 * (x * x - x) >= -1, near_miss=4 * (x * x - x) > -1)


@proved(
    ["theorem-3.2-constants", "proposition-c.1-decreasing", "theorem-3.3-constants", "repair-1"],
    "a step: Σ 1/√t ≤ 2√T − 1 for every T, by induction",
)
def inverse_roots_sum_to_twice_the_root() -> Steps:
    total, root, next_root = z3.Reals("total root next_root")
    yield Implication([root == 1], 1 / root <= 2 * root - 1, near_miss=1 / root < 2 * root - 1)
    yield Implication(
        [root >= 1, next_root > 0, next_root**2 == root**2 + 1, total <= 2 * root - 1],
        total + 1 / next_root <= 2 * next_root - 1,
        near_miss=total + 2 / next_root <= 2 * next_root - 1,
    )


@proved(
    ["theorem-3.2-constants", "lemma-c.4-constants"],
    "a step of Hoeffding's lemma: any loss with a range of R has a variance of at most R²/4",
)
def bounded_losses_have_a_small_variance() -> Steps:
    loss, width, mean, mean_square = z3.Reals("loss width mean mean_square")
    yield Implication([loss >= 0, loss <= width], loss**2 <= width * loss, loss**2 < width * loss)
    variance = mean_square - mean**2
    yield Implication(
        [mean_square <= width * mean], 4 * variance <= width**2, 5 * variance <= width**2
    )


@proved(
    ["theorem-3.5-on-grid", "theorem-3.5-any-grid"],
    "a step: the divergence of two coins, from log(1+x) ≤ x; 16δ² for the paper's, if δ < 1/4",
)
def close_coins_have_a_small_divergence() -> Steps:
    def divergence(p: Number, q: Number, log: Callable[[Number], Number]) -> Number:
        return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))

    p, q, delta = z3.Reals("p q delta")
    ceiling, distance = divergence(p, q, log=lambda ratio: ratio - 1), (p - q) ** 2
    coins = [p > 0, p < 1, q > 0, q < 1]
    yield Implication(coins, ceiling * q * (1 - q) == distance, near_miss=ceiling == distance)

    # The paper takes both terms together, as 2δ·log((1 + 2δ) / (1 − 2δ)).
    odds, half = sympy.Symbol("odds", positive=True), sympy.Rational(1, 2)
    tilt = odds / (1 + odds) - half
    yield Identity(
        divergence(half + tilt, half - tilt, lambda ratio: sympy.log(sympy.cancel(ratio))),
        2 * tilt * sympy.log(odds),
        near_miss=tilt * sympy.log(odds),
    )
    ceiling = 2 * delta * ((1 + 2 * delta) / (1 - 2 * delta) - 1)
    yield Implication(
        [delta > 0, 4 * delta < 1], ceiling <= 16 * delta**2, near_miss=ceiling <= 15 * delta**2
    )
