"""The best bid for a table of chances: the most of Σ chance · margin, over a bid's M pairs.

Each pair's gain is rounded to a whole number of 2⁻⁴⁰, so that sums are exact and equal bids tie.
Ties go to the lowest bid. If the caps bind in a large market, the exact search is too slow, and the
better of two quick ones stands in for it.
"""

import numpy as np

from paybid.optimized.compiling import Floats, Ints, inner, kernel
from paybid.optimized.pair_sums import sum_chain, sum_tight, walk
from paybid.optimized.semiring import MAX

GRAIN = 2.0**-40
MOST_EXACT_PAIRS = 1300  # The exact search takes M²n² steps, so it stops at this M·n.
THRIFT = 7  # A tick of the caps is priced at about this many times less than it can gain.


def respond(
    wins: Floats, values: Floats, tick_cost: float, caps: Ints, bid: Ints, rounds: int = 1
) -> None:
    """Fill `bid` with the best one within `caps`, if each tick paid costs `tick_cost`.

    The chances are `wins` over `rounds`. Each search is a kernel, compiled only if it is needed.
    """
    if not _best_pair_by_pair(wins, rounds, values, tick_cost, caps, bid):
        search = _exact_search if wins.size - len(wins) <= MOST_EXACT_PAIRS else _quick_search
        search(wins, rounds, values, tick_cost, caps, bid)


@kernel
def _best_pair_by_pair(
    wins: Floats, rounds: int, values: Floats, tick_cost: float, caps: Ints, bid: Ints
) -> bool:
    """The best bid whose pairs are each playable. False if its running total passes a cap."""
    limits = np.empty(len(bid), np.int64)
    for unit in range(len(bid)):
        limits[unit] = caps[unit + 1] // (unit + 1)
    _follow(_best_onward(_gains(wins, rounds, values, tick_cost, caps), limits), 0, caps[1], bid)
    return _fits(bid, caps)


@kernel
def _exact_search(
    wins: Floats, rounds: int, values: Floats, tick_cost: float, caps: Ints, bid: Ints
) -> None:
    """`bid` comes as the best pair by pair. The caps can only lower it, so states are few."""
    caps = caps.copy()
    for units in range(len(caps)):
        caps[units] = min(caps[units], units * bid[0])
    chain = sum_chain(MAX, _gains(wins, rounds, values, tick_cost, caps).astype(np.float64), caps)
    walk(chain, sum_tight(chain, caps), caps, np.zeros(len(bid)), bid)


@kernel
def _quick_search(
    wins: Floats, rounds: int, values: Floats, tick_cost: float, caps: Ints, bid: Ints
) -> None:
    gains, other = _gains(wins, rounds, values, tick_cost, caps), np.empty(len(bid), np.int64)
    _best_with_level_head(gains, caps, bid)
    _thrifty(gains, caps, other)
    if _total(gains, other) > _total(gains, bid):
        for unit in range(len(bid)):
            bid[unit] = other[unit]


@inner
def _gains(wins: Floats, rounds: int, values: Floats, tick_cost: float, caps: Ints) -> Ints:
    gains, grains = np.empty((len(values), caps[1] + 1), np.int64), 1 / (GRAIN * rounds)
    for unit in range(len(values)):
        value = values[unit]
        for ticks in range(caps[1] + 1):
            # No best bid has a margin below 0, and a very low one would overflow.
            gain = wins[unit, ticks] * max(value - tick_cost * ticks, -1.0)
            gains[unit, ticks] = np.int64(np.rint(gain * grains))
    return gains


@kernel
def total_gain(wins: Floats, values: Floats, tick_cost: float, bid: Ints) -> float:
    total = 0.0
    for unit, ticks in enumerate(bid):
        total += wins[unit, ticks] * (values[unit] - tick_cost * ticks)
    return total


@inner
def _total(gains: Ints, bid: Ints) -> int:
    total = 0
    for unit, ticks in enumerate(bid):
        total += gains[unit, ticks]
    return total


@inner
def _fits(bid: Ints, caps: Ints) -> bool:
    total = 0
    for unit, ticks in enumerate(bid):
        total += ticks
        if total > caps[unit + 1]:
            return False
    return True


@inner
def _best_onward(gains: Ints, limits: Ints) -> Ints:
    """At (ℓ, b): the most that the units from ℓ on gain, bidding at most b and their `limits`."""
    demand, bids = gains.shape
    onward = np.empty((demand + 1, bids), np.int64)
    for ticks in range(bids):
        onward[demand, ticks] = 0
    for unit in range(demand - 1, -1, -1):
        best, allowed = 0, min(limits[unit] + 1, bids)
        for ticks in range(allowed):
            best = onward[unit, ticks] = max(best, gains[unit, ticks] + onward[unit + 1, ticks])
        for ticks in range(np.uint64(allowed), np.uint64(bids)):
            onward[unit, ticks] = best
    return onward


@inner
def _follow(onward: Ints, first: int, most: int, bid: Ints) -> None:
    """Fill `bid` from the unit `first` on, with the lowest bids that reach `onward`."""
    for unit in range(first, len(bid)):
        while most > 0 and onward[unit, most - 1] == onward[unit, most]:
            most -= 1
        bid[unit] = most


@inner
def _best_with_level_head(gains: Ints, caps: Ints, bid: Ints) -> None:
    """The best bid of this shape, in M·n steps: one price on the first k units, any on the next,
    and on each later unit no more than that unit adds to the caps.

    Later units are harder to win, so the best bid of all is often of this shape.
    """
    demand, bids = gains.shape
    tails = _best_onward(gains, caps[1:] - caps[:-1])
    heads, turns = np.zeros(bids, np.int64), np.empty(bids, np.int64)
    best, length, level, turn = -1, 0, 0, 0
    for unit in range(1, demand):
        most = 0
        for ticks in range(caps[unit] // unit + 1):
            heads[ticks] += gains[unit - 1, ticks]
            most = turns[ticks] = max(most, gains[unit, ticks] + tails[unit + 1, ticks])
            room = min(ticks, caps[unit + 1] - unit * ticks)
            if heads[ticks] + turns[np.uint64(room)] > best:
                best, length, level = heads[ticks] + turns[room], unit, ticks
                turn = room
    bid[:length] = level
    bid[length] = np.argmax(gains[length, : turn + 1] + tails[length + 1, : turn + 1])
    _follow(tails, length + 1, bid[length], bid)


@inner
def _thrifty(gains: Ints, caps: Ints, bid: Ints) -> None:
    """A good bid in M·n steps. Of all ways to reach each pair it keeps only one: the best, if each
    tick of the running total has a small price.
    """
    demand, bids = gains.shape
    price, barred = gains[0].max() // (THRIFT * bids), -(2**62)
    scores, totals = np.zeros(bids, np.int64), np.zeros(bids, np.int64)
    before = np.empty((demand, bids), np.int32)
    for unit in range(demand):
        best, best_total, best_last, cap = barred, 0, 0, caps[unit + 1]
        for step in range(caps[max(unit, 1)] // max(unit, 1), -1, -1):
            ticks = np.uint64(step)
            score, total, last = scores[ticks], totals[ticks], step
            if score >= best:
                best, best_total, best_last = score, total, last
            if best_total + step <= cap:
                score, total, last = best, best_total, best_last
            fits = total + step <= cap and score > barred
            scores[ticks] = score + gains[unit, ticks] - price * step if fits else barred
            totals[ticks], before[unit, ticks] = total + step, last
    last = int(np.argmax(scores + price * totals))
    for unit in range(demand - 1, -1, -1):
        bid[unit], last = last, before[unit, last]
