"""The identities behind Lemma C.1 and Theorem D.1, on the formulas that the reference runs."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TypeVar

import sympy
from sympy import exp

from paybid.proofs_checks.engine.proving import Identity, by_sympy
from paybid.proofs_checks.engine.registry import counterexample
from paybid.proofs_checks.exhibits import model as printed
from paybid.proofs_checks.instances.cases import every_context
from paybid.reference.dag import SOURCE, Dag, super_dag
from paybid.reference.pushing import (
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


@by_sympy(
    "up to {size} paths; any losses and any two rates", whole="claim-1", step="eq-21", size=(4, 8)
)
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


@by_sympy(
    f"{DAGS}; any positive factors",
    whole="eq-9",
    step=["eq-8", "eq-20", "eq-47", "eq-48"],
    size=(2, 4),
)
def chances_add_up_to_one_at_each_node_and_over_the_paths(size: int) -> Iterator[Identity]:
    for dag in _dags(size):
        chances = push(dag, _symbols("f", dag.edges, positive=True))
        groups = [[chances[edge] for edge in edges] for edges in dag.out.values() if edges]
        for group in [*groups, [path_chance(chances, path) for path in dag.paths()]]:
            yield Identity(sum(group), 1, 1 - group[0], _cleared)


@by_sympy("any value, bid, outcome and α", whole="eq-18")
def an_edge_loss_is_affine_in_the_value() -> Iterator[Identity]:
    value, price, won, alpha = sympy.symbols("v b won alpha")
    slope, intercept = formulas.loss_coefficients(price, won, alpha)
    loss = formulas.edge_loss(value, price, won, alpha)
    yield Identity(loss, slope * value + intercept, intercept - slope * value, sympy.cancel)


@by_sympy("every round, by induction; any rates", whole=["eq-45", "eq-46"])
def the_recursion_keeps_the_scaled_sum() -> Iterator[Identity]:
    total, latest = sympy.symbols("X x")
    kept = formulas.scaled_sum(-RATE * total, latest, RATE, NEXT_RATE)
    yield Identity(kept, -NEXT_RATE * (total + latest), -RATE * total - NEXT_RATE * latest)


@by_sympy("M, T ≤ {size}; any values, bids, outcomes, α and rates", whole="eq-50", size=(3, 6))
def the_shared_coefficients_give_hedges_exponent(size: int) -> Iterator[Identity]:
    alpha, rates = sympy.Symbol("alpha"), sympy.symbols(f"eta:{size + 1}", positive=True)
    for rounds in range(1, size + 1):
        exponent = loss = 0
        for unit in range(size):
            value, price, *outcomes = sympy.symbols(f"v{unit} b{unit} won{unit}_:{rounds}")
            x = y = 0
            for won, step in zip(outcomes, pairwise(rates), strict=False):
                slope, intercept = formulas.loss_coefficients(price, won, alpha)
                x, y = (
                    formulas.scaled_sum(x, slope, *step),
                    formulas.scaled_sum(y, intercept, *step),
                )
                loss += formulas.edge_loss(value, price, won, alpha)
            exponent += x * value + y
            yield Identity(exponent, -rates[rounds] * loss, -rates[0] * loss, sympy.expand)


@counterexample(["eq-47", "eq-48"], "M = 1, ε = 1/2, v = 1, the first round")
def without_the_edges_into_the_sink_gamma_vanishes() -> str:
    dag = super_dag(Market(1, 1, "1/2"))
    factors = dict.fromkeys(dag.edges, 1)
    literal, expected = printed.path_sums(dag, factors)[SOURCE], path_sums(dag, factors)[SOURCE]
    assert literal == 0 < expected
    return f"Γ at the source is {literal}, by which Eq. (48) divides; it should be {expected}"
