"""One auction by its definition (Section 2.1), and the best bid by trying them all."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement

from paybid.spec import BestBid, Bid, Context, Market, Numeric, Outcome, TooLarge, formulas
from paybid.spec.rates import bid_vector_count
from paybid.spec.validation import check_bid, check_ticks, exact_values, listed

MAX_LISTED = 200_000


def check_listable(market: Market) -> None:
    if min(market.demand, market.top_bid) > 1000:  # Even counting them would take a while.
        count = "over 1e600"
    elif (vectors := bid_vector_count(market)) > MAX_LISTED:
        count = f"{Decimal(vectors):.50g}"
    else:
        return
    raise TooLarge(
        f"demand {market.demand} with tick {float(market.tick)} has {count} bid vectors, and "
        f"the reference lists at most {MAX_LISTED}: use paybid.optimized"
    )


def all_bids(market: Market) -> list[Bid]:
    """𝓑: every non-increasing bid on the grid, in lexicographic order."""
    check_listable(market)
    return sorted(combinations_with_replacement(range(market.top_bid, -1, -1), market.demand))


def prices(market: Market, bid: Bid) -> list[Fraction]:
    return [ticks * market.tick for ticks in bid]


def strategies(market: Market, values: Iterable[Numeric]) -> tuple[Bid, ...]:
    """𝓑_v: the bids that do not overbid (Definition 1), in lexicographic order."""
    return _strategies(market, exact_values(market, values))


@lru_cache(maxsize=256)
def _strategies(market: Market, values: Context) -> tuple[Bid, ...]:
    return tuple(
        bid for bid in all_bids(market) if all(formulas.no_overbidding(values, prices(market, bid)))
    )


def count_strategies(market: Market, values: Iterable[Numeric]) -> int:
    """The number of bids that do not overbid these values."""
    return len(strategies(market, values))


def allocate(
    market: Market, bid: Bid, competing: Sequence[int], wins_ties: Sequence[bool] | None = None
) -> int:
    """Sort the book and count our bids among the top K.

    `wins_ties` gives each rival a priority of its own; by default `market.ties` decides for all.
    """
    if wins_ties is None:
        wins_ties = [market.ties == "lose"] * len(competing)
    behind, ours, ahead = range(3)
    book = [(ticks, ours) for ticks in bid]
    book += [
        (ticks, ahead if first else behind)
        for ticks, first in zip(competing, wins_ties, strict=True)
    ]
    winners = sorted(book, reverse=True)[: market.supply]
    return sum(priority == ours for _, priority in winners)


def settle(market: Market, values: Context, bid: Bid, allocation: int) -> Outcome:
    """The bidder gets its first `allocation` units, and pays what it bid for them."""
    value, payment = sum(values[:allocation], Fraction(0)), sum(bid[:allocation])
    utility = formulas.utility(value, payment * market.tick, market.alpha)
    return Outcome(allocation, payment, value, utility)


def clear(
    market: Market,
    values: Iterable[Numeric],
    bid: Iterable[int],
    competing: Iterable[int],
    wins_ties: Sequence[bool] | None = None,
) -> Outcome:
    """What `bid` wins and pays. `wins_ties` may say for each rival whether it wins a tie."""
    context, ticks = exact_values(market, values), check_bid(market, bid)
    ahead = None if wins_ties is None else listed(wins_ties, "wins_ties")
    allocation = allocate(market, ticks, check_ticks(competing), ahead)
    return settle(market, context, ticks, allocation)


def thresholds(market: Market, competing: Sequence[int]) -> list[int]:
    """β^(j) of Eq. (3), with the tie rule folded in: the least bid that wins unit j."""
    to_beat = [ticks + (market.ties == "lose") for ticks in competing]
    unclaimed = [0] * market.supply
    top = sorted(to_beat + unclaimed, reverse=True)[: market.supply]
    return sorted(top)[: market.demand]


def best_bid(
    market: Market, values: Iterable[Numeric], history: Iterable[Iterable[int]]
) -> BestBid:
    """Eq. (2): the best fixed strategy against a list of rounds' competing bids."""
    context = exact_values(market, values)
    rounds = [check_ticks(row, f"history[{t}]") for t, row in enumerate(listed(history, "history"))]

    def total(bid: Bid) -> Fraction | float:
        outcomes = (settle(market, context, bid, allocate(market, bid, row)) for row in rounds)
        return sum((outcome.utility for outcome in outcomes), Fraction(0))

    best = max(strategies(market, context), key=total)
    return BestBid(best, total(best))
