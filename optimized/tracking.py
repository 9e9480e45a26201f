"""Trackers: each unit's threshold as a random walk, followed from wins and losses alone.

A tracker holds a mean and a variance for each unit, and updates them as a rating system does. The
variance starts wide and shrinks with each answer, so the first bids about halve the range.
"""

import math

import numpy as np

from paybid.optimized.compiling import Floats, Ints, inner, kernel
from paybid.optimized.exponential import exp_to_one

# In positions: how far a threshold moves for good in a round, and how far for that round alone.
DRIFTS = (0.8, 0.4, 0.2, 0.05, 0.05)
NOISES = (0.2, 0.1, 0.05, 0.0125, 0.4)
# The share of the way back to the usual position. A slow tracker would never leave its own bids.
PULLS = (0.25, 0.125, 0.0625, 0.0, 0.0)
TRACKERS = len(DRIFTS)
FAST = 3  # These first trackers give all units one price: it moves further than units differ.
SLOPE = 1.7  # At this slope a logistic curve is within 0.01 of the normal one.
DOUBT = 0.03  # No forecast is nearer to 0 or 1, so that where nothing moves the counts lead.
USUAL_WINS = 20  # A unit's usual position is the mean of about this many of its last wins.
MEAN, VARIANCE = range(2)
USUAL, WINS = range(2)


def positions_of(top_bid: int) -> Floats:
    """Each bid's log-odds in the range, so that a step is a share of the way to the nearer end."""
    bids = np.arange(top_bid + 1) + 0.5
    return np.log(bids / bids[::-1])


def first_beliefs(demand: int, positions: Floats) -> Floats:
    """Wide, and above the middle, as margins are more often thin than wide."""
    beliefs = np.empty((2, TRACKERS, demand))
    beliefs[MEAN], beliefs[VARIANCE] = positions[-1] / 3, positions[-1] ** 2 / 10
    return beliefs


@inner
def _logistic(x: float) -> float:
    small = exp_to_one(-abs(x))
    return (1.0 if x >= 0 else small) / (1 + small)


@inner
def _spread(beliefs: Floats, tracker: int, unit: int) -> float:
    return math.sqrt(NOISES[tracker] ** 2 + beliefs[VARIANCE, tracker, unit])


@kernel
def fill_tracked(beliefs: Floats, positions: Floats, trust: Floats, table: Floats) -> None:
    """The trackers' chances, weighted by `trust`.

    A spread counts as at most 1. A wider one would favour long shots, which teach little.
    """
    for unit in range(len(table)):
        for bid in range(table.shape[1]):
            table[unit, bid] = 0.0
        for tracker in range(TRACKERS):
            mean, weight = beliefs[MEAN, tracker, unit], trust[tracker]
            slope = SLOPE / min(_spread(beliefs, tracker, unit), 1.0)
            for bid in range(table.shape[1]):
                table[unit, bid] += weight * _logistic(slope * (positions[bid] - mean))


@inner
def track(
    beliefs: Floats, usual: Floats, positions: Floats, bid: Ints, allocation: int, forecasts: Floats
) -> None:
    """Take in a round. `forecasts` gets each tracker's chance, before it, that each unit wins."""
    edge = positions[-1]
    for unit in range(len(bid)):
        position, won = positions[bid[unit]], unit < allocation
        if won:
            usual[WINS, unit] = min(usual[WINS, unit] + 1, USUAL_WINS)
            usual[USUAL, unit] += (position - usual[USUAL, unit]) / usual[WINS, unit]
        for tracker in range(TRACKERS):
            mean, variance = beliefs[MEAN, tracker, unit], beliefs[VARIANCE, tracker, unit]
            slope, drift = SLOPE / _spread(beliefs, tracker, unit), DRIFTS[tracker]
            chance = _logistic(slope * (position - mean))
            forecasts[tracker, unit] = DOUBT + (1 - 2 * DOUBT) * chance
            mean += variance * slope * (chance - won)
            variance *= 1 - variance * slope**2 * chance * (1 - chance)
            if usual[WINS, unit]:
                mean += PULLS[tracker] * (usual[USUAL, unit] - mean)
            beliefs[MEAN, tracker, unit] = min(max(mean, -edge), edge)
            beliefs[VARIANCE, tracker, unit] = min(variance + drift**2, edge**2)
    for tracker in range(FAST):
        _pool(beliefs, tracker)


@inner
def _pool(beliefs: Floats, tracker: int) -> None:
    """Give all units the mean of their means, weighted by how sure each is."""
    total = precision = 0.0
    for unit in range(beliefs.shape[2]):
        total += beliefs[MEAN, tracker, unit] / beliefs[VARIANCE, tracker, unit]
        precision += 1 / beliefs[VARIANCE, tracker, unit]
    for unit in range(beliefs.shape[2]):
        beliefs[MEAN, tracker, unit] = total / precision
