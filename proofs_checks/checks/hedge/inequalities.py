"""The inequalities in one variable that the regret proofs use."""

from collections.abc import Callable, Iterator

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.spec.numbers import Number

X = sympy.Symbol("x", real=True)
Steps = Iterator[Identity | Implication]


@proved("theorem-3.4-shared-edges", "a step: every x ≤ 1, by the second derivative")
def exp_of_a_small_gain_is_below_its_quadratic() -> Steps:
    """The gap is flat at 0 and convex up to ln 2. From there it is concave, so its ends decide."""
    gap = 1 + X + X**2 - sympy.exp(X)
    yield Identity(gap.subs(X, 0), 0, near_miss=1)
    yield Identity(gap.diff(X).subs(X, 0), 0, near_miss=1)
    yield Identity(gap.diff(X, 2), 2 - sympy.exp(X), near_miss=sympy.exp(X) - 2)
    yield Identity(sympy.sign(gap.subs(X, 1)), 1, near_miss=-1)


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
