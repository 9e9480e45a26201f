"""The potential argument of Appendix C.3: Eqs. (24) and (25) and Claim 3."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from hypothesis import strategies as st

from paybid.proofs_checks.engine.registry import sampled
from paybid.reference.hedge import hedge
from paybid.reference.precision import mp, real
from paybid.spec.numbers import Number

RATES = [Fraction(text) for text in ("1/100", "1/10", "1/3", "1", "4")]
ROUNDING = mp.mpf(10) ** -40  # Sums of a few 50-digit numbers, some of which are equal.


def potential(totals: Sequence[Number], rate: Number) -> Number:
    """Φ(η), for the paths' summed losses."""
    return mp.log(sum(mp.exp(-rate * total) for total in totals) / len(totals)) / rate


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
