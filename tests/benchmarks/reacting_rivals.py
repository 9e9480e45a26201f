"""The adaptive learners against rivals who react to their bids, or know what they will bid.

python -m tests.benchmarks.reacting_rivals [HORIZON...]   (about 3 CPU-minutes)

One unit of value 1 is sold at cent ticks. No rival asks more than 0.6, so 0.4 a round is safe.
"""

import sys
from statistics import fmean

import numpy as np

from paybid.optimized import best_bid, make_learner
from paybid.spec import Market
from tests.optimized.test_adaptive import play

MARKET, VALUES, CHEAP, DEAR = Market(1, 1, 0.01), (1.0,), 20, 60
SEEDS = range(9100, 9103)


def punishes_the_last_bid(learner, last):
    return DEAR if last < DEAR else CHEAP


def punishes_the_likely_bid(learner, last):
    return DEAR if learner.marginals(VALUES)[0, :DEAR].sum() > 0.5 else CHEAP


def outbids_the_last_bid(learner, last):
    return last + 1 if last < DEAR else CHEAP


def regret_and_utility(algorithm, rival, rounds, seed):
    learner, bids, prices = make_learner(MARKET, algorithm, seed=seed), [0], []
    for _ in range(rounds):
        prices.append([rival(learner, bids[-1])])
        bids += play(learner, VALUES, prices[-1])
    paid = np.array(bids[1:])
    utility = float(((1 - paid / 100) * (paid >= np.ravel(prices))).sum())
    return float(best_bid(MARKET, VALUES, prices).utility) - utility, utility


if __name__ == "__main__":
    for rival in punishes_the_last_bid, punishes_the_likely_bid, outbids_the_last_bid:
        for algorithm in "adaptive-full", "adaptive-bandit":
            for rounds in map(int, sys.argv[1:] or (3000, 30_000)):
                runs = [regret_and_utility(algorithm, rival, rounds, seed) for seed in SEEDS]
                regret, utility = map(fmean, zip(*runs, strict=True))
                print(
                    f"{rival.__name__}, {algorithm}, {rounds:,} rounds: regret {regret:,.0f}, "
                    f"{utility / rounds:.2f} a round",
                    flush=True,
                )
