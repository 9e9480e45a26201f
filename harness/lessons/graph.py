"""Lessons on the DAG: its paths are the strategies, and its shortest path is the best bid."""

from itertools import accumulate

from paybid import optimized
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, show
from paybid.harness.lessons.instance import Instance, example
from paybid.optimized.cover import union_edge_count
from paybid.proofs_checks.exhibits import model as printed
from paybid.reference.auction import all_bids
from paybid.reference.dag import SINK, SOURCE, Dag, Edge, bid_of, path_of
from paybid.spec import Market, exact, formulas
from paybid.spec.display import counted


def inner_edges(dag: Dag) -> list[Edge]:
    """The edges that place a bid, from the last unit back to the first."""
    return sorted((edge for edge in dag.edges if edge.head != SINK), key=lambda e: -e.head.layer)


def paths_are_strategies(case: Instance) -> Blocks:
    dag, worths = Dag(case.market, case.values), list(accumulate(case.values))
    yield (
        "Choose the bids one unit at a time. The next bid must not be above the last, and must "
        f"keep the total within the values' running total, W = {show(worths)}. "
        "So all you need to remember is a node: (unit, last bid, total so far). The nodes and "
        "the allowed steps make a directed acyclic graph, a DAG."
    )
    yield Table(
        {"from": case.node(node), "you may go to": ", ".join(case.node(e.head) for e in edges)}
        for node, edges in dag.out.items()
        if edges
    )
    yield "Walk it from the source to the sink in every way, and read off the bids:"
    paths = list(dag.paths())
    yield Table(
        {
            "path between source and sink": " → ".join(case.node(e.head) for e in path[:-1]),
            "bid": case.priced(bid_of(path)),
        }
        for path in paths
    )
    yield Finding(
        f"These are exactly the strategies that are left when all {len(all_bids(case.market))} "
        "bids on the grid are tried, each once.",
        list(map(bid_of, paths)) == list(case.strategies),
    )
    yield (
        "A small DAG saves nothing. With more units, paths that have the same last bid and "
        "total meet in one node, and the edges fall far behind the paths. With every value 1:"
    )
    markets = [Market(demand, demand, "0.05") for demand in (2, 5, 10, 20)]
    yield Table(
        {
            "units": market.demand,
            "tick": market.tick,
            "strategies": optimized.count_strategies(market, [1] * market.demand),
            "edges": union_edge_count(market, [(exact(1),) * market.demand]),
        }
        for market in markets
    )


def without_the_total(case: Instance) -> Blocks:
    market, worths = case.market, list(accumulate(case.values))
    yield Heading("Without the total in the node")
    let_in = [
        bid
        for bid in all_bids(market)
        if bid[0] * market.tick <= worths[0] and bid not in case.strategies
    ]
    yield Finding(
        "A node that knew only the last bid could test each bid against W, but not their sum. "
        f"It would let in {' and '.join(map(case.priced, let_in))}, which overbid.",
        bool(let_in),
    )
    yield Heading("Without keeping to the nodes that can be reached")
    allowed, reached = printed.edges(market, case.values), Dag(market, case.values).edges
    stray = next(edge.tail for edge in allowed if edge not in reached)
    yield Finding(
        f"The paper's wording admits nodes such as {case.node(stray)}, which no bids produce. It "
        f"gives {len(allowed)} edges, of which {len(reached)} lie on a path. The others are "
        "harmless here, but the bandit learners divide by an edge's chance, which would be 0.",
        len(allowed) > len(reached),
    )


def shortest_path(case: Instance) -> Blocks:
    market, dag = case.market, Dag(case.market, case.values)
    weights, rounds = dag.total_losses(case.books), len(case.books)
    yield (
        f"Looking back on {counted(rounds, 'round')}, which one strategy would have earned most? "
        "Utility is a sum over units, and an edge is one unit's bid. So in each round charge an "
        "edge the loss (1 − that unit's utility) / (1 + α), which lies in [0, 1], and add up the "
        "rounds. Then work backwards: a node's best way on is the least sum among its edges."
    )
    rest = {
        node: min(sum(weights[edge] for edge in path) for path in dag.paths(node))
        for node in dag.out
    }
    each_round = [dag.losses(book) for book in case.books]
    yield Table(
        {
            "edge": case.edge(edge),
            "losses": " + ".join(show(losses[edge]) for losses in each_round),
            "best way on": rest[edge.head],
            "sum": weights[edge] + rest[edge.head],
        }
        for edge in inner_edges(dag)
    )
    yield "The naive way clears every round for every strategy:"
    utility = {bid: case.total_utility(bid) for bid in case.strategies}
    expected = [
        formulas.path_loss(u, market.demand, rounds, market.alpha) for u in utility.values()
    ]
    along = [sum(weights[edge] for edge in path_of(bid)) for bid in utility]
    yield Table(
        {
            "bid": case.priced(bid),
            "utility U": utility[bid],
            f"({market.demand * rounds}−U)/(1+α)": loss,
            "weight of its path": weight,
        }
        for bid, loss, weight in zip(utility, expected, along, strict=True)
    )
    yield Finding.equal(
        "The last two columns agree, so less weight is more utility.", expected, along
    )
    best = bid_of(dag.shortest_path(weights))
    fast = optimized.best_bid(market, case.values, case.books)
    yield Finding.equal(
        f"The shortest path weighs {show(rest[SOURCE])} and bids {case.priced(best)}, for a "
        f"utility of {show(utility[best])}. No strategy in the list earns more, and the fast "
        f"code finds {show(fast.utility)} too.",
        [utility[best]],
        [max(utility.values())],
        [fast.utility],
    )


def without_looking_ahead(_: Instance) -> Blocks:
    yield Heading("Without working backwards")
    case = example(values="0.6,0.3", tick="0.2", alpha="0", rivals="0.6 0.4 0.4 0.4")
    dag = Dag(case.market, case.values)
    weights, greedy = dag.total_losses(case.books), [Edge(SOURCE, SOURCE)]
    while greedy[-1].head != SINK:
        greedy.append(min(dag.out[greedy[-1].head], key=weights.__getitem__))
    hasty, best = bid_of(tuple(greedy[1:])), bid_of(dag.shortest_path(weights))
    yield Finding(
        f"Take values {show(case.values)} and α = 0, with all rivals at 0.6 once and at 0.4 three "
        f"times. Always taking the lightest edge bids {case.priced(hasty)} and earns "
        f"{show(case.total_utility(hasty))}: the first bid uses up the room of the second. The "
        f"shortest path bids {case.priced(best)} and earns {show(case.total_utility(best))}.",
        case.total_utility(hasty) < case.total_utility(best),
    )
