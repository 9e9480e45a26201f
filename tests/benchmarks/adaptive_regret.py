"""The adaptive learners' regret: beside the paper's learners', and as the horizon grows.

python -m tests.benchmarks.adaptive_regret compare [HORIZON...]   (about 2 CPU-minutes)
python -m tests.benchmarks.adaptive_regret growth [HORIZON...]    (about 8)
python -m tests.benchmarks.adaptive_regret sizes [HORIZON...]     (about 12)

Exits 1 if a target is missed.
"""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np

from paybid.experiments import simulate
from paybid.experiments.scenarios.loading import load_scenario
from paybid.experiments.scenarios.rivals import UniformRivals
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.scenarios.valuations import ListedValues, UniformValues
from paybid.spec import ALGORITHMS, Market

FIRST_SEED = 9100
SEEDS = {40: 20, 1000: 6, 10_000: 4, 100_000: 4}  # And one for each world at any other horizon.
PAPER = {
    "adaptive-full": ["full"],
    "adaptive-bandit": ["bandit-known", "bandit-unknown", "bandit-unknown-printed"],
}
MEAN_RATIO, WORST_RATIO = 1 / 3, 1.5
EXPONENT, STEADY_EXPONENT = 0.8, 0.65
LEAST_SHARES = {("ten-units", 10**5): 0.99, ("thin-margin", 10**4): 0.9}
SMALL = "steady seasonal switch continuous rare-context lower-bound appendix-b.1 theorem-3.4"
SMALL += " steady-budget spend-or-save"


@dataclass(frozen=True)
class TwoPrices:
    """A phase in which all rivals bid `high`, with a chance for each round, or else `low`."""

    low: float
    high: float
    chance: Callable
    share: float = 1.0

    def width(self, market):
        return market.supply

    def draw(self, market, rounds, rng):
        dear = rng.random(rounds) < self.chance(np.arange(rounds))
        ticks = (np.where(dear, self.high, self.low) / float(market.tick)).round()
        return np.tile(ticks[:, None], market.supply)


def against(market, values, phase, horizon):
    if isinstance(values, list):
        values = ListedValues.of(market, values)
    return Scenario("benchmark", market, values, ((phase,),), horizon)


def small_markets(horizon):
    """Those on which the paper's learners run quickly."""

    def variant(name, market, rho=None):
        return load_scenario(name, horizon=horizon, market=market, rho=rho)

    pair, eighths = Market(2, 2, 0.2), Market(2, 3, 0.125, alpha=0.8)
    ones, rare = [([1, 1], 1)], [([0.95, 0.8], 0.005), ([0.45, 0.3], 0.995)]
    alternating = TwoPrices(0.2, 0.6, lambda t: t % 2)
    blocks = TwoPrices(0.2, 0.6, lambda t: (t**0.4).astype(int) % 2)
    seasons = UniformRivals(0.3, 0.5, swing=0.25, cycles=horizon / 2500)
    return {name: load_scenario(name, horizon=horizon) for name in SMALL.split()} | {
        "steady, α=0, ties lost": variant("steady", Market(4, 5, 0.125, 0, "lose")),
        "switch, α=0.5, ρ=0.15": variant("switch", Market(2, 4, 0.04, 0.5), 0.15),
        "a context in 0.5% of rounds": against(eighths, rare, UniformRivals(0.15, 0.7), horizon),
        "alternating": against(pair, ones, alternating, horizon),
        "growing blocks": against(pair, ones, blocks, horizon),
        "seasons of 2,500 rounds": against(eighths, UniformValues(0.4, 1), seasons, horizon),
    }


def misleading_rivals(horizon):
    """Prices that jump between two levels, so that following them pays less than a fixed bid."""
    phases = {
        "dear in 3 rounds of 10": TwoPrices(0.1, 0.8, lambda t: t % 10 < 3),
        "dear spells of 30 rounds": TwoPrices(0.05, 0.7, lambda t: np.where(t % 60 < 30, 0.9, 0.2)),
        "a rare bargain": TwoPrices(0.1, 0.97, lambda t: 0.9),
    }
    market = Market(1, 1, 0.01)
    return {name: against(market, [([1], 1)], phase, horizon) for name, phase in phases.items()}


def real_sizes(horizon):
    def variant(name, market=None):
        return load_scenario(name, horizon=horizon, market=market)

    thin = Market(2, 3, 0.001), [([0.52, 0.51], 1)], UniformRivals(0.47, 0.5)
    return {name: variant(name) for name in ("ten-units", "fine-grid", "thin-margin")} | {
        "thin margins at a price of 0.5, 1,000 ticks": against(*thin, horizon),
        "2 units, 20 ticks, continuous values": variant("continuous", Market(2, 3, 0.05)),
        "ten-units, α=0": variant("ten-units", Market(10, 10, 0.01, alpha=0)),
        "30 units, 200 ticks": variant("ten-units", Market(30, 30, 0.005)),
    }


def run(scenario, learners):
    count = SEEDS.get(scenario.horizon, len(scenario.worlds))
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    result = simulate(scenario, learners, seeds=seeds, workers=1)
    return {name: result.summary(name) for name in learners}


def floored(regret, horizon):
    return max(regret, math.sqrt(horizon) / 4)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(learners, horizon):
    """Plain regret, against the best of the paper's learners for the same feedback."""
    print(f"\nT = {horizon:,}")
    row("scenario", *(cell for ours in learners for cell in (ours, "paper's best")))
    ratios = {ours: [] for ours in learners}
    for label, scenario in small_markets(horizon).items():
        cells = []
        for ours in learners:
            theirs = [
                n for n in PAPER[ours] if scenario.contexts or not ALGORITHMS[n].knows_contexts
            ]
            regret, *others = (each.regret for each in run(scenario, [ours, *theirs]).values())
            ratios[ours].append(floored(regret, horizon) / floored(min(others), horizon))
            cells += [f"{regret:,.1f}", f"{min(others):,.1f}"]
        row(label, *cells)
    for ours, each in ratios.items():
        print(f"{ours}: mean ratio {geometric_mean(each):.3f}, worst {max(each):.2f}")
    return all(
        geometric_mean(each) <= MEAN_RATIO and max(each) <= WORST_RATIO for each in ratios.values()
    )


def growth(learners, horizons, scenarios, most):
    """The slope of ln regret over ln T between separate runs; ρ-approximate under a budget."""
    row("scenario", *(f"{ours} {what}" for ours in learners for what in (*horizons, "exponent")))
    met, short, long = True, horizons[0], horizons[-1]
    for label in scenarios(short):
        runs, cells = {each: run(scenarios(each)[label], learners) for each in horizons}, []
        for ours in learners:
            for horizon in horizons:
                summary = runs[horizon][ours]
                cells.append(f"{summary.rho_regret:,.0f} ({summary.share:.1%})")
                met &= summary.share >= LEAST_SHARES.get((label, horizon), 0)
            first, last = (floored(runs[each][ours].rho_regret, each) for each in (short, long))
            exponent = math.log(last / first, long / short)
            cells.append(f"{exponent:.2f}")
            met &= exponent <= most
        row(label, *cells)
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("table", choices=["compare", "growth", "sizes"])
    parser.add_argument("horizons", nargs="*", type=int)
    parser.add_argument("--learner", choices=PAPER)
    given = parser.parse_args()
    learners = [given.learner] if given.learner else list(PAPER)
    if given.table == "compare":
        met = [compare(learners, horizon) for horizon in given.horizons or [40, 1000, 10_000]]
    elif given.table == "growth":
        horizons = given.horizons or [10**4, 10**5]
        met = [growth(learners, horizons, s, EXPONENT) for s in (small_markets, misleading_rivals)]
    else:
        met = [
            growth(learners, given.horizons or [10**4, 10**5, 10**6], real_sizes, STEADY_EXPONENT)
        ]
    sys.exit(not all(met))
