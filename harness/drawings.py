"""Drawings of one instance, each on a matplotlib panel that the caller owns."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle, groupby

import numpy as np
from matplotlib.axes import Axes

from paybid.experiments.plotting import NEUTRAL, PALETTE
from paybid.harness.lessons.instance import Instance
from paybid.reference.dag import SOURCE, Dag, Edge, Node
from paybid.spec import Bid
from paybid.spec.numbers import Number

LIT, UNLIT_EDGE, UNLIT_NODE = PALETTE[0], "#bbbbbb", "#eeeeee"


def places(dag: Dag) -> dict[Node, tuple[int, float]]:
    """A column for each layer, with the highest bid on top."""
    layers = [list(nodes) for _, nodes in groupby(dag.out, key=lambda node: node.layer)]
    return {
        node: (column, row - (len(layer) - 1) / 2)
        for column, layer in enumerate(layers)
        for row, node in enumerate(layer)
    }


def draw_dag(panel: Axes, case: Instance, lit: Collection[Edge] = ()) -> None:
    """The DAG of the instance's first context, with the edges `lit` in colour."""
    dag = Dag(case.market, case.values)
    at = places(dag)
    for edge in dag.edges:
        colour, width = (LIT, 3) if edge in lit else (UNLIT_EDGE, 1)
        panel.plot(*zip(at[edge.tail], at[edge.head], strict=True), c=colour, lw=width)
    visited = {node for edge in lit for node in edge}
    for node, place in at.items():
        face, ink = (LIT, "white") if node in visited else (UNLIT_NODE, "black")
        box = {"boxstyle": "round,pad=0.3", "facecolor": face, "edgecolor": "none"}
        panel.text(*place, case.node(node), ha="center", va="center", color=ink, bbox=box, size=9)
    panel.margins(0.1, 0.15)
    panel.set_axis_off()


def draw_edge_chances(panel: Axes, case: Instance, pushed: Sequence[Mapping[Edge, Number]]) -> None:
    """Round by round, the chance of each edge whose node has a choice."""
    dag = Dag(case.market, case.values)
    forks = [edge for edge in dag.edges if len(dag.out[edge.tail]) > 1]
    for edge, colour in zip(forks, cycle(PALETTE)):
        style = "-" if edge.tail == SOURCE else "--"
        chances = [float(each[edge]) for each in pushed]
        panel.plot(range(1, len(pushed) + 1), chances, style, color=colour, label=case.edge(edge))
    panel.set(xlabel="round", ylabel="chance of the edge, from its node", ylim=(0, 1))


def draw_path_chances(
    panel: Axes,
    case: Instance,
    pushed: Sequence[Mapping[Bid, Number]],
    listed: Sequence[Mapping[Bid, Number]],
) -> None:
    """Round by round, each bid's chance: a line for weight pushing, and dots for naive Hedge."""
    rounds = range(1, len(pushed) + 1)
    for bid, colour in zip(case.strategies, cycle(PALETTE)):
        label = f"bid {case.priced(bid)}"
        panel.plot(rounds, [float(each[bid]) for each in pushed], color=colour, label=label)
        panel.plot(rounds[::3], [float(each[bid]) for each in listed[::3]], "o", c=colour, ms=4)
    panel.plot([], [], "o", color=NEUTRAL, ms=4, label="Hedge over the list")
    panel.set(xlabel="round", ylabel="chance of the bid", ylim=(0, 1))


def draw_estimates(
    panel: Axes, case: Instance, series: Mapping[str, Sequence[Number]], colour: str
) -> None:
    """Bars for each strategy. The first series is the truth; estimates go from pale to dark."""
    width = 0.8 / len(series)
    for place, (label, heights) in enumerate(series.items()):
        at = np.arange(len(heights)) + (place - (len(series) - 1) / 2) * width
        face = (colour, place / (len(series) - 1)) if place else NEUTRAL
        panel.bar(at, list(map(float, heights)), width, color=face, label=label)
    panel.set_xticks(range(len(case.strategies)), list(map(case.priced, case.strategies)))
    panel.set(xlabel="bid", ylim=(0, 1))
