"""Bijection: the paths of a context's DAG are exactly its strategies, one path for each."""

import numpy as np

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import exhaustive, sampled
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.cases import Case
from paybid.reference.dag import Dag, bid_of, path_of

IDS = ["bijection", "theorem-3.1", "definition-1", "eq-4", "eq-5", "eq-19"]


@exhaustive(IDS, cases.CONTEXTS)
@sampled(IDS, cases.auctions(max_rounds=0), cases.SMALL, examples=100)
def paths_are_the_strategies(case: Case) -> None:
    # Naive: try every bid on the grid, and keep those that do not overbid.
    strategies = reference.strategies(case.market, case.values)

    # The paper: walk every path of the DAG.
    paths = list(Dag(case.market, case.values).paths())
    assert tuple(map(bid_of, paths)) == strategies, f"the paths are {list(map(bid_of, paths))}"
    assert list(map(path_of, strategies)) == paths, "Eq. (19) gives other paths"

    # Optimized: count the paths without listing them.
    count = optimized.count_strategies(case.market, case.values)
    assert count == len(strategies), f"optimized counts {count} strategies of {len(strategies)}"


@sampled(IDS[:2], cases.real_size_auctions(rounds=0), cases.REAL_SIZE, examples=4)
def paths_are_as_many_as_the_strategies_at_real_size(case: Case) -> None:
    count = cases.over_all_strategies(case, np.add, lambda ways, unit, ticks: ways)
    assert optimized.count_strategies(case.market, map(float, case.values)) == count
