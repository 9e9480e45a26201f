"""The report's plots, each with a caption whose numbers come from the same run.

Each panel is a figure of its own, so that the page can stack them on a narrow screen.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from paybid.experiments import Simulation, figures, simulate
from paybid.experiments.plotting import NEUTRAL, colours, new_figure
from paybid.harness import drawings
from paybid.harness.dag_drawing import draw_dag
from paybid.harness.drawings import NAMES
from paybid.harness.lessons import linear_regret as lesson
from paybid.harness.lessons.blocks import show
from paybid.harness.lessons.catalog import FIGURE_1, TWO_CONTEXTS
from paybid.harness.lessons.instance import read
from paybid.harness.pages import svg
from paybid.proofs_checks.checks.bandits.linear_regret import least_regret
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference import dag_learner, make_learner
from paybid.reference.dag import Dag, count_edges, path_of
from paybid.reference.pushing import path_chance
from paybid.spec import ALGORITHMS, Market
from paybid.spec.bounds import HedgeBounds
from paybid.spec.display import counted
from paybid.spec.sizes import Sizes

HORIZON, SEEDS = 5000, 3
BOUNDED_HORIZONS = [round(10 ** (power / 2)) for power in range(6, 19)]
PUSHED_ROUNDS = 60


class Plot(NamedTuple):
    id: str
    title: str
    panels: Sequence[Markup]
    caption: str
    statement: str
    """Its row of the ledger links to the plot."""


def plots() -> Iterator[Plot]:
    for plot in (dag_paths, edge_chances, estimator_means, linear_regret, bounds, pacing):
        yield plot()


def _panel(title: str, size: tuple[float, float] = (4.3, 3.3)) -> Axes:
    """At this size, in inches, its letters are 11 pixels high on a phone."""
    _, [panel] = new_figure(size=size)
    panel.set_title(title)
    return panel


def _drawn(panel: Axes, name: str) -> Markup:
    """Its legend goes in room of its own below it, so that neighbours keep axes of one height."""
    figure, labels = panel.get_figure(root=True), panel.get_legend_handles_labels()[1]
    assert figure
    if labels:
        columns = 2 if max(map(len, labels)) < 24 else 1
        legend = figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
        figure.set_figheight(
            figure.get_figheight() + legend.get_window_extent().height / figure.dpi
        )
    return svg.inline(figure, name, panel.get_title())


def _plot(name: str, title: str, panels: Sequence[Axes], caption: str, statement: str) -> Plot:
    drawn = [_drawn(panel, f"{name}-{place}") for place, panel in enumerate(panels)]
    return Plot(f"plot-{name}", title, drawn, caption, statement)


def dag_paths() -> Plot:
    case, panels = read(FIGURE_1), []
    for bid in case.strategies:
        panels.append(_panel(f"The bid {case.priced(bid)}", size=(4.3, 1.9)))
        draw_dag(panels[-1], Dag(case.market, case.values), dict.fromkeys(path_of(bid), 1.0))
    caption = (
        f"The paper's Figure 1: values {show(case.values)} and a tick of {show(case.market.tick)}. "
        f"A node is (unit, bid, total so far). There are {len(panels)} paths, one for each bid "
        "that does not overbid (Theorem 3.1)."
    )
    return _plot("paths", "Strategies are paths", panels, caption, "theorem-3.1")


def edge_chances() -> Plot:
    case = read(FIGURE_1)
    listed = make_learner(case.market, "full", eta=4)
    pushing = dag_learner.make_learner(case.market, eta=4)
    pushed, hedged = [], []
    for book in islice(cycle(case.books), PUSHED_ROUNDS):
        pushed.append(pushing.pushing(case.values).chances)
        hedged.append(listed.distribution(case.values))
        for learner in (listed, pushing):
            learner.record(case.values, case.strategies[0], competing=book)
    walked = [{bid: path_chance(each, path_of(bid)) for bid in case.strategies} for each in pushed]
    rounds = zip(walked, hedged, strict=True)
    gap = max(abs(one[bid] - other[bid]) for one, other in rounds for bid in one)

    by_edge, by_path = _panel("Each edge"), _panel("Each path")
    drawings.draw_edge_chances(by_edge, case, pushed)
    drawings.draw_path_chances(by_path, case, walked, hedged)
    caption = (
        f"The graph of Figure 1, while the rivals bid {', '.join(map(case.priced, case.books))} "
        f"in turn and η = {show(listed.settings.eta)}/√t. A path's line is the product of its "
        "edges' chances, and its dots are Hedge over the list of strategies (Lemma C.1). They "
        f"differ by at most {float(gap):.0e}, the rounding of fifty-digit arithmetic."
    )
    return _plot("pushing", "Weight pushing is Hedge", [by_edge, by_path], caption, "lemma-c.1")


def estimator_panels() -> list[Axes]:
    titles = {KNOWN: "Known contexts", PRINTED: "Unknown, as printed", REPAIRED: "The repair"}
    panels = {algorithm: _panel(title) for algorithm, title in titles.items()}
    for algorithm, panel in panels.items():
        drawings.draw_estimates(panel, read(TWO_CONTEXTS), algorithm, rounds=(1, 2, 8))
    return list(panels.values())


def _two_contexts() -> str:
    case = read(TWO_CONTEXTS)
    values, rival = " or ".join(map(show, case.contexts)), case.priced(case.books[0])
    return f"One unit is worth {values} with equal chance, and a rival bids {rival}."


def estimator_means() -> Plot:
    caption = (
        f"{_two_contexts()} The bars are exact means over all outcomes, for the "
        f"value {show(read(TWO_CONTEXTS).values)}. Eq. (11) is right on average. Eq. (14) shrinks "
        "the gain of each bid that the low value cannot afford, so the wrong bid looks best, and "
        "Lemma C.3 is false. The repair's bias dies out."
    )
    return _plot(
        "bias", "Each estimate against the truth", estimator_panels(), caption, "lemma-c.3"
    )


def _regret_per_round() -> Axes:
    case, horizons = read(TWO_CONTEXTS), np.array(lesson.HORIZONS)
    runs, panel = lesson.both_learners(case, lesson.HORIZONS), _panel("Regret per round")
    for name, colour in colours([PRINTED, REPAIRED]).items():
        regrets = np.array([run.summary(name).regret for run in runs])
        panel.semilogx(horizons, regrets / horizons, "o-", color=colour, label=NAMES[name])
    lasting, _ = lesson.lasting_regret(case)
    panel.axhline(lasting, color=NEUTRAL, linestyle="--", label="always the wrong bid")
    panel.set(xlabel="rounds T", ylabel="regret / T", ylim=(0, lasting * 1.1))
    panel.set_xticks(horizons, [f"{horizon:,}" for horizon in horizons])
    panel.minorticks_off()
    return panel


def opening_regret() -> Markup:
    return _drawn(_regret_per_round(), "opening")


def _tuned_bound(market: Market, name: str, horizon: int) -> float:
    """At a constant rate the sum of the rates is a product, so a billion rounds cost nothing."""
    settings, guarantee = (
        make_learner(market, name, horizon=horizon).settings,
        ALGORITHMS[name].guarantee,
    )
    assert guarantee and settings.decay == "none"
    sizes, eta = Sizes(market, [], horizon, count_edges), float(settings.eta)
    terms = sizes.log_bids, market.demand, float(market.alpha), horizon, eta, eta * horizon
    return float(guarantee.bound(HedgeBounds(*terms, float(settings.delta)), sizes))


def regret_bounds() -> Axes:
    market, panel = read(TWO_CONTEXTS).market, _panel("The bounds on expected regret")
    colour = colours([PRINTED, REPAIRED])
    floors = {T: least_regret(T) for T in BOUNDED_HORIZONS if T >= 10**6}
    label = "as printed, at least"
    panel.loglog(list(floors), list(floors.values()), color=colour[PRINTED], label=label)
    styles = {
        REPAIRED: {"color": colour[REPAIRED], "lw": 5, "label": "the repair, at most"},
        PRINTED: {"color": "black", "ls": "--", "lw": 1.2, "label": "Theorem 3.4's bound"},
    }
    for name, style in styles.items():
        limits = [_tuned_bound(market, name, T) for T in BOUNDED_HORIZONS]
        panel.loglog(BOUNDED_HORIZONS, limits)[0].set(**style)
    panel.set(xlabel="rounds T", ylabel="expected regret")
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter(lambda number, _: _power_of_ten(number))
    panel.minorticks_off()
    return panel


def linear_regret() -> Plot:
    runs = lesson.both_learners(read(TWO_CONTEXTS), lesson.HORIZONS)
    printed, repaired = map(runs[-1].summary, (PRINTED, REPAIRED))
    caption = (
        f"{_two_contexts()} Each dot is one random run, with rates tuned to its length. After "
        f"{lesson.HORIZONS[-1]:,} rounds the printed learner's regret is {printed.regret:,.0f}, "
        f"and the repair's is {repaired.regret:,.0f}. From a million rounds on, what the printed "
        "learner must lose is above what Theorem 3.4 allows it, and the gap keeps growing. "
        "docs/repair.md proves that lower bound and the repair's upper one."
    )
    title, panels = (
        "Theorem 3.4 fails, and the repair does not",
        [_regret_per_round(), regret_bounds()],
    )
    return _plot("regret", title, panels, caption, "theorem-3.4")


def _power_of_ten(number: float) -> str:
    return "10" + str(round(np.log10(number))).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _simulated(run: Simulation, draw: Callable[[Axes, Simulation], None]) -> Axes:
    panel = _panel("")
    for name, colour in colours(run.runs).items():
        panel.plot([], [], color=colour, label=NAMES[name])
    figures.draw_panel(panel, run, draw)
    panel.yaxis.set_major_formatter("{x:,g}")
    return panel


def _setting(run: Simulation) -> str:
    market = run.scenario.market
    return (
        f"You want {market.demand} of {counted(market.supply, 'unit')}, the tick is "
        f"{show(market.tick)}, and rivals bid at random. A line is the mean of "
        f"{counted(len(run.seeds), 'run')}, and its band spans them."
    )


def bounds() -> Plot:
    names, market = ["full", KNOWN, REPAIRED], Market(1, 2, 0.2)
    run = simulate("steady", names, horizon=HORIZON, market=market, seeds=SEEDS)
    ends = (
        f"{NAMES[s.learner]} {s.regret:,.0f} against {s.bound:,.0f}"
        for s in map(run.summary, names)
    )
    caption = (
        f"{_setting(run)} With full information you see the rivals' bids (Theorem 3.2). The other "
        "two learners see only what they won, and one is told the chances of the contexts (Theorem "
        f"3.3). The bounds are for the worst rivals, and loose here. At the end: {'; '.join(ends)}."
    )
    panels = [_simulated(run, draw) for draw in figures.REGRET_PANELS]
    return _plot("bounds", "Regret against the bounds", panels, caption, "theorem-3.2")


def pacing() -> Plot:
    run = simulate("steady-budget", ["full", REPAIRED], horizon=HORIZON, seeds=SEEDS)
    most = max(run.summary(name).max_spend for name in run.runs)
    caption = (
        f"{_setting(run)} In Algorithm 2, λ rises while a learner spends above the even pace, and "
        "makes high bids look worse. That paces the learner with full information. In a market "
        "this large the repair is still exploring: its λ sits at the cap of 1/ρ, and only the stop "
        f"keeps its budget. The most that any run spent is {show(most)} of "
        f"{show(run.scenario.total_budget)}."
    )
    panels = [_simulated(run, draw) for draw in figures.BUDGET_PANELS]
    return _plot("pacing", "Pacing a budget", panels, caption, "algorithm-2")
