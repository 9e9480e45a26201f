"""Table 1's constant regret against random rivals, and rivals who know the bidder's context."""

from fractions import Fraction

import numpy as np

from paybid.proofs_checks.engine.registry import Result, check, counterexample
from paybid.proofs_checks.instances.coin_rivals import CoinRivals, head_counts, totals
from paybid.proofs_checks.instances.plays import primal_bound
from paybid.spec import Market, Settings

ZERO_OR_HALF = CoinRivals(Market(1, 1, "1/2", alpha=1), (Fraction(1),), heads=(0,), tails=(1,))


def constant_bound(rivals: CoinRivals, chance: float, settings: Settings) -> float:
    """A bound on the pseudo-regret at every horizon, for η_t = η/√t.

    A strategy whose mean loss is Δ above the best has a chance of at most E exp(−η_t × its excess
    loss), which Hoeffding's lemma puts below exp(ηΔ + η²R²/8 − ηΔ√t), where R is the spread of one
    round's excess. Over all t, exp(−ηΔ√t) sums to at most 2/(ηΔ)².
    """
    gaps = rivals.gaps(chance)
    scale = float(settings.eta / (1 + rivals.market.alpha))
    excess = rivals.utilities - rivals.utilities[:, [gaps.argmin()]]
    worse = gaps > 0
    drift, spread = scale * gaps[worse], scale * np.ptp(excess, axis=0)[worse]
    return float(gaps[worse] @ (2 * np.exp(drift + spread**2 / 8) / drift**2))


@check("table-1", "exhaustive")
def random_rivals_cost_a_constant(deep: bool) -> Result:
    rounds, ratios, late_shares = 8000 if deep else 1600, [], []
    two_units = CoinRivals(Market(2, 2, "1/2", 0), (Fraction(1), Fraction(1, 2)), (0, 1), (1, 2))
    instances = [(ZERO_OR_HALF, 0.9), (ZERO_OR_HALF, 0.1), (two_units, 0.5)]
    for rivals, chance in instances:
        settings, distributions = rivals.mean_distributions(chance, rounds)
        by_round = distributions @ rivals.gaps(chance)
        ratios.append(by_round.sum() / constant_bound(rivals, chance, settings))
        late_shares.append(by_round[rounds // 2 :].sum() / by_round.sum())
    assert max(ratios) <= 1, f"{max(ratios):.3g} times the constant"
    # Regret that grew as log T would gather 9% in the second half, and as √T 29%.
    assert max(late_shares) < 0.05, "the regret has not levelled off"
    return Result(
        len(instances),
        f"three markets with M ≤ 2 and two random books; the expectation over all {rounds} tosses",
        f"worst ratio to a bound that is free of T {max(ratios):.3g}; "
        f"at most {max(late_shares):.1%} of the regret falls in the second half",
    )


@counterexample(
    "table-1", "M = K = 1, ε = 1/2, α = 1, v = 1, a rival at 0 or 1/2 by a fair coin; any algorithm"
)
def tied_bids_cost_a_root_in_hindsight() -> str:
    best_mean, found = ZERO_OR_HALF.utilities.mean(axis=0).max(), []
    for rounds in (100, 400, 1600):
        *_, counts = head_counts(0.5, rounds + 1)
        regret = counts @ totals(ZERO_OR_HALF.utilities, rounds).max(axis=1) - rounds * best_mean
        assert regret > rounds**0.5 / 6
        found.append(f"{regret:.2f} at T = {rounds}")
    return "expected regret to the best bid in hindsight is at least " + ", ".join(found)


@counterexample(
    "theorem-3.2",
    "M = K = 1, ε = 1/2, α = 1; the value and the rival are (1, 0) with chance 1/4, else (0, 1/2)",
)
def rivals_who_know_the_context_cost_a_share_of_every_round() -> str:
    """Only v = 1 has a choice. It always meets heads, yet it learns from tails too."""
    chance, rounds = 0.25, 1600
    settings, distributions = ZERO_OR_HALF.mean_distributions(chance, rounds)
    regret = chance * (distributions @ ZERO_OR_HALF.gaps(1)).sum()
    bound = primal_bound(settings, distributions.shape[1], rounds)
    assert regret > max(bound, rounds / 9)
    return f"expected regret {regret:.1f} at T = {rounds}, against a bound of {bound:.1f}"
