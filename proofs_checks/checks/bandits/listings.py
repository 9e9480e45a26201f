"""Algorithms 3, 4 and 6 line by line: where they miss Eq. (31), and that they meet it mended."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import factorial
from random import Random

from hypothesis import strategies as st

from paybid.proofs_checks.engine.registry import counterexample, exhaustive, sampled, scope
from paybid.proofs_checks.exhibits.bandit_algorithms import (
    Algorithm3,
    Algorithm6,
    Listing,
    highest_cover,
)
from paybid.proofs_checks.instances.bandit_runs import bandit_runs
from paybid.proofs_checks.instances.cases import CONTEXTS, SMALL, Case, Round, Run
from paybid.proofs_checks.instances.estimates import ROUNDING, agree, hedge_part, in_fractions
from paybid.proofs_checks.instances.games import PRINTED, record
from paybid.reference import make_learner
from paybid.reference.auction import allocate
from paybid.reference.cover import path_cover, sample_cover
from paybid.reference.dag import Dag, bid_of, path_of
from paybid.reference.hedge import ListedLearner
from paybid.reference.precision import mp
from paybid.spec import Market

ONE = (Fraction(1),)
HALF_WINS = Round(ONE, (1,), [1])
ONE_VALUE = "M = K = 1, ε = δ = 1/2, α = 1, v = 1, η = (4/9)·ln 2"
MENDED = f"{SMALL}, up to 4 rounds, constant and decreasing rates"


def one_value_learner() -> ListedLearner:
    """At this rate, one winning bid of 1/2 doubles that bid's weight."""
    eta = Fraction(str(4 * mp.log(2) / 9))
    return make_learner(Market(1, 1, "1/2"), PRINTED, eta=eta, delta="1/2")


def assert_hedge_parts(listing: Listing, learner: ListedLearner, printed: tuple[str, ...]) -> str:
    plays, expected = (
        list(distribution.values())
        for distribution in (listing.hedge_part(ONE), hedge_part(learner, ONE))
    )
    assert all(map(agree, plays, map(Fraction, printed))), plays
    assert not all(map(agree, plays, expected)), expected
    return (
        f"the Hedge part on the bids 0, 1/2, 1 is {in_fractions(plays)}, "
        f"where Eq. (30) is {in_fractions(expected)}"
    )


@counterexample(["algorithm-6", "theorem-d.2"], f"{ONE_VALUE}, after one winning bid of 1/2")
def algorithm_6_shuns_the_bid_that_gained() -> str:
    learner = one_value_learner()
    listing = Algorithm6(learner.settings, mended=False)
    listing.begin(explores=False)
    listing.finish(ONE, HALF_WINS.bid, allocation=1)
    record(learner, HALF_WINS)
    return assert_hedge_parts(listing, learner, ("2/5", "1/5", "2/5"))


@counterexample("algorithm-3", f"{ONE_VALUE}; a winning bid of 1/2, then a round that explores")
def algorithm_3_loses_the_round_before_an_exploration() -> str:
    """Eq. (15) is wrong in round 2, and round 1's estimate never comes back."""
    learner = one_value_learner()
    listing = Algorithm3(learner.settings, [ONE], mended=False)
    listing.begin(explores=False)
    listing.finish(ONE, HALF_WINS.bid, allocation=1)
    record(learner, HALF_WINS)
    listing.begin(explores=True)
    finding = assert_hedge_parts(listing, learner, ("1/3", "1/3", "1/3"))
    listing.finish(ONE, (0,), allocation=0)
    record(learner, Round(ONE, (0,), [1]))
    listing.begin(explores=False)
    plays, expected = listing.hedge_part(ONE), hedge_part(learner, ONE)
    assert agree(plays[1,], plays[2,]) and agree(expected[1,], 2 * expected[2,]), (plays, expected)
    return f"in round 2 {finding}; in round 3 the bid 1/2 still has the chance of the bid 1"


@sampled(
    ["algorithm-3-every-round", "algorithm-6-gains", "theorem-d.2-corrected", "eq-30", "eq-31"],
    st.tuples(bandit_runs([PRINTED], st.none()), st.lists(st.booleans(), min_size=5, max_size=5)),
    MENDED,
    examples=25,
)
def mended_listings_play_the_mixture(case: tuple[Run, list[bool]]) -> None:
    run, coins = case
    learner, contexts = make_learner(run.market, PRINTED, **run.options), dict(run.contexts)
    listings = Algorithm3(learner.settings, contexts, True), Algorithm6(learner.settings, True)
    for played, explores in zip([*run.rounds, None], coins, strict=False):
        for listing in listings:
            listing.begin(explores)
            for values in contexts:
                plays, expected = listing.mixed_strategy(values), learner.distribution(values)
                assert all(abs(plays[bid] - expected[bid]) <= ROUNDING for bid in expected), (
                    plays,
                    expected,
                )
            if played:
                won = allocate(run.market, played.bid, played.competing)
                listing.finish(played.values, played.bid, won)
        if played:
            record(learner, played)


@exhaustive(["eq-32", "algorithm-4"], CONTEXTS)
def cover_has_a_path_through_each_edge(case: Case) -> None:
    """For our pointers and for others."""
    dag = Dag(case.market, case.values)
    paths = set(dag.paths())
    for cover in path_cover(dag), highest_cover(dag):
        for edge, bid in zip(dag.edges, cover, strict=True):
            assert edge in path_of(bid) and path_of(bid) in paths, (dag.values, edge, bid)


@scope("every outcome of the coins, on small DAGs of up to {size} edges", size=(5, 8))
def tiny_dags(size: int) -> Iterator[Dag]:
    dags = (Dag(case.market, case.values) for case in CONTEXTS.cases(False))
    return (dag for dag in dags if len(dag.edges) <= size)


@exhaustive(["algorithm-4", "eq-31"], tiny_dags)
def reservoir_picks_each_edge_equally_often(dag: Dag) -> None:
    count = len(dag.edges)
    drawn: Counter[tuple[int, ...]] = Counter()
    for coins in product(*map(range, range(1, count + 1))):
        drawn[bid_of(sample_cover(dag, _Scripted(coins)))] += 1
    assert drawn == Counter(path_cover(dag) * factorial(count - 1)), (dag.values, drawn)


class _Scripted(Random):
    """Line 7's coins, fixed in advance. The k-th must be asked for with k sides."""

    def __init__(self, coins: tuple[int, ...]) -> None:
        self.coins = enumerate(coins, start=1)

    def randrange(self, sides: int, *_: object) -> int:
        expected, coin = next(self.coins)
        assert sides == expected
        return coin


@counterexample("algorithm-4", "M = K = 2, ε = 1, v = (1, 1): two legal choices of the pointers")
def pointers_change_the_mixture() -> str:
    dag = Dag(Market(2, 2, 1), [1, 1])
    zeros, highest = (
        Fraction(cover.count((1, 1)), len(cover)) for cover in (path_cover(dag), highest_cover(dag))
    )
    assert zeros != highest
    return f"exploration bids (1, 1) with chance {zeros} under one and {highest} under the other"
