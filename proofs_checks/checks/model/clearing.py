"""One auction: Eqs. (1) and (3), ties, Example 1 and footnote 1."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement, product

import sympy
import z3

from paybid import optimized, reference
from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.proofs_checks.engine.registry import (
    Result,
    check,
    counterexample,
    exhaustive,
    sampled,
    scope,
)
from paybid.proofs_checks.exhibits import model as printed
from paybid.proofs_checks.instances.cases import SMALL, Case, auctions
from paybid.reference.auction import all_bids, allocate, prices, thresholds
from paybid.spec import Market, formulas

# A float sum of up to five numbers in [0, 1] is off by under 10⁻¹⁴.
SUM_TOLERANCE = 1e-12

Book = tuple[Market, tuple[int, ...]]


@scope("M ≤ K ≤ {size}, ε = 1/2, up to K+1 rivals, every bid", size=(3, 4))
def books(size: int) -> Iterator[Book]:
    for demand, supply in combinations_with_replacement(range(1, size + 1), 2):
        market = Market(demand, supply, "1/2")
        for count in range(supply + 2):
            for rivals in combinations_with_replacement(range(market.top_bid + 2), count):
                yield market, rivals


@by_z3("M ≤ K ≤ {size}; any bids, K+1 rivals, any tie priority for each", step="eq-3", size=(4, 7))
def a_unit_is_among_the_winners_when_its_bid_reaches_its_threshold(
    size: int,
) -> Iterator[Implication]:
    for supply in range(1, size + 1):
        bid, rivals = z3.IntVector("b", supply), z3.IntVector("r", supply + 1)
        wins_ties = z3.BoolVector("first", supply + 1)
        book = list(zip(rivals, wins_ties, strict=True))
        to_beat = [ticks + z3.If(first, 1, 0) for ticks, first in book]
        ordered = [*formulas.non_increasing(bid), *formulas.non_increasing(to_beat)]
        for unit, ours in enumerate(bid):
            ahead = [z3.Or(ticks > ours, z3.And(ticks == ours, first)) for ticks, first in book]
            in_top = unit + sum(z3.If(rival, 1, 0) for rival in ahead) < supply
            place = supply - 1 - unit
            yield Implication(
                ordered,
                claim=in_top == formulas.wins(ours, to_beat[place]),
                near_miss=in_top == formulas.wins(ours, rivals[place]),
            )


@by_sympy(
    "M ≤ {size}, every allocation; any values, bids and α", step=["eq-1", "eq-3"], size=(4, 10)
)
def utility_adds_up_over_the_units_won(size: int) -> Iterator[Identity]:
    alpha = sympy.Symbol("alpha")
    for demand in range(1, size + 1):
        values, bid = sympy.symbols(f"v:{demand}"), sympy.symbols(f"b:{demand}")
        for units in range(demand + 1):
            won = [int(unit < units) for unit in range(demand)]
            whole = formulas.utility(sum(values[:units]), sum(bid[:units]), alpha)
            by_unit = formulas.utility_by_unit(values, bid, won, alpha)
            yield Identity(by_unit, whole, whole + alpha * bid[-1], sympy.expand)


@exhaustive(["eq-3", "footnote-1-corrected"], books)
def thresholds_agree_with_the_sorted_book_for_every_tie_priority(case: Book) -> None:
    market, rivals = case
    for wins_ties in product((False, True), repeat=len(rivals)):
        raised = [ticks + first for ticks, first in zip(rivals, wins_ties, strict=True)]
        to_win = thresholds(market, raised)
        for bid in all_bids(market):
            units = allocate(market, bid, rivals, wins_ties)
            assert units == allocate(market, bid, raised), f"bid {bid}, priorities {wins_ties}"
            won = list(map(formulas.wins, bid, to_win))
            assert won == [unit < units for unit in range(market.demand)], f"bid {bid}: {won}"


@sampled(["eq-1", "eq-3"], auctions(min_rounds=1, max_rounds=1), f"{SMALL}, up to K+1 rivals", 100)
def the_sum_over_units_and_optimized_clearing_agree_with_the_book(case: Case) -> None:
    market = case.market
    for competing, bid in product(case.history, all_bids(market)):
        expected = reference.clear(market, case.values, bid, competing)
        won = list(map(formulas.wins, bid, thresholds(market, competing)))
        by_unit = formulas.utility_by_unit(case.values, prices(market, bid), won, market.alpha)
        assert by_unit == expected.utility, (
            f"bid {bid}: Eq. (3) gives {by_unit}, the book {expected}"
        )
        fast = optimized.clear(market, case.values, bid, competing)
        gaps = [
            abs(float(ours) - float(theirs)) for ours, theirs in zip(fast, expected, strict=True)
        ]
        assert max(gaps) < SUM_TOLERANCE, f"bid {bid}: optimized {fast}, the book {expected}"


@counterexample("eq-3", "M = K = 1, ε = 1/2, both bid 1/2, and the rival wins ties")
def the_bare_indicator_wins_a_lost_tie() -> str:
    market = Market(1, 1, "1/2", ties="lose")
    claimed, won = printed.units_won(market, (1,), [1]), allocate(market, (1,), [1])
    assert claimed != won
    return f"the indicator gives {claimed} unit, the auction {won}"


@check("example-1", "exhaustive")
def the_worked_auction_comes_out_as_printed_from_floats(deep: bool) -> Result:
    values, bid, competing = [1, 0.9, 0.7, 0.6, 0.4], (9, 9, 7, 6, 5), [10, 8, 4, 3, 2]
    cases = list(product((reference, optimized), (0, 0.5, 1)))
    for implementation, alpha in cases:
        market = Market(5, 5, 0.1, alpha)
        outcome = implementation.clear(market, values, bid, competing)
        assert (outcome.allocation, outcome.payment) == (3, 25), outcome
        assert abs(outcome.value - 2.6) < SUM_TOLERANCE, outcome
        assert abs(outcome.utility - (2.6 - 2.5 * alpha)) < SUM_TOLERANCE, outcome
        # B₅ = W₅ exactly, which plain floats take for an overbid.
        assert implementation.make_learner(market, "full").probabilities(values, [bid])[0] > 0
    found = f"{outcome.allocation} units, value {float(outcome.value):g}, "
    found += f"payment {float(outcome.payment * market.tick):g}"
    return Result(len(cases), "both implementations, α in 0, 1/2, 1", found)


@by_z3("every α in [0, 1]", step="example-1")
def the_worked_auction_has_positive_utility() -> Iterator[Implication]:
    alpha = z3.Real("alpha")
    utility = formulas.utility(z3.RealVal("2.6"), z3.RealVal("2.5"), alpha)
    yield Implication([alpha >= 0, alpha <= 1], utility > 0, utility > z3.RealVal("0.1"))


@counterexample("footnote-1", "K = M = 2, b = (1/2, 1/2), rivals (1, 0) or (1, 1/4)")
def two_books_look_alike_and_treat_a_bid_differently() -> str:
    market, bid, pair = Market(2, 2, "1/4"), (2, 2), ([4, 0], [4, 1])
    first, second = (printed.revealed(market, bid, rivals) for rivals in pair)
    won = [allocate(market, (0, 0), rivals) for rivals in pair]
    assert first == second and won[0] != won[1]
    shown = ", ".join(map(str, prices(market, tuple(first))))
    return f"both show ({shown}); a bid of zeros wins {won[0]} unit in one, {won[1]} in the other"


@exhaustive("footnote-1-corrected", books)
def the_top_k_plus_m_bids_reveal_the_top_k_rivals(case: Book) -> None:
    market, rivals = case
    for bid in all_bids(market):
        shown = Counter(sorted([*bid, *rivals])[-(market.supply + market.demand) :])
        others = sorted((shown - Counter(bid)).elements())
        assert others[-market.supply :] == sorted(rivals)[-market.supply :], f"bid {bid}"
