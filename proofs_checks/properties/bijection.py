"""Bijection: the paths of a context's DAG are exactly its strategies, one path for each."""

from collections import Counter
from itertools import accumulate

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import exhaustive, sampled
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.cases import Case
from paybid.reference.dag import Dag, bid_of, path_of

IDS = ["bijection", "theorem-3.1", "definition-1", "eq-4", "eq-5", "eq-19"]


def assert_bijection(case: Case) -> None:
    # Naive: try every bid on the grid, and keep those that do not overbid.
    strategies = reference.strategies(case.market, case.values)

    # The paper: walk every path of the DAG.
    paths = list(Dag(case.market, case.values).paths())
    assert tuple(map(bid_of, paths)) == strategies, f"the paths are {list(map(bid_of, paths))}"
    assert list(map(path_of, strategies)) == paths, "Eq. (19) gives other paths"

    # Optimized: count the paths without listing them.
    count = optimized.count_strategies(case.market, case.values)
    assert count == len(strategies), f"optimized counts {count} strategies of {len(strategies)}"


@exhaustive(IDS, cases.CONTEXTS)
def paths_are_the_strategies_of_every_small_context(case: Case) -> None:
    assert_bijection(case)


@sampled(IDS, cases.auctions(max_rounds=0), cases.SMALL, examples=100)
def paths_are_the_strategies(case: Case) -> None:
    assert_bijection(case)


@sampled(IDS[:2], cases.real_size_auctions(rounds=0), cases.REAL_SIZE, examples=4)
def paths_are_as_many_as_the_strategies_at_real_size(case: Case) -> None:
    # Naive: count the ways to reach each last bid and running total, in whole numbers.
    ways = Counter({(case.market.top_bid, 0): 1})
    for units, worth in enumerate(accumulate(case.values)):
        before, ways = ways, Counter()
        most = worth // case.market.tick
        for total in {total for _, total in before}:
            from_above = 0
            for bid in range(total // units if units else case.market.top_bid, -1, -1):
                from_above += before.get((bid, total), 0)
                if from_above and total + bid <= most:
                    ways[bid, total + bid] = from_above

    assert optimized.count_strategies(case.market, map(float, case.values)) == ways.total()
