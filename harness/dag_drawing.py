"""A DAG on a matplotlib panel, from a handful of edges to many thousands."""

from collections.abc import Mapping
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from paybid.experiments.plotting import PALETTE
from paybid.harness.lessons.blocks import show_node
from paybid.reference.dag import SINK, Dag, Edge

LIT, UNLIT_EDGE, UNLIT_NODE = PALETTE[0], "#bbbbbb", "#eeeeee"
MOST_LABELLED = 14  # Nodes in a layer. With more, they are dots.
MOST_EDGES = 5000  # With more, the picture is one blot.


def draw_dag(panel: Axes, dag: Dag, lit: Mapping[Edge, float]) -> None:
    """A column for each unit, with the dearer bids on top. `lit` colours edges, from 0 to 1."""
    # By the total before the last bid, so that the edges out of a node stay together.
    nodes = sorted(dag.out, key=lambda node: (node == SINK, node.layer, node.total - node.bid))
    layers = [list(layer) for _, layer in groupby(nodes, key=lambda node: node.layer)]
    tallest = max(map(len, layers))
    labelled = tallest <= MOST_LABELLED and len(layers) <= 6
    at = {
        node: (column, (row - (len(layer) - 1) / 2) / (1 if labelled else len(layer)))
        for column, layer in enumerate(layers)
        for row, node in enumerate(layer)
    }
    lines = {edge: (at[edge.tail], at[edge.head]) for edge in dag.edges}
    thin = min(1, 12 / len(lines) ** 0.5)
    panel.add_collection(LineCollection(list(lines.values()), colors=UNLIT_EDGE, linewidths=thin))
    widths = [4 * share**0.5 for share in lit.values()]
    panel.add_collection(LineCollection([lines[e] for e in lit], colors=LIT, linewidths=widths))
    visited = {node for edge, share in lit.items() if share > 0.999 for node in edge}
    if not labelled:
        columns, heights = zip(*at.values(), strict=True)
        panel.scatter(columns, heights, s=9 * thin, c="#777777", lw=0, zorder=3)
    for node in at if labelled else visited:
        face, ink = (LIT, "white") if node in visited else (UNLIT_NODE, "black")
        box = {"boxstyle": "round,pad=0.3", "facecolor": face, "edgecolor": "none"}
        label = show_node(dag.market, node)
        panel.text(
            *at[node], label, ha="center", va="center", color=ink, bbox=box, size=9, zorder=4
        )
    panel.autoscale_view()
    panel.margins(0.1, 0.15 if labelled else 0.03)
    panel.set_axis_off()
