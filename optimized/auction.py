"""Clearing by thresholds, Eq. (3); the number of strategies; the shortest path of Theorem 3.1."""

import math
import operator
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from paybid.optimized.caps import Grid
from paybid.optimized.compiling import Floats, Ints, kernel
from paybid.optimized.pair_hedge import check_size
from paybid.optimized.pair_sums import sum_chain, sum_tight, total_mass, walk
from paybid.optimized.semiring import MAX
from paybid.spec import BestBid, Bid, Market, Numeric, Outcome, exact
from paybid.spec.numbers import as_array, refusal
from paybid.spec.rates import bid_vector_count
from paybid.spec.validation import check_bid, check_ticks, check_values, listed

LARGEST_MODULUS = 2**52  # The sum of two residues is still a whole float.


def _contested(market: Market, rivals: int) -> slice:
    """Which of the rivals, lowest first, our last units must beat. Our first units are free."""
    first = rivals - market.supply
    if first >= 0:
        return slice(first, first + market.demand)
    return slice(max(first + market.demand, 0))


def round_thresholds(market: Market, competing: Sequence[int]) -> list[int]:
    """β^(j): the least bid that wins each unit, or n+1 if none does."""
    to_win = sorted(competing)[_contested(market, len(competing))]
    margin = market.ties == "lose"
    if margin or (to_win and to_win[-1] > market.top_bid):
        to_win = [min(rival + margin, market.top_bid + 1) for rival in to_win]
    return [0] * (market.demand - len(to_win)) + to_win


def units_won(bid: Bid, to_win: Sequence[int]) -> int:
    return sum(map(operator.ge, bid, to_win))


def thresholds(market: Market, history: Iterable[Iterable[int]]) -> Ints:
    """The least bid that wins each unit in each round, as a T×M array; n+1 where none does."""
    history = as_array(history, "history")
    if (
        isinstance(history, np.ndarray)
        and history.ndim == 2
        and history.dtype.kind in "iu"
        and np.can_cast(history.dtype, np.int64)
        and history.min(initial=0) >= 0
    ):
        ranked = np.sort(history.astype(np.int64, copy=False))
        margin, rivals = market.ties == "lose", ranked[:, _contested(market, ranked.shape[1])]
        to_win = np.minimum(rivals, market.top_bid + 1 - margin) + margin
        return np.pad(to_win, ((0, 0), (market.demand - to_win.shape[1], 0)))
    rows = [
        round_thresholds(market, check_ticks(competing, f"history[{place}]"))
        for place, competing in enumerate(listed(history, "history"))
    ]
    return np.array(rows, np.int64).reshape(-1, market.demand)


def clear(
    market: Market, values: Iterable[Numeric], bid: Iterable[int], competing: Iterable[int]
) -> Outcome:
    """What `bid` wins and pays against one round's `competing` bids, both in ticks."""
    context, ticks = check_values(market, values), check_bid(market, bid)
    won = units_won(ticks, round_thresholds(market, check_ticks(competing)))
    value, payment = sum(map(exact, context[:won])), sum(ticks[:won])
    return Outcome(won, payment, float(value), float(value - market.alpha * market.tick * payment))


def win_counts(market: Market, history: Iterable[Iterable[int]]) -> Ints:
    """For each unit and each bid, the number of rounds in which that bid wins that unit."""
    check_size(market)
    bids = market.top_bid + 1
    tallies = [np.bincount(unit, minlength=bids)[:bids] for unit in thresholds(market, history).T]
    return np.cumsum(tallies, axis=1)


def best_response(
    market: Market, values: Iterable[Numeric], wins: Ints | Floats, price_weight: float
) -> BestBid:
    """The best strategy for these `win_counts`, with `price_weight` in the place of α."""
    check_size(market)
    floats, caps = Grid(market).read(check_values(market, values))
    prices, wins = np.arange(market.top_bid + 1) * float(market.tick), as_array(wins, "wins")
    if np.shape(wins) != (market.demand, len(prices)):
        raise refusal("wins", f"of {market.demand} rows and {len(prices)} columns", np.shape(wins))
    utilities = np.ascontiguousarray(wins * (floats[:, None] - price_weight * prices))
    bid = np.empty(market.demand, np.int64)
    _sum_and_walk(MAX, utilities, caps, bid)
    return BestBid(tuple(bid.tolist()), math.fsum(utilities[np.arange(market.demand), bid]))


def best_bid(
    market: Market, values: Iterable[Numeric], history: Iterable[Iterable[int]]
) -> BestBid:
    """Eq. (2): the best fixed strategy against a list of rounds' competing bids."""
    return best_response(market, values, win_counts(market, history), float(market.alpha))


def count_strategies(market: Market, values: Iterable[Numeric]) -> int:
    """The exact number of bids that do not overbid these values."""
    # Counts under coprime moduli are joined by the Chinese remainder theorem.
    check_size(market)
    _, caps = Grid(market).read(check_values(market, values))
    level, unused = np.zeros((market.demand, market.top_bid + 1)), np.empty(0, np.int64)
    most, strategies, product = bid_vector_count(market), 0, 1
    for modulus in count(LARGEST_MODULUS, -1):
        if product > most:
            break
        if math.gcd(modulus, product) == 1:
            residue = int(_sum_and_walk(modulus, level, caps, unused))
            strategies += product * ((residue - strategies) * pow(product, -1, modulus) % modulus)
            product *= modulus
    return strategies


@kernel
def _sum_and_walk(ring: int, logits: Floats, caps: Ints, bid: Ints) -> float:
    """The sum over all paths. Under MAX, a walk on uniforms of 0 fills `bid` with a best one."""
    chain = sum_chain(ring, logits, caps)
    tight = sum_tight(chain, caps)
    walk(chain, tight, caps, np.zeros(len(bid)), bid)
    return total_mass(chain, tight)
