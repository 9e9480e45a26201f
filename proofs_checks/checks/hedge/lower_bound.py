"""Theorem 3.5: no algorithm's regret is below a multiple of M·√T (Appendix C.6)."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import Literal, NamedTuple

import z3

from paybid.proofs_checks.engine.proving import Implication, by_z3
from paybid.proofs_checks.engine.registry import Result, Scope, check, counterexample, exhaustive
from paybid.proofs_checks.exhibits.lower_bound import least_ratio, low_price, prices_on_grid
from paybid.proofs_checks.instances.coin_rivals import CoinRivals
from paybid.proofs_checks.instances.games import Game, single_unit
from paybid.reference import best_bid
from paybid.spec import Market, formulas
from paybid.spec.bounds import lower_bound

ON_GRID = ["eq-34", "theorem-3.5-on-grid"]
ANY_GRID = ["theorem-3.5", "theorem-3.5-any-grid"]


@by_z3("every α in (1/2, 1] and γ", step=ON_GRID)
def the_printed_prices_lie_below_one_and_tie_at_even_chances() -> Iterator[Implication]:
    alpha, ratio = z3.Reals("alpha gamma")
    low = low_price(alpha, ratio)
    valid = [2 * alpha > 1, alpha <= 1, ratio > least_ratio(alpha)]
    yield Implication(valid, z3.And(low > 0, ratio > 1, ratio * low < 1), 2 * ratio * low < 1)
    at_low, at_high = (formulas.utility(1, price, alpha) for price in (low, ratio * low))
    yield Implication(valid, at_low == 2 * at_high, near_miss=at_low == at_high)
    yield Implication(valid, at_low == 2 * (ratio - 1) / (2 * ratio - 1), at_low == 1 - low)


@by_z3("every α, δ, two prices and real bid; each of the M units alike", step=[*ON_GRID, *ANY_GRID])
def two_scenarios_leave_no_bid_good_in_both() -> Iterator[Implication]:
    """The two prices are equally good when the low one wins with chance `middle`."""
    alpha, low, high, middle, delta, price = z3.Reals("alpha low high middle delta price")

    def mean(bid: z3.ArithRef, low_chance: z3.ArithRef) -> z3.ArithRef:
        won = z3.If(formulas.wins(bid, high), 1, z3.If(formulas.wins(bid, low), low_chance, 0))
        return formulas.utility_by_unit([1], [bid], [won], alpha)

    tied = [alpha > 0, low >= 0, high > low, alpha * high < 1, delta > 0]
    tied += [middle * (1 - alpha * low) == 1 - alpha * high]
    gaps = mean(low, middle + delta) + mean(high, middle - delta) - 2 * mean(price, middle)
    expected = delta * (1 - alpha * low)
    yield Implication(tied, gaps >= expected, near_miss=gaps > expected)


@by_z3("every m and T", step=ANY_GRID)
def the_tosses_of_the_two_scenarios_diverge_by_at_most_four_m() -> Iterator[Implication]:
    delta, root, margin, chance = z3.Reals("delta root m chance")
    tuned = [margin > 0, 2 * margin <= 1, root >= 1, 2 * delta * root == margin]
    tuned += [2 * chance >= margin, 2 * (1 - chance) >= margin]
    spread, variance = (2 * delta * root) ** 2, chance * (1 - chance)
    yield Implication(tuned, spread <= 4 * margin * variance, spread <= margin * variance)


def _horizons(deep: bool) -> tuple[int, ...]:
    return (1, 10, 100, 1000) if deep else (1, 10, 100)


def _flat_books(market: Market, low: int, high: int) -> CoinRivals:
    demand = market.demand
    return CoinRivals(market, (Fraction(1),) * demand, (low,) * demand, (high,) * demand)


def _all_above(ratios: list[float], scope: str, deep: bool) -> Result:
    assert min(ratios) >= 1, f"some algorithm gets {min(ratios):.3g} times the lower bound"
    return Result(
        len(ratios),
        f"the best of all algorithms, by Bayes' rule; M ≤ 2, {scope}, T in {_horizons(deep)}",
        f"the least possible regret is {min(ratios):.3g} to {max(ratios):.3g} times the bound",
    )


@check(ON_GRID, "exhaustive")
def no_algorithm_beats_the_lower_bound_on_the_grid(deep: bool) -> Result:
    finest, ratios = 10 if deep else 6, []
    for demand, steps, rounds in product((1, 2), range(3, finest + 1), _horizons(deep)):
        for low, high in combinations(range(1, steps), 2):
            alpha = Fraction(steps, 2 * high - low)
            if alpha <= 1:
                market = Market(demand, demand, Fraction(1, steps), alpha)
                assert (low, high) in prices_on_grid(market)
                delta = 1 / (4 * math.sqrt(2 * rounds))
                least = _flat_books(market, low, high).least_regret(
                    0.5 + delta, 0.5 - delta, rounds
                )
                ratios.append(least / lower_bound(demand, high / low, rounds))
    return _all_above(ratios, f"whole 1/ε ≤ {finest}, every α, c and γ that fit", deep)


class EvenPrices(NamedTuple):
    """Rivals bid 0 or `high` ticks. If they bid 0 with chance `middle`, the least bid that beats
    0, which earns `stake` when it wins, is as good as the least bid that beats both."""

    high: int
    middle: float
    stake: float

    @property
    def margin(self) -> float:
        """m."""
        return min(self.middle, 1 - self.middle)

    @property
    def constant(self) -> float:
        """Of M·√T in the lower bound."""
        return self.stake * self.margin * math.exp(-4 * self.margin) / 8


def even_prices(market: Market) -> EvenPrices:
    """The high price that brings the two scenarios nearest to a fair coin."""
    bids = range(market.ties == "lose", market.top_bid + 1)
    stake, *earned = (float(1 - market.alpha * market.tick * ticks) for ticks in bids)
    choices = (EvenPrices(high, each / stake, stake) for high, each in enumerate(earned, start=1))
    return max(choices, key=lambda prices: prices.margin)


@check(ANY_GRID, "exhaustive")
def no_algorithm_beats_the_lower_bound_on_any_grid(deep: bool) -> Result:
    alphas, ratios = ("1", "3/4", "1/10"), []
    grids = [("9/10", "win"), ("1/2", "win"), *product(("3/10", "1/10"), ("win", "lose"))]
    markets = [
        Market(demand, demand, tick, alpha, ties)
        for demand, alpha, (tick, ties) in product((1, 2), alphas, grids)
    ]
    markets += [Market(1, 1, "0.01", *each) for each in product(alphas, ("win", "lose"))]
    for market, rounds in product(markets, _horizons(deep)):
        prices = even_prices(market)
        delta = prices.margin / (2 * math.sqrt(rounds))
        rivals = _flat_books(market, 0, prices.high)
        least = rivals.least_regret(prices.middle + delta, prices.middle - delta, rounds)
        ratios.append(least / (prices.constant * market.demand * math.sqrt(rounds)))
    return _all_above(
        ratios, f"α in {', '.join(alphas)}, ε from 0.9 to 0.01, ties won and lost", deep
    )


@exhaustive(
    ANY_GRID,
    Scope(
        lambda deep: product(range(50, 101, 1 if deep else 10), range(1, 51), ("win", "lose")),
        lambda deep: f"α ≥ 1/2 in {'hundredths' if deep else 'tenths'}, ε ≤ 1/2 in hundredths",
    ),
)
def the_constant_does_not_vanish_on_fine_grids(
    case: tuple[int, int, Literal["win", "lose"]],
) -> bool:
    alpha, tick, ties = case
    constant = even_prices(Market(1, 1, Fraction(tick, 100), Fraction(alpha, 100), ties)).constant
    return constant >= 1 / 120 if ties == "win" else constant >= 1 / 160 or tick > 10


@counterexample("theorem-3.5", "M = K = 1, ε = 1/2, α = 1, v = 1; every sequence of 4 rounds")
def each_fixed_sequence_has_an_algorithm_without_regret() -> str:
    """So the sequence must be random. This algorithm always makes the bid that suits it."""
    market, contexts = Market(1, 1, "1/2"), single_unit(("1", "1"))
    [(values, _)], regrets = contexts, []
    for books in product([(0,), (1,), (2,), (3,)], repeat=4):
        game, bid = Game(market, contexts, books), best_bid(market, values, books).bid
        regrets.append(game.optimum() - sum(game.utility(values, bid, book) for book in books))
    assert max(regrets) == 0
    return f"each of the {len(regrets)} sequences has a constant bidder with regret {max(regrets)}"


@counterexample("eq-34", "(α, ε) = (1, 1/2), (3/4, 0.1) and (3/4, 0.01); and ties lost at ε = 1/5")
def the_printed_prices_miss_the_grid_or_lose_their_ties() -> str:
    for alpha, tick in [("1", "1/2"), ("3/4", "0.1"), ("3/4", "0.01")]:
        assert not list(prices_on_grid(Market(1, 1, tick, alpha)))
    market = Market(1, 1, "1/5", alpha=1, ties="lose")
    low, high = next(prices_on_grid(market))
    rounds = 100
    delta = 1 / (4 * math.sqrt(2 * rounds))
    least = _flat_books(market, low, high).least_regret(0.5 + delta, 0.5 - delta, rounds)
    assert least == 0
    return (
        f"no c and γc lie on those grids; with ties lost, rivals at {low} or {high} ticks "
        f"leave one bid best in both scenarios, for a regret of {least:g}"
    )
