"""Unbiasedness: with known contexts, the mean of an edge's estimated loss is its true loss.

With unknown contexts the paper's estimate is biased: its mean is the true gain times the chance
that the drawn context's DAG has the edge. Each mean is a sum over all contexts and bids.
"""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from paybid import optimized
from paybid.optimized.edge_learners import EdgeLearner
from paybid.proofs_checks.engine.registry import Result, exhaustive, sampled, statistical
from paybid.proofs_checks.engine.sampling import assert_count
from paybid.proofs_checks.instances.bandit_runs import SAMPLED, last_round, live_runs, smallest_runs
from paybid.proofs_checks.instances.cases import Run
from paybid.proofs_checks.instances.estimates import ROUNDING, agree, chance_of_existing
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, outcomes, record
from paybid.reference.dag import super_dag
from paybid.reference.learners import edges_of
from paybid.reference.precision import real
from paybid.spec import Market

KNOWN_IDS = ["unbiasedness", "lemma-c.2", "eq-11", "eq-12", "eq-27"]
PRINTED_IDS = ["unbiasedness", "lemma-c.3-corrected", "eq-14", "eq-15"]
FLOAT_ROUNDING = 1e-9


def assert_means(run: Run) -> None:
    # Naive: every outcome of the coming round, its chance, and what the reference would estimate.
    naive, edges = last_round(run)

    # Optimized: the same sum. An edge that is played gets its weight over the learner's divisor.
    fast = optimized.make_learner(run.market, run.algorithm, **run.options)
    assert isinstance(fast, EdgeLearner)
    for played in run.rounds[: naive.rounds]:
        record(fast, played)
    chance_played: dict[Hashable, float] = defaultdict(int)
    mean_of_one: dict[Hashable, float] = defaultdict(int)
    for chance, played in outcomes(naive, run.contexts, []):
        divisors = fast.divisors(played.values, played.bid)
        for part, divisor in zip(edges_of(played.bid), divisors.tolist(), strict=True):
            chance_played[part] += chance
            mean_of_one[part] += chance / divisor

    for edge in edges:
        part = edges_of(edge.prefix)[-1]
        share = (
            1 if run.algorithm == KNOWN else chance_of_existing(naive, run.contexts, edge.prefix)
        )
        assert agree(edge.mean, edge.weight * real(share)), f"the reference is off: {edge}"
        assert abs(mean_of_one[part] - real(share)) < FLOAT_ROUNDING, f"optimized is off: {edge}"

        # The lemmas also bound the estimate and its mean square.
        assert edge.least >= -ROUNDING, edge
        if run.algorithm == KNOWN:
            assert chance_played[part] > 0 and edge.square * chance_played[part] <= 1 + ROUNDING
        else:
            limit = len(super_dag(run.market).edges) / real(naive.settings.delta)
            assert max(edge.most, edge.square) <= limit + ROUNDING, edge


@exhaustive(KNOWN_IDS, smallest_runs(KNOWN))
@sampled(KNOWN_IDS, live_runs(KNOWN), SAMPLED, examples=20)
def known_estimates_are_unbiased(run: Run) -> None:
    assert_means(run)


@exhaustive(PRINTED_IDS, smallest_runs(PRINTED))
@sampled(PRINTED_IDS, live_runs(PRINTED), SAMPLED, examples=20)
def printed_estimates_have_the_corrected_mean(run: Run) -> None:
    assert_means(run)


@statistical(KNOWN_IDS[:2])
def the_divisor_is_how_often_an_edge_is_played_at_real_size(
    deep: bool, seed: int, false_alarm: float
) -> Result:
    """The estimate (11) is unbiased just if it divides by that chance. Here draws measure it."""
    contexts = [((0.3, 0.2, *[0.01] * 8), 0.75), ((0.1,) * 10, 0.25)]
    fast = optimized.make_learner(
        Market(10, 10, 0.01), KNOWN, contexts=contexts, eta=0.01, seed=seed
    )
    assert isinstance(fast, EdgeLearner)
    random, draws = np.random.default_rng(seed), 200_000 if deep else 20_000
    for values, _ in contexts * 10:
        fast.bid(values)
        fast.observe(allocation=int(random.integers(11)))

    asked = [(values, fast.sample(values, 1)[0]) for values, _ in contexts * 2]
    counts = zip(contexts, random.multinomial(draws, [0.75, 0.25]), strict=True)
    bids = np.array([bid for (values, _), count in counts for bid in fast.sample(values, count)])
    totals = bids.cumsum(axis=1)
    for values, bid in asked:
        same = np.pad(bids == bid, ((0, 0), (1, 0)), constant_values=True)
        times = (same[:, 1:] & same[:, :-1] & (totals == np.cumsum(bid))).sum(axis=0)
        for seen, chance in zip(times, fast.divisors(values, bid), strict=True):
            assert_count(f"an edge of {bid}", seen, draws, chance, false_alarm / (10 * len(asked)))
    return Result(draws, "40 edges at M = 10, ε = 0.01, two contexts, after 20 rounds")
