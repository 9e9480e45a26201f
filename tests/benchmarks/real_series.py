"""Each bidder's share of the best fixed bid on real series of reserve-power prices.

python -m tests.benchmarks.real_series FOLDER [--part tuning|held-out] [LEARNER...]

FOLDER holds margins.csv and margins-terms.csv, which the project does not ship. A run is a series
with one pair of costs, under the given cap or one ten times as wide. Exits 1 if a target is missed.
"""

import argparse
import csv
import sys
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from paybid.optimized import make_learner
from paybid.spec import ALGORITHMS, Market

TUNING = {
    "adaptive-full": "swiss-weekly-1 swiss-daily-3 german-daily-1 german-daily-5 german-daily-9",
    "adaptive-bandit": "swiss-weekly-1 swiss-weekly-4 swiss-daily-3 german-daily-3 german-daily-7 "
    "german-daily-11",
}
"""The only series that each learner's constants were chosen on."""
TARGETS = {"adaptive-full": 1.0, "adaptive-bandit": 0.75}
WIDTHS = 1, 10
SEEDS = 3


class Run(NamedTuple):
    """A seller, as the buyer of the cap less the price, who loses ties."""

    series: str
    market: Market
    values: tuple[Fraction, ...]
    thresholds: np.ndarray
    """By round and lot, the least bid that wins."""

    def margins(self, bids):
        return np.array(self.values, float) - bids * float(self.market.tick)

    def utility(self, bids):
        return float((self.margins(bids) * (bids >= self.thresholds)).sum())

    def best_fixed_utility(self):
        bids = np.arange(self.market.top_bid + 1)
        wins = np.array([np.searchsorted(np.sort(lot), bids, "right") for lot in self.thresholds.T])
        first, second = wins * self.margins(bids[:, None]).T
        return float((first + np.maximum.accumulate(second)).max())


def read_runs(folder, width=1):
    prices = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(Path(folder, "margins.csv").read_text().splitlines()):
        prices[row["series"]][int(row["auction"])].append(Fraction(row["price"]))
    for row in csv.DictReader(Path(folder, "margins-terms.csv").read_text().splitlines()):
        cap, step = width * Fraction(row["cap"]), Fraction(row["step"])
        worth = [cap - Fraction(row[cost]) for cost in ("cost1", "cost2")]
        market = Market(2, 2, step / worth[0])
        thresholds = [
            sorted(min(max((cap - price) // step + 1, 0), market.top_bid + 1) for price in rivals)
            for _, rivals in sorted(prices[row["series"]].items())
        ]
        values = tuple(each / worth[0] for each in worth)
        yield Run(row["series"], market, values, np.array(thresholds))


def play(run, algorithm, seed):
    learner, bids = make_learner(run.market, algorithm, seed=seed), []
    for thresholds in run.thresholds.tolist():
        bids.append(learner.bid(run.values))
        if ALGORITHMS[algorithm].feedback == "competing":
            learner.observe(competing=thresholds)
        else:
            learner.observe(allocation=sum(map(int.__ge__, bids[-1], thresholds)))
    return np.array(bids)


def share(run, algorithm):
    earned = fmean(run.utility(play(run, algorithm, seed)) for seed in range(SEEDS))
    return earned / run.best_fixed_utility()


def report(folder, algorithm, width, parts):
    shares, tuning = defaultdict(list), TUNING.get(algorithm, TUNING["adaptive-full"]).split()
    for run in read_runs(folder, width):
        if (part := "tuning" if run.series in tuning else "held-out") in parts:
            shares[part].append(share(run, algorithm))
    shares["all"] = [each for part in parts for each in shares[part]]
    for part, each in shares.items():
        print(
            f"{algorithm}, cap x{width}, {part}: mean {fmean(each):.1%} of {len(each)} runs, "
            f"from {min(each):.0%} to {max(each):.0%}"
        )
    return fmean(shares["all"]) >= TARGETS.get(algorithm, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder")
    parser.add_argument("learners", nargs="*", default=list(TARGETS))
    parser.add_argument("--part", choices=["held-out", "tuning"])
    given = parser.parse_intermixed_args()
    parts = [given.part] if given.part else ["held-out", "tuning"]
    met = [report(given.folder, name, width, parts) for name in given.learners for width in WIDTHS]
    sys.exit(not all(met))
