"""Lemma C.4 and Theorem 4.1 with their constants, on long runs under a budget."""

from fractions import Fraction

from hypothesis import assume
from hypothesis import strategies as st

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import SEED, Result, check, sampled
from paybid.proofs_checks.instances.games import (
    REPAIRED,
    Game,
    regret_bound,
    regret_of_run,
    single_unit,
)
from paybid.proofs_checks.instances.plays import games, play, primal_bound, tunings
from paybid.spec import Budget, Market, Options
from paybid.spec.bounds import pacing_bound

SHORT, LONG = 300, 1000
Paced = tuple[Game, Options, Budget]


@st.composite
def paced_games(draw: st.DrawFn, rounds: int, rhos: list[str], max_contexts: int) -> Paced:
    game, budget = draw(games(rounds, max_contexts)), Budget(draw(st.sampled_from(rhos)), rounds)
    return game, draw(tunings(game.market, rounds, [2, 3], budget)), budget


@sampled(
    "lemma-c.4-constants",
    paced_games(SHORT, ["1/2", "9/10", "3/10"], max_contexts=1),
    f"the optimized full learner at its own λ_t, with a bound under M·T/2; M ≤ 2, ε ≥ 1/5, "
    f"T = {SHORT}, ρ ≥ 3/10",
    examples=100,
)
def paced_primal_regret_stays_under_its_bound(case: Paced) -> float:
    game, options, _ = case
    played = play(game, options)
    [rounds] = played.by_context
    bound = primal_bound(played.settings, rounds.distribution.shape[1], len(played.duals))
    assume(bound <= game.market.demand * SHORT / 2)
    return rounds.regret(played.duals) / bound


def _approximate_bound(game: Game, options: Options, budget: Budget) -> float:
    market, rounds = game.market, budget.horizon
    settings = optimized.make_learner(market, "full", **options).settings
    pacing = float(pacing_bound(budget.rho, market.demand, rounds))
    return pacing + sum(
        float(chance) * primal_bound(settings, reference.count_strategies(market, values), rounds)
        for values, chance in game.contexts
    )


def _approximate_regret(game: Game, options: Options, budget: Budget) -> float:
    """The theorem is about a mean. With Σ λ_t(P_t − E P_t), of mean 0, it holds on every run."""
    played = play(game, options)
    earned = played.duals @ played.payments + sum(
        each.chance * (each.distribution * each.net(played.duals)).sum()
        for each in played.by_context
    )
    return float(float(budget.rho * game.optimum()) - earned)


@sampled(
    "theorem-4.1-constants",
    paced_games(LONG, ["9/10", "99/100", "3/4", "1/2"], max_contexts=2),
    f"the optimized full learner, with a bound under M·T/3 and under ρ·OPT_nb; M ≤ 2, ε ≥ 1/5, "
    f"up to 2 contexts, T = {LONG}, ρ ≥ 1/2",
    examples=20,
)
def approximate_regret_stays_under_its_bound(case: Paced) -> float:
    game, _, budget = case
    bound = _approximate_bound(*case)
    assume(bound < min(float(budget.rho * game.optimum()), game.market.demand * LONG / 3))
    return _approximate_regret(*case) / bound


@check(["theorem-4.1-constants", "eq-17"], "sampled")
def pacing_saves_the_budget_for_the_cheap_rounds(deep: bool) -> Result:
    """A learner that ignored λ would spend it all in the dear rounds, and miss the bound."""
    dear, cheap = (60_000, 40_000) if deep else (6000, 4000)
    game = Game(Market(1, 1, "1/10"), single_unit(("1", "1")), [(9,)] * dear + [(1,)] * cheap)
    budget = Budget("9/20", dear + cheap)
    case = game, Options(eta=6, budget=budget, seed=SEED.get()), budget
    regret, bound = _approximate_regret(*case), _approximate_bound(*case)
    # A dear round earns a ninth of what it costs.
    spent_at_once = budget.rho * (game.optimum() - Fraction(budget.horizon, 9))
    assert regret <= bound < spent_at_once, (regret, bound, spent_at_once)
    return Result(
        1,
        f"one run: M = α = v = 1, ε = 0.1, ρ = 0.45; a rival at 0.9 for {dear:,} rounds, "
        f"then at 0.1 for {cheap:,}",
        f"ρ-approximate regret {regret:,.0f} against a bound of {bound:,.0f}; "
        f"spending at once would cost {float(spent_at_once):,.0f}",
    )


@check("repair-1-budget", "sampled")
def repaired_regret_stays_under_its_bound_with_a_budget(deep: bool) -> Result:
    """The bound is on the mean, so a single run is a sample and no more."""
    rounds = 10**6 if deep else 50_000
    contexts, rho = single_unit(("1", "99/100"), ("1/2", "1/100")), Fraction("0.95")
    game = Game(Market(1, 1, 1, alpha=0), contexts, [(1,)] * rounds)
    budget = Budget(rho, rounds)
    learner = optimized.make_learner(game.market, REPAIRED, budget=budget, seed=SEED.get())
    regret = regret_of_run(game, learner, SEED.get(), share=rho)
    bound = regret_bound(learner.settings, rounds)
    at_random = float((rho - Fraction(1, 2)) * game.optimum())
    found = (
        f"ρ-approximate regret {regret:,.0f} against a bound of {bound:,.0f}; "
        f"bidding at random would cost {at_random:,.0f}"
    )
    assert regret <= bound, found
    assert regret > 0 and bound < at_random and learner.dual > 0, f"the run shows nothing: {found}"
    scope = f"one run: M = ε = 1, α = 0, ρ = 0.95, v = 1 with chance 0.99, T = {rounds:,}"
    return Result(1, scope, found)
