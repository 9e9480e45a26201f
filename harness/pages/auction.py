"""The paper's Example 1, as the bars of the report's first picture."""

from typing import NamedTuple

from paybid import reference
from paybid.harness.lessons.blocks import show
from paybid.harness.lessons.catalog import LESSONS
from paybid.harness.lessons.instance import read
from paybid.reference.auction import prices


class Bar(NamedTuple):
    price: float
    value: float | None
    """`None` for a rival's bid."""


class Auction(NamedTuple):
    supply: int
    bars: list[Bar]
    """Highest first, and yours ahead in a tie, so the first `supply` of them win."""
    won: int
    worth: str
    paid: str
    utility: str


def example_1() -> Auction:
    case = read(next(lesson.own for lesson in LESSONS if lesson.id == "example-1"))
    market, [book] = case.market, case.books
    yours = zip(prices(market, case.bid), case.values, strict=True)
    bars = [Bar(float(price), float(value)) for price, value in yours]
    bars += [Bar(float(price), None) for price in prices(market, book)]
    outcome = reference.clear(market, case.values, case.bid, book)
    won = outcome.allocation
    amounts = sum(case.values[:won]), sum(case.bid[:won]) * market.tick, outcome.utility
    return Auction(
        market.supply, sorted(bars, key=lambda bar: -bar.price), won, *map(show, amounts)
    )
