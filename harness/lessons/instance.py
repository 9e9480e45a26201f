"""The instance that a lesson works through: its own, or one that the student has changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from paybid import optimized, reference
from paybid.experiments import Scenario
from paybid.experiments.scenarios.rivals import ListedRivals
from paybid.experiments.scenarios.valuations import ListedValues
from paybid.harness.lessons.blocks import show, show_node
from paybid.proofs_checks.instances.games import Book, Game
from paybid.reference.auction import prices
from paybid.reference.dag import Edge, Node
from paybid.reference.precision import real
from paybid.spec import Bid, Context, InvalidInput, Market, TooLarge, exact
from paybid.spec.display import counted
from paybid.spec.numbers import Number, in_unit_interval, refusal
from paybid.spec.rates import bid_vector_count
from paybid.spec.validation import exact_values

MAX_DEMAND, MAX_RIVALS, MAX_REPEATS, MAX_STRATEGIES = 30, 60, 4, 24
MAX_ETA, TUNED = 100, "default"
MAX_BID_VECTORS = 6000  # The reference looks at each of them to list the strategies.


class Choices(NamedTuple):
    """The options as typed, each with an entry for every time that it was given.

    A lesson takes the options that its own instance gives, and repeats of those that it repeats.
    """

    values: Sequence[str] = ()
    tick: Sequence[str] = ()
    alpha: Sequence[str] = ()
    rivals: Sequence[str] = ()
    bid: Sequence[str] = ()
    rho: Sequence[str] = ()
    eta: Sequence[str] = ()

    @classmethod
    def of(cls, **options: str) -> "Choices":
        """Spaces part the repeats of an option."""
        return cls(**{name: text.split() for name, text in options.items()})

    def __str__(self) -> str:
        given = self._asdict().items()
        return " ".join(f"--{name} {text}" for name, texts in given for text in texts)


@dataclass(frozen=True)
class Instance:
    """As many units are sold as the bidder wants, and ties are won. Contexts are equally likely."""

    market: Market
    contexts: Sequence[Context]
    books: Sequence[Book]
    """Each round's competing bids, in ticks."""
    bid: Bid
    """Empty for a lesson that follows no one bid."""
    rho: Fraction | None
    eta: Fraction | None = None
    """The learning rate. `None` leaves a learner its default."""

    @property
    def summary(self) -> str:
        market, rho = self.market, f", ρ = {show(self.rho)}" if self.rho else ""
        lines = [
            f"Market: {counted(market.demand, 'unit')}, tick ε = {show(market.tick)}, "
            f"α = {show(market.alpha)}{rho}",
            f"Your values: {' or '.join(map(show, self.contexts))}",
            f"Your bid: {self.priced(self.bid)}" if self.bid else "",
            f"Rivals' bids: {', then '.join(map(self.priced, self.books))}" if self.books else "",
        ]
        return "\n".join(filter(None, lines))

    @property
    def values(self) -> Context:
        return self.contexts[0]

    @property
    def rate(self) -> Number:
        return real(optimized.make_learner(self.market, "full", eta=self.eta).settings.eta)

    @property
    def strategies(self) -> Sequence[Bid]:
        return reference.strategies(self.market, self.values)

    @property
    def game(self) -> Game:
        chance = Fraction(1, len(self.contexts))
        return Game(self.market, [(values, chance) for values in self.contexts], self.books)

    def scenario(self, horizon: int) -> Scenario:
        """Each round draws one of the contexts and one of the books."""
        rivals = ListedRivals([prices(self.market, book) for book in self.books])
        values = ListedValues.of(self.market, self.game.contexts)
        return Scenario("lesson", self.market, values, ((rivals,),), horizon, self.rho)

    def total_utility(self, bid: Bid) -> Fraction:
        return sum((self.game.utility(self.values, bid, book) for book in self.books), Fraction(0))

    def priced(self, ticks: Sequence[int]) -> str:
        return show(prices(self.market, tuple(ticks)))

    def node(self, node: Node) -> str:
        return show_node(self.market, node)

    def edge(self, edge: Edge) -> str:
        return f"{self.node(edge.tail)} → {self.node(edge.head)}"

    def check_short(self) -> None:
        """For a lesson that gives each strategy a row."""
        market = self.market
        if bid_vector_count(market) > MAX_BID_VECTORS:
            raise TooLarge(
                f"a tick of {show(market.tick)} on {counted(market.demand, 'unit')} allows "
                f"{bid_vector_count(market):,} bids, too many to follow by hand: "
                "take fewer --values or a larger --tick, or draw it with --plot"
            )
        count = sum(reference.count_strategies(market, values) for values in self.contexts)
        if count > MAX_STRATEGIES:
            raise TooLarge(
                f"this instance has {count:,} strategies, and a lesson lists at most "
                f"{MAX_STRATEGIES}: take fewer or lower --values, or a larger --tick, "
                "or draw it with --plot"
            )


def read(own: Choices, typed: Choices | None = None) -> Instance:
    """A lesson's `own` instance with the `typed` changes. Its rivals and bid adapt to them."""
    typed = typed or Choices()
    _check_taken(own, typed)
    chosen = Choices(*(changed or default for changed, default in zip(typed, own, strict=True)))
    contexts = [_numbers(text, "--values", MAX_DEMAND) for text in chosen.values or ["1"]]
    demand = len(contexts[0])
    [tick] = _numbers(chosen.tick[0], "--tick")
    [alpha] = _numbers(chosen.alpha[0] if chosen.alpha else "1", "--alpha")
    market = Market(demand, demand, show(tick), alpha)
    if len(set(contexts)) < len(contexts):
        raise InvalidInput("--values gives the same context twice")
    for values in contexts:
        exact_values(market, [show(value) for value in values], "--values")

    books = [_ticks(market, text, "--rivals") for text in typed.rivals]
    books = books or [_fitted(market, text) for text in own.rivals]
    rho = _numbers(chosen.rho[0], "--rho")[0] if chosen.rho else None
    if rho in (0, 1):
        raise refusal("--rho", "above 0 and below 1, where the bidder must pace", chosen.rho[0])
    bid = tuple(value // tick for value in contexts[0]) if own.bid else ()
    if typed.bid or (own.bid and not typed.values and not typed.tick):
        bid = _ticks(market, chosen.bid[0], "--bid")
        if len(bid) != demand or list(bid) != sorted(bid, reverse=True):
            raise refusal("--bid", f"{counted(demand, 'price')}, highest first", chosen.bid[0])
    eta = exact(chosen.eta[0], "--eta") if chosen.eta and chosen.eta[0] != TUNED else None
    if eta is not None and not 0 < eta <= MAX_ETA:
        raise refusal("--eta", f"above 0 and at most {MAX_ETA}", chosen.eta[0])
    return Instance(market, tuple(contexts), tuple(books), bid, rho, eta)


def _check_taken(own: Choices, typed: Choices) -> None:
    taken = [name for name, texts in own._asdict().items() if texts]
    for name, default, given in zip(Choices._fields, own, typed, strict=True):
        if given and not default:
            raise InvalidInput(f"this lesson has no --{name}; it takes --{', --'.join(taken)}")
        most = MAX_REPEATS if len(default) > 1 else 1
        if len(given) > most:
            raise InvalidInput(f"this lesson takes --{name} at most {counted(most, 'time')}")


def _numbers(text: str, option: str, most: int = 1) -> Context:
    words = text.strip("()[] ").replace(",", " ").split()
    if not 1 <= len(words) <= most:
        many = f"1 to {most} numbers with commas between them, such as 0.5,0.25"
        raise refusal(option, many if most > 1 else "one number, such as 0.5", text)
    numbers = tuple(in_unit_interval(word, option) for word in words)
    if any(1000 % number.denominator for number in numbers):
        raise refusal(option, "no finer than three decimals, to be followed by hand", text)
    return numbers


def _ticks(market: Market, text: str, option: str) -> Book:
    ticks = [price / market.tick for price in _numbers(text, option, MAX_RIVALS)]
    if any(each.denominator > 1 for each in ticks):
        raise refusal(option, f"multiples of the tick, {show(market.tick)}", text)
    return tuple(map(int, ticks))


def _fitted(market: Market, text: str) -> Book:
    """A rival for each unit, rounded up to the grid, which changes no outcome as ties are won."""
    ticks = [math.ceil(price / market.tick) for price in _numbers(text, "rivals", MAX_RIVALS)]
    return tuple(ticks + ticks[-1:] * market.demand)[: market.demand]


def example(**options: str) -> Instance:
    """A fixed instance, on which a lesson shows what breaks."""
    return read(Choices.of(**options))
