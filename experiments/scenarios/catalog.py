"""The named scenarios. Each takes any horizon, and adapts to another market."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paybid.experiments.scenarios.rivals import ListedRivals, Phase, UniformRivals
from paybid.experiments.scenarios.valuations import ListedValues, UniformValues, Valuations
from paybid.spec import Market
from paybid.spec.bounds import lower_bound
from paybid.spec.numbers import refusal

DEFAULT_HORIZON = 10_000
STEADY = UniformRivals(0.1, 0.8)


class Setup(NamedTuple):
    values: Valuations
    worlds: tuple[tuple[Phase, ...], ...]
    lower_bound: float | None = None


class Named(NamedTuple):
    summary: str
    build: Callable[[Market, int], Setup]
    market: Market = Market(demand=3, supply=4, tick=0.1)
    rho: float | None = None


def sloping(market: Market, *contexts: tuple[float, float, float]) -> ListedValues:
    """Contexts given as the first unit's value, the last unit's, and a probability."""
    return ListedValues.of(
        market,
        [
            (np.linspace(first, last, market.demand).round(3), chance)
            for first, last, chance in contexts
        ],
    )


def three_contexts(market: Market) -> ListedValues:
    return sloping(market, (1, 0.6, 0.5), (0.8, 0.4, 0.3), (0.55, 0.25, 0.2))


def all_at(market: Market, price: Fraction | float, share: float = 1) -> ListedRivals:
    return ListedRivals([[price] * market.supply], share=share)


def steady(market: Market, horizon: int) -> Setup:
    return Setup(three_contexts(market), ((STEADY,),))


def seasonal(market: Market, horizon: int) -> Setup:
    return Setup(three_contexts(market), ((UniformRivals(0.25, 0.65, swing=0.25, cycles=5),),))


def switch(market: Market, horizon: int) -> Setup:
    phases = UniformRivals(0.05, 0.35, share=2), UniformRivals(0.4, 0.8, share=3)
    return Setup(three_contexts(market), (phases,))


def continuous(market: Market, horizon: int) -> Setup:
    return Setup(UniformValues(0.2, 1), ((STEADY,),))


def rare_context(market: Market, horizon: int) -> Setup:
    """Only the rare context may bid as high as the rivals mostly do."""
    values = sloping(market, (1, 0.9, 0.02), (0.35, 0.2, 0.98))
    return Setup(values, ((UniformRivals(0.2, 0.9),),))


def two_point(market: Market, horizon: int) -> Setup:
    """Appendix C.6 with c = 0.2 and γ = 3, or the nearest prices on the grid.

    Bidding either price earns the same when the low one has the chance `even`.
    """
    cheap = max(1, round(Fraction(1, 5) / market.tick))
    dear = max(cheap + 1, round(Fraction(3, 5) / market.tick))
    low, high = cheap * market.tick, dear * market.tick
    if high > 1:
        raise refusal("tick", "at most 0.5 for lower-bound", float(market.tick))
    even = (1 - market.alpha * high) / (1 - market.alpha * low)
    delta = 1 / (4 * math.sqrt(2 * horizon))
    # A rival who wins ties is the same as one who bids a tick more and loses them.
    shift = market.tick * (market.ties == "lose")
    bids = [[price - shift] * market.supply for price in (low, high)]
    chances = np.clip([float(even) + delta, float(even) - delta], 0, 1).tolist()
    worlds = tuple((ListedRivals(bids, [chance, 1 - chance]),) for chance in chances)
    bound = lower_bound(market.demand, dear / cheap, horizon) if even == Fraction(1, 2) else None
    return Setup(sloping(market, (1, 1, 1)), worlds, bound)


def appendix_b1(market: Market, horizon: int) -> Setup:
    if market.tick > Fraction(1, 20 * market.demand):
        raise refusal("tick", "at most 1/(20·demand) for appendix-b.1", float(market.tick))
    later = 1 - 2 * market.demand * market.tick
    values = ListedValues.of(market, [([1] + [later] * (market.demand - 1), 1)])
    return Setup(values, ((all_at(market, later + market.tick),),))


def counterexample(market: Market, horizon: int) -> Setup:
    return Setup(sloping(market, (1, 1, 0.5), (0, 0, 0.5)), ((all_at(market, 0.5),),))


def spend_or_save(market: Market, horizon: int) -> Setup:
    """After a dear first half, units are either cheap (save) or out of reach (spend)."""
    worlds = tuple((all_at(market, 0.8), all_at(market, later)) for later in (0.4, 2))
    return Setup(sloping(market, (1, 1, 1)), worlds)


def one_context(market: Market, horizon: int) -> Setup:
    return Setup(sloping(market, (0.95, 0.35, 1)), ((STEADY,),))


def thin_margin(market: Market, horizon: int) -> Setup:
    return Setup(sloping(market, (0.97, 0.97, 1)), ((all_at(market, 0.95),),))


SCENARIOS = {
    "steady": Named("Three contexts; rivals bid uniformly from 0.1 to 0.8", steady),
    "seasonal": Named("Rivals' prices rise and fall five times", seasonal),
    "switch": Named("Cheap rivals turn dear after 40% of the rounds", switch),
    "continuous": Named("Steady rivals; no vector of values comes twice", continuous),
    "rare-context": Named("The one valuable context comes in 2% of the rounds", rare_context),
    "lower-bound": Named(
        "Theorem 3.5's adversary: two prices, almost equally good", two_point, Market(3, 3, 0.1)
    ),
    "appendix-b.1": Named(
        "Later units are won only by bidding above their value",
        appendix_b1,
        Market(2, 2, 0.025, alpha=0),
    ),
    "theorem-3.4": Named(
        "The counterexample: the printed learner's regret is linear",
        counterexample,
        Market(1, 1, 0.5),
    ),
    "steady-budget": Named(
        "Steady rivals, five units and a budget that binds", steady, Market(5, 6, 0.05), rho=0.075
    ),
    "spend-or-save": Named(
        "A budget; halfway, units become cheap or go out of reach",
        spend_or_save,
        Market(2, 2, 0.1),
        rho=0.2,
    ),
    "ten-units": Named(
        "Steady rivals, ten units and cent ticks", one_context, Market(10, 10, 0.01)
    ),
    "thirty-units": Named(
        "Steady rivals, thirty units, cent ticks and continuous values",
        continuous,
        Market(30, 40, 0.01),
    ),
    "fine-grid": Named("Steady rivals and a thousand ticks", steady, Market(3, 4, 0.001)),
    "thin-margin": Named(
        "The value is 0.97, and the rival bids 0.95", thin_margin, Market(1, 1, 0.01)
    ),
}
