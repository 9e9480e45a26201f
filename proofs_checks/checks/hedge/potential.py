"""The potential argument of Appendix C.3: Eqs. (24) to (26) and Claim 3."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

import sympy
from hypothesis import strategies as st

from paybid.proofs_checks.engine.proving import Identity, proved
from paybid.proofs_checks.engine.registry import sampled
from paybid.reference.hedge import hedge
from paybid.reference.precision import mp, real
from paybid.spec import formulas
from paybid.spec.numbers import Number

RATES = [Fraction(text) for text in ("1/100", "1/10", "1/3", "1", "4")]
ROUNDING = mp.mpf(10) ** -40  # Sums of a few 50-digit numbers, some of which are equal.


def potential(totals: Sequence[Number], rate: Number, maths: Any = mp) -> Number:
    """Φ(η), for the paths' summed losses. `maths` brings `exp` and `log`."""
    return maths.log(sum(maths.exp(-rate * total) for total in totals) / len(totals)) / rate


@proved("claim-3", "up to {size} paths, any losses of either sign, every η > 0", size=(3, 4))
def potential_rises_with_the_rate(paths: int) -> Iterator[Identity]:
    """Φ′ = h/η², where h(0) = 0 and h′ is η times a sum of squares."""
    rate = sympy.Symbol("eta", positive=True)
    for count in range(2, paths + 1):
        totals = sympy.symbols(f"loss:{count}", real=True)
        g = rate * potential(totals, rate, sympy)
        h = rate * g.diff(rate) - g
        slope = potential(totals, rate, sympy).diff(rate)
        yield Identity(slope, h / rate**2, near_miss=h / rate, simplify=sympy.expand)
        yield Identity(h.subs(rate, 0), 0, near_miss=1)

        # As symbols of their own, the exponentials leave a rational function to cancel.
        weights = sympy.symbols(f"weight:{count}", positive=True)
        named = {sympy.exp(-rate * total): weights[path] for path, total in enumerate(totals)}
        squares = sum(
            weights[one] * weights[other] * (totals[one] - totals[other]) ** 2
            for one, other in combinations(range(count), 2)
        )
        variance = squares / sum(weights) ** 2
        rise = h.diff(rate).xreplace(named)
        yield Identity(rise, rate * variance, near_miss=variance, simplify=sympy.factor)


@proved("eq-24", "a step: the sum by parts, for T ≤ {size} and any potential", size=(6, 30))
def potential_steps_telescope(rounds: int) -> Iterator[Identity]:
    def phi(summed: int, rate_round: int) -> Number:
        return sympy.Symbol(f"phi_{summed}_{rate_round}")

    for last in range(2, rounds + 1):
        steps = sum(phi(t, t) - phi(t - 1, t) for t in range(1, last + 1))
        ends = phi(last, last) - phi(0, 1)
        drift = sum(phi(t, t) - phi(t, t + 1) for t in range(1, last))
        yield Identity(steps, ends + drift, near_miss=ends - drift, simplify=sympy.expand)


@proved("eq-26", "M ≤ {size}, any values, bids, wins and α; it is an equality", size=(4, 12))
def one_round_path_loss_is_affine_in_utility(max_demand: int) -> Iterator[Identity]:
    alpha = sympy.Symbol("alpha", nonnegative=True)
    for demand in range(1, max_demand + 1):
        values, prices, won = (sympy.symbols(f"{name}:{demand}") for name in "vbx")
        edges = [formulas.edge_loss(*unit, alpha) for unit in zip(values, prices, won, strict=True)]
        utility = formulas.utility_by_unit(values, prices, won, alpha)
        expected = formulas.path_loss(utility, demand, 1, alpha)
        yield Identity(sum(edges), expected, near_miss=demand - utility, simplify=sympy.cancel)


@st.composite
def _loss_tables(draw: st.DrawFn) -> list[tuple[Fraction, list[Fraction]]]:
    """Each round's rate, and its loss for each path. Estimates are large, so some losses are."""
    paths = draw(st.integers(2, 5))
    losses = st.sampled_from([Fraction(text) for text in ("0", "1", "1/10", "1/2", "3", "40")])
    table = draw(st.lists(st.lists(losses, min_size=paths, max_size=paths), min_size=1, max_size=8))
    rates = [draw(st.sampled_from(RATES)) for _ in table]
    return list(zip(sorted(rates, reverse=True), table, strict=True))


@sampled(
    ["eq-24", "eq-25-constants", "claim-3"],
    _loss_tables(),
    "up to 5 paths and 8 rounds, losses from 0 to 40, non-increasing rates, 50 digits",
    examples=100,
)
def hedge_obeys_its_second_order_bound(rounds: list[tuple[Fraction, list[Fraction]]]) -> float:
    rates = [real(rate) for rate, _ in rounds]
    totals = [[real(0)] * len(rounds[0][1])]
    suffered = second_moments = real(0)
    for rate, (_, fractions) in zip(rates, rounds, strict=True):
        losses = list(map(real, fractions))
        distribution = hedge(
            {(path,): total for path, total in enumerate(totals[-1])}, rate
        ).values()
        mean, second_moment = (
            mp.fdot(distribution, losses),
            rate * mp.fdot(distribution, [x**2 for x in losses]),
        )
        totals.append([total + loss for total, loss in zip(totals[-1], losses, strict=True)])
        step = potential(totals[-1], rate) - potential(totals[-2], rate)
        assert step <= second_moment - mean + ROUNDING, "the potential fell too little"
        suffered, second_moments = suffered + mean, second_moments + second_moment

    drifts = [
        potential(summed, rate) - potential(summed, next_rate)
        for summed, (rate, next_rate) in zip(totals[1:], pairwise(rates), strict=False)
    ]
    assert all(drift >= -ROUNDING for drift in drifts), "the potential fell as the rate rose"
    bound = mp.log(len(totals[0])) / rates[-1] + second_moments
    return float((suffered - min(totals[-1]) + sum(drifts)) / bound)
