"""The inequalities in one variable that the regret proofs use."""

from collections.abc import Iterator

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3

X = sympy.Symbol("x", real=True)


@by_sympy("every x ≤ 1, by the second derivative", step="theorem-3.4-shared-edges")
def exp_of_a_small_gain_is_below_its_quadratic() -> Iterator[Identity]:
    """The gap is flat at 0 and convex up to ln 2. From there it is concave, so its ends decide."""
    gap = 1 + X + X**2 - sympy.exp(X)
    yield Identity(gap.subs(X, 0), 0, near_miss=1)
    yield Identity(gap.diff(X).subs(X, 0), 0, near_miss=1)
    yield Identity(gap.diff(X, 2), 2 - sympy.exp(X), near_miss=sympy.exp(X) - 2)
    yield Identity(sympy.sign(gap.subs(X, 1)), 1, near_miss=-1)


@by_z3(
    "the divergence of two coins, from log(1+x) ≤ x; 16δ² for the paper's, if δ < 1/4",
    step=["theorem-3.5-on-grid", "theorem-3.5-any-grid"],
)
def close_coins_have_a_small_divergence() -> Iterator[Implication]:
    p, q, delta, log, log_of_rest = z3.Reals("p q delta log log_of_rest")
    coins = [p > 0, p < 1, q > 0, q < 1, log <= p / q - 1, log_of_rest <= (1 - p) / (1 - q) - 1]
    divergence = p * log + (1 - p) * log_of_rest
    distance = (p - q) ** 2
    yield Implication(coins, divergence * q * (1 - q) <= distance, divergence <= distance)

    # The paper's coins mirror each other, and so do the two logarithms.
    mirrored = [*coins, 2 * p == 1 + 2 * delta, q == 1 - p, log_of_rest == -log]
    mirrored += [delta > 0, 4 * delta < 1]
    yield Implication(mirrored, divergence <= 16 * delta**2, divergence <= 15 * delta**2)
