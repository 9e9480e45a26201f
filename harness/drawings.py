"""Charts of one instance, each on a matplotlib panel that the caller owns."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from paybid.experiments.plotting import NEUTRAL, PALETTE
from paybid.harness.lessons.instance import Instance
from paybid.reference.dag import SOURCE, Dag, Edge
from paybid.spec import Bid
from paybid.spec.numbers import Number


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
