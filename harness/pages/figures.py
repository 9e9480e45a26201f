"""The report's plots, each with a caption whose numbers come from the same run."""

import base64
import io
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from paybid.experiments import simulate
from paybid.experiments.figures import plot_budget, plot_regret
from paybid.experiments.plotting import NEUTRAL, PALETTE, colours, new_figure
from paybid.harness.lessons import estimators
from paybid.harness.lessons.blocks import show
from paybid.harness.lessons.catalog import FIGURE_1, TWO_CONTEXTS
from paybid.harness.lessons.instance import Instance, read
from paybid.harness.lessons.linear_regret import lasting_regret
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference import dag_learner, make_learner
from paybid.reference.dag import SOURCE, Dag, Node, bid_of, path_of
from paybid.reference.pushing import path_chance
from paybid.spec import Market

HORIZON = 10_000
LONG_HORIZONS = (400, 4000, 40_000, 400_000)  # The printed learner passes its bound in the last.
PUSHED_ROUNDS = 60


class Plot(NamedTuple):
    title: str
    figure: Figure
    caption: str
    statement: str

    @property
    def address(self) -> str:
        """The picture itself, as a `data:` address."""
        svg = io.BytesIO()
        self.figure.savefig(svg, format="svg", metadata={"Date": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def plots() -> Iterator[Plot]:
    for plot in (dag_paths, edge_chances, estimator_means, linear_regret, bounds, pacing):
        yield plot()


def _places(dag: Dag) -> dict[Node, tuple[int, float]]:
    last = dag.market.demand + 1
    layers = [list(dict.fromkeys(path[step].head for path in dag.paths())) for step in range(last)]
    return {
        node: (column, row - (len(layer) - 1) / 2)
        for column, layer in enumerate([[SOURCE], *layers])
        for row, node in enumerate(layer)
    }


def dag_paths() -> Plot:
    case = read(FIGURE_1)
    dag = Dag(case.market, case.values)
    paths, places = list(dag.paths()), _places(dag)
    figure, panels = new_figure(len(paths), size=(5.6, 2.5))
    for panel, path in zip(panels, paths, strict=True):
        for edge in dag.edges:
            colour, width = (PALETTE[0], 3) if edge in path else ("#bbbbbb", 1)
            panel.plot(*zip(places[edge.tail], places[edge.head], strict=True), c=colour, lw=width)
        visited = {SOURCE, *(edge.head for edge in path)}
        for node, place in places.items():
            face, ink = (PALETTE[0], "white") if node in visited else ("#eeeeee", "black")
            box = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": "none"}
            panel.text(*place, case.node(node), ha="center", va="center", color=ink, bbox=box)
        panel.set_title(f"bid {case.priced(bid_of(path))}")
        panel.margins(0.1, 0.15)
        panel.set_axis_off()
    caption = (
        f"The paper's Figure 1: values {show(case.values)} and a tick of {show(case.market.tick)}. "
        f"A node is (unit, bid, total so far). The {len(dag.edges)} edges make {len(paths)} paths, "
        "one for each bid that does not overbid."
    )
    return Plot("Strategies are paths", figure, caption, "figure-1")


def edge_chances() -> Plot:
    case = read(FIGURE_1)
    listed = make_learner(case.market, "full", eta=4)
    pushing = dag_learner.make_learner(case.market, eta=4)
    dag, pushed, hedged = Dag(case.market, case.values), [], []
    for book in islice(cycle(case.books), PUSHED_ROUNDS):
        pushed.append(pushing.pushing(case.values).chances)
        hedged.append(listed.distribution(case.values))
        for learner in (listed, pushing):
            learner.record(case.values, case.strategies[0], competing=book)

    figure, (by_edge, by_path) = new_figure(2)
    rounds, gaps = range(1, PUSHED_ROUNDS + 1), []
    forks = [edge for edge in dag.edges if len(dag.out[edge.tail]) > 1]
    for edge, colour in zip(forks, cycle(PALETTE)):
        style = "-" if edge.tail == SOURCE else "--"
        chances = [float(each[edge]) for each in pushed]
        by_edge.plot(rounds, chances, style, color=colour, label=case.edge(edge))
    for bid, colour in zip(case.strategies, cycle(PALETTE)):
        walked = [path_chance(each, path_of(bid)) for each in pushed]
        exact = [each[bid] for each in hedged]
        gaps += [abs(one - other) for one, other in zip(walked, exact, strict=True)]
        by_path.plot(rounds, list(map(float, walked)), color=colour, label=case.priced(bid))
        by_path.plot(rounds[::3], list(map(float, exact[::3])), "o", color=colour, ms=4)
    by_path.plot([], [], "o", color=NEUTRAL, ms=4, label="Hedge over the list")
    for panel, title in (by_edge, "Each edge, from its node"), (by_path, "Each path"):
        panel.set(title=title, xlabel="round", ylabel="chance", ylim=(0, 1.3), yticks=[0, 0.5, 1])
        panel.legend(fontsize="small", ncols=2, loc="upper left")
    caption = (
        f"The same graph, while the rivals bid {', '.join(map(case.priced, case.books))} in turn "
        f"and η = {show(listed.settings.eta)}/√t. On the right, a line is the product of a path's "
        "edge chances, and the dots are Hedge over the list of strategies. They differ by at most "
        f"{float(max(gaps)):.0e}, the rounding of fifty-digit arithmetic."
    )
    return Plot("Weight pushing is Hedge", figure, caption, "lemma-c.1")


def _bars(panel: Axes, case: Instance, series: dict[str, Sequence[float]], colour: str) -> None:
    """The first series is the truth, and the others are estimates, from pale to dark."""
    width = 0.8 / len(series)
    for place, (label, heights) in enumerate(series.items()):
        at = np.arange(len(heights)) + (place - (len(series) - 1) / 2) * width
        face = (colour, place / (len(series) - 1)) if place else NEUTRAL
        panel.bar(at, list(map(float, heights)), width, color=face, label=label)
    panel.set_xticks(range(len(case.strategies)), list(map(case.priced, case.strategies)))
    panel.set(xlabel="bid", ylim=(0, 1))
    panel.legend(fontsize="small", ncols=2, loc="upper left")


def estimator_means() -> Plot:
    case, (figure, panels) = read(TWO_CONTEXTS), new_figure(3, columns=3, size=(3.73, 3.6))
    titles = {
        KNOWN: "Known contexts, Eq. (11)",
        PRINTED: "Unknown, as printed: Eq. (14)",
        REPAIRED: "Unknown, repaired",
    }
    for panel, (algorithm, colour) in zip(panels, colours(titles).items(), strict=True):
        edges = estimators.moments(case, estimators.fresh(case, algorithm)).values()
        means = {"mean estimate": [edge.mean for edge in edges]}
        if algorithm == REPAIRED:
            means = {
                f"mean, round {t}": list(estimators.repaired_means(case, t).values())
                for t in (1, 2, 8)
            }
        truth = "true gain" if algorithm == PRINTED else "true loss"
        _bars(panel, case, {truth: [edge.weight for edge in edges], **means}, colour)
        panel.set_title(titles[algorithm])
    caption = (
        f"One unit, worth {' or '.join(map(show, case.contexts))} with equal chance, and a rival "
        f"at {case.priced(case.books[0])}. The bars are exact means over all outcomes, for the "
        f"value {show(case.values)}. The printed estimate shrinks the gain of each bid that the "
        "low value cannot afford, so the wrong bid looks best. The repair's bias dies out."
    )
    return Plot("Each estimate against the truth", figure, caption, "lemma-c.3")


def linear_regret() -> Plot:
    case, names = read(TWO_CONTEXTS), [PRINTED, REPAIRED]
    runs = [simulate(case.scenario(horizon), names, seeds=1) for horizon in LONG_HORIZONS]
    figure, (total, per_round) = new_figure(2)
    for name, colour in colours(names).items():
        regrets = np.array([run.summary(name).regret for run in runs])
        total.loglog(LONG_HORIZONS, regrets, "o-", color=colour, label=name)
        per_round.semilogx(LONG_HORIZONS, regrets / LONG_HORIZONS, "o-", color=colour, label=name)
        label = "the bound that Theorem 3.4 claims" if name == PRINTED else "the repair's bound"
        limits = np.array([run.summary(name).bound for run in runs])
        total.loglog(LONG_HORIZONS, limits, ":" if name == PRINTED else "--", c=colour, label=label)
    lasting, _ = lasting_regret(case)
    per_round.axhline(lasting, color=NEUTRAL, linestyle="--", label="always the wrong bid")
    total.set(title="Regret", xlabel="horizon T")
    per_round.set(title="Regret per round", xlabel="horizon T", ylim=(0, lasting * 1.1))
    total.legend(fontsize="small")
    per_round.legend(fontsize="small", loc="lower left")
    printed, repaired = map(runs[-1].summary, names)
    caption = (
        "The same instance. Each dot is one random run, with rates tuned to its horizon. After "
        f"{LONG_HORIZONS[-1]:,} rounds the printed learner's regret is {printed.regret:,.0f}, "
        f"where its proof allows {printed.bound:,.0f}. The repair's is {repaired.regret:,.0f}."
    )
    return Plot("Theorem 3.4 fails, and the repair does not", figure, caption, "theorem-3.4")


def bounds() -> Plot:
    run = simulate("steady", ["full", KNOWN, REPAIRED], horizon=HORIZON, market=Market(1, 2, 0.2))
    ends = (
        f"{s.learner} {s.regret:,.0f} against {s.bound:,.0f}" for s in map(run.summary, run.runs)
    )
    caption = (
        "Rivals bid at random. The learner full sees their bids. The other two see only what they "
        "won: bandit-known is told the chances of the contexts, and bandit-unknown is the repair. "
        "A line is the mean over the seeds, and its band spans them. The "
        f"bounds are for the worst rivals, and are loose here. At the end: {'; '.join(ends)}."
    )
    return Plot("Regret against the bounds", plot_regret(run), caption, "theorem-3.2-constants")


def pacing() -> Plot:
    run = simulate("steady-budget", ["full", REPAIRED], horizon=HORIZON)
    most = max(run.summary(name).max_spend for name in run.runs)
    caption = (
        "λ rises while a learner spends above the even pace, and makes high bids look worse. That "
        "paces the learner full. In a market this large, bandit-unknown is still exploring: its λ "
        "sits at the cap of 1/ρ, and only the stop keeps its budget. The most that any "
        f"run spent is {show(most)} of {show(run.scenario.total_budget)}."
    )
    return Plot("Spend and λ", plot_budget(run), caption, "algorithm-2")
