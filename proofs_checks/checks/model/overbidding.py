"""Definition 1 and Assumption 1, and the two appendices that argue for them."""

import operator
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, product

import z3

from paybid import optimized, reference
from paybid.proofs_checks.engine.proving import Implication, by_z3
from paybid.proofs_checks.engine.registry import Result, check, counterexample, exhaustive
from paybid.proofs_checks.instances.cases import CONTEXTS, Case, every_book
from paybid.reference.auction import all_bids, prices
from paybid.spec import Market, formulas
from paybid.spec.numbers import Number


@by_z3(
    "M ≤ {size}, every allocation; any α", whole="assumption-1", step="definition-1", size=(4, 10)
)
def a_strategy_never_loses_and_pays_at_most_the_demand(size: int) -> Iterator[Implication]:
    alpha = z3.Real("alpha")
    for demand in range(1, size + 1):
        values, bid = z3.RealVector("v", demand), z3.RealVector("b", demand)
        ranges = [z3.And(number >= 0, number <= 1) for number in (*values, *bid, alpha)]
        for value, payment in zip(accumulate(values), accumulate(bid), strict=True):
            utility = formulas.utility(value, payment, alpha)
            yield Implication(
                [*ranges, *formulas.no_overbidding(values, bid)],
                claim=z3.And(utility >= 0, payment <= value, value <= demand),
                near_miss=z3.Or(utility > 0, payment == 0),
            )


@exhaustive(["appendix-b.2", "appendix-b.2-any-alpha"], CONTEXTS)
def a_bid_can_lose_exactly_when_its_weighted_cost_passes_its_worth(case: Case) -> None:
    """Appendix B.2's books, with zeros for its δ, give every allocation that any book gives."""
    demand, supply, top = case.market.demand, case.market.supply, case.market.top_bid
    books = [[top + 1] * (supply - units) + [0] * units for units in range(1, demand + 1)]
    for alpha in (Fraction(1, 2), Fraction(1)):
        market = Market(demand, supply, case.market.tick, alpha)
        for bid in all_bids(market):
            outcomes = [reference.clear(market, case.values, bid, book) for book in books]
            assert [outcome.allocation for outcome in outcomes] == list(range(1, demand + 1))
            weighted = [alpha * price for price in prices(market, bid)]
            safe = all(formulas.no_overbidding(case.values, weighted))
            assert safe == all(outcome.utility >= 0 for outcome in outcomes), f"{bid}, α = {alpha}"


@by_z3(
    "M ≤ {size}; any values, bids, competing bids and α, with ties won and with ties lost",
    whole=["appendix-b.2", "appendix-b.2-any-alpha"],
    size=(3, 4),
)
def some_rivals_make_a_bid_lose_exactly_when_the_weighted_bid_overbids(
    size: int,
) -> Iterator[Implication]:
    """By Eq. (3), only the M lowest of the top K competing bids matter."""
    alpha = z3.Real("alpha")
    for demand, beats in product(range(1, size + 1), (formulas.wins, operator.gt)):
        values, bid, rivals = (z3.RealVector(name, demand) for name in "vbr")
        given = [alpha >= 0, alpha <= 1]
        for vector in values, bid, rivals[::-1]:
            given += formulas.non_increasing([1, *vector, 0])
        # The appendix's books, within [0, 1]: some rivals bid 0, and the others 1.
        books = [[0] * zeros + [1] * (demand - zeros) for zeros in range(1, demand + 1)]
        against_any, *against_books = (
            formulas.utility_by_unit(values, bid, list(map(beats, bid, book)), alpha)
            for book in [rivals, *books]
        )
        safe = z3.And(formulas.no_overbidding(values, [alpha * price for price in bid]))
        yield Implication([*given, safe], against_any >= 0, near_miss=against_any > 0)
        loses = z3.Or([utility < 0 for utility in against_books])
        plain = z3.And(formulas.no_overbidding(values, bid))
        yield Implication(given, z3.Or(safe, loses), near_miss=z3.Or(plain, loses))


@counterexample("assumption-1-converse", "M = K = 1, ε = 1/2, v = 1/2, b = 1, α = 1/2, every book")
def an_overbid_is_safe_when_capital_is_cheap() -> str:
    market, values, bid = Market(1, 1, "1/2", "1/2"), ["1/2"], (2,)
    assert bid not in reference.strategies(market, values)
    worst = min(reference.clear(market, values, bid, book).utility for book in every_book(market))
    assert worst >= 0
    return f"the overbid's least utility is {worst}"


@counterexample("appendix-b.2", "M = 1, ε = 1/2, v = 0, b = 1/2")
def no_positive_bid_on_the_grid_is_at_most_half_a_tick() -> str:
    market, bid = Market(1, 1, "1/2"), (1,)
    assert bid not in reference.strategies(market, [0])
    lows = [low for (low,) in all_bids(market) if 0 < 2 * low <= bid[-1]]
    assert not lows
    return f"the bid overbids, and the proof has {len(lows)} choices for δ"


def _gap_utilities(demand: Number, tick: Number, alpha: Number) -> tuple[Number, Number]:
    """Appendix B.1: the utility of the flat bid b′, and the best under a cap for each unit."""
    later_value = 1 - 2 * demand * tick
    flat = formulas.utility(
        1 + (demand - 1) * later_value, demand * (later_value + 2 * tick), alpha
    )
    return flat, formulas.utility(1, later_value + tick, alpha)


@by_z3("every M, α < 1 and ε ≤ 1/(20M), given who wins", step="appendix-b.1")
def a_cap_for_each_unit_loses_a_factor_of_the_demand() -> Iterator[Implication]:
    demand, tick, alpha, unit = z3.Reals("M epsilon alpha j")
    given = [demand >= 1, tick > 0, 20 * demand * tick <= 1, alpha >= 0, alpha < 1]
    flat, capped = _gap_utilities(demand, tick, alpha)
    yield Implication(
        given,
        claim=z3.And(capped > 0, flat * (10 - alpha) >= 9 * demand * (1 - alpha) * capped),
        near_miss=flat * (10 - alpha) >= 9 * demand * capped,
    )
    later_value = 1 - 2 * demand * tick
    cost, worth = unit * (later_value + 2 * tick), 1 + (unit - 1) * later_value
    yield Implication([*given, unit >= 1, unit <= demand], cost <= worth, cost < worth)


def _gap_auction(market: Market) -> tuple[Fraction | float, Fraction | float]:
    """The same two utilities, by clearing the auction."""
    demand, later = market.demand, market.top_bid - 2 * market.demand
    values, rivals = [1] + [later * market.tick] * (demand - 1), [later + 1] * market.supply
    flat = (later + 2,) * demand
    assert optimized.make_learner(market, "full").probabilities(values, [flat])[0] > 0
    # Later units cannot win within their caps, so only the first bid matters.
    capped = [(first,) + (min(first, later),) * (demand - 1) for first in range(market.top_bid + 1)]
    best = max(reference.clear(market, values, bid, rivals).utility for bid in capped)
    return reference.clear(market, values, flat, rivals).utility, best


@check("appendix-b.1", "exhaustive")
def the_auctions_of_the_appendix_give_those_utilities(deep: bool) -> Result:
    size = 10 if deep else 4
    cases = list(product(range(1, size + 1), ("0", "1/2", "9/10")))
    for demand, alpha in cases:
        market = Market(demand, demand, Fraction(1, 20 * demand), alpha)
        assert _gap_auction(market) == _gap_utilities(demand, market.tick, market.alpha), market
    return Result(len(cases), f"M = K ≤ {size}, ε = 1/(20M), α in 0, 1/2, 9/10")


@counterexample("appendix-b.1", "M = 2 with ε = 1/40 and α = 0.99, and with ε = 0.024")
def the_gap_needs_a_factor_of_one_minus_alpha_and_a_whole_grid() -> str:
    flat, capped = _gap_auction(Market(2, 2, "1/40", "0.99"))
    tick = Fraction("0.024")
    ticks = (1 - 2 * tick) / tick
    assert flat < capped and ticks.denominator > 1
    return f"the ratio is {float(flat / capped):.3g}; at ε = 0.024, b′ is {float(ticks):.4g} ticks"
