"""A picture of each lesson's instance, for `paybid explain ID --plot FILE`.

A DAG that is too large to read is drawn unit by unit instead, from the fast code.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from paybid import optimized
from paybid.experiments import Simulation, figures, simulate
from paybid.experiments.plotting import NEUTRAL, PALETTE, new_figure
from paybid.harness.dag_drawing import LIT, MOST_EDGES, draw_dag
from paybid.harness.drawings import NAMES, draw_estimates
from paybid.harness.lessons import hedge, regret
from paybid.harness.lessons.blocks import show
from paybid.harness.lessons.instance import Instance
from paybid.optimized.cover import union_edge_count
from paybid.optimized.pair_learners import PairLearner
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference.dag import Dag, Edge, bid_of
from paybid.reference.pushing import edge_marginals, push
from paybid.spec import TooLarge
from paybid.spec.display import counted

MOST_SUMMED = 150  # Strategies. An exact mean visits each pair of a strategy and an edge.
MOST_LAYERS = 7  # Units of a DAG. With more, the labels of a path would overlap.
MOST_PRICED = 20  # Bars of an order book. With more, their prices would overlap.
GREY = "#aaaaaa"

Lighting = Callable[[Instance, Dag], tuple[Mapping[Edge, float], str]]
"""Which edges to colour, and what the colour means."""
Overlay = Callable[[Axes, Instance], None]
"""The same, drawn on a panel of units and prices."""


def order_book(case: Instance) -> Figure:
    figure, [panel] = new_figure(size=(max(7, min(case.market.demand, 12)), 4))
    book = sorted([*((ticks, 1) for ticks in case.bid), *((ticks, 0) for ticks in case.books[0])])
    for ours, label, colour in (1, "your bid", LIT), (0, "rivals", GREY):
        places = [place for place, (_, owner) in enumerate(book[::-1], start=1) if owner == ours]
        prices = [float(book[-place][0] * case.market.tick) for place in places]
        # A bar starts below 0, so that a bid of 0 shows whose it is.
        bars = panel.bar(places, np.add(prices, 0.02), bottom=-0.02, color=colour, label=label)
        if len(book) <= MOST_PRICED:
            panel.bar_label(bars, list(map(show, prices)))
    panel.axvline(case.market.supply + 0.5, color=NEUTRAL, ls="--", label="bids to its left win")
    panel.set(title="The order book", xlabel="rank", ylabel="price", xlim=(0.4, len(book) + 0.6))
    panel.xaxis.set_major_locator(MaxNLocator(MOST_PRICED + 1, integer=True))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def graphs(lighting: Lighting, overlay: Overlay, case: Instance) -> Figure:
    """A panel for each context."""
    market, size = case.market, (4 + 1.2 * min(case.market.demand, MOST_LAYERS), 5)
    figure, panels = new_figure(len(case.contexts), columns=1, size=size)
    for panel, values in zip(panels, case.contexts, strict=True):
        edges = union_edge_count(market, [values])
        paths = optimized.count_strategies(market, values)
        many = counted(paths, "path") if paths < 10**12 else f"{paths:.2e} paths"
        title = f"The DAG has {edges:,} edges and {many}"
        if edges > MOST_EDGES or market.demand > MOST_LAYERS:
            overlay(panel, replace(case, contexts=[values]))
            _draw_units(panel, replace(case, contexts=[values]))
            panel.set_title(f"{title},\nso it is drawn unit by unit", size="medium")
            continue
        dag = Dag(market, values)
        lit, meaning = lighting(case, dag)
        draw_dag(panel, dag, lit)
        lines = (
            f"Values {show(values)}. {title}.",
            f"A node is (unit, bid, total so far). {meaning}",
        )
        panel.set_title("\n".join(fill(line, int(12 * size[0])) for line in lines), size="medium")
    return figure


def _units(case: Instance) -> range:
    return range(1, case.market.demand + 1)


def _prices(case: Instance, ticks: Sequence[int]) -> list[float]:
    return [float(each * case.market.tick) for each in ticks]


def _draw_units(panel: Axes, case: Instance) -> None:
    """Each unit's value, and the highest bid that a strategy makes on it."""
    units, worths = _units(case), accumulate(case.values)
    tops = [worth // (unit * case.market.tick) for unit, worth in zip(units, worths, strict=True)]
    steps, label = np.arange(len(units) + 1) + 0.5, "the highest safe bid"
    panel.stairs(_prices(case, tops), steps, baseline=None, color=GREY, lw=2, label=label)
    panel.plot(units, list(map(float, case.values)), "k_", ms=12, mew=2, label="the unit's value")
    panel.set(xlabel="unit", ylabel="price", xlim=(0.5, len(units) + 0.5), ylim=(-0.03, 1.03))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, frameon=False)


def _unlit(case: Instance, dag: Dag) -> tuple[Mapping[Edge, float], str]:
    return {}, "Each path is a strategy."


def _shortest(case: Instance, dag: Dag) -> tuple[Mapping[Edge, float], str]:
    path = dag.shortest_path(dag.total_losses(case.books))
    return dict.fromkeys(path, 1.0), f"The shortest path bids {case.priced(bid_of(path))}."


def _best_bid(panel: Axes, case: Instance) -> None:
    bid = optimized.best_bid(case.market, case.values, case.books).bid
    panel.plot(_units(case), _prices(case, bid), "o-", color=LIT, label="the best bid")


def _hedged(case: Instance, dag: Dag) -> tuple[Mapping[Edge, float], str]:
    marginals = edge_marginals(dag, push(dag, hedge.edge_factors(case, dag)))
    lit = {edge: float(chance) for edge, chance in marginals.items()}
    return lit, f"Likelier edges are wider (η = {show(case.rate)})."


def _hedges_chances(panel: Axes, case: Instance) -> None:
    learner = hedge.fast_learner(case)
    assert isinstance(learner, PairLearner)
    chances = learner.marginals(case.values).T
    units, ticks = (np.arange(count + 1) - 0.5 for count in chances.shape[::-1])
    shading = panel.pcolormesh(
        units + 1,
        ticks * float(case.market.tick),
        np.ma.masked_equal(chances, 0),
        cmap="Blues",
        norm=PowerNorm(0.5, vmin=0),
    )
    label = f"Hedge's chance of the bid on the unit, at η = {show(case.rate)}"
    panel.figure.colorbar(shading, label=label)


def thresholds(case: Instance) -> Figure:
    figure, [panel] = new_figure(size=(5 + min(case.market.demand, 20) / 4, 5))
    [needed] = optimized.thresholds(case.market, case.books)
    _best_bid(panel, case)
    label = "the least bid that wins the unit"
    panel.plot(_units(case), _prices(case, needed), "x", color=PALETTE[3], ms=10, label=label)
    _draw_units(panel, case)
    panel.set_title("Each unit has a threshold of its own")
    return figure


def estimates(algorithm: str, case: Instance) -> Figure:
    count = sum(optimized.count_strategies(case.market, values) for values in case.contexts)
    if count > MOST_SUMMED:
        raise TooLarge(
            f"there are {count:,} strategies, and exact means are drawn for at most {MOST_SUMMED}: "
            "take a larger --tick, or fewer or lower --values"
        )
    figure, [panel] = new_figure(size=(6.5, 5))
    draw_estimates(panel, case, algorithm, rounds=(1, 3))
    panel.set_title(f"Estimates under the values {show(case.values)}: {NAMES[algorithm]}")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def least_regret(case: Instance) -> Figure:
    (rivals, even), horizons = regret.coin(case), np.geomspace(10, 1000, 7).astype(int).tolist()
    least = [rivals.least_regret(*regret.tilted(even, rounds), rounds) for rounds in horizons]
    figure, [panel] = new_figure(size=(6, 4.5))
    panel.plot(horizons, least, "o", color=LIT, label="the best algorithm that there is")
    rounds = np.arange(horizons[-1] + 1)
    root = least[-1] * np.sqrt(rounds / horizons[-1])
    panel.plot(rounds, root, "--", color=NEUTRAL, label="a multiple of √T")
    panel.set(title="Against a slightly tilted coin", xlabel="rounds T", ylabel="expected regret")
    panel.legend()
    return figure


def learning(
    plot: Callable[[Simulation], Figure], learners: list[str], horizon: int, case: Instance
) -> Figure:
    """Each round draws one of the contexts, and one of the rivals' lists of bids."""
    named = [f"{name}:eta={show(case.eta)}" if case.eta else name for name in learners]
    figure = plot(simulate(case.scenario(horizon), named, seeds=2))
    for key, name in zip(figure.legends[0].get_texts(), learners, strict=True):
        key.set_text(NAMES[name])
    return figure


PICTURES: dict[str, Callable[[Instance], Figure]] = {
    "example-1": order_book,
    "definition-1": partial(graphs, _unlit, lambda *_: None),
    "eq-3": thresholds,
    "figure-1": partial(graphs, _unlit, lambda *_: None),
    "theorem-3.1": partial(graphs, _shortest, _best_bid),
    "lemma-c.1": partial(graphs, _hedged, _hedges_chances),
    "theorem-d.1": partial(graphs, _hedged, _hedges_chances),
    "theorem-3.2-constants": partial(learning, figures.plot_regret, ["full"], 2000),
    "theorem-3.5-any-grid": least_regret,
    "cross-learning": order_book,
    "lemma-c.2": partial(estimates, KNOWN),
    "lemma-c.3": partial(estimates, PRINTED),
    "theorem-3.4": partial(learning, figures.plot_regret, [PRINTED, REPAIRED], 5000),
    "repair-1": partial(estimates, REPAIRED),
    "algorithm-2": partial(learning, figures.plot_budget, ["full"], 2000),
    "theorem-4.1-constants": partial(learning, figures.plot_simulation, ["full"], 2000),
}
