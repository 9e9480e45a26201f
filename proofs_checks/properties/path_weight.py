"""Path weight: a path weighs (M·T − utility) / (1 + α), so the shortest path is a best bid."""

from fractions import Fraction
from typing import Any

import numpy as np

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import exhaustive, sampled
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.cases import Case
from paybid.reference.auction import thresholds
from paybid.reference.dag import Dag, bid_of
from paybid.spec import Bid, formulas
from paybid.spec.validation import check_no_overbid

IDS = ["path-weight", "theorem-3.1", "eq-6", "eq-10"]
ROUNDING = 1e-11  # A few hundred terms of size at most 1 are added in floats.
HALF_CENTS, OFFSET = 200, 10**4  # They make each unit's utility at real size whole and positive.


@exhaustive(IDS, cases.smallest_auctions)
@sampled(IDS, cases.auctions(), f"{cases.SMALL}, T ≤ 4, in fractions", examples=100)
def the_shortest_path_is_a_best_bid(case: Case) -> None:
    market, dag = case.market, Dag(case.market, case.values)
    weights = dag.total_losses(case.history)

    # Each path's weight, edge by edge, against its bid's utility from the sorted order book.
    for path in dag.paths():
        utility = case.utility(bid_of(path))
        expected = formulas.path_loss(utility, market.demand, len(case.history), market.alpha)
        assert sum(weights[edge] for edge in path) == expected, f"{bid_of(path)} weighs otherwise"

    # Naive: try every strategy. The paper's shortest path and the optimized code earn as much.
    best = reference.best_bid(market, case.values, case.history).utility
    assert case.utility(bid_of(dag.shortest_path(weights))) == best, "the shortest path is not best"
    assert case.utility(optimized_best_bid(case)) == best, "the optimized bid is not best"


def optimized_best_bid(case: Case) -> Bid:
    bid, utility = optimized.best_bid(case.market, case.values, case.history)
    check_no_overbid(case.market, case.values, bid)
    assert abs(float(utility - case.utility(bid))) < ROUNDING, f"{bid} does not earn {utility}"
    return bid


@sampled(IDS[:2], cases.real_size_auctions(rounds=8), f"{cases.REAL_SIZE}, T = 8", examples=4)
def the_optimized_bid_is_best_at_real_size(case: Case) -> None:
    market, to_win = case.market, [thresholds(case.market, book) for book in case.history]

    def add_utility(earned: Any, unit: int, ticks: int) -> Any:
        wins = sum(formulas.wins(ticks, least[unit]) for least in to_win)
        each = formulas.utility(case.values[unit], ticks * market.tick, market.alpha)
        return earned + int(HALF_CENTS * each) * wins + OFFSET

    most = cases.over_all_strategies(case, np.maximum, add_utility) - 1 - OFFSET * market.demand
    assert case.utility(optimized_best_bid(case)) == Fraction(most, HALF_CENTS)
