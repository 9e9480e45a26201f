"""The baselines (OPT) and (OPT-NB), Lemma 3.1, and Claims 4 and 5 on listed policies."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from paybid import optimized
from paybid.proofs_checks.engine.registry import counterexample, exhaustive, scope
from paybid.proofs_checks.exhibits.opt_readings import opt_almost_surely, opt_per_sequence
from paybid.proofs_checks.instances.baselines import mean_totals, opt, opt_nb, policies
from paybid.proofs_checks.instances.cases import every_context
from paybid.proofs_checks.instances.games import Game, single_unit
from paybid.reference.dag import Dag, bid_of
from paybid.spec import Market

RHOS = (Fraction(1, 4), Fraction(3, 4))


@scope("M = K ≤ {size}, ε = 1/2, α in 0, 1, two contexts in halves, two flat books", size=(1, 2))
def smallest_games(size: int) -> Iterator[Game]:
    for demand, alpha in product(range(1, size + 1), (0, 1)):
        market = Market(demand, demand, "1/2", alpha)
        books = [(ticks,) * demand for ticks in range(3)]
        for pair in combinations(every_context(demand, 2), 2):
            contexts = list(zip(pair, (Fraction(1, 3), Fraction(2, 3)), strict=True))
            yield from (Game(market, contexts, both) for both in product(books, repeat=2))


@exhaustive(["lemma-3.1", "eq-2", "opt-nb", "eq-23", "eq-41", "eq-42"], smallest_games)
def optimal_policies_are_the_best_bids_context_by_context(game: Game) -> None:
    market, optimum = game.market, opt_nb(game)
    best = {values: optimized.best_bid(market, values, game.books) for values, _ in game.contexts}
    assert optimum == game.optimum()
    for policy in policies(game):
        # Halves are exact in floats.
        best_in_each = all(
            sum(game.utility(values, bid, book) for book in game.books) == best[values].utility
            for values, bid in policy.items()
        )
        assert (mean_totals(game, policy)[0] == optimum) == best_in_each, policy

    path_policies = product(*(map(bid_of, Dag(market, values).paths()) for values in best))
    assert list(path_policies) == [tuple(policy.values()) for policy in policies(game)]


@exhaustive(["opt", "claim-5"], smallest_games)
def a_budget_only_lowers_the_baseline(game: Game) -> None:
    assert opt(game, Fraction(1)) == opt_nb(game)
    for rho in RHOS:
        optimum = opt(game, rho)
        assert opt_almost_surely(game, rho) <= optimum
        for stop in range(len(game.books) + 1):
            late = game.market.demand * (len(game.books) - stop)
            assert opt_nb(replace(game, books=game.books[:stop])) >= optimum - late


@exhaustive(["claim-4", "eq-43"], smallest_games)
def some_policy_earns_its_share_whatever_the_duals(game: Game) -> None:
    rounds = [replace(game, books=[book]) for book in game.books]
    totals = [[mean_totals(each, policy) for each in rounds] for policy in policies(game)]
    optimum = opt_nb(game)
    for rho in RHOS:
        for duals in product((Fraction(0), rho, Fraction(1), 1 / rho), repeat=len(rounds)):
            lagrangians = (
                sum(
                    utility + dual * (rho * game.market.demand - spend)
                    for dual, (utility, spend) in zip(duals, by_round, strict=True)
                )
                for by_round in totals
            )
            assert max(lagrangians) >= rho * optimum, (rho, duals)


@counterexample("opt", "M = K = 1, ε = 1/2, α = 0, v = 1 or 1/2, a rival at 1/2, T = 2, ρ = 1/4")
def the_readings_of_the_budget_constraint_disagree() -> str:
    game = Game(Market(1, 1, "1/2", 0), single_unit(("1", "1/2"), ("1/2", "1/2")), [(1,), (1,)])
    rho = Fraction(1, 4)
    surely, per_sequence = opt_almost_surely(game, rho), opt_per_sequence(game, rho)
    assert surely < per_sequence < opt(game, rho) < opt_nb(game)
    return (
        f"OPT is {surely} almost surely, {per_sequence} chosen per sequence and {opt(game, rho)} "
        f"in expectation; OPT_nb is {opt_nb(game)}"
    )


@counterexample("opt", "M = K = 1, ε = 1/2, α = 1, v = 1 or 3/4, a rival at 0 then 1/2, ρ = 1/2")
def a_policy_chosen_per_sequence_can_beat_opt_nb() -> str:
    game = Game(Market(1, 1, "1/2", 1), single_unit(("1", "1/2"), ("3/4", "1/2")), [(0,), (1,)])
    per_sequence = opt_per_sequence(game, Fraction(1, 2))
    assert per_sequence > opt_nb(game)
    return f"OPT chosen per sequence is {per_sequence}, above OPT_nb = {opt_nb(game)}"
