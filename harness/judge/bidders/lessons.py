"""Markets in which there is something plain to learn.

Under bandit feedback all but one have two to four strategies, so that even a regret of order T^⅔
falls within some thousands of rounds. Most have one tick above ½: the choice is to bid or not.
"""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from paybid.harness.judge.bidders.regret import margins, utilities
from paybid.harness.judge.bidders.runs import Run, Stretch
from paybid.harness.judge.bidders.stress import Scenario
from paybid.harness.judge.cases import inputs
from paybid.harness.judge.wire.protocol import Limits, Market, Ticks, Values

HORIZONS = (2_000, 12_000, 36_000)
LONG_HORIZONS = (20_000, 40_000)
RANDOM_SHAPES = ((1, 5), (2, 2), (2, 3), (2, 3), (2, 4), (3, 2), (3, 2), (3, 3))
CLEAR_LEAD = 0.2
MANY_TICKS = 20


def _steady(
    name: str,
    random: Random,
    market: Market,
    values: Sequence[Values],
    competing: Sequence[Ticks],
    rho: float | None = None,
) -> Scenario:
    runs = (
        Run(
            market,
            horizon,
            random.randrange(2**31),
            (Stretch(horizon, (*values,), (*competing,)),),
            rho,
        )
        for horizon in HORIZONS
    )
    return Scenario(name, tuple(runs))


def prices(random: Random, limits: Limits) -> Iterator[Scenario]:
    # Most rounds are won only by paying, yet it is better never to pay.
    books = [(0,)] * 2 + [(1,)] * 3
    yield _steady("too-dear", random, Market(1, 1, 0.99, 1, "win"), [(1,)], books)
    # Paying would be wrong if ties were won, or if α were 1.
    yield _steady(
        "ties-lost", random, Market(1, 1, 0.9, 0.25, "lose"), [(1,)], [(0,), (0,), (0,), ()]
    )
    # The same bids are allowed in both contexts, but only one is worth a second unit.
    market = Market(2, 3, 0.505, 1, "win")
    yield _steady("two-contexts", random, market, [(1, 1), (1, 0.01)], [(1, 7, 0, 1)])
    yield _steady("three-units", random, Market(3, 3, 0.9, 0, "lose"), [(1, 1, 1)], [(0, 0, 0)])
    # Many bids are allowed, and only the highest few win. They are all as good, so this is easy.
    top = min(MANY_TICKS, limits.ticks)
    market = Market(1, 1, inputs.ONE // top / inputs.ONE, 0, "win")
    yield _steady("many-bids", random, market, [(1,)], [(top - top // 5,)])


def different_dags(random: Random, limits: Limits) -> Iterator[Scenario]:
    """The counterexample to Theorem 3.4: the best bid is allowed in only half the rounds."""
    yield _steady("different-dags", random, Market(1, 1, 0.51, 1, "win"), [(1,), (0.5,)], [(1,)])


def above_value(random: Random, limits: Limits) -> Iterator[Scenario]:
    """Appendix B.1 on a coarse grid: the second unit is won only by bidding above its value."""
    yield _steady("above-value", random, Market(2, 2, 0.6, 0, "win"), [(0.7, 0.55)], [(1, 1)])
    # The best bid costs exactly what it is worth, and in floats 0.7 + 0.6 < 2 * 0.65.
    yield _steady("on-the-boundary", random, Market(2, 2, 0.65, 0, "win"), [(0.7, 0.6)], [(1, 1)])


def change(random: Random, limits: Limits) -> Iterator[Scenario]:
    """A free unit comes to cost ½. It is always long, to find a bidder that stops learning."""

    def run(horizon: int) -> Run:
        free, dear = (
            Stretch(horizon * fifths // 5, ((1,),), ((ticks,),))
            for fifths, ticks in ((1, 0), (4, 1))
        )
        return Run(Market(1, 1, 0.5, 1, "win"), horizon, random.randrange(2**31), (free, dear))

    yield Scenario("prices-rise", tuple(map(run, LONG_HORIZONS)))


def under_a_budget(random: Random, limits: Limits) -> Iterator[Scenario]:
    yield _steady("budget-binds", random, Market(2, 2, 0.9, 0, "win"), [(1, 1)], [(1, 1)], rho=0.6)


def full_information(random: Random, limits: Limits) -> Iterator[Scenario]:
    """Theorem 3.2's regret grows only with the log of the number of bids, so these are larger."""
    for shape in RANDOM_SHAPES:
        yield _steady("random-markets", random, *_with_a_clear_best(random, *shape))
    yield _steady("appendix-b.1", random, Market(2, 2, 0.025, 0, "win"), [(1, 0.9)], [(37, 37)])
    books = [tuple(random.randint(20, 45) for _ in range(4)) for _ in range(20)]
    yield _steady(
        "cent-ticks", random, Market(2, 3, 0.01, 1, "lose"), [(1, 0.8), (0.9, 0.25)], books
    )


def _with_a_clear_best(
    random: Random, demand: int, top: int
) -> tuple[Market, list[Values], list[Ticks]]:
    """Drawn until, in each context, the best bid pays something and leads the next by far."""
    while True:
        market = inputs.market(random, demand, top)
        market = replace(market, alpha=random.choice([1.0, market.alpha]))
        books = [inputs.competing(random, market) for _ in range(random.randint(1, 2))]
        contexts = []
        for values in (inputs.values(random, market, least=0.3) for _ in range(6)):
            earned = utilities(market.exact(), values, books)
            best, lead = margins(earned)
            if lead >= CLEAR_LEAD * max(best, 1) and earned[(0,) * demand] < best:
                contexts.append(values)
        if len(contexts) >= 2:
            return market, contexts[:2], books
