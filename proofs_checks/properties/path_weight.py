"""Path weight: a path weighs (M·T − utility) / (1 + α), so the shortest path is a best bid."""

from itertools import product

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import exhaustive, sampled
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.cases import Case
from paybid.reference.auction import prices
from paybid.reference.dag import Dag, bid_of
from paybid.spec import Bid, formulas

IDS = ["path-weight", "theorem-3.1", "eq-6", "eq-10"]
ROUNDING = 1e-11  # A few hundred terms of size at most 1 are added in floats.


def assert_path_weights(case: Case) -> None:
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
    assert is_strategy(case, bid), f"optimized overbids with {bid}"
    assert abs(float(utility - case.utility(bid))) < ROUNDING, f"{bid} does not earn {utility}"
    return bid


def is_strategy(case: Case, bid: Bid) -> bool:
    allowed = formulas.no_overbidding(case.values, prices(case.market, bid))
    return all(allowed) and all(formulas.non_increasing([*bid, 0]))


@exhaustive(IDS, cases.SMALLEST_AUCTIONS)
def the_shortest_path_is_a_best_bid_in_every_smallest_auction(case: Case) -> None:
    assert_path_weights(case)


@sampled(IDS, cases.auctions(), f"{cases.SMALL}, T ≤ 4, in fractions", examples=100)
def the_shortest_path_is_a_best_bid(case: Case) -> None:
    assert_path_weights(case)


@sampled(IDS[:2], cases.real_size_auctions(rounds=8), f"{cases.REAL_SIZE}, T = 8", examples=4)
def no_change_to_one_unit_improves_the_best_bid_at_real_size(case: Case) -> None:
    best = optimized_best_bid(case)
    most = case.utility(best)
    for unit, step in product(range(len(best)), (-3, -1, 1, 3)):
        other = (*best[:unit], best[unit] + step, *best[unit + 1 :])
        assert not is_strategy(case, other) or case.utility(other) <= most, f"{other} beats {best}"
