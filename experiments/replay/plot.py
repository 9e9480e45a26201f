"""A replay's utility and bids, auction by auction."""

from pathlib import Path
from typing import Any

import numpy as np

from paybid.experiments import plotting
from paybid.experiments.replay import bidders, own_bids
from paybid.experiments.replay.report import Replay
from paybid.optimized.compiling import Ints
from paybid.spec import formulas

BENCHMARK = "best fixed bid"


def save_plot(replay: Replay, path: Path) -> None:
    history, terms = replay.history, replay.terms
    figure, (earned, prices) = plotting.new_figure(2)
    auctions = np.arange(1, len(replay.auctions) + 1)
    values = np.array(history.contexts, float)[history.context_of]

    def running_utility(bids: Ints) -> Any:
        each = formulas.utility(values, bids, float(history.alpha))
        return (each * history.won(bids)).sum(2).mean(0).cumsum() * float(history.money)

    margins = np.array(history.margins, float)
    prices.plot(auctions, margins, ".", color="black", zorder=3, label="marginal price")
    origin = float(terms.price(0))
    for name, colour in plotting.colours(replay.bids).items():
        bids = replay.bids[name]
        style = "-." if name in bidders.RULES else "-"
        earned.plot(
            auctions, running_utility(bids), style, color=colour, label=plotting.plain(name)
        )
        first_lot = origin + (float(terms.price(1)) - origin) * bids[:, :, 0].mean(0)
        prices.plot(auctions, first_lot, style, color=colour, linewidth=1)
    if replay.own:
        own = np.cumsum([float(totals.utility) for totals in replay.own])
        earned.plot(auctions, own, ":", color="black", label=own_bids.NAME)
    # A wide cap would flatten the lines, so the axis shows the prices and the first lot's values.
    shown = np.append(margins, [float(auction.values[0]) for auction in replay.auctions])
    low, high = np.nanmin(shown), np.nanmax(shown)
    if low < high:
        prices.set_ylim(low - (high - low) / 4, high + (high - low) / 4)
    dashed: dict[str, Any] = {"color": plotting.NEUTRAL, "linestyle": "--", "label": BENCHMARK}
    if replay.best.bids is None:
        earned.axhline(float(replay.best.utility), **dashed)
    else:
        earned.plot(auctions, running_utility(replay.best.bids[None]), **dashed)
    earned.set(title="Utility so far", xlabel="auction", ylabel="price times quantity")
    prices.set(title="Mean bid for the first lot", xlabel="auction", ylabel="price")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    plotting.save_figure(figure, path)
