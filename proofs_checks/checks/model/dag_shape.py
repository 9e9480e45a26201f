"""The DAG of Eqs. (4), (5) and (7): its nodes, its edges and its size."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, product

import z3

from paybid import optimized
from paybid.proofs_checks.engine.proving import Implication, by_z3
from paybid.proofs_checks.engine.registry import Result, check, counterexample, exhaustive
from paybid.proofs_checks.exhibits import model as printed
from paybid.proofs_checks.instances.cases import CONTEXTS, Case
from paybid.proofs_checks.properties import bijection
from paybid.reference.auction import all_bids
from paybid.reference.dag import SOURCE, Dag, Node, bid_of, path_of, super_dag
from paybid.spec import Market, formulas, rates


@by_z3(
    "M ≤ {size}; any values and any grid", whole="bijection", step=bijection.IDS[1:], size=(6, 16)
)
def bids_have_a_path_exactly_when_they_are_a_strategy(size: int) -> Iterator[Implication]:
    for demand in range(1, size + 1):
        values, bid = z3.RealVector("v", demand), z3.RealVector("b", demand)
        totals = z3.RealVector("s", demand)
        nodes = [total <= worth for total, worth in zip(totals, accumulate(values), strict=True)]
        edges = [totals[0] == bid[0]]
        for unit in range(1, demand):
            edges += [bid[unit - 1] >= bid[unit], totals[unit] == totals[unit - 1] + bid[unit]]
        strategy = z3.And(*formulas.non_increasing(bid), *formulas.no_overbidding(values, bid))
        summed = z3.And([a == b for a, b in zip(totals, accumulate(bid), strict=True)])
        is_path = z3.And(*nodes, *edges)
        yield Implication([], is_path == z3.And(strategy, summed), z3.And(edges) == is_path)


@exhaustive(["eq-4", "eq-5", "eq-7"], CONTEXTS)
def the_dag_is_the_reachable_part_of_the_printed_one_and_lies_in_the_super_dag(case: Case) -> None:
    dag, reached, kept = Dag(case.market, case.values), {SOURCE}, set()
    for edge in printed.edges(case.market, case.values):
        if edge.tail in reached:
            reached.add(edge.head)
            kept.add(edge)
    assert kept == set(dag.edges) == {edge for path in dag.paths() for edge in path}
    assert kept <= set(super_dag(case.market).edges)


@by_z3("M ≤ {size}; any values", step="eq-7", size=(6, 16))
def no_context_allows_a_larger_total_than_the_super_dag(size: int) -> Iterator[Implication]:
    for demand in range(1, size + 1):
        values, bid = z3.RealVector("v", demand), z3.RealVector("b", demand)
        own = z3.And(formulas.no_overbidding(values, bid))
        shared = z3.And(formulas.no_overbidding([1] * demand, bid))
        yield Implication([value <= 1 for value in values], z3.Implies(own, shared), own == shared)


@check(["theorem-3.1", "eq-7", "theorem-d.1"], "exhaustive")
def nodes_and_edges_stay_within_the_size_claims(deep: bool) -> Result:
    """With n+1 ≤ 2/ε these are 4M²/ε² and 8M²/ε³. No context has more than the super DAG."""
    size, worst = 8 if deep else 5, 0.0
    ticks = [Fraction(text) for text in ("1", "7/10", "1/2", "3/10", "1/5", "1/8")]
    for demand, tick in product(range(1, size + 1), ticks):
        market, ones = Market(demand, demand, tick), (Fraction(1),) * demand
        levels, dag = market.top_bid + 1, super_dag(market)
        nodes = sum(map(len, printed.nodes(market, ones)))
        edges = len(printed.edges(market, ones))
        assert len(dag.out) - 2 <= nodes <= (demand * levels) ** 2, f"{market}: {nodes} nodes"
        assert len(dag.out) - 1 <= len(dag.edges) <= edges, f"{market}: {edges} edges"
        worst = max(worst, edges / (demand**2 * levels**3))
        assert worst <= 1, f"{market}: {edges} edges"
        bids = len(all_bids(market))
        assert rates.bid_vector_count(market) == optimized.count_strategies(market, ones) == bids
    return Result(
        size * len(ticks),
        f"the super DAG, pruned and as printed, for M ≤ {size} and six ticks from 1 to 1/8",
        f"at most M²(n+1)² inner nodes, and edges at most {worst:.2f} of M²(n+1)³",
    )


@check("repair-1", "exhaustive")
def the_repair_counts_the_pairs_of_the_super_dag(deep: bool) -> Result:
    markets = {case.market for case in CONTEXTS.cases(deep)}
    for market in markets:
        pairs = {(node.layer, node.bid) for node in super_dag(market).out if node.layer > 0}
        assert rates.pair_count(market) == len(pairs), market
    return Result(len(markets), f"the markets of: {CONTEXTS.describe(deep)}")


@check("figure-1", "exhaustive")
def the_pictured_dag_has_a_path_for_each_strategy(deep: bool) -> Result:
    case = Case(Market(2, 2, 0.2), (Fraction("0.5"), Fraction("0.05")), [])
    bijection.paths_are_the_strategies(case)
    dag = Dag(case.market, case.values)
    bids = list(map(bid_of, dag.paths()))
    assert bids == [(0, 0), (1, 0), (1, 1), (2, 0)], bids
    assert len(dag.edges) == 11, dag.edges
    literal = len(printed.edges(case.market, case.values))
    found = f"{len(bids)} strategies and {len(dag.edges)} edges, of {literal} that Eq. (5) admits"
    return Result(len(bids), "every path of the figure", found)


@counterexample(
    ["eq-4", "eq-5", "eq-7", "lemma-c.2", "eq-32", "algorithm-4"],
    "ε = 1/2, with v = 1 and with v = (1/2, 1/2)",
)
def the_printed_dag_has_nodes_on_no_path() -> str:
    market = Market(1, 1, "1/2")
    literal = printed.edges(market, (Fraction(1),))
    used = {edge for bid in all_bids(market) for edge in path_of(bid)}
    assert Node(1, 0, 1) in {edge.tail for edge in set(literal) - used}

    market, halves = Market(2, 2, "1/2"), (Fraction(1, 2),) * 2
    allowed = {node for layer in printed.nodes(market, halves) for node in layer}
    stranded = (allowed & set(super_dag(market).out)) - set(Dag(market, halves).out)
    assert stranded == {Node(2, 0, 2)}, stranded
    return (
        f"v = 1: {len(literal) - len(used)} of {len(literal)} edges lie on no bid's path, so they "
        f"have chance 0 and no cover reaches them; v = (1/2, 1/2): filtering the pruned super DAG "
        f"strands {len(stranded)} node"
    )


@counterexample("eq-7", "M = 4, ε = 1/8, v = 0")
def a_context_can_have_a_far_smaller_dag_than_the_super_dag() -> str:
    market = Market(4, 4, "1/8")
    own, shared = len(Dag(market, [0] * 4).edges), len(super_dag(market).edges)
    assert own == market.demand + 1 < shared
    return f"M+1 = {own} edges against {shared}"
