"""Lemma C.1 and Theorem D.1 as identities: the reference's weight pushing, run on symbols."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeVar

import sympy
from sympy import exp

from paybid.proofs_checks.engine.proving import Identity, proved
from paybid.proofs_checks.engine.registry import counterexample
from paybid.proofs_checks.exhibits import model as printed
from paybid.proofs_checks.instances.cases import every_context
from paybid.reference.dag import SINK, SOURCE, Dag, Edge, Path, super_dag
from paybid.reference.pushing import (
    ByEdge,
    SharedCoefficients,
    WeightPushing,
    path_chance,
    path_sums,
    push,
)
from paybid.spec import Market, formulas
from paybid.spec.numbers import Number

Key = TypeVar("Key")
DAGS = "the DAGs of M ≤ {size}, ε = 1/2, values in quarters"
RATE, NEXT_RATE = sympy.symbols("eta eta_next", positive=True)


def _dags(size: int) -> Iterator[Dag]:
    for demand in range(1, size + 1):
        dags = (Dag(Market(demand, demand, "1/2"), values) for values in every_context(demand, 4))
        yield from {tuple(dag.edges): dag for dag in dags}.values()


def _symbols(name: str, keys: list[Key], **assumptions: bool) -> dict[Key, Number]:
    return dict(zip(keys, sympy.symbols(f"{name}:{len(keys)}", **assumptions), strict=True))


def _cleared(difference: Number) -> Number:
    """The numerator over a common denominator, multiplied out."""
    return sympy.expand(sympy.numer(sympy.together(difference)))


def _hedge(losses: Mapping[Key, Number], rate: Number) -> dict[Key, Number]:
    """Eq. (22)."""
    total = sum(exp(-rate * loss) for loss in losses.values())
    return {key: exp(-rate * loss) / total for key, loss in losses.items()}


def _path_losses(dag: Dag, losses: ByEdge) -> dict[Path, Number]:
    return {path: sum(losses[edge] for edge in path) for path in dag.paths()}


def _walk_is_hedge(
    dag: Dag, chances: ByEdge, distribution: Mapping[Path, Number]
) -> Iterator[Identity]:
    for path in dag.paths():
        yield Identity(
            path_chance(chances, path), distribution[path], distribution[path] * NEXT_RATE, _cleared
        )


@proved(["claim-1", "eq-21"], "up to {size} paths; any losses and any two rates", size=(4, 8))
def hedge_updates_from_its_last_distribution(size: int) -> Iterator[Identity]:
    power = formulas.rate_ratio(NEXT_RATE, RATE)
    # Any positive number may stand for the last round's normalizer, as it cancels.
    normalizer = sympy.Symbol("Z", positive=True)
    for count in range(2, size + 1):
        paths = list(range(count))
        before, latest = _symbols("L", paths, real=True), _symbols("w", paths, real=True)
        last = {path: exp(-RATE * before[path]) / normalizer for path in paths}
        tempered = [last[path] ** power * exp(-NEXT_RATE * latest[path]) for path in paths]
        totals = {path: before[path] + latest[path] for path in paths}
        expected, stale = _hedge(totals, NEXT_RATE), _hedge(totals, RATE)
        yield Identity(tempered[0] / sum(tempered), expected[0], stale[0], _cleared)


@proved(
    ["claim-2", "claim-6", "eq-8", "eq-47", "eq-51"], f"every node of {DAGS}; any factors", (3, 5)
)
def gamma_sums_over_the_paths_to_the_sink(size: int) -> Iterator[Identity]:
    for dag in _dags(size):
        factors = _symbols("f", dag.edges, positive=True)
        for node, gamma in path_sums(dag, factors).items():
            products = [math.prod(factors[edge] for edge in path) for path in dag.paths(node)]
            yield Identity(gamma, sum(products), sum(products[1:]), sympy.expand)


@proved(["eq-9", "eq-20", "eq-48"], f"{DAGS}; any positive factors", size=(2, 4))
def chances_add_up_to_one_at_each_node_and_over_the_paths(size: int) -> Iterator[Identity]:
    for dag in _dags(size):
        chances = push(dag, _symbols("f", dag.edges, positive=True))
        groups = [[chances[edge] for edge in edges] for edges in dag.out.values() if edges]
        for group in [*groups, [path_chance(chances, path) for path in dag.paths()]]:
            yield Identity(sum(group), 1, 1 - group[0], _cleared)


@proved(
    ["lemma-c.1", "algorithm-1"],
    f"every round, by induction, on {DAGS}; any losses and rates",
    (2, 3),
)
def weight_pushing_is_hedge_by_induction(size: int) -> Iterator[Identity]:
    """The invariant: φ(e) = exp(−η·L(e))·G(head)/G(tail) for some positive G, with G(sink) = 1."""
    for dag in _dags(size):
        pushing = WeightPushing(dag, RATE, exp)
        nothing = dict.fromkeys(dag.edges, sympy.Integer(0))
        yield from _pushed_like(dag, pushing, nothing)

        before, latest = _symbols("L", dag.edges, real=True), _symbols("w", dag.edges, real=True)
        levels = _symbols("G", list(dag.out), positive=True) | {SINK: 1}
        pushing.chances = {
            edge: exp(-RATE * before[edge]) * levels[edge.head] / levels[edge.tail]
            for edge in dag.edges
        }
        pushing.update(latest, NEXT_RATE)
        yield from _pushed_like(
            dag, pushing, {edge: before[edge] + latest[edge] for edge in before}
        )


def _pushed_like(dag: Dag, pushing: WeightPushing, totals: ByEdge) -> Iterator[Identity]:
    """The invariant holds, with Γ of the total losses for G, and so the walk is Hedge."""
    expected = push(dag, {edge: exp(-pushing.rate * totals[edge]) for edge in dag.edges})
    for edge in dag.edges:
        yield Identity(pushing.chances[edge], expected[edge], expected[edge] * RATE, _cleared)
    yield from _walk_is_hedge(dag, expected, _hedge(_path_losses(dag, totals), pushing.rate))


@proved("eq-18", "any value, bid, outcome and α")
def an_edge_loss_is_affine_in_the_value() -> Iterator[Identity]:
    value, price, won, alpha = sympy.symbols("v b won alpha")
    slope, intercept = formulas.loss_coefficients(price, won, alpha)
    loss = formulas.edge_loss(value, price, won, alpha)
    yield Identity(loss, slope * value + intercept, intercept - slope * value, sympy.cancel)


@proved(["eq-45", "eq-46"], "every round, by induction; any rates")
def the_recursion_keeps_the_scaled_sum() -> Iterator[Identity]:
    total, latest = sympy.symbols("X x")
    kept = formulas.scaled_sum(-RATE * total, latest, RATE, NEXT_RATE)
    yield Identity(kept, -NEXT_RATE * (total + latest), -RATE * total - NEXT_RATE * latest)


@proved(
    ["theorem-d.1", "algorithm-5", "eq-50", "claim-6"],
    f"every round, by induction, on {DAGS}; any coefficients, values and rates",
    size=(2, 3),
)
def shared_coefficients_are_hedge_by_induction(size: int) -> Iterator[Identity]:
    for dag in _dags(size):
        shared = SharedCoefficients(dag.market, RATE, exp)
        edges = list(shared.scaled)
        x_before, y_before, x, y = (_symbols(name, edges, real=True) for name in "XYxy")
        shared.scaled = {edge: (-RATE * x_before[edge], -RATE * y_before[edge]) for edge in edges}
        shared.update({edge: (x[edge], y[edge]) for edge in edges}, NEXT_RATE)

        dag.values = sympy.symbols(f"v:{dag.market.demand}", real=True)
        totals: dict[Edge, Number] = dict.fromkeys(dag.edges, 0)
        for edge in edges:
            slope, intercept = x_before[edge] + x[edge], y_before[edge] + y[edge]
            totals[edge] = slope * dag.values[edge.tail.layer] + intercept
        losses, factors = _path_losses(dag, totals), shared.factors(dag)
        for path, loss in losses.items():
            product = math.prod(factors[edge] for edge in path)
            yield Identity(product, exp(-NEXT_RATE * loss), exp(-RATE * loss), sympy.expand)
        yield from _walk_is_hedge(dag, shared.chances(dag), _hedge(losses, NEXT_RATE))


@counterexample(["eq-47", "eq-48"], "M = 1, ε = 1/2, v = 1, the first round")
def without_the_edges_into_the_sink_gamma_vanishes() -> str:
    dag = super_dag(Market(1, 1, "1/2"))
    factors = dict.fromkeys(dag.edges, 1)
    literal, expected = printed.path_sums(dag, factors)[SOURCE], path_sums(dag, factors)[SOURCE]
    assert literal == 0 < expected
    return f"Γ at the source is {literal}, by which Eq. (48) divides; it should be {expected}"
