"""Charts of one instance, each on a matplotlib panel that the caller owns."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from paybid.experiments.plotting import NEUTRAL, PALETTE, colours
from paybid.harness.lessons import estimators
from paybid.harness.lessons.instance import Instance
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference.dag import SOURCE, Dag, Edge
from paybid.spec import Bid
from paybid.spec.numbers import Number

NAMES = {
    "full": "full information",
    KNOWN: "known contexts",
    PRINTED: "as printed",
    REPAIRED: "the repair",
}
MOST_BARRED = 11  # Bids. With more, or with several units, each edge is a dot.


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


def draw_estimates(panel: Axes, case: Instance, algorithm: str, rounds: Sequence[int]) -> None:
    """Each edge's exact mean estimate beside the truth. The repair has one for each of `rounds`."""
    edges = estimators.moments(case, estimators.fresh(case, algorithm)).values()
    means = {"mean estimate": [edge.mean for edge in edges]}
    if algorithm == REPAIRED:
        means = {
            f"mean in round {t}": list(estimators.repaired_means(case, t).values()) for t in rounds
        }
    weight, colour = "gain" if algorithm == PRINTED else "loss", colours([algorithm])[algorithm]
    shades = [(colour, (place + 1) / len(means)) for place in range(len(means))]
    truths = [float(edge.weight) for edge in edges]
    if case.market.demand > 1 or len(edges) > MOST_BARRED:
        panel.axline((0, 0), slope=1, color=NEUTRAL, ls="--", label="unbiased")
        for (label, column), shade in zip(means.items(), shades, strict=True):
            panel.plot(truths, list(map(float, column)), "o", color=shade, label=label)
        panel.set(xlabel=f"true {weight} of an edge", ylabel="mean estimate")
        return
    series, width = {f"true {weight}": truths} | means, 0.8 / (len(means) + 1)
    for place, (label, face) in enumerate(zip(series, [NEUTRAL, *shades], strict=True)):
        at = np.arange(len(edges)) + (place - len(means) / 2) * width
        panel.bar(at, list(map(float, series[label])), width, color=face, label=label)
    panel.set_xticks(range(len(edges)), list(map(case.priced, case.strategies)))
    panel.set(xlabel="bid", ylabel=f"{weight} of the bid", ylim=(0, 1))
