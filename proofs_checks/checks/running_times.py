"""The theorems' time and space, by counting. Nothing is timed.

Lean proves that the super DAG has O(M²/ε³) edges. These checks show that the work and the memory
for each of its edges stay under one constant, as M, 1/ε and the number of contexts grow.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from paybid import optimized
from paybid.proofs_checks.engine.registry import SEED, Result, check
from paybid.proofs_checks.instances.bandit_runs import given_rates
from paybid.proofs_checks.instances.cases import Round
from paybid.proofs_checks.instances.counting import TALLY, Counted, EdgeByEdge, SharedEdgeByEdge
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, Contexts, record
from paybid.reference.cover import path_cover
from paybid.reference.dag import Dag, Edge, bid_of, super_dag
from paybid.reference.pushing import path_chance, walk
from paybid.spec import Budget, Context, Market, Options, formulas
from paybid.spec.numbers import Number

MOST_OPERATIONS, MOST_NUMBERS = 50, 12
SIZES = [(1, 4, 1), (2, 8, 2), (3, 2, 8), (10, 2, 1)]
"""M, 1/ε and the number of contexts."""
DEEP_SIZES = [(2, 30, 2), (6, 8, 3), (2, 3, 100), (30, 2, 1)]
Cost = tuple[float, float]
"""The operations of one step, and the most numbers held during it."""


def _cost(step: Callable[[], object], held_before: int, edges: int) -> Cost:
    TALLY.operations, TALLY.most_held = 0, TALLY.held
    step()
    return TALLY.operations / edges, (TALLY.most_held - held_before) / edges


def _instances(deep: bool) -> Iterator[tuple[Market, Contexts]]:
    for demand, steps, count in SIZES + DEEP_SIZES * deep:
        values = [(1 - Fraction(place, 4 * count),) * demand for place in range(count)]
        market = Market(demand, demand, Fraction(1, steps), "1/2")
        yield market, [(each, Fraction(1, count)) for each in values]


def _within_limits(costs: Sequence[Cost], deep: bool, unit: str) -> Result:
    operations, numbers = map(max, zip(*costs, strict=True))
    found = f"at most {operations:.1f} operations and {numbers:.1f} numbers held for each {unit}"
    assert 0 < operations <= MOST_OPERATIONS and numbers <= MOST_NUMBERS, found
    sizes = ", ".join(map(str, SIZES + DEEP_SIZES * deep))
    return Result(len(costs), f"arithmetic and comparisons, at (M, 1/ε, contexts) = {sizes}", found)


@check("theorem-3.1-time", "sampled")
def a_shortest_path_takes_a_few_operations_for_each_edge(deep: bool) -> Result:
    costs = []
    for market, [(values, _), *_] in _instances(deep):
        dag = Dag(market, values)
        losses, held = dag.losses(range(market.supply)), TALLY.held
        weights: dict[Edge, Number] = {edge: Counted(loss) for edge, loss in losses.items()}
        costs.append(_cost(partial(dag.shortest_path, weights), held, len(dag.edges)))
        del weights
    return _within_limits(costs, deep, "edge")


def _round_costs(
    kind: type[EdgeByEdge], algorithm: str, market: Market, contexts: Contexts, paced: bool
) -> Iterator[Cost]:
    """Two rounds. That they are the algorithm's shows in the chances that they lead to."""
    options = Options(eta="1/10", decay="none")
    if algorithm != "full":
        options = given_rates(algorithm, contexts, eta="1/10") | options
    options |= Options(budget=Budget("1/100", 1000) if paced else None, seed=SEED.get())
    fast, held = optimized.make_learner(market, algorithm, **options), TALLY.held
    learner = kind(fast.settings, contexts)
    edges = len(super_dag(market).edges) * (1 if kind is SharedEdgeByEdge else len(contexts))
    book = (market.top_bid // 2,) * (market.supply - 1) + (0,)

    def play(values: Context) -> None:
        record(fast, Round(values, learner.play(values, book), book))

    for values, _ in contexts[-1], contexts[0]:
        yield _cost(partial(play, values), held, edges)

    dag, chances = learner.chances(values)
    path, delta = walk(dag, chances, learner.random), float(fast.settings.delta)
    explored = path_cover(dag).count(bid_of(path)) / len(dag.edges) if delta else 0
    chance = formulas.mixture(float(path_chance(chances, path)), explored, delta)
    assert math.isclose(chance, *fast.probabilities(values, [bid_of(path)]), rel_tol=1e-9)


def _rounds(deep: bool, kind: type[EdgeByEdge], *algorithms: str, paced: bool = False) -> Result:
    costs = [
        cost
        for algorithm in algorithms
        for market, contexts in _instances(deep)
        for cost in _round_costs(kind, algorithm, market, contexts, paced)
    ]
    unit = "edge of the super DAG" + " and context" * (kind is EdgeByEdge)
    return _within_limits(costs, deep, unit)


@check("theorem-3.2-time", "sampled")
def a_round_of_full_information_is_linear_in_edges_and_contexts(deep: bool) -> Result:
    return _rounds(deep, EdgeByEdge, "full")


@check("theorem-3.3-time", "sampled")
def a_round_with_known_contexts_is_linear_in_edges_and_contexts(deep: bool) -> Result:
    return _rounds(deep, EdgeByEdge, KNOWN)


@check("theorem-3.4-time", "sampled")
def a_round_with_unknown_contexts_is_linear_in_edges_and_contexts(deep: bool) -> Result:
    return _rounds(deep, EdgeByEdge, PRINTED)


@check("theorem-4.1-time", "sampled")
def a_round_under_a_budget_is_linear_in_edges_and_contexts(deep: bool) -> Result:
    return _rounds(deep, EdgeByEdge, "full", KNOWN, PRINTED, paced=True)


@check("theorem-d.1-time", "sampled")
def a_round_of_algorithm_5_is_linear_in_edges_alone(deep: bool) -> Result:
    return _rounds(deep, SharedEdgeByEdge, "full")


@check("theorem-d.2-time", "sampled")
def a_round_of_algorithm_6_is_linear_in_edges_alone(deep: bool) -> Result:
    return _rounds(deep, SharedEdgeByEdge, PRINTED)
