"""Lemma C.1 and Theorem D.1 on numbers: four ways to Hedge's law, and their samplers."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from random import Random

from hypothesis import strategies as st

from paybid import optimized, reference
from paybid.proofs_checks.instances.cases import SMALL, Round, Run, every_book, every_context, runs
from paybid.proofs_checks.engine.registry import Result, Scope, exhaustive, sampled, statistical
from paybid.proofs_checks.engine.sampling import assert_drawn_from, opened_bids
from paybid.reference.auction import all_bids
from paybid.reference.dag import Dag, bid_of, path_of
from paybid.reference.hedge import ListedLearner
from paybid.reference.pushing import (
    SharedCoefficients,
    WeightPushing,
    path_chance,
    walk,
)
from paybid.spec import Learner, Market, Options

# The reference works to 50 digits, and these runs take under a thousand steps.
REFERENCE_TOLERANCE = 1e-40
# The optimized learner rounds exponents below 100 to doubles, which is off by under 10⁻¹³.
FLOAT_TOLERANCE = 1e-12
LAWS = ["lemma-c.1", "theorem-d.1", "algorithm-1", "algorithm-5", "eq-22"]


class Hedges:
    """Naive Hedge, Algorithm 1, Algorithm 5 and the optimized learner, fed the same rounds."""

    def __init__(self, run: Run) -> None:
        self.naive: ListedLearner = reference.make_learner(run.market, "full", **run.options)
        self.fast: Learner = optimized.make_learner(run.market, "full", **run.options)
        rate = self.naive.rate()
        self.pushing = [WeightPushing(Dag(run.market, values), rate) for values, _ in run.contexts]
        self.shared = SharedCoefficients(run.market, rate)
        for played in run.rounds:
            for learner in (self.naive, self.fast):
                learner.record(played.values, played.bid, competing=played.competing)
            rate = self.naive.rate()
            self.shared.update(self.shared.coefficients(played.competing), rate)
            for pushing in self.pushing:
                pushing.update(pushing.dag.losses(played.competing), rate)


def _laws_agree(run: Run) -> None:
    hedges, bids = Hedges(run), all_bids(run.market)
    for pushing in hedges.pushing:
        dag = pushing.dag
        law = hedges.naive.distribution(dag.values)
        for name, chances in [("pushing", pushing.chances), ("shared", hedges.shared.chances(dag))]:
            for bid, due in law.items():
                chance = path_chance(chances, path_of(bid))
                assert abs(chance - due) < REFERENCE_TOLERANCE, (
                    f"{name}, {bid}: {chance}, not {due}"
                )
        for bid, chance in zip(bids, hedges.fast.probabilities(dag.values, bids), strict=True):
            due = float(law.get(bid, 0))
            assert abs(chance - due) < FLOAT_TOLERANCE, f"optimized, {bid}: {chance}, not {due}"


def _short_runs(deep: bool) -> Iterator[Run]:
    for demand, decay in product((1, 2), ("none", "sqrt")):
        market = Market(demand, demand, "1/2", "1/2")
        every = list(every_context(demand, 2))
        contexts = [(values, Fraction(1, len(every))) for values in every]
        books = [book for book in every_book(market) if len(book) == market.supply]
        for history in product(books, repeat=3 if deep else 2):
            rounds = [Round(every[0], (0,) * demand, book) for book in history]
            yield Run(market, "full", Options(eta=2, decay=decay), contexts, rounds)


SHORT_RUNS = Scope(
    _short_runs,
    lambda deep: (
        f"M = K ≤ 2, ε = α = 1/2, values in halves, every history of {3 if deep else 2} rounds "
        "of K rivals, η = 2 and 2/√t"
    ),
)


@exhaustive(LAWS, SHORT_RUNS)
def four_ways_to_hedge_agree_on_every_short_history(run: Run) -> None:
    _laws_agree(run)


@sampled(LAWS, runs(["full"], budget=st.none()), f"{SMALL}, T ≤ 4, constant and decreasing rates")
def pushing_shared_coefficients_and_optimized_give_the_law_of_hedge(run: Run) -> None:
    _laws_agree(run)


@statistical(["lemma-c.1", "eq-20", "algorithm-1", "algorithm-5"])
def every_sampler_draws_from_hedge(deep: bool, seed: int, false_alarm: float) -> Result:
    market, values = Market(3, 4, "1/3", "1/2"), (Fraction(1), Fraction(1, 2), Fraction(1, 4))
    rounds = [Round(values, (0, 0, 0), book) for book in ([3, 2, 1, 1], [2, 2, 0], [4, 3, 2, 1])]
    options = Options(eta=2, decay="sqrt", seed=seed)
    hedges = Hedges(Run(market, "full", options, [(values, Fraction(1))], rounds))
    [pushing], random, draws = hedges.pushing, Random(seed), 50_000 if deep else 5_000
    dag, shared = pushing.dag, hedges.shared.chances(pushing.dag)
    samples = {
        "Algorithm 1": [bid_of(walk(dag, pushing.chances, random)) for _ in range(draws)],
        "Algorithm 5": [bid_of(walk(dag, shared, random)) for _ in range(draws)],
        "reference.sample": hedges.naive.sample(values, 10 * draws),
        "optimized.sample": hedges.fast.sample(values, 10 * draws),
        "optimized.bid": opened_bids(hedges.fast, values, draws),
    }
    law = hedges.naive.distribution(values)
    assert_drawn_from(law, samples, false_alarm)
    scope = f"five samplers, M = 3, ε = 1/3, {len(law)} strategies, after three rounds"
    return Result(sum(map(len, samples.values())), scope)
