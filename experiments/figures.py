"""Plots of a simulation. A line is the mean over the seeds, and its band spans all of them."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from paybid.experiments.plotting import NEUTRAL, colours, new_figure, plain
from paybid.experiments.simulation.results import Runs, Simulation
from paybid.experiments.simulation.text import heading
from paybid.optimized.compiling import Floats
from paybid.spec import InvalidInput

Panel = Callable[[Axes, Simulation], None]


def plot_simulation(simulation: Simulation) -> Figure:
    """The panels of `plot_regret`, and under a budget those of `plot_budget`."""
    paced = BUDGET_PANELS if simulation.scenario.budget else []
    return _figure(simulation, [*REGRET_PANELS, *paced])


def plot_regret(simulation: Simulation) -> Figure:
    """Regret on linear axes, and on logarithmic ones beside the bounds."""
    return _figure(simulation, REGRET_PANELS)


def plot_budget(simulation: Simulation) -> Figure:
    """Spend against the even pace, and λ."""
    if not simulation.scenario.budget:
        raise InvalidInput(f"{simulation.scenario.name} has no budget to plot: give rho")
    return _figure(simulation, BUDGET_PANELS)


def _figure(simulation: Simulation, panels: list[Panel]) -> Figure:
    figure, axes = new_figure(len(panels))
    for draw, panel in zip(panels, axes, strict=True):
        draw_panel(panel, simulation, draw)
        if panel.get_legend_handles_labels()[0]:
            panel.legend(fontsize="small")
    figure.suptitle(plain(heading(simulation)), fontsize="medium")
    names = colours(simulation.runs)
    keys = [Line2D([], [], color=colour, label=name) for name, colour in names.items()]
    if keys:
        figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False)
    return figure


def draw_panel(panel: Axes, simulation: Simulation, draw: Panel) -> None:
    """One of `REGRET_PANELS` or `BUDGET_PANELS`, on your own axes and without a legend."""
    draw(panel, simulation)
    panel.set_xlabel("round")
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))


def _curves(panel: Axes, simulation: Simulation, curve: Callable[[Runs], Floats]) -> None:
    for name, colour in colours(simulation.runs).items():
        seeds, rounds = curve(simulation.runs[name]), simulation.checkpoints
        panel.plot(rounds, seeds.mean(0), color=colour, gid=name)
        panel.fill_between(rounds, seeds.min(0), seeds.max(0), color=colour, alpha=0.18, lw=0)


def _regret(panel: Axes, simulation: Simulation) -> None:
    _curves(panel, simulation, attrgetter("regret"))
    panel.set_title("Regret" if simulation.is_exact else "Regret, against an upper bound on OPT")
    panel.set_ylabel("best policy's utility − the learner's")


def _against_bounds(panel: Axes, simulation: Simulation) -> None:
    scenario, styles = simulation.scenario, {}
    _curves(panel, simulation, attrgetter("rho_regret"))
    for name, colour in colours(simulation.runs).items():
        if bound := simulation.runs[name].bound:
            known = np.isfinite(bound.regret)
            line, marker = ("--", "v") if bound.holds else (":", "x")
            style = marker if known.sum() == 1 else line
            styles["bound" if bound.holds else "bound, claimed but not proved"] = style
            panel.plot(simulation.checkpoints[known], bound.regret[known], style, color=colour)
    for label, style in styles.items():
        panel.plot([], [], style, color=NEUTRAL, label=label)
    if scenario.lower_bound:
        panel.plot(scenario.horizon, scenario.lower_bound, "^", color=NEUTRAL, label="lower bound")
    panel.set_xscale("log")
    # Regret can be negative, since the benchmark may not change its bids and a learner may.
    panel.set_yscale("symlog", linthresh=10)
    panel.autoscale_view()
    panel.set_ylim(top=max(panel.get_ylim()[1], 12))  # Or the ticks are the curve's own ends.
    approximate = scenario.budget and scenario.budget.rho < 1
    panel.set_title(f"{'ρ-approximate regret' if approximate else 'Regret'} and its bound")
    panel.set_ylabel("regret, on a logarithmic scale")


def _spend(panel: Axes, simulation: Simulation) -> None:
    scenario = simulation.scenario
    _curves(panel, simulation, attrgetter("spend"))
    even = [0, float(scenario.total_budget or 0)]
    panel.plot([0, scenario.horizon], even, "--", color=NEUTRAL, label="even pace")
    panel.set(title="Spend", ylabel="total paid so far")


def _dual(panel: Axes, simulation: Simulation) -> None:
    _curves(panel, simulation, attrgetter("dual"))
    panel.set(title="The extra weight on payments", ylabel="λ")


REGRET_PANELS: list[Panel] = [_regret, _against_bounds]
BUDGET_PANELS: list[Panel] = [_spend, _dual]
