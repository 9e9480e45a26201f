"""Unbiasedness, and the lack of it, by exact expectation over contexts and paths."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

from paybid.proofs_checks.instances.games import (
    KNOWN,
    PRINTED,
    REPAIRED,
    TWO_VALUES,
    TWO_VALUES_SCOPE,
    outcomes,
    record,
    single_unit,
)
from paybid.proofs_checks.instances.bandit_runs import bandit_runs, given_rates
from paybid.proofs_checks.instances.cases import SMALL, Round, Run, every_context
from paybid.proofs_checks.instances.estimates import (
    ROUNDING,
    Moments,
    agree,
    chance_of_existing,
    edge_moments,
    in_fractions,
)
from paybid.proofs_checks.engine.registry import Scope, counterexample, exhaustive, sampled
from paybid.reference import make_learner, strategies
from paybid.reference.dag import super_dag
from paybid.reference.hedge import ListedLearner
from paybid.reference.learners import edges_of, marginals
from paybid.reference.precision import real
from paybid.spec import Market, rates

# The sums visit each pair of a path and an edge, so a few dozen strategies is what stays quick.
MOST_BID_VECTORS = 21
SAMPLED = (
    f"{SMALL}, at most {MOST_BID_VECTORS} bid vectors, after up to 3 rounds, "
    "with and without a budget"
)


def last_round(run: Run) -> tuple[ListedLearner, list[Moments]]:
    learner = make_learner(run.market, run.algorithm, **run.options)
    for played in run.rounds[:-1]:
        record(learner, played)
        if learner.stopped:
            return last_round(replace(run, rounds=run.rounds[:-1]))
    return learner, list(edge_moments(learner, run.contexts, run.rounds[-1].competing))


def live_runs(algorithm: str) -> st.SearchStrategy[Run]:
    """Runs with a round to estimate, whose budget allows a first bid."""

    def usable(run: Run) -> bool:
        budget = run.options["budget"]
        may_bid = budget is None or budget.rho * budget.horizon >= 1
        return (
            may_bid and bool(run.rounds) and rates.bid_vector_count(run.market) <= MOST_BID_VECTORS
        )

    return bandit_runs([algorithm]).filter(usable)


def smallest_runs(algorithm: str) -> Scope:
    def cases(deep: bool) -> Iterator[Run]:
        for demand in (1, 2, 3) if deep else (1, 2):
            market = Market(demand, demand, "1/2", alpha="1/2")
            for one, other in combinations(every_context(demand, 2), 2):
                contexts = [(one, Fraction(1, 3)), (other, Fraction(2, 3))]
                options = given_rates(algorithm, contexts)
                first = Round(one, strategies(market, one)[-1], [1] * demand)
                for rival in range(3):
                    rounds = [first, Round(one, first.bid, [rival, *[1] * (demand - 1)])]
                    yield Run(market, algorithm, options, contexts, rounds)

    return Scope(
        cases,
        lambda deep: (
            f"M = K ≤ {3 if deep else 2}, ε = α = 1/2, every two contexts in halves, every edge, "
            "the second round against three books"
        ),
    )


def assert_known_moments(run: Run) -> None:
    learner, edges = last_round(run)
    draws = list(outcomes(learner, run.contexts, []))
    for edge in edges:
        unit, last = len(edge.prefix) - 1, edges_of(edge.prefix)[-1]
        chance = sum(each for each, played in draws if edges_of(played.bid)[unit] == last)
        assert chance > 0 and edge.least >= -ROUNDING, edge
        assert agree(edge.mean, edge.weight), edge
        assert edge.square * chance <= 1 + ROUNDING, edge


def assert_printed_moments(run: Run) -> None:
    learner, edges = last_round(run)
    limit = len(super_dag(run.market).edges) / real(learner.settings.delta)
    for edge in edges:
        exists = chance_of_existing(learner, run.contexts, edge.prefix)
        assert agree(edge.mean, edge.weight * real(exists)), edge
        assert edge.least >= -ROUNDING and max(edge.most, edge.square) <= limit + ROUNDING, edge


def assert_repaired_moments(run: Run) -> None:
    """Steps 2 and 3 of docs/repair.md."""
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


KNOWN_IDS = ["lemma-c.2", "eq-11", "eq-12", "eq-27"]
PRINTED_IDS = ["lemma-c.3-corrected", "eq-14", "eq-15"]
REPAIRED_IDS = ["repair-1", "repair-1-budget"]


@exhaustive(KNOWN_IDS, smallest_runs(KNOWN))
def known_estimates_are_unbiased_on_the_smallest(run: Run) -> None:
    assert_known_moments(run)


@sampled(KNOWN_IDS, live_runs(KNOWN), SAMPLED, examples=20)
def known_estimates_are_unbiased(run: Run) -> None:
    assert_known_moments(run)


@exhaustive(PRINTED_IDS, smallest_runs(PRINTED))
def printed_estimates_have_the_corrected_mean_on_the_smallest(run: Run) -> None:
    assert_printed_moments(run)


@sampled(PRINTED_IDS, live_runs(PRINTED), SAMPLED, examples=20)
def printed_estimates_have_the_corrected_mean(run: Run) -> None:
    assert_printed_moments(run)


@exhaustive("repair-1", smallest_runs(REPAIRED))
def repaired_estimates_have_their_moments_on_the_smallest(run: Run) -> None:
    assert_repaired_moments(run)


@sampled(REPAIRED_IDS, live_runs(REPAIRED), SAMPLED, examples=20)
def repaired_estimates_have_their_moments(run: Run) -> None:
    assert_repaired_moments(run)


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
