"""The DAG's edges and our path cover, counted from the caps without listing either.

The cover has a path for each edge: the lexicographically smallest bids to its tail, the edge, then
zeros. The smallest way to a node (ℓ, b, s) is *level*: it splits s − b among the ℓ − 1 earlier
units as evenly as it can. That has the least running totals too, so it never overbids.
"""

from collections.abc import Sequence

import numpy as np

from paybid.optimized.caps import Grid, has_edge, last_bids
from paybid.optimized.compiling import Ints, inner, kernel
from paybid.spec import Context, Market


@inner
def _out_degree(caps: Ints, layer: int, bid: int, total: int) -> int:
    """Of a node from layer 1 on. The last layer has one edge, to the sink."""
    return min(bid, _room(caps, layer, total)) + 1


@inner
def _room(caps: Ints, layer: int, total: int) -> int:
    """The most that the next unit may bid without overbidding."""
    return 0 if layer == len(caps) - 1 else int(caps[layer + 1] - total)


@inner
def _edges_between(low: int, high: int, room: int) -> int:
    """The edges out of the nodes with this `room` and a last bid from `low` to `high`."""
    rising = max(0, min(high, room) - low + 1)
    return int(
        rising * (2 * low + rising + 1) // 2 + (max(0, high - low + 1) - rising) * (room + 1)
    )


@inner
def _edges_out(caps: Ints, layer: int, total: int) -> int:
    """The sum of `_out_degree` over a layer's nodes with this total."""
    low, high = last_bids(caps, layer, total)
    return _edges_between(low, high, _room(caps, layer, total))


@kernel
def edge_count(caps: Ints) -> int:
    edges = caps[1] + 1
    for layer in range(1, len(caps)):
        for total in range(caps[layer] + 1):
            edges += _edges_out(caps, layer, total)
    return int(edges)


def union_edge_count(market: Market, contexts: Sequence[Context]) -> int:
    """The edges in the union of the contexts' DAGs."""
    grid = Grid(market)
    return _union_edge_count(np.unique([grid.read(values)[1] for values in contexts], axis=0))


@kernel
def _union_edge_count(all_caps: Ints) -> int:
    edges = all_caps[:, 1].max() + 1
    for layer in range(1, all_caps.shape[1]):
        for total in range(all_caps[:, layer].max() + 1):
            edges += _union_edges_out(all_caps, layer, total)
    return int(edges)


@inner
def _union_edges_out(all_caps: Ints, layer: int, total: int) -> int:
    """A node's edges bid from 0 upwards, so the union has as many as the roomiest context.

    Every context's last bids end at the same one. Going down from it, contexts only drop out, so
    the roomiest that is left serves a whole stretch.
    """
    edges, high = 0, total // layer
    while True:
        most_room, low = -1, 0
        for caps in all_caps:
            least, most = last_bids(caps, layer, total)
            if least <= high <= most and _room(caps, layer, total) > most_room:
                most_room, low = _room(caps, layer, total), least
        if most_room < 0:
            return edges
        edges, high = edges + _edges_between(low, high, most_room), low - 1


@inner
def _level_bid(total: int, units: int, unit: int) -> int:
    """One unit's part of a level split."""
    return total // units + (unit < total % units)


@kernel
def cover_path(caps: Ints, place: int) -> Ints:
    """The cover's path for edge number `place`: Algorithm 4, given a uniform `place`."""
    path = np.zeros(len(caps) - 1, np.int64)
    if place <= caps[1]:
        path[0] = place
        return path
    place -= caps[1] + 1
    layer, total = 1, 0
    while place >= _edges_out(caps, layer, total):
        place -= _edges_out(caps, layer, total)
        total += 1
        if total > caps[layer]:
            layer, total = layer + 1, 0
    bid = last_bids(caps, layer, total)[0]
    while place >= _out_degree(caps, layer, bid, total):
        place, bid = place - _out_degree(caps, layer, bid, total), bid + 1
    for unit in range(layer - 1):
        path[unit] = _level_bid(total - bid, layer - 1, unit)
    path[layer - 1] = bid
    if layer < len(path):
        path[layer] = place
    return path


@kernel
def repeats(caps: Ints, bid: Ints) -> int:
    """How many of the cover's paths are `bid`: its edges with level bids before and zeros after."""
    demand, total = len(bid), 0
    for unit in range(demand):
        total += bid[unit]
        if total > caps[unit + 1]:
            return 0
    found = 0
    for layer in range(demand + 1):  # Of the edge's tail.
        level_before = layer < 2 or bid[0] - bid[layer - 2] <= 1
        found += level_before and (layer + 1 >= demand or bid[layer + 1] == 0)
    return found


@kernel
def paths_through(caps: Ints, bid: Ints) -> Ints:
    """For each edge of a bid, how many of the cover's paths have it."""
    found, total = np.zeros(len(bid), np.int64), 0
    for unit in range(len(bid)):
        last, chosen = bid[unit - 1] if unit else caps[1], bid[unit]
        if has_edge(caps, unit, total, last, chosen):
            found[unit] = 1 + _through_level_bids(caps, unit, last, total, chosen)  # 1 is its own.
            if unit == 0 or last == total // unit:  # It is the last step of the way to its head.
                found[unit] += _out_degree(caps, unit + 1, chosen, total + chosen)
            if unit and chosen == 0:
                found[unit] += _through_zeros(caps, unit, last, total)
        total += chosen
    return found


@inner
def _through_level_bids(caps: Ints, unit: int, last: int, total: int, chosen: int) -> int:
    """The cover's paths that have the edge among their level bids."""
    found = 0
    for units in range(unit + 1, len(caps) - 1):
        for level in range(
            max(0, (chosen - 1) * units), min((chosen + 1) * units, caps[units] + 1)
        ):
            even, extra = level // units, level % units
            if (
                _level_bid(level, units, unit) == chosen
                and even * unit + min(unit, extra) == total
                and (unit == 0 or _level_bid(level, units, unit - 1) == last)
            ):
                for bid in range(min(even, caps[units + 1] - level) + 1):
                    found += _out_degree(caps, units + 1, bid, level + bid)
    return found


@inner
def _through_zeros(caps: Ints, layer: int, last: int, total: int) -> int:
    """The cover's paths that leave the node (`layer`, `last`, `total`) by their trailing zeros."""
    found = _in_degree(caps, layer, last, total)
    if last == 0:
        for earlier in range(1, layer):
            low, high = last_bids(caps, earlier, total)
            for bid in range(low, high + 1):
                found += _in_degree(caps, earlier, bid, total)
    return found


@inner
def _in_degree(caps: Ints, layer: int, bid: int, total: int) -> int:
    if layer == 1:
        return 1
    low, high = last_bids(caps, layer - 1, total - bid)
    return high - max(low, bid) + 1
