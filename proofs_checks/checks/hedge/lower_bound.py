"""Theorem 3.5: no algorithm's regret is below a multiple of M·√T (Appendix C.6)."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.proofs_checks.engine.registry import Result, check, counterexample
from paybid.proofs_checks.exhibits.lower_bound import least_ratio, low_price, prices_on_grid
from paybid.proofs_checks.instances.coin_rivals import CoinRivals
from paybid.proofs_checks.instances.games import Game, single_unit
from paybid.reference import best_bid
from paybid.spec import Market, formulas
from paybid.spec.bounds import lower_bound

ON_GRID = ["eq-34", "theorem-3.5-on-grid"]


@proved(ON_GRID, "a step: every α in (1/2, 1], γ, δ and real bid; each of the M units alike")
def two_scenarios_leave_no_bid_good_in_both() -> Iterator[Identity | Implication]:
    alpha, ratio, delta, price = z3.Reals("alpha gamma delta price")
    low = low_price(alpha, ratio)
    valid = [2 * alpha > 1, alpha <= 1, ratio > least_ratio(alpha)]
    yield Implication(valid, z3.And(low > 0, ratio > 1, ratio * low < 1), 2 * ratio * low < 1)

    # All that matters about c and γc is that they tie at even chances. sympy shows that below.
    (low, high), half = z3.Reals("low high"), z3.Q(1, 2)
    tied = [alpha > 0, low > 0, high > low, alpha * (2 * high - low) == 1, delta > 0]

    def mean(bid: z3.ArithRef, low_chance: z3.ArithRef) -> z3.ArithRef:
        won = z3.If(formulas.wins(bid, high), 1, z3.If(formulas.wins(bid, low), low_chance, 0))
        return formulas.utility_by_unit([1], [bid], [won], alpha)

    gaps = mean(low, half + delta) + mean(high, half - delta) - 2 * mean(price, half)
    expected = delta * (1 - alpha * low)
    yield Implication(tied, gaps >= expected, near_miss=gaps > expected)

    alpha, ratio, demand, root = sympy.symbols("alpha gamma M root", positive=True)
    low = low_price(alpha, ratio)
    yield Identity(alpha * (2 * ratio * low - low), 1, near_miss=alpha)
    yield Identity(1 - alpha * low, 2 * (ratio - 1) / (2 * ratio - 1), near_miss=1 - low)

    delta = 1 / (4 * sympy.sqrt(2) * root)
    share = demand * (ratio - 1) / (2 * ratio - 1)
    bound = share * root**2 * delta * sympy.exp(-16 * root**2 * delta**2) / 2
    tuned = share * root * sympy.exp(-sympy.S.Half) / (8 * sympy.sqrt(2))
    yield Identity(bound, tuned, near_miss=2 * tuned)


@proved("theorem-3.5-any-grid", "a step: every α > 0, ε with αε < 1, δ and bid; each unit alike")
def zero_or_one_tick_leaves_no_bid_good_in_both() -> Iterator[Implication]:
    alpha, tick, delta, price, root, least = z3.Reals("alpha tick delta price root least")
    middle, valid = 1 - alpha * tick, [alpha > 0, tick > 0, alpha * tick < 1, delta > 0]

    def mean(bid: z3.ArithRef, zero_chance: z3.ArithRef) -> z3.ArithRef:
        won = z3.If(formulas.wins(bid, tick), 1, zero_chance)
        return formulas.utility_by_unit([1], [bid], [won], alpha)

    gaps = (
        mean(z3.RealVal(0), middle + delta) + mean(tick, middle - delta) - 2 * mean(price, middle)
    )
    yield Implication([*valid, price >= 0], gaps >= delta, near_miss=gaps > delta)

    # With m = min(αε, 1 − αε) and δ = m/2√T, the T tosses diverge by at most 4m.
    chance = z3.Real("chance")
    tuned = [least > 0, 2 * least <= 1, root >= 1, 2 * delta * root == least]
    inside = [2 * chance >= least, 2 * (1 - chance) >= least]
    spread, variance = (2 * delta * root) ** 2, chance * (1 - chance)
    yield Implication([*tuned, *inside], spread <= 4 * least * variance, spread <= least * variance)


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


@check("theorem-3.5-any-grid", "exhaustive")
def no_algorithm_beats_the_lower_bound_on_any_grid(deep: bool) -> Result:
    alphas, ticks, ratios = ("1", "3/4", "1/10"), ("1/2", "3/10", "1/10", "9/10"), []
    for demand, alpha, tick, rounds in product((1, 2), alphas, ticks, _horizons(deep)):
        market = Market(demand, demand, tick, alpha)
        middle = float(1 - market.alpha * market.tick)
        margin = min(middle, 1 - middle)
        delta = margin / (2 * math.sqrt(rounds))
        least = _flat_books(market, 0, 1).least_regret(middle + delta, middle - delta, rounds)
        ratios.append(least / (demand * margin * math.exp(-4 * margin) * math.sqrt(rounds) / 8))
    return _all_above(ratios, f"α in {', '.join(alphas)}, ε in {', '.join(ticks)}", deep)


@counterexample("theorem-3.5", "M = K = 1, ε = 1/2, α = 1, v = 1; every sequence of 4 rounds")
def each_fixed_sequence_has_an_algorithm_without_regret() -> str:
    """The algorithm ignores its feedback, and always makes the bid that suits that sequence."""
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
