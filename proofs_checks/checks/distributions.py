"""The optimized learners have the reference's distribution, and every sampler draws from it."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from random import Random

from hypothesis import strategies as st

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import Result, sampled, statistical
from paybid.proofs_checks.engine.sampling import assert_drawn_from, opened_bids
from paybid.proofs_checks.instances.bandit_runs import bandit_runs, given_rates
from paybid.proofs_checks.instances.cases import SMALL, Round, Run, budgets, runs
from paybid.proofs_checks.instances.games import BANDITS, KNOWN, PRINTED, REPAIRED, record
from paybid.reference import dag_learner
from paybid.reference.auction import all_bids
from paybid.reference.cover import path_cover, sample_cover
from paybid.reference.dag import Dag, bid_of
from paybid.reference.hedge import ListedLearner
from paybid.spec import Budget, Learner, Market

# The bar that other implementations must meet. Each round can multiply a rounding error of 10⁻¹⁶
# by η over a chance, which is why these runs keep to plausible bids.
FLOAT_TOLERANCE = 1e-9
SCOPE = (
    f"{SMALL}, up to 6 rounds and 3 contexts, constant and falling rates, with and without a budget"
)


def side_by_side(run: Run) -> Iterator[tuple[ListedLearner, Learner]]:
    """Both implementations, before each round and after the last."""
    naive = reference.make_learner(run.market, run.algorithm, **run.options)
    fast = optimized.make_learner(run.market, run.algorithm, **run.options)
    yield naive, fast
    for played in run.rounds:
        record(naive, played)
        record(fast, played)
        yield naive, fast


def assert_same_distribution(run: Run, tolerance: float = FLOAT_TOLERANCE) -> None:
    bids = all_bids(run.market)
    unseen = [] if run.algorithm == KNOWN else [(Fraction(4, 5),) * run.market.demand]
    for naive, fast in side_by_side(run):
        assert (fast.stopped, fast.remaining) == (naive.stopped, naive.remaining)
        assert abs(float(fast.dual) - naive.dual) <= tolerance, (fast.dual, naive.dual)
        for values in *dict(run.contexts), *unseen:
            distribution = naive.distribution(values)
            for bid, chance in zip(bids, fast.probabilities(values, bids), strict=True):
                expected = float(distribution.get(bid, 0))
                assert abs(chance - expected) <= tolerance, (
                    f"after {fast.rounds} rounds {bid} has chance {chance}, not {expected}"
                )


def distribution_runs(algorithm: str) -> st.SearchStrategy[Run]:
    """Half have a budget, and half of those last long enough for λ to weigh on later rounds."""
    lasting = st.builds(Budget, st.sampled_from(["1/10", "1/4"]), st.just(40))
    return bandit_runs(
        [algorithm],
        st.booleans().flatmap(lambda paced: lasting | budgets() if paced else st.none()),
        max_rounds=6,
    )


KNOWN_IDS = ["theorem-3.3-constants", "eq-11", "eq-12", "eq-29"]
PRINTED_IDS = ["theorem-d.2-corrected", "algorithm-6-gains", "eq-14", "eq-15", "eq-30", "eq-31"]


@sampled([*KNOWN_IDS, "algorithm-2"], distribution_runs(KNOWN), SCOPE)
def optimized_known_has_the_reference_distribution(run: Run) -> None:
    assert_same_distribution(run)


@sampled([*PRINTED_IDS, "algorithm-2", "eq-35"], distribution_runs(PRINTED), SCOPE)
def optimized_printed_has_the_reference_distribution(run: Run) -> None:
    assert_same_distribution(run)


@sampled(["repair-1", "repair-1-budget", "algorithm-2"], distribution_runs(REPAIRED), SCOPE)
def optimized_repair_has_the_reference_distribution(run: Run) -> None:
    assert_same_distribution(run)


@sampled(["algorithm-2", "eq-16", "eq-17"], runs(["full"], budgets(), max_rounds=6), SCOPE, 80)
def optimized_full_learner_paces_as_the_reference_does(run: Run) -> None:
    assert_same_distribution(
        run, tolerance=1e-12
    )  # No chance is divided by, so no error is multiplied.


@statistical(["lemma-c.1", "eq-20", "algorithm-1"])
def every_sampler_draws_from_hedge(deep: bool, seed: int, false_alarm: float) -> Result:
    market, values = Market(3, 4, "1/3", "1/2"), (Fraction(1), Fraction(1, 2), Fraction(1, 4))
    hedge, pushing, fast = learners = [
        side.make_learner(market, "full", eta=2, seed=seed)
        for side in (reference, dag_learner, optimized)
    ]
    for learner, book in product(learners, ([3, 2, 1, 1], [2, 2, 0], [4, 3, 2, 1])):
        learner.record(values, (0, 0, 0), competing=book)
    draws, distribution = 50_000 if deep else 5_000, hedge.distribution(values)
    samples = {
        "Algorithm 1": pushing.sample(values, 2 * draws),
        "reference.sample": hedge.sample(values, 10 * draws),
        "optimized.sample": fast.sample(values, 10 * draws),
        "optimized.bid": opened_bids(fast, values, draws),
    }
    assert_drawn_from(distribution, samples, false_alarm)
    scope = f"four samplers, M = 3, ε = 1/3, {len(distribution)} strategies, after three rounds"
    return Result(sum(map(len, samples.values())), scope)


@statistical(["algorithm-4", "eq-31", "theorem-3.3-constants", "theorem-d.2-corrected", "repair-1"])
def bandit_samplers_draw_from_their_distributions(
    deep: bool, seed: int, false_alarm: float
) -> Result:
    market, draws = Market(3, 3, "1/3", "1/2"), 40_000 if deep else 4_000
    rich, poor = (Fraction(1), Fraction(1, 2), Fraction(1, 4)), (Fraction(1, 2),) * 3
    contexts = [(rich, Fraction(2, 3)), (poor, Fraction(1, 3))]
    rounds = [
        Round(rich, (2, 2, 1), [2, 1, 0]),
        Round(poor, (1, 0, 0), [3, 2, 1]),
        Round(rich, (3, 1, 0), [1, 1]),
    ]
    share, dag, random = false_alarm / (len(BANDITS) + 1), Dag(market, rich), Random(seed)
    for algorithm in BANDITS:
        options = given_rates(algorithm, contexts, eta="1/2")
        options["budget"], options["seed"] = Budget("1/10", 100), seed
        *_, (naive, fast) = side_by_side(Run(market, algorithm, options, contexts, rounds))
        samples = {
            f"reference {algorithm}": naive.sample(rich, 10 * draws),
            f"optimized {algorithm}, by sample": fast.sample(rich, 10 * draws),
            f"optimized {algorithm}, by bid": opened_bids(fast, rich, draws),
        }
        assert_drawn_from(naive.distribution(rich), samples, share)
    cover = path_cover(dag)
    drawn = [bid_of(sample_cover(dag, random)) for _ in range(draws // 2)]
    uniform = {bid: cover.count(bid) / len(cover) for bid in cover}
    assert_drawn_from(uniform, {"Algorithm 4": drawn}, share)
    scope = "Algorithm 4, and three samplers of each bandit learner, M = 3, ε = 1/3, in round 4"
    return Result(len(BANDITS) * sum(map(len, samples.values())) + len(drawn), scope)
