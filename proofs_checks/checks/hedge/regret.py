"""Theorem 3.2: the regret of the `full` learner, with its constants."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import sympy
from hypothesis import strategies as st

from paybid.experiments.simulation.bounds import learning_rates
from paybid.proofs_checks.engine.proving import Identity, by_sympy
from paybid.proofs_checks.engine.registry import Scope, counterexample, exhaustive, sampled
from paybid.proofs_checks.exhibits import coarse_grid
from paybid.proofs_checks.instances.games import Game, regret_bound, single_unit
from paybid.proofs_checks.instances.plays import games, play, primal_bound, tunings
from paybid.reference import count_strategies
from paybid.spec import Budget, Market, Options, rates
from paybid.spec.bounds import HedgeBounds

ROUNDS = 256
COARSE_ROUNDS = (20, 200, 2000)
COARSE = "M = K = 1, α = 0, v = 1, a rival at ε = 1 − 1/T; T = 20, 200 and 2,000"


@by_sympy(
    "the default rate put into the bound, which is taken as given; every T, M, L and α",
    step="theorem-3.2-constants",
)
def tuned_full_rate_gives_a_root_of_the_horizon() -> Iterator[Identity]:
    log_bids, demand, alpha, root, log_ticks = sympy.symbols("L M alpha root l", positive=True)
    eta, order = rates.full_eta(log_bids, demand), demand * sympy.sqrt(log_bids) * root
    decaying = HedgeBounds(log_bids, demand, alpha, root**2, eta / root, 2 * eta * root).full()
    yield Identity(decaying, 3 * (1 + alpha) * order, near_miss=3 * order)

    rate = sympy.Symbol("rate", positive=True)
    constant = HedgeBounds(log_bids, demand, alpha, root**2, rate, rate * root**2).full()
    yield Identity(constant.subs(rate, eta / root), 2 * (1 + alpha) * order, near_miss=decaying)
    yield Identity(constant.diff(rate).subs(rate, eta / root), 0, near_miss=1)

    papers_rate = sympy.sqrt(log_ticks / demand)
    yield Identity(rates.full_eta(demand * log_ticks, demand), papers_rate, near_miss=log_ticks)


@exhaustive(
    ["theorem-3.2-constants", "eq-25-constants"],
    Scope(
        lambda deep: product(range(1, 60 if deep else 13), range(2, 1001 if deep else 101)),
        lambda deep: f"M ≤ {59 if deep else 12}, whole 1/ε from 2 to {1000 if deep else 100}",
    ),
)
def on_fine_grids_the_printed_logarithm_is_right_within_two(size: tuple[int, int]) -> None:
    demand, steps = size
    market = Market(demand, demand, Fraction(1, steps))
    assert rates.log_bid_vectors(market) <= 2 * coarse_grid.printed_log_paths(market)


@sampled(
    "theorem-3.2-constants",
    games(ROUNDS).flatmap(
        lambda game: st.tuples(st.just(game), tunings(game.market, ROUNDS, [1, 2, 4, 8]))
    ),
    f"the optimized learner against Hoeffding's bound, itself under M·T/4; M ≤ 2, ε ≥ 1/5, "
    f"T = {ROUNDS}, up to 8 times the default rate",
    examples=50,
)
def full_regret_stays_under_its_bound(case: tuple[Game, Options]) -> float:
    game, options = case
    market, played = game.market, play(game, options)
    [rounds] = played.by_context
    bound = primal_bound(played.settings, rounds.distribution.shape[1], ROUNDS)
    assert bound <= min(regret_bound(played.settings, ROUNDS), market.demand * ROUNDS / 4)
    return rounds.regret(played.duals) / bound


def _coarse_game(rounds: int) -> Game:
    market = Market(1, 1, 1 - Fraction(1, rounds), alpha=0)
    return Game(market, single_unit(("1", "1")), [(1,)] * rounds)


@counterexample(["theorem-3.2", "eq-25"], COARSE)
def a_coarse_grid_breaks_the_printed_rate() -> str:
    found = []
    for rounds in COARSE_ROUNDS:
        game = _coarse_game(rounds)
        printed = play(game, Options(eta=coarse_grid.printed_full_eta(game.market), seed=0))
        regret = printed.by_context[0].regret(printed.duals)
        rate = coarse_grid.printed_full_rate(game.market, rounds)
        # At α = 0 a path's regret is its strategy's, and its loss is at most 1.
        etas = learning_rates(printed.settings, rounds)
        eq_25 = coarse_grid.printed_log_paths(game.market) / etas[-1] + etas.sum()
        assert regret > rounds / 3 and rate < 2 and eq_25 < 4, "linear against a constant"
        found.append(f"{regret:.1f} against {rate:.2f}")

    repaired = play(game, Options(seed=0))
    regret = repaired.by_context[0].regret(repaired.duals)
    assert regret <= primal_bound(repaired.settings, count_strategies(game.market, [1]), rounds)
    return f"regret {', '.join(found)}; with L in the rate, the last is {regret:.2f}"


@counterexample(["lemma-c.4", "eq-36", "theorem-4.1"], f"{COARSE}; ρ = ε, Theorem 3.2's rate")
def a_coarse_grid_breaks_the_printed_rate_under_a_budget() -> str:
    found = []
    for rounds in COARSE_ROUNDS:
        game = _coarse_game(rounds)
        # With ρ = ε the best policy is affordable, so OPT is OPT_nb on any reading.
        eta, rho = coarse_grid.printed_full_eta(game.market), float(game.market.tick)
        played = play(game, Options(eta=eta, budget=Budget(game.market.tick, rounds), seed=0))
        [only] = played.by_context
        primal_rate = coarse_grid.printed_full_rate(game.market, rounds) / rho
        assert only.regret(played.duals) > rounds / 3 and primal_rate < 2
        shortfall = rho * float(game.optimum()) - (only.distribution * only.utility).sum()
        rate = (1 + math.sqrt(rounds)) / rho + primal_rate
        assert shortfall / rate > math.sqrt(rounds) / 5
        found.append(f"{shortfall:.1f} against {rate:.1f}")
    return "ρ-approximate regret " + ", ".join(found)
