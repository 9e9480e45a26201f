"""Theorem 3.4 fails: a lower bound on the expected regret that is linear in T, and a long run."""

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import SEED, Result, check, counterexample
from paybid.proofs_checks.instances.estimates import edge_moments
from paybid.proofs_checks.instances.games import (
    PRINTED,
    REPAIRED,
    TWO_VALUES,
    TWO_VALUES_SCOPE,
    Game,
    regret_bound,
    regret_of_run,
    single_unit,
)
from paybid.reference.dag import super_dag
from paybid.spec import Market, rates
from paybid.spec.bounds import HedgeBounds

MARKET = Market(1, 1, "1/2")
REFUTED = ["theorem-3.4", "theorem-d.2"]


@counterexample(REFUTED, f"{TWO_VALUES_SCOPE}, default rates; a bound on the exact expectation")
def printed_expected_regret_is_linear() -> str:
    findings, ratios = [], []
    for horizon in (10**6, 10**9, 10**12):
        learner = reference.make_learner(MARKET, PRINTED, horizon=horizon)
        eta, delta = float(learner.settings.eta), float(learner.settings.delta)
        zero, half, _ = (e for e in edge_moments(learner, TWO_VALUES, [1]) if e.values[0] == 1)
        drift = float(zero.mean - half.mean)
        assert drift == 1 / 8 > delta
        best_rounds = delta * horizon + 1 / (eta * (drift - delta))
        least = float(Game(MARKET, TWO_VALUES, [(1,)]).optimum()) * (horizon - best_rounds)
        bounds = HedgeBounds(
            rates.log_bid_vectors(MARKET), 1, 1, horizon, eta, eta * horizon, delta
        )
        claimed = bounds.printed(len(super_dag(MARKET).edges))
        ratios.append(least / claimed)
        findings.append(f"at least {least:,.0f} against {claimed:,.0f} at T = {horizon:,}")
    assert 1 < ratios[0] < ratios[1] / 10 < ratios[2] / 100, ratios
    return f"expected regret against the proof's bound: {'; '.join(findings)}"


@check([*REFUTED, "repair-1"], "sampled")
def printed_run_passes_its_bound_and_the_repair_stays_under(deep: bool) -> Result:
    """At α = 0 and with two bids the bound is lower, so that far fewer rounds will do."""
    contexts = single_unit(("1", "1/3"), ("1/2", "2/3"))
    game = Game(Market(1, 1, "3/4", alpha=0), contexts, [(0,), (1,)] * 40_000)
    scope = "M = K = 1, ε = 3/4, α = 0, v = 1 with chance 1/3, else 1/2, rivals 0 and 3/4 in turn"
    if deep:
        game, scope = Game(MARKET, TWO_VALUES, [(1,)] * 10**6), TWO_VALUES_SCOPE
    horizon, findings = len(game.books), []
    for algorithm in PRINTED, REPAIRED:
        learner = optimized.make_learner(game.market, algorithm, horizon=horizon, seed=SEED.get())
        regret = regret_of_run(game, learner, SEED.get())
        bound = regret_bound(learner.settings, horizon)
        findings.append(f"{algorithm} has regret {regret:,.0f} against a bound of {bound:,.0f}")
        assert (regret > bound) == (algorithm == PRINTED), findings
    return Result(2, f"one run each: {scope}, default rates, T = {horizon:,}", "; ".join(findings))
