"""The steps of the repair's proof, numbered as in docs/repair.md."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, product
from math import comb, prod

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.proofs_checks.engine.registry import Scope, exhaustive
from paybid.proofs_checks.instances.cases import CONTEXTS, Case
from paybid.proofs_checks.instances.games import REPAIRED
from paybid.reference import make_learner, strategies
from paybid.reference.learners import marginals, pairs_of, playable_pairs
from paybid.spec import formulas, rates
from paybid.spec.numbers import Number

BOTH = ["repair-1", "repair-1-budget"]


def factor(playable_chance: Number, earlier: Number, round_number: Number) -> Number:
    """X: the mean of the estimate of a weight of 1, for a pair playable in `earlier` rounds."""
    divisor = formulas.repaired_chance(1, earlier + 1, round_number)
    return playable_chance * formulas.estimate(1, 1, divisor)


@proved(BOTH, "all values and bids, M ≤ {size}", size=(5, 12))
def pair_is_on_a_strategy_exactly_when_playable(size: int) -> Iterator[Implication]:
    """Step 1."""
    for demand in range(1, size + 1):
        values, prices = z3.RealVector("v", demand), z3.RealVector("b", demand)
        ordered = [*formulas.non_increasing([*values, 0]), *formulas.non_increasing([*prices, 0])]
        for units, worth in enumerate(accumulate(values), start=1):
            price = prices[units - 1]
            playable = formulas.playable(units, price, worth)
            any_strategy = formulas.no_overbidding(values, prices)
            yield Implication([*ordered, *any_strategy], playable, units * price < worth)
            flat = [price] * units + [0] * (demand - units)
            allowed = z3.And(formulas.no_overbidding(values, flat))
            yield Implication([*ordered, playable], allowed, near_miss=price < values[0])


@exhaustive(BOTH, CONTEXTS)
def exploration_reaches_every_playable_pair(case: Case) -> None:
    """Step 1, on the learner."""
    market, values = case.market, case.values
    bids = strategies(market, values)
    assert {pair for bid in bids for pair in pairs_of(bid)} == set(playable_pairs(market, values))
    distribution = make_learner(market, REPAIRED, eta=1, delta=1).distribution(values)
    least = min(chance for bid in bids for chance in marginals(distribution, pairs_of, bid))
    assert float(least * rates.pair_count(market)) >= 1


@proved(BOTH, "every weight in [0, 1], round, count and chance")
def repaired_estimate_has_mean_weight_times_x() -> Iterator[Identity | Implication]:
    """Steps 2 and 3, given that the pair is playable. Multiplying by μ removes that condition."""
    weight, chance, playable, earlier, t = sympy.symbols("w p mu N t", positive=True)
    estimate = formulas.estimate(weight, 1, formulas.repaired_chance(chance, earlier + 1, t))
    x = t * playable / (1 + earlier)
    yield Identity(playable * chance * estimate, weight * x, near_miss=weight)
    yield Identity(factor(playable, earlier, t), x, near_miss=1)
    square = (weight * x) ** 2 / (playable * chance)
    yield Identity(playable * chance * estimate**2, square, near_miss=square * playable)

    weight, chance, playable, x, floor, used = z3.Reals("w p mu X delta_over_A used")
    term = used * (weight * x) ** 2 / (playable * chance)
    yield Implication(
        [weight >= 0, weight <= 1, floor > 0, chance >= floor, playable > 0, used <= playable],
        term <= x**2 / floor,
        near_miss=term <= x**2,
    )


@proved(BOTH, "every round t, count N and chance μ, given that binomial chances sum to 1")
def x_is_close_to_one() -> Iterator[Identity | Implication]:
    """Step 4. With y = tμ, write S_j for E y^j / ((N+1)…(N+j))."""
    k, misses = sympy.symbols("k misses", integer=True, nonnegative=True)
    t = k + misses + 1
    mu = sympy.Symbol("mu", positive=True)

    def binomial(trials: Number, hits: Number) -> Number:
        ways = sympy.gamma(trials + 1) / (sympy.gamma(hits + 1) * sympy.gamma(trials - hits + 1))
        return ways * mu**hits * (1 - mu) ** (trials - hits)

    # Term by term, S_j is at most a binomial distribution with j more trials. So S_j ≤ 1, and
    # S_1 = E X lacks only the term for no hit, (1−μ)^t.
    for j in (1, 2, 3):
        ratio = prod(factor(mu, k + i, t + i) for i in range(j))
        ratio *= binomial(t - 1, k) / binomial(t - 1 + j, k + j)
        yield Identity(ratio, 1, near_miss=mu, simplify=sympy.gammasimp)

    count, y = z3.Reals("N y")
    square = factor(y, count, 1) ** 2
    second, third = (prod(factor(y, count + i, 1) for i in range(j)) for j in (2, 3))
    yield Implication([count >= 0, y > 0], square <= 2 * second, near_miss=square <= second)
    yield Implication(
        [count >= 0, y > 0], square <= second + 3 * third / y, square <= second + third / y
    )

    # `missing` is (1−μ)^t ≤ e^(−y) ≤ 1 / (1 + y + y²/2).
    mean_square, missing = z3.Reals("mean_square missing")
    spread = mean_square - 2 * (1 - missing) + 1
    yield Implication(
        [y > 0, mean_square <= 1 + 3 / y, missing >= 0, missing * (1 + y + y**2 / 2) <= 1],
        spread <= 4 / y,
        near_miss=spread <= 3 / y,
    )


def _binomials(deep: bool) -> Iterator[tuple[int, Fraction]]:
    chances = [Fraction(step, 10) for step in range(1, 11)] + [Fraction(1, 100)]
    return product(range(1, 101 if deep else 31), chances)


@exhaustive(
    BOTH, Scope(_binomials, lambda deep: f"t ≤ {100 if deep else 30}, μ in tenths or 1/100")
)
def moments_of_x_meet_their_bounds(case: tuple[int, Fraction]) -> None:
    """Step 4, by summing the binomial distribution in fractions."""
    t, mu = case
    distribution = [
        (comb(t - 1, k) * mu**k * (1 - mu) ** (t - 1 - k), factor(mu, Fraction(k), t))
        for k in range(t)
    ]
    assert sum(chance * x for chance, x in distribution) == 1 - (1 - mu) ** t
    assert sum(chance * x**2 for chance, x in distribution) <= 2
    assert sum(chance * (x - 1) ** 2 for chance, x in distribution) <= 4 / (t * mu)


@proved(BOTH, "all X, weights in [0, 1], chances of use up to μ, and all M, A and t")
def bias_of_a_round_is_at_most_two_root_m_a_over_t() -> Iterator[Identity | Implication]:
    """Step 6."""
    used, weighted, playable, error, c = z3.Reals("used weighted mu error c")
    yield Implication(
        [weighted >= 0, weighted <= used, used <= playable, c > 0],
        weighted * error <= used / (2 * c) + c * playable * error**2 / 2,
        near_miss=weighted * error <= used / (4 * c) + c * playable * error**2 / 2,
    )
    demand, pairs, t = sympy.symbols("M A t", positive=True)
    c, root = sympy.sqrt(demand * t / (4 * pairs)), sympy.sqrt(demand * pairs / t)
    yield Identity(demand / (2 * c) + c * pairs * (4 / t) / 2, 2 * root, near_miss=root)


@proved("repair-1-budget", "a step: all ρ in (0, 1), λ in [0, 1/ρ], values and payments")
def priced_utility_spans_m_plus_m_over_rho() -> Iterator[Implication]:
    """Step 8: what one round of exploration can cost in U − λP."""
    value, payment, alpha, dual, rho, demand = z3.Reals("V P alpha dual rho M")
    ranges = [rho > 0, rho < 1, dual >= 0, dual * rho <= 1, alpha >= 0, alpha <= 1]
    ranges += [payment >= 0, payment <= value, value <= demand]
    priced = formulas.utility(value, payment, alpha + dual)
    yield Implication(ranges, z3.And(-demand / rho <= priced, priced <= demand), priced >= 0)
