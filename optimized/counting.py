"""Bounds on each pair's chance to win, from the wins and losses of the bids that were tried.

That chance rises with the bid, so the wins of higher bids bound it from above, and the losses of
lower bids bound it from below. No shape is assumed. Round s counts s/t in round t, so old rounds
fade with no pass over the table.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from paybid.optimized.compiling import Floats, Ints, inner, kernel

# Not Python ints, for each of which numba would compile the functions anew.
WON, LOST = cast(list[int], np.arange(2))
LOWEST = cast(int, np.int64(0))
OPTIMISM = 0.03  # A bound's z² is this many times the log of the round's number.
GROWTH = 4  # Each window holds this many times the bids of the last.


class Tried(NamedTuple):
    """Room for one unit's tried bids, and the running sums over them that windows are cut from."""

    bids: Ints
    hits: Floats
    tries: Floats
    bounds: Floats


@inner
def make_room(outcomes: Floats) -> Tried:
    size = outcomes.shape[2] + 1
    return Tried(np.empty(size, np.int64), np.zeros(size), np.zeros(size), np.empty(size))


@inner
def _lowest_win(outcomes: Floats, unit: int) -> int:
    """One more than the top bid, if the unit was never won."""
    lowest = 0
    while lowest < outcomes.shape[2] and outcomes[WON, unit, lowest] == 0:
        lowest += 1
    return lowest


@inner
def add_outcome(outcomes: Floats, unit: int, bid: int, won: bool, round_number: int) -> None:
    """A win below all others erases the losses in between, as the price may have fallen."""
    if won:
        for between in range(bid, _lowest_win(outcomes, unit)):
            outcomes[LOST, unit, between] = 0.0
    outcomes[WON if won else LOST, unit, bid] += round_number


@inner
def _gather(outcomes: Floats, unit: int, side: int, start: int, tried: Tried) -> int:
    """List the tried bids from `start`, up for `WON` and down for `LOST`. Returns how many."""
    bids, hits, tries, _ = tried
    step, length = (1, outcomes.shape[2] - start) if side == WON else (-1, start + 1)
    count = 0
    for away in range(length):
        bid = np.uint64(start + step * away)
        bids[np.uint64(count)] = bid
        count += outcomes[WON, unit, bid] + outcomes[LOST, unit, bid] > 0
    all_hits = all_tries = 0.0
    for place in range(count):
        bid = np.uint64(bids[place])
        hits[place + 1] = all_hits = all_hits + outcomes[side, unit, bid]
        tries[place + 1] = all_tries = (
            all_tries + outcomes[WON, unit, bid] + outcomes[LOST, unit, bid]
        )
    return count


@inner
def _wilson(hits: float, tries: float, z2: float) -> float:
    """Wilson's upper bound."""
    each = 1 / max(tries, 1.0)  # Past 10⁸ rounds, a first round can be lost in the running sums.
    width = math.sqrt(z2 * (hits * (tries - hits) * each + z2 / 4))
    return (hits + z2 / 2 + width) / (tries + z2)


@inner
def _bound(tried: Tried, count: int, wanted: int, round_number: int) -> None:
    """For each of the first `wanted` bids, the least bound on 1, 4, 16, ... bids from it on."""
    _, hits, tries, bounds = tried
    # The counts are sums of round numbers, so z² is scaled by the present one too.
    z2 = OPTIMISM * math.log(round_number + 1) * round_number
    for first in range(wanted):
        rest = hits[count] - hits[first], tries[count] - tries[first]
        bounds[first] = _wilson(*rest, z2)
    size = 1
    while size < count:
        for first in range(min(wanted, count - size)):
            end = np.uint64(first + size)
            window = hits[end] - hits[first], tries[end] - tries[first]
            bounds[first] = min(bounds[first], _wilson(*window, z2))
        size *= GROWTH


@inner
def _bound_at(outcomes: Floats, unit: int, side: int, bid: int, now: int, tried: Tried) -> float:
    count = _gather(outcomes, unit, side, bid, tried)
    _bound(tried, count, min(count, 1), now)
    return float(tried.bounds[0]) if count else 1.0


@inner
def counted_chance(outcomes: Floats, unit: int, bid: int, round_number: int, tried: Tried) -> float:
    """The estimate: the bound on winning, as a share of the bounds on winning and on losing."""
    winning = _bound_at(outcomes, unit, WON, bid, round_number, tried)
    return winning / (winning + _bound_at(outcomes, unit, LOST, bid, round_number, tried))


@kernel
def fill_counted(outcomes: Floats, round_number: int, table: Floats) -> None:
    """`counted_chance` for every pair; but 0 below a unit's lowest win, where it is only doubt."""
    tried, bids = make_room(outcomes), table.shape[1]
    for unit in range(len(table)):
        count = _gather(outcomes, unit, WON, LOWEST, tried)
        _bound(tried, count, count, round_number)
        place = 0
        for bid in range(bids):
            place += place < count and tried.bids[place] < bid
            table[unit, bid] = tried.bounds[place] if place < count else 1.0
        count = _gather(outcomes, unit, LOST, bids - 1, tried)
        _bound(tried, count, count, round_number)
        place, has_won = count, False
        for bid in range(bids):
            place -= place > 0 and tried.bids[place - 1] <= bid
            has_won = has_won or outcomes[WON, unit, bid] > 0
            losing = tried.bounds[place] if place < count else 1.0
            table[unit, bid] *= has_won / (table[unit, bid] + losing)


@kernel
def fill_hoped(
    outcomes: Floats,
    round_number: int,
    values: Floats,
    tick_cost: float,
    tick: float,
    table: Floats,
) -> None:
    """The optimistic chances that the counts bid on."""
    tried, bids = make_room(outcomes), table.shape[1]
    for unit in range(len(table)):
        count = _gather(outcomes, unit, WON, LOWEST, tried)
        _bound(tried, count, count, round_number)
        # The list is closed by a bid of −1 like the lowest tried, and a sure win past the top.
        above, at_above = bids, 1.0
        for place in range(count - 1, -2, -1):
            bid = tried.bids[place] if place >= 0 else -1
            hope = tried.bounds[max(place, 0)] if count else 1.0
            if bid >= 0:
                table[unit, bid] = hope
            if above > bid + 1:
                margin = values[unit] - tick_cost * bid
                each = 1 / _reach(above - bid, hope, at_above, margin, tick_cost)
                for untried in range(np.uint64(bid + 1), np.uint64(above)):
                    short = max(1 - (np.int64(untried) - bid) * each, 0.0)
                    table[unit, untried] = at_above + (hope - at_above) * short
            above, at_above = bid, hope
        # On a wide grid a long shot's margin would outweigh hundreds of losses. So it is held
        # back, and less as the run grows long enough to repay the tries.
        lowest = _lowest_win(outcomes, unit)
        proven = max(values[unit] - tick_cost * lowest if lowest < bids else 0.0, tick)
        within_reach = proven * max(math.sqrt(round_number) / 8, 2.0)
        for bid in range(lowest):
            share = min(within_reach / max(values[unit] - tick_cost * bid, tick), 1.0)
            table[unit, bid] *= share * math.sqrt(share)


@inner
def _reach(gap: int, at_low: float, at_high: float, margin: float, tick_cost: float) -> float:
    """The ticks over which a gap's chance climbs to that of its upper end.

    They are half of those in which a bid could beat the lower end, so a search halves that stretch.
    """
    to_spare = max(margin * (1 - at_low / at_high), 0.0)
    return max((gap if to_spare >= gap * tick_cost else to_spare / tick_cost) / 2, 1.0)
