"""The plot of several learners in one market. A line is the mean over the seeds."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from paybid.experiments.plotting import NEUTRAL, colours, new_figure, plain
from paybid.experiments.simulation.results import ContestResult
from paybid.experiments.simulation.text import contest_heading
from paybid.optimized.compiling import Floats


def plot_contest(result: ContestResult) -> Figure:
    """Prices, revenue and welfare between checkpoints, and each bidder's spend and regret."""
    figure, (prices, money, spend, regret) = new_figure(4)
    rounds = np.diff(result.checkpoints, prepend=0)

    def draw(panel: Axes, seeds: Floats, colour: str, label: str = "", style: str = "-") -> None:
        panel.plot(result.checkpoints, seeds.mean(0), style, color=colour, label=label)
        low, high = seeds.min(0), seeds.max(0)
        panel.fill_between(result.checkpoints, low, high, color=colour, alpha=0.18, lw=0)

    sold, revenue, welfare, efficient = (
        np.diff(total, prepend=0)
        for total in (result.sold, result.revenue, result.welfare, result.efficient)
    )
    draw(prices, revenue / sold, NEUTRAL)
    for label, total, style in [
        ("efficient welfare", efficient, ":"),
        ("welfare", welfare, "-"),
        ("revenue", revenue, "--"),
    ]:
        draw(money, total / rounds, NEUTRAL, label, style)
    for name, colour in colours(result.runs).items():
        draw(spend, result.runs[name].spend, colour, plain(name))
        draw(regret, result.runs[name].regret, colour, plain(name))
    prices.set(title="Prices", ylabel="mean winning bid", ylim=(0, None))
    money.set(title="Welfare and revenue", ylabel="in a round", ylim=(0, None))
    spend.set(title="Spend", ylabel="paid so far")
    regret.set(title="Regret", ylabel="best fixed policy − utility")
    for panel in (prices, money, spend, regret):
        panel.set_xlabel("round")
        if panel is not prices:
            panel.legend(fontsize="small")
    figure.suptitle(plain(contest_heading(result)), fontsize="medium")
    return figure
