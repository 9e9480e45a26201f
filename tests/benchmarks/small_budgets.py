"""`adaptive-full`'s share of the budgeted optimum, with budgets of a few times M over short runs.

python -m tests.benchmarks.small_budgets [LEARNER]   (some CPU-seconds)

The optimum is the Lagrangian bound in hindsight, which may mix bids and so buy a part of a unit.
The budget rule was tuned on none of these markets or seeds. Exits 1 if the target is missed.
"""

import sys
from collections import defaultdict
from fractions import Fraction
from itertools import product
from statistics import fmean

import numpy as np

from paybid.optimized import best_response, clear, make_learner, win_counts
from paybid.spec import Budget, Market

TARGET, SEEDS = 0.85, range(9100, 9108)
MARKETS = {
    "3 units": (Market(3, 5, 0.02), 0.05, 0.6),
    "6 units, α=0": (Market(6, 6, 0.01, 0), 0.1, 0.7),
    "10 units": (Market(10, 12, 0.01), 0.15, 0.75),
    "12 units, dear rivals": (Market(12, 12, 0.005, ties="lose"), 0.5, 0.9),
    "25 units, α=0.5": (Market(25, 30, 0.01, 0.5), 0.05, 0.9),
}
"""Each with the range in which its rivals bid, uniformly."""
HORIZONS, BUDGETS = (20, 60, 250), ("0.4", "1", "2", "3")
CONTEXTS = [(1, 0.5), (0.85, 0.7)]  # The first unit's value, and the last one's.


def optimum(market, contexts, picks, history, total):
    """The bound is convex in λ, so a search by thirds finds its least value."""
    wins, shares = win_counts(market, history), np.bincount(picks, minlength=2) / len(picks)

    def bound(dual):
        best = [best_response(market, each, wins, float(market.alpha) + dual) for each in contexts]
        return dual * total + shares @ [each.utility for each in best]

    low, high = 0, 30
    for _ in range(20):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if bound(left) < bound(right) else (left, high)
    return bound(low)


def run(algorithm, market, low, high, horizon, times_demand, seed):
    random, budget = np.random.default_rng(seed), Budget(Fraction(times_demand) / horizon, horizon)
    contexts = [np.linspace(*ends, market.demand).round(3).tolist() for ends in CONTEXTS]
    picks = random.integers(2, size=horizon)
    history = (random.uniform(low, high, (horizon, market.supply)) * market.top_bid).astype(int)
    learner, earned = make_learner(market, algorithm, budget=budget, seed=seed), 0
    total = float(learner.remaining)
    for pick, competing in zip(picks, history.tolist(), strict=True):
        outcome = clear(market, contexts[pick], learner.bid(contexts[pick]), competing)
        told = {"competing": competing, "allocation": outcome.allocation}
        learner.observe(**{learner.feedback: told[learner.feedback]})
        earned += outcome.utility
    return earned, optimum(market, contexts, picks, history, total)


def main(algorithm="adaptive-full"):
    shares = defaultdict(list)
    for name, horizon, budget in product(MARKETS, HORIZONS, BUDGETS):
        runs = [run(algorithm, *MARKETS[name], horizon, budget, seed) for seed in SEEDS]
        earned, best = np.sum(runs, axis=0)
        for group in "all", name, f"T = {horizon}", f"B = {budget} M":
            shares[group].append(earned / best)
    for group, each in sorted(shares.items()):
        missed = sum(share < TARGET for share in each)
        print(
            f"{group}: mean {fmean(each):.1%}, least {min(each):.0%}, {missed} of {len(each)} miss"
        )
    return fmean(shares["all"]) >= TARGET


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
