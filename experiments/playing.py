"""The one loop that plays a bidder against rivals."""

from collections.abc import Iterable, Iterator, Sequence

from paybid.optimized.auction import round_thresholds, units_won
from paybid.spec import Bid, Learner, Market, Numeric


def play(
    bidder: Learner,
    market: Market,
    values: Iterable[Sequence[Numeric]],
    competing: Iterable[Sequence[int]],
) -> Iterator[Bid]:
    """Each round's bid, once the bidder has had its feedback. A round is played when asked for."""
    bid_for, observe, sees_rivals = bidder.bid, bidder.observe, bidder.feedback == "competing"
    for context, rivals in zip(values, competing, strict=True):
        bid = bid_for(context)
        if sees_rivals:
            observe(competing=rivals)
        else:
            observe(allocation=units_won(bid, round_thresholds(market, rivals)))
        yield bid
