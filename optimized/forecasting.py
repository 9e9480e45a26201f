"""The chance that each bid wins the coming round, from the thresholds of the last few rounds.

docs/algorithms.md states the rule, and `reference/forecasting.py` is the same in plain sums.
"""

import math

import numpy as np

from paybid.optimized.compiling import Floats, Ints, inner, kernel, relaxed
from paybid.optimized.exponential import exp_to_one

WINDOW = 40
DISCOUNT = 0.97
SMOOTHING = 0.5  # The share of the latest price in the smoothed one.
WEEK, LONGEST_CYCLE = 7, 12
WEEK_LEAD = 3  # Another cycle must beat the week by the sum of all moves over this.
IN_PHASE = 3  # How many times a round counts that lies whole cycles before the coming one.
BEST_BARGAIN = 3  # In mean deviations below the mean.
DOUBT = 0.25
PRIOR_SLOPE = 0.7  # On the latest price. The other two slopes are drawn towards 0.
RIDGE = 6.0
BLUR, FIRST_BLUR = 0.9, 0.2
SNAP_POWER = 8
TINY = 1e-9  # Stands in for a spread of 0.

AGE_WEIGHTS = DISCOUNT ** np.arange(WINDOW - 1, -1, -1)


@kernel
def forecast(recent: Ints, rounds: int, chances: Floats) -> None:
    """Fill `chances` from the last `rounds` columns of `recent`, which has a row for each unit."""
    demand, never = chances.shape
    seen = min(rounds, WINDOW)
    weights, whole = np.empty(seen), (1 - DISCOUNT**seen) / (1 - DISCOUNT)
    for at in range(seen):
        weights[at] = AGE_WEIGHTS[WINDOW - seen + at] / whole
    padding = _padding(recent, seen, never)
    prices, means = _centred_prices(recent, weights, never, padding)
    cycle = _cycle(recent, seen)
    clues, shares = _clues(prices, cycle), _shares(weights, cycle)
    slopes = _slopes(prices, clues, weights)
    trend, errors = np.empty(seen + 1), np.empty(seen)
    edges = np.empty((3, seen))
    bends, counts = np.empty(never + 2), np.zeros(never + 1, np.int8)
    for unit in range(demand):
        for at in range(seen + 1):
            trend[at] = (
                slopes[0] * clues[0, unit, at]
                + slopes[1] * clues[1, unit, at]
                + slopes[2] * clues[2, unit, at]
            )
        blur = BLUR * _spread(prices, unit, trend, shares, errors) + FIRST_BLUR / rounds**2
        _stretches(errors, shares, means[unit] + trend[seen], blur, never, padding, edges)
        _add_up(edges, bends, chances, unit)
        _snap(recent, seen, counts, chances, unit)


@inner
def _padding(recent: Ints, seen: int, never: int) -> float:
    """The typical distance from a threshold to the nearer end of the grid, and one more."""
    roots = 0.0
    for unit in range(len(recent)):
        for at in range(WINDOW - seen, WINDOW):
            least = recent[unit, np.uint64(at)]
            roots += math.sqrt(min(least, never - least))
    return 1 + (roots / (seen * len(recent))) ** 2


@inner
def _centred_prices(
    recent: Ints, weights: Floats, never: int, padding: float
) -> tuple[Floats, Floats]:
    """Each threshold as log-odds, less its unit's mean, with rare bargains cut; and the means."""
    demand, seen = len(recent), len(weights)
    prices, means = np.empty((demand, seen)), np.empty(demand)
    known = np.full(never + 1 if never < demand * seen else 0, np.nan)  # Logs are the main cost.
    for unit in range(demand):
        mean = 0.0
        for at in range(seen):
            least = recent[unit, np.uint64(WINDOW - seen + at)]
            price = known[np.uint64(least)] if len(known) else np.nan
            if math.isnan(price):
                price = math.log((least + padding) / (never - least + padding))
                if len(known):
                    known[np.uint64(least)] = price
            prices[unit, at] = price
            mean += weights[at] * price
        means[unit], deviation = mean, 0.0
        for at in range(seen):
            deviation += weights[at] * abs(prices[unit, at] - mean)
        for at in range(seen):
            prices[unit, at] = max(prices[unit, at] - mean, -BEST_BARGAIN * deviation)
    return prices, means


@inner
def _cycle(recent: Ints, seen: int) -> int:
    """The number of rounds after which the moves of the thresholds' total repeat best."""
    moves, whole = np.zeros(seen - 1, np.int64), 0
    for unit in range(len(recent)):
        for at in range(seen - 1):
            before = np.uint64(WINDOW - seen + at)
            moves[at] += recent[unit, before + np.uint64(1)] - recent[unit, before]
    for move in moves:
        whole += abs(int(move))
    cycle = best = 0
    for lag in range(2, LONGEST_CYCLE + 1):
        score = whole if lag == WEEK else 0
        for at in range(seen - 1 - lag):
            early, late = moves[at], moves[np.uint64(at + lag)]
            score += WEEK_LEAD * (abs(late + early) - abs(late - early))
        if not cycle or score > best:
            cycle, best = lag, score
    return cycle


@inner
def _shares(weights: Floats, cycle: int) -> Floats:
    """Each past round's share of the forecast."""
    shares, whole = np.empty(len(weights)), 0.0
    for at in range(len(weights)):
        shares[at] = weights[at] * (1 if (len(weights) - at) % cycle else IN_PHASE)
        whole += shares[at]
    for at in range(len(weights)):
        shares[at] /= whole
    return shares


@inner
def _clues(prices: Floats, cycle: int) -> Floats:
    """Before each round and the coming one: the last price, a smoothed one, the cycle's move."""
    demand, seen = prices.shape
    clues, newest = np.zeros((3, demand, seen + 1)), np.empty(seen)
    for at in range(seen):
        newest[at] = 1 / (at // cycle + 2)  # A move's part in a running mean that starts with a 0.
    for unit in range(demand):
        smoothed = clues[0, unit, 0] = clues[1, unit, 0] = prices[unit, 0]
        for at in range(seen):
            smoothed = (1 - SMOOTHING) * smoothed + SMOOTHING * prices[unit, at]
            clues[0, unit, at + 1], clues[1, unit, at + 1] = prices[unit, at], smoothed
        for at in range(1, seen + 1 - cycle):
            move, usual = prices[unit, at] - prices[unit, at - 1], clues[2, unit, at]
            clues[2, unit, np.uint64(at + cycle)] = usual + newest[at - 1] * (move - usual)
    return clues


@relaxed("reassoc", "contract")
def _slopes(prices: Floats, clues: Floats, weights: Floats) -> tuple[float, float, float]:
    """Ridge regression of the prices on the clues, over all units. Outliers count less."""
    demand, seen = prices.shape
    typical = TINY
    for unit in range(demand):
        for at in range(seen):
            typical += (
                weights[at] * abs(prices[unit, at] - PRIOR_SLOPE * clues[0, unit, at]) / demand
            )
    aa = ab = ac = bb = bc = cc = ay = by = cy = yy = 0.0
    for unit in range(demand):
        for at in range(seen):
            a, b, c = clues[0, unit, at], clues[1, unit, at], clues[2, unit, at]
            y = prices[unit, at] - PRIOR_SLOPE * a
            w = weights[at] / (typical + abs(y))
            aa, ab, ac, ay = aa + w * a * a, ab + w * a * b, ac + w * a * c, ay + w * a * y
            bb, bc, by = bb + w * b * b, bc + w * b * c, by + w * b * y
            cc, cy, yy = cc + w * c * c, cy + w * c * y, yy + w * y * y
    ridge = RIDGE * yy / seen + TINY
    aa, bb, cc = aa + ridge, bb + ridge, cc + ridge
    # Gaussian elimination, as numba's own solver needs scipy.
    bb, bc, by = bb - ab * ab / aa, bc - ab * ac / aa, by - ab * ay / aa
    third = (cy - ac * ay / aa - bc * by / bb) / (cc - ac * ac / aa - bc * bc / bb)
    second = (by - bc * third) / bb
    return PRIOR_SLOPE + (ay - ab * second - ac * third) / aa, second, third


@relaxed("reassoc", "contract")
def _spread(prices: Floats, unit: int, trend: Floats, shares: Floats, errors: Floats) -> float:
    """Fill in each past round's error, and return their mean deviation."""
    mean = spread = 0.0
    for at in range(len(shares)):
        errors[at] = prices[unit, at] - trend[at]
        mean += shares[at] * errors[at]
    for at in range(len(shares)):
        spread += shares[at] * abs(errors[at] - mean)
    return spread


@relaxed("contract")
def _stretches(
    errors: Floats,
    shares: Floats,
    centre: float,
    blur: float,
    never: int,
    padding: float,
    edges: Floats,
) -> None:
    """For each past error, the ticks between which its share is spread, and the share of a tick."""
    widen, span = math.exp(blur), never + 2 * padding
    for at in range(len(errors)):
        price = centre + errors[at]
        small = exp_to_one(-abs(price))
        above, below = (1.0, small) if price > 0 else (small, 1.0)
        low = span * above / (above + below * widen) - padding - 1
        high = span * above * widen / (above * widen + below) - padding
        edges[0, at], edges[1, at], edges[2, at] = low, high, shares[at] / (high - low)


@inner
def _add_up(edges: Floats, bends: Floats, chances: Floats, unit: int) -> None:
    """The chances rise evenly along each stretch, so only the changes of slope are added."""
    never = chances.shape[1]
    bends[:] = 0
    chance = 0.0
    for at in range(edges.shape[1]):
        low, high, slope = edges[0, at], edges[1, at], edges[2, at]
        chance += slope * (min(high, 0.0) - min(low, 0.0))
        for edge, change in (low, slope), (high, -slope):
            inside = min(max(edge, 0.0), never)
            whole = int(inside)
            bends[np.uint64(whole)] += change * (whole + 1 - inside)
            bends[np.uint64(whole + 1)] += change * (inside - whole)
    slope = 0.0
    for ticks in range(never):
        chances[unit, ticks] = chance
        slope += bends[ticks]
        chance += slope
    # The best response seeks out the chances that happen to be too high, most of all small ones.
    for ticks in range(never):
        chance = chances[unit, ticks]
        chances[unit, ticks] = chance * chance * (1 + DOUBT) / (chance + DOUBT)


@inner
def _snap(recent: Ints, seen: int, counts: Ints, chances: Floats, unit: int) -> None:
    """If most prices repeat, move a share of the forecast to the nearest recent threshold.

    `counts` is room for a count of each threshold, all zeros before and after.
    """
    never, repeated = chances.shape[1], 0
    for at in range(WINDOW - seen, WINDOW):
        counts[np.uint64(recent[unit, np.uint64(at)])] += 1
    for at in range(WINDOW - seen, WINDOW):
        repeated += counts[np.uint64(recent[unit, np.uint64(at)])] > 1
    share, last = (repeated / seen) ** SNAP_POWER, -1
    for least in range(never + 1):
        if counts[least]:
            level = chances[unit, (last + least - 1) // 2] if last >= 0 else 0.0
            _level_out(chances, unit, max(last, 0), least, level, share)
            counts[least], last = 0, least
    _level_out(chances, unit, last, never, 1.0, share)


@inner
def _level_out(chances: Floats, unit: int, start: int, end: int, to: float, share: float) -> None:
    for ticks in range(np.uint64(start), np.uint64(end)):
        chances[unit, ticks] += share * (to - chances[unit, ticks])
