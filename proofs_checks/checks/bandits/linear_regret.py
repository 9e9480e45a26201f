"""Theorem 3.4 fails: a lower bound on the expected regret that is linear in T."""

from paybid import reference
from paybid.proofs_checks.engine.registry import counterexample
from paybid.proofs_checks.instances.estimates import edge_moments
from paybid.proofs_checks.instances.games import (
    PRINTED,
    TWO_VALUES,
    TWO_VALUES_SCOPE,
    Game,
)
from paybid.reference.dag import super_dag
from paybid.spec import Market, rates
from paybid.spec.bounds import HedgeBounds

MARKET = Market(1, 1, "1/2")
REFUTED = ["theorem-3.4", "theorem-d.2"]


def least_regret(horizon: int) -> float:
    """The lower bound of docs/repair.md on the printed learner's expected regret."""
    learner = reference.make_learner(MARKET, PRINTED, horizon=horizon)
    eta, delta = float(learner.settings.eta), float(learner.settings.delta)
    zero, half, _ = (e for e in edge_moments(learner, TWO_VALUES, [1]) if e.values[0] == 1)
    drift = float(zero.mean - half.mean)
    assert drift == 1 / 8 > delta
    best_rounds = delta * horizon + 1 / (eta * (drift - delta))
    return float(Game(MARKET, TWO_VALUES, [(1,)]).optimum()) * (horizon - best_rounds)


@counterexample(REFUTED, f"{TWO_VALUES_SCOPE}, default rates; a bound on the exact expectation")
def printed_expected_regret_is_linear() -> str:
    findings, ratios = [], []
    for horizon in (10**6, 10**9, 10**12):
        learner = reference.make_learner(MARKET, PRINTED, horizon=horizon)
        eta, delta = float(learner.settings.eta), float(learner.settings.delta)
        least = least_regret(horizon)
        bounds = HedgeBounds(
            rates.log_bid_vectors(MARKET), 1, 1, horizon, eta, eta * horizon, delta
        )
        claimed = bounds.printed(len(super_dag(MARKET).edges))
        ratios.append(least / claimed)
        findings.append(f"at least {least:,.0f} against {claimed:,.0f} at T = {horizon:,}")
    assert 1 < ratios[0] < ratios[1] / 10 < ratios[2] / 100, ratios
    return f"expected regret against the proof's bound: {'; '.join(findings)}"
