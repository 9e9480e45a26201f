"""A picture of each lesson's instance, for `paybid explain ID --plot FILE`."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from paybid import optimized
from paybid.experiments import figures, simulate
from paybid.experiments.plotting import NEUTRAL, PALETTE, new_figure
from paybid.harness.dag_drawing import MOST_EDGES, draw_dag
from paybid.harness.lessons import estimators, regret
from paybid.harness.lessons.blocks import show
from paybid.harness.lessons.instance import Instance
from paybid.optimized.cover import union_edge_count
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference.dag import Dag, Edge, bid_of
from paybid.reference.precision import mp, real
from paybid.reference.pushing import edge_marginals, push
from paybid.spec import TooLarge
from paybid.spec.display import counted

MOST_SUMMED = 150  # Strategies. An exact mean visits each pair of a strategy and an edge.
Lighting = Callable[[Instance, Dag], tuple[Mapping[Edge, float], str]]
"""Which edges to colour, and what the colour means."""


def order_book(case: Instance) -> Figure:
    market, (figure, [panel]) = case.market, new_figure(size=(7, 4))
    bid = case.bid or optimized.best_bid(market, case.values, case.books).bid
    book = sorted([*((ticks, 1) for ticks in bid), *((ticks, 0) for ticks in case.books[0])])[::-1]
    for ours, label, colour in (
        (1, "your bid" if case.bid else "your best bid", PALETTE[0]),
        (0, "rivals", "#aaaaaa"),
    ):
        places = [place for place, (_, owner) in enumerate(book, start=1) if owner == ours]
        prices = [float(book[place - 1][0] * market.tick) for place in places]
        panel.bar_label(panel.bar(places, prices, color=colour, label=label), fmt="%g")
    panel.axvline(market.supply + 0.5, color=NEUTRAL, ls="--", label="bids to its left win")
    panel.set(title="The order book", xlabel="rank", ylabel="price", xticks=range(1, len(book) + 1))
    panel.legend()
    return figure


def graphs(lighting: Lighting, case: Instance) -> Figure:
    if (edges := union_edge_count(case.market, case.contexts)) > MOST_EDGES:
        raise TooLarge(
            f"this DAG has {edges:,} edges, and at most {MOST_EDGES:,} are drawn: "
            "take a larger --tick"
        )
    size = 4 + 1.2 * case.market.demand, 5.5
    figure, panels = new_figure(len(case.contexts), columns=1, size=size)
    for panel, values in zip(panels, case.contexts, strict=True):
        dag = Dag(case.market, values)
        lit, meaning = lighting(case, dag)
        draw_dag(panel, dag, lit)
        paths = counted(optimized.count_strategies(case.market, values), "path")
        sizes = f"Values {show(values)}: {len(dag.edges):,} edges, {paths}"
        panel.set_title(f"{sizes}\nA node is (unit, bid, total so far). {meaning}", size="medium")
    return figure


def _unlit(case: Instance, dag: Dag) -> tuple[Mapping[Edge, float], str]:
    return {}, "Each path is a strategy."


def _shortest(case: Instance, dag: Dag) -> tuple[Mapping[Edge, float], str]:
    path = dag.shortest_path(dag.total_losses(case.books))
    return dict.fromkeys(path, 1.0), f"The shortest path bids {case.priced(bid_of(path))}."


def _hedged(case: Instance, dag: Dag) -> tuple[Mapping[Edge, float], str]:
    rate, losses = case.rate, dag.total_losses(case.books)
    chances = push(dag, {edge: mp.exp(-rate * real(loss)) for edge, loss in losses.items()})
    lit = {edge: float(chance) for edge, chance in edge_marginals(dag, chances).items()}
    return lit, f"Hedge's likelier edges are wider, at η = {show(rate)}."


def estimates(algorithm: str, case: Instance) -> Figure:
    count = sum(optimized.count_strategies(case.market, values) for values in case.contexts)
    if count > MOST_SUMMED:
        raise TooLarge(
            f"there are {count:,} strategies, and means are drawn for at most {MOST_SUMMED}"
        )
    edges = estimators.moments(case, estimators.fresh(case, algorithm))
    means = {"mean estimate": [edge.mean for edge in edges.values()]}
    if algorithm == REPAIRED:
        means = {f"in round {t}": list(estimators.repaired_means(case, t).values()) for t in (1, 3)}
    figure, [panel] = new_figure(size=(5.5, 5))
    panel.axline((0, 0), slope=1, color=NEUTRAL, ls="--", label="unbiased")
    for (label, column), colour in zip(means.items(), PALETTE, strict=False):
        truths = [float(edge.weight) for edge in edges.values()]
        panel.plot(truths, list(map(float, column)), "o", color=colour, alpha=0.7, label=label)
    weight = "gain" if algorithm == PRINTED else "loss"
    panel.set(title=f"Each edge under the values {show(case.values)}", xlim=(0, 1), ylim=(0, 1))
    panel.set(xlabel=f"true {weight}", ylabel=f"mean of the estimated {weight}")
    panel.legend()
    return figure


def least_regret(case: Instance) -> Figure:
    (rivals, even), horizons = regret.coin(case), np.geomspace(10, 1000, 7).astype(int).tolist()
    least = [rivals.least_regret(*regret.tilted(even, rounds), rounds) for rounds in horizons]
    figure, [panel] = new_figure(size=(6, 4.5))
    panel.loglog(horizons, least, "o-", color=PALETTE[0], label="the best algorithm that there is")
    panel.loglog(horizons, least[0] * np.sqrt(np.divide(horizons, 10)), "--", c=NEUTRAL, label="√T")
    panel.set(title="Against a slightly tilted coin", xlabel="rounds T", ylabel="expected regret")
    panel.legend()
    return figure


def learning(learners: list[str], horizon: int, case: Instance) -> Figure:
    """Each round draws one of the contexts, and one of the rivals' lists of bids."""
    named = [f"{name}:eta={show(case.eta)}" if case.eta else name for name in learners]
    return figures.plot_simulation(simulate(case.scenario(horizon), named, seeds=2))


PICTURES: dict[str, Callable[[Instance], Figure]] = {
    "example-1": order_book,
    "definition-1": partial(graphs, _unlit),
    "eq-3": order_book,
    "figure-1": partial(graphs, _unlit),
    "theorem-3.1": partial(graphs, _shortest),
    "lemma-c.1": partial(graphs, _hedged),
    "theorem-d.1": partial(graphs, _hedged),
    "theorem-3.2-constants": partial(learning, ["full"], 2000),
    "theorem-3.5-any-grid": least_regret,
    "cross-learning": order_book,
    "lemma-c.2": partial(estimates, KNOWN),
    "lemma-c.3": partial(estimates, PRINTED),
    "theorem-3.4": partial(learning, [PRINTED, REPAIRED], 5000),
    "repair-1": partial(estimates, REPAIRED),
    "algorithm-2": partial(learning, ["full"], 2000),
    "theorem-4.1-constants": partial(learning, ["full"], 2000),
}
