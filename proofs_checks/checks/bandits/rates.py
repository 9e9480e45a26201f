"""The scalar inequalities in the bandit proofs, and the default rates."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

import sympy
import z3

from paybid import optimized, reference
from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.proofs_checks.engine.registry import exhaustive, scope
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference.auction import all_bids
from paybid.reference.dag import count_edges, super_dag
from paybid.reference.learners import pairs_of
from paybid.reference.precision import mp
from paybid.spec import Market, rates
from paybid.spec.bounds import HedgeBounds
from paybid.spec.numbers import Number

LOG_BIDS, DEMAND, EDGES, PAIRS, ALPHA, HORIZON = sympy.symbols("L M E A alpha T", positive=True)
ETA, DELTA = sympy.symbols("eta delta", positive=True)
TUNING = "the default rates put into the bound, which is taken as given; all L, M, T, α and counts"
# A default rate is a few float operations, each off by at most 2⁻⁵³ of its result.
RATE_ROUNDING = 1e-14


def at_constant_rate(eta: Number, delta: Number = 0) -> HedgeBounds:
    return HedgeBounds(LOG_BIDS, DEMAND, ALPHA, HORIZON, eta, eta * HORIZON, delta, sqrt=sympy.sqrt)


def equal_powers(left: Number, right: Number, near_miss: Number) -> Identity:
    """Powers of positive symbols expand, which is far quicker than `simplify`."""
    return Identity(left, right, near_miss, simplify=lambda gap: sympy.factor(sympy.expand(gap)))


@by_sympy("every x ≥ 0, by the third derivative", step="eq-28-constants")
def exp_of_a_loss_is_below_its_taylor_parabola() -> Iterator[Identity]:
    """The gap and its first two derivatives vanish at 0, and the third is positive."""
    x = sympy.Symbol("x", real=True)
    gap = 1 - x + x**2 / 2 - sympy.exp(-x)
    for order in range(3):
        yield Identity(gap.diff(x, order).subs(x, 0), 0, near_miss=1)
    yield Identity(sympy.sign(gap.diff(x, 3)), 1, near_miss=-1)


@by_sympy("any number of paths, gains and η > 0, given that log increases", step="eq-33")
def potential_is_at_least_any_one_path() -> Iterator[Identity]:
    """What is left over is the logarithm of 1 plus the other paths' terms, over the kept one."""
    gain, (others, paths) = sympy.Symbol("gain", real=True), sympy.symbols("S N", positive=True)
    potential = sympy.log(sympy.exp(ETA * gain) * (1 + others) / paths) / ETA
    rest = sympy.expand_log(potential) - (gain - sympy.log(paths) / ETA)
    yield Identity(rest, sympy.log(1 + others) / ETA, near_miss=0)


@by_z3("all δ in (0, 1] and all sums in their ranges", step="theorem-3.4-shared-edges")
def exploration_costs_at_most_delta_m_t() -> Iterator[Implication]:
    """The last step of Appendix C.5, multiplied through by 1 − δ, so that δ = 1 is covered."""
    best, earned, prior, variance, most, delta = z3.Reals("best earned prior variance MT delta")
    ranges = [delta > 0, delta <= 1, prior >= 0, best <= most]
    yield Implication(
        [*ranges, (1 - delta) * (best - prior) <= earned + variance],
        best - earned <= prior + variance + delta * most,
        near_miss=best - earned <= prior + variance,
    )


@by_sympy(TUNING, step="theorem-3.3-constants")
def known_rate_gives_root_t_regret() -> Iterator[Identity]:
    """With η/√T throughout, and with η/√t, whose sum is at most 2η√T."""
    eta = rates.known_eta(LOG_BIDS, DEMAND, EDGES)
    root = (1 + ALPHA) * sympy.sqrt(LOG_BIDS * DEMAND * EDGES * HORIZON)
    constant = at_constant_rate(eta / sympy.sqrt(HORIZON))
    decaying = replace(constant, rate_sum=2 * eta * sympy.sqrt(HORIZON))
    yield equal_powers(constant.known(EDGES), 2 * root, root)
    yield equal_powers(decaying.known(EDGES), 3 * root, 2 * root)


@by_sympy(TUNING, step="theorem-3.4-shared-edges")
def printed_rates_balance_the_three_terms() -> Iterator[Identity]:
    delta = rates.printed_delta(LOG_BIDS, EDGES, HORIZON)
    bound = at_constant_rate(rates.printed_eta(DEMAND, EDGES, delta), delta).printed(EDGES)
    term = (1 + ALPHA) * DEMAND * sympy.cbrt(LOG_BIDS * EDGES * HORIZON**2)
    yield equal_powers(bound, 3 * term, 2 * term)
    # η times a path's largest estimate is δ. The theorem needs it to be at most 1.
    yield equal_powers(rates.printed_eta(DEMAND, EDGES, DELTA) * DEMAND * EDGES / DELTA, DELTA, 1)


@by_sympy(TUNING, step="repair-1")
def repaired_rates_minimise_the_bound() -> Iterator[Identity]:
    """The bound is a sum of powers of η and δ, so it is convex in their logarithms."""
    span = sympy.Symbol("span", positive=True)
    bound = replace(at_constant_rate(ETA, DELTA), alpha=span - 1).repaired(PAIRS)
    delta = rates.repaired_delta(LOG_BIDS, DEMAND, PAIRS, span - 1, HORIZON)
    tuned = {ETA: rates.repaired_eta(LOG_BIDS, DEMAND, PAIRS, delta, HORIZON), DELTA: delta}
    for rate in (ETA, DELTA):
        yield equal_powers(bound.diff(rate).subs(tuned), 0, 1)
    term = sympy.cbrt(span**2 * LOG_BIDS * (PAIRS * DEMAND * HORIZON) ** 2)
    bias = 4 * span * sympy.sqrt(DEMAND * PAIRS * HORIZON)
    yield equal_powers(bound.subs(tuned), 3 * term + bias, 3 * term)


@scope("M ≤ 3, {size} ticks, α = 0 or 1/2, T = 3 or 10⁵, both implementations", size=(4, 6))
def sizes(size: int) -> Iterator[tuple[Market, int]]:
    ticks = ("1", "7/10", "1/2", "3/10", "1/5", "1/10")[:size]
    for demand, tick, alpha, horizon in product((1, 2, 3), ticks, ("0", "1/2"), (3, 10**5)):
        yield Market(demand, demand, tick, alpha), horizon


@exhaustive(["theorem-3.3-constants", "theorem-3.4-shared-edges", "repair-1"], sizes)
def bandit_learners_default_to_the_tuned_rates(case: tuple[Market, int]) -> None:
    """L, A and the edges are counted here by listing."""
    market, horizon = case
    demand, bids, span = market.demand, all_bids(market), 1 + float(market.alpha)
    log_bids, pairs = mp.log(len(bids)), len({pair for bid in bids for pair in pairs_of(bid)})
    contexts = [(Fraction(3, 5),) * demand, (Fraction(1), *[Fraction(0)] * (demand - 1))]
    edges, super_edges = count_edges(market, contexts), len(super_dag(market).edges)
    printed = min(1, mp.cbrt(log_bids * super_edges / horizon))
    repaired = min(1, mp.cbrt(span**2 * log_bids * pairs**2 / (demand * horizon)))
    expected = {
        KNOWN: (mp.sqrt(log_bids / (demand * edges)), 0, "sqrt"),
        PRINTED: (printed**2 / (demand * super_edges), printed, "none"),
        REPAIRED: (mp.sqrt(log_bids * repaired / (demand * horizon)) / pairs, repaired, "none"),
    }
    for module, (algorithm, (eta, delta, decay)) in product(
        (reference, optimized), expected.items()
    ):
        distribution = [(values, "1/2") for values in contexts] if algorithm == KNOWN else None
        settings = module.make_learner(
            market, algorithm, horizon=horizon, contexts=distribution
        ).settings
        assert settings.decay == decay, settings
        assert mp.almosteq(float(settings.eta), eta, RATE_ROUNDING, 0), settings
        assert mp.almosteq(float(settings.delta), delta, RATE_ROUNDING, 0), settings
