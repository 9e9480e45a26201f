"""The exact mean and second moment of your own estimator, and a search for its bias."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from paybid.proofs_checks.instances.cases import every_book, every_context
from paybid.reference import strategies
from paybid.reference.dag import SINK, Dag, Edge, path_of
from paybid.spec import Bid, Context, InvalidInput, Market, Numeric, exact
from paybid.spec.numbers import Number
from paybid.spec.settings import check_contexts
from paybid.spec.validation import check_ticks

ROUNDING = 1e-12  # An estimator may work in floats, though it is given fractions.


class Seen(NamedTuple):
    """What an estimator is told of one edge after a round. The numbers are fractions."""

    played: int
    """1 if the bid's path had the edge, and otherwise 0."""
    loss: Fraction
    """Its loss, Eq. (10), if it was played. Otherwise that is unknown, and this is 0."""
    q: Fraction
    """Its chance of being played, over all contexts: Eq. (12)."""
    p: Fraction
    """Its chance of being played in the context that was drawn: Eq. (15). It may be 0."""


Estimator = Callable[[Seen], Number]
Weigh = Callable[[Context, Bid], Numeric]


class EdgeMoments(NamedTuple):
    """The estimate of one edge's loss, for the context `values`. A node is (unit, bid, total)."""

    values: Context
    edge: Edge
    loss: Fraction
    mean: Number
    second_moment: Number

    @property
    def is_biased(self) -> bool:
        """Whether the mean is not the loss: exactly in fractions, and beyond 10⁻¹² in floats."""
        gap = abs(self.mean - self.loss)
        return not gap <= (ROUNDING if isinstance(self.mean, float) else 0)


def estimator_moments(
    estimator: Estimator,
    market: Market,
    contexts: Iterable[tuple[Iterable[Numeric], Numeric]],
    competing: Iterable[int],
    weigh: Weigh = lambda values, bid: 1,
) -> list[EdgeMoments]:
    """For each context and each edge of its DAG, by a sum over all that one round can bring.

    `contexts` pairs values with their probability. The learner draws a strategy with a chance in
    proportion to `weigh(values, bid)`: by default uniformly, as Hedge does in round 1.
    An estimator that divides by zero on an edge that was not played gives it 0.
    """
    chances, book = check_contexts(market, contexts), check_ticks(competing)
    played = {values: _edge_chances(market, values, weigh) for values in chances}
    moments = []
    for values in chances:
        for edge, loss in Dag(market, values).losses(book).items():
            if edge.head == SINK:
                continue
            in_context = [(chance, played[drawn][edge]) for drawn, chance in chances.items()]
            q = sum((chance * p for chance, p in in_context), Fraction(0))
            outcomes = [(chance * p, Seen(1, loss, q, p)) for chance, p in in_context]
            outcomes += [(chance * (1 - p), Seen(0, Fraction(0), q, p)) for chance, p in in_context]
            estimates = [
                (chance, _estimate(estimator, seen)) for chance, seen in outcomes if chance
            ]
            mean, square = (sum(c * each**power for c, each in estimates) for power in (1, 2))
            moments.append(EdgeMoments(values, edge, loss, mean, square))
    return moments


def _edge_chances(market: Market, values: Context, weigh: Weigh) -> Mapping[Edge, Fraction]:
    weights = {bid: exact(weigh(values, bid), "weight") for bid in strategies(market, values)}
    total, chances = sum(weights.values()), defaultdict[Edge, Fraction](Fraction)
    if min(weights.values()) < 0 or total == 0:
        raise InvalidInput("weigh must give no strategy less than 0, and some strategy more")
    for bid, weight in weights.items():
        for edge in path_of(bid):
            chances[edge] += weight / total
    return chances


def _estimate(estimator: Estimator, seen: Seen) -> Number:
    try:
        return estimator(seen)
    except ZeroDivisionError:
        if seen.played:
            raise
        return 0


class Bias(NamedTuple):
    """An instance on which an estimator is biased, and the edge that shows it."""

    market: Market
    contexts: list[tuple[Context, Fraction]]
    competing: Sequence[int]
    rarity: int
    """Each further tick in a bid makes it this many times less likely. At 1 all are alike."""
    moments: EdgeMoments

    def __str__(self) -> str:
        def shown(numbers: Iterable[object]) -> str:
            return f"({', '.join(map(str, numbers))})"

        contexts = ", ".join(f"{shown(values)} with chance {c}" for values, c in self.contexts)
        values, (_, head), loss, mean, _ = self.moments
        skew = "uniformly" if self.rarity == 1 else f"with weights {self.rarity}^-(their ticks)"
        return (
            f"demand {self.market.demand}, tick {self.market.tick}, alpha {self.market.alpha}; "
            f"values {contexts}; competing {list(self.competing)}; bids drawn {skew}. Under the "
            f"values {shown(values)}, bidding {head.bid} on unit {head.layer} has the loss {loss}, "
            f"but a mean estimate of {mean}."
        )


def find_bias(estimator: Estimator) -> Bias | None:
    """The smallest instance on which the estimator is biased, or `None` if the search finds none.

    It tries up to two units, three prices and two contexts, α = 1 and 0, and every set of rivals;
    first with uniform draws, and then with chances down to 10⁻¹². `None` is no proof.
    """
    for rarity, (market, contexts) in product((1, 1000), _smallest_first()):
        weigh = partial(_rarer_with_each_tick, rarity)
        for book in every_book(market):
            for moments in estimator_moments(estimator, market, contexts, book, weigh):
                if moments.is_biased:
                    return Bias(market, contexts, book, rarity, moments)
    return None


def _rarer_with_each_tick(rarity: int, values: Context, bid: Bid) -> Fraction:
    return Fraction(1, rarity ** sum(bid))


def _smallest_first() -> Iterator[tuple[Market, list[tuple[Context, Fraction]]]]:
    shares = {1: [Fraction(1)], 2: [Fraction(1, 3), Fraction(2, 3)]}
    for demand, steps, count, alpha in product((1, 2), (1, 2), shares, (1, 0)):
        market = Market(demand, demand, Fraction(1, steps), alpha)
        for contexts in combinations(every_context(demand, steps), count):
            yield market, list(zip(contexts, shares[count], strict=True))
