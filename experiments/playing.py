"""The one loop that plays a bidder against rivals."""

from collections.abc import Iterable, Iterator, Sequence

from paybid.experiments.bidders import Watched
from paybid.optimized.auction import round_thresholds, units_won
from paybid.spec import Bid, Learner, Market, Numeric

Player = Learner | Watched


def play(
    bidder: Player,
    market: Market,
    values: Iterable[Sequence[Numeric]],
    competing: Iterable[Sequence[int]],
) -> Iterator[Bid]:
    """Each round's bid, once the bidder has had its feedback. A round is played when asked for."""
    for context, rivals in zip(values, competing, strict=True):
        bid = bidder.bid(context)
        give_feedback(bidder, market, bid, rivals)
        yield bid


def give_feedback(bidder: Player, market: Market, bid: Bid, competing: Sequence[int]) -> None:
    if bidder.feedback == "competing":
        bidder.observe(competing=competing)
    else:
        bidder.observe(allocation=units_won(bid, round_thresholds(market, competing)))
