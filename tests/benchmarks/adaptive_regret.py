"""The adaptive learners' regret against the paper's learners', and how it grows with the horizon.

python -m tests.benchmarks.adaptive_regret compare [HORIZON...]   (about 2 CPU-minutes)
python -m tests.benchmarks.adaptive_regret growth                 (about 10 CPU-minutes)

The learners were tuned on none of these seeds. Exits 1 if a target is missed.
"""

import math
import sys
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np

from paybid.experiments import SCENARIOS, simulate
from paybid.experiments.scenarios.loading import load_scenario
from paybid.experiments.scenarios.rivals import UniformRivals
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.scenarios.valuations import ListedValues, UniformValues
from paybid.spec import ALGORITHMS, Market

FIRST_SEED = 9100
SEEDS = {40: 20, 1000: 6, 10_000: 4}  # And one for each world at any other horizon.
PAPER = {
    "adaptive-full": ["full"],
    "adaptive-bandit": ["bandit-known", "bandit-unknown", "bandit-unknown-printed"],
}
MEAN_RATIO, WORST_RATIO, EXPONENT = 1 / 3, 1.5, 0.8
BUDGET_SHARES = {"adaptive-full": 0.95, "adaptive-bandit": 0.8}


@dataclass(frozen=True)
class Alternating:
    """A phase in which all rivals bid `low` in even blocks and `high` in odd ones.

    Round t is in block ⌊t^`power`⌋, so below a power of 1 the blocks grow longer.
    """

    low: float
    high: float
    power: float
    share: float = 1.0

    def width(self, market):
        return market.supply

    def draw(self, market, rounds, rng):
        odd = (np.arange(rounds) ** self.power).astype(int) % 2
        ticks = (np.where(odd, self.high, self.low) / float(market.tick)).round()
        return np.tile(ticks[:, None], market.supply)


def scenarios(horizon):
    """The named scenarios, some of them on other markets, and four of our own."""

    def variant(name, market, rho=None):
        return load_scenario(name, horizon=horizon, market=market, rho=rho)

    def against(market, values, phase):
        return Scenario("adversary", market, values, ((phase,),), horizon)

    pair, eighths = Market(2, 2, 0.2), Market(2, 3, 0.125, alpha=0.8)
    ones = ListedValues.of(pair, [([1, 1], 1)])
    seasons = UniformRivals(0.3, 0.5, swing=0.25, cycles=horizon / 2500)
    rare = ListedValues.of(eighths, [([0.95, 0.8], 0.005), ([0.45, 0.3], 0.995)])
    return {name: load_scenario(name, horizon=horizon) for name in SCENARIOS} | {
        "steady, α=0, ties lost": variant("steady", Market(4, 5, 0.125, 0, "lose")),
        "switch, α=0.5, ρ=0.15": variant("switch", Market(2, 4, 0.04, 0.5), 0.15),
        "a context in 0.5% of rounds": against(eighths, rare, UniformRivals(0.15, 0.7)),
        "alternating": against(pair, ones, Alternating(0.2, 0.6, power=1)),
        "growing blocks": against(pair, ones, Alternating(0.2, 0.6, power=0.4)),
        "seasons of 2,500 rounds": against(eighths, UniformValues(0.4, 1), seasons),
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


def compare(horizon):
    """Plain regret, against the best of the paper's learners for the same feedback."""
    print(f"\nT = {horizon:,}")
    row("scenario", *(cell for ours in PAPER for cell in (ours, "paper's best")))
    ratios = {ours: [] for ours in PAPER}
    for label, scenario in scenarios(horizon).items():
        usable = [name for name in ALGORITHMS if scenario.contexts or name != "bandit-known"]
        regrets = {name: summary.regret for name, summary in run(scenario, usable).items()}
        cells = []
        for ours, theirs in PAPER.items():
            regret, best = regrets[ours], min(regrets.get(name, math.inf) for name in theirs)
            ratios[ours].append(floored(regret, horizon) / floored(best, horizon))
            cells += [f"{regret:,.1f}", f"{best:,.1f}"]
        row(label, *cells)
    for ours, each in ratios.items():
        print(f"{ours}: mean ratio {geometric_mean(each):.3f}, worst {max(each):.2f}")
    return all(
        geometric_mean(each) <= MEAN_RATIO and max(each) <= WORST_RATIO for each in ratios.values()
    )


def budget_shares():
    scenario = load_scenario("steady-budget", horizon=100_000)
    summaries, budget = run(scenario, list(PAPER)), scenario.total_budget
    for name, summary in summaries.items():
        print(f"{name}: {summary.share:.2%} of OPT for {summary.max_spend:,.2f} of {budget}")
    return all(
        summary.share >= BUDGET_SHARES[name] and summary.max_spend <= budget
        for name, summary in summaries.items()
    )


def growth(short=10**4, long=10**6):
    """The slope of ln regret over ln T between separate runs; ρ-approximate under a budget."""
    row("scenario", *(f"{ours} {what}" for ours in PAPER for what in (short, long, "exponent")))
    exponents, long_scenarios = [], scenarios(long)
    for label, scenario in scenarios(short).items():
        early, late = run(scenario, list(PAPER)), run(long_scenarios[label], list(PAPER))
        cells = []
        for ours in PAPER:
            first, last = early[ours].rho_regret, late[ours].rho_regret
            exponents.append(math.log(floored(last, long) / floored(first, short), long / short))
            cells += [f"{first:,.0f}", f"{last:,.0f}", f"{exponents[-1]:.2f}"]
        row(label, *cells)
    return max(exponents) <= EXPONENT


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["compare", *horizons]:
            met = [compare(int(each)) for each in horizons or SEEDS] + [budget_shares()]
        case ["growth"]:
            met = [growth()]
        case _:
            sys.exit(__doc__)
    sys.exit(not all(met))
