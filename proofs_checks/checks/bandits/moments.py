"""The repair's estimates, and where the printed ones go wrong, by exact expectation."""

from dataclasses import replace
from fractions import Fraction

from paybid.proofs_checks.engine.registry import counterexample, exhaustive, sampled
from paybid.proofs_checks.instances.bandit_runs import SAMPLED, last_round, live_runs, smallest_runs
from paybid.proofs_checks.instances.cases import Run
from paybid.proofs_checks.instances.estimates import (
    ROUNDING,
    agree,
    chance_of_existing,
    edge_moments,
    in_fractions,
)
from paybid.proofs_checks.instances.games import (
    PRINTED,
    REPAIRED,
    TWO_VALUES,
    TWO_VALUES_SCOPE,
    single_unit,
)
from paybid.reference import make_learner, strategies
from paybid.reference.learners import edges_of, marginals
from paybid.reference.precision import real
from paybid.spec import Market, rates

REPAIRED_IDS = ["repair-1", "repair-1-budget"]


@exhaustive("repair-1", smallest_runs(REPAIRED))
@sampled(REPAIRED_IDS, live_runs(REPAIRED), SAMPLED, examples=20)
def repaired_estimates_have_their_moments(run: Run) -> None:
    """Step 2 of docs/repair.md."""
    learner, edges = last_round(run)
    limit = rates.pair_count(run.market) / real(learner.settings.delta)
    past = [(played.values, Fraction(1)) for played in run.rounds[: learner.rounds]]
    for edge in edges:
        playable = chance_of_existing(learner, run.contexts, edge.prefix)
        times_playable = chance_of_existing(learner, past, edge.prefix)
        factor = real((learner.rounds + 1) * playable / (1 + times_playable))
        assert agree(edge.mean, edge.weight * factor), edge
        assert edge.least >= -ROUNDING, edge
        assert edge.square <= factor**2 * limit / real(playable) + ROUNDING, edge


def with_shared_edges(run: Run) -> Run:
    """Keep the contexts that have the first one's strategies, and add its lowest on the grid."""
    market, (values, _) = run.market, run.contexts[0]
    top = max(strategies(market, values))[0] * market.tick
    candidates = [(top, *(min(top, value) for value in values[1:])), *dict(run.contexts)]
    kept = {v: None for v in candidates if strategies(market, v) == strategies(market, values)}
    contexts = [(v, Fraction(1, len(kept))) for v in kept]
    return replace(run, contexts=contexts)


@sampled(
    ["lemma-c.3-corrected", "theorem-3.4-shared-edges"],
    live_runs(PRINTED).map(with_shared_edges).filter(lambda run: len(run.contexts) > 1),
    f"{SAMPLED}, different contexts with the same edges",
    examples=10,
)
def printed_estimates_are_unbiased_on_shared_edges(run: Run) -> None:
    for edge in last_round(run)[1]:
        assert agree(edge.mean, edge.weight), edge


@counterexample("lemma-c.3", TWO_VALUES_SCOPE)
def printed_estimates_rank_the_worst_bid_first() -> str:
    learner = make_learner(Market(1, 1, "1/2"), PRINTED, eta=1, delta="1/2")
    edges = [edge for edge in edge_moments(learner, TWO_VALUES, [1]) if edge.values[0] == 1]
    gains, means = [edge.weight for edge in edges], [edge.mean for edge in edges]
    assert all(map(agree, gains, map(Fraction, ("1/2", "3/4", "1/2")))), gains
    assert all(map(agree, means, map(Fraction, ("1/2", "3/8", "1/4")))), means
    return (
        f"for v = 1 the bids 0, 1/2, 1 have gains {in_fractions(gains)} "
        f"and mean estimates {in_fractions(means)}"
    )


@counterexample("lemma-c.3", f"{TWO_VALUES_SCOPE}; part (1) of the lemma")
def printed_estimate_divides_by_zero_off_the_drawn_dag() -> str:
    learner = make_learner(Market(1, 1, "1/2"), PRINTED, eta=1, delta="1/2")
    [chance] = marginals(learner.distribution([0]), edges_of, (1,))
    assert chance == 0
    return (
        f"once v = 0 is drawn, the edge of the bid 1/2 has chance {float(chance):g}, so (14) is 0/0"
    )


@counterexample(
    "lemma-c.3",
    "M = K = 1, ε = 1/2, α = 1, v = 1 with chance 1/5, else 1/2, a competing bid of 1/2",
)
def losses_in_place_of_gains_do_not_mend_the_ranking() -> str:
    """The mean of (14) is linear in the weight, and a loss (10) is one less the gain (13)."""
    learner = make_learner(Market(1, 1, "1/2"), PRINTED, eta=1, delta="1/2")
    contexts = single_unit(("1", "1/5"), ("1/2", "4/5"))
    edges = [edge for edge in edge_moments(learner, contexts, [1]) if edge.values[0] == 1]
    losses = [1 - edge.weight for edge in edges]
    means = [(1 - edge.weight) * edge.mean / edge.weight for edge in edges]
    assert losses.index(min(losses)) == 1 and means.index(min(means)) == 2, (losses, means)
    return (
        f"for v = 1 the bids 0, 1/2, 1 have losses {in_fractions(losses)} "
        f"and mean estimates {in_fractions(means)}"
    )
