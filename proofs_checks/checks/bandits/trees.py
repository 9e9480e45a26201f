"""Exact expected regret over the whole tree of outcomes, and Hedge's inequality on every run.

At so small a T every bound is above M·T, so the checks are of the equalities behind the bounds.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from paybid import reference
from paybid.proofs_checks.engine.registry import (
    Scope,
    counterexample,
    exhaustive,
    sampled,
)
from paybid.proofs_checks.instances.bandit_runs import bandit_runs, given_rates
from paybid.proofs_checks.instances.baselines import payment
from paybid.proofs_checks.instances.cases import SMALL, Round, Run
from paybid.proofs_checks.instances.estimates import (
    agree,
    estimator,
    hedge_part,
)
from paybid.proofs_checks.instances.games import (
    KNOWN,
    PRINTED,
    REPAIRED,
    Game,
    expected_regret,
    record,
    tree,
)
from paybid.reference.hedge import ListedLearner
from paybid.reference.precision import mp, real
from paybid.spec import Budget, Context, Market, Options
from paybid.spec.numbers import Number

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
# Each of a few dozen float probabilities is within about 10⁻¹⁵, at these moderate rates.
FLOAT_ROUNDING = 1e-12


def games(deep: bool, shared_edges: bool = False) -> Iterator[Game]:
    """Each sequence of two books, on one unit, and for a round less on two units."""
    top, low = Fraction(1), Fraction(3, 4) if shared_edges else Fraction(1, 10)
    one = Market(1, 1, "3/5", alpha=HALF), [((top,), THIRD), ((low,), 1 - THIRD)]
    two = Market(2, 2, "3/5", ties="lose"), [((top, top), THIRD), ((top, low), 1 - THIRD)]
    rounds = 4 if deep else 3
    for books in product([(0,), (1,)], repeat=rounds):
        yield Game(*one, books)
    for pairs in product([(0, 0), (1, 0)], repeat=rounds - 1):
        yield Game(*two, pairs)


def describe(deep: bool) -> str:
    return (
        f"the whole tree of outcomes, ε = 3/5, two contexts, each sequence of two books, "
        f"T = {4 if deep else 3} for M = 1 and T = {3 if deep else 2} for M = 2"
    )


@exhaustive("theorem-3.4-shared-edges", Scope(partial(games, shared_edges=True), describe))
def printed_expected_regret_is_that_of_the_estimates_on_shared_edges(game: Game) -> None:
    """The step in which the proof of Theorem 3.4 takes expectations."""
    given = given_rates(PRINTED, game.contexts)
    branches = tree(game, partial(reference.make_learner, game.market, PRINTED, **given))
    lag = real(0)
    for branch, (values, chance) in product(branches, game.contexts):
        learner = branch.learner
        weight = partial(estimator(learner, branch.played), values)
        played = sum(each * weight(bid) for bid, each in learner.distribution(values).items())
        lag += branch.chance * real(chance) * (played - weight(game.best(values)))
    regret = expected_regret(game, branches)
    assert agree(regret, -real(1 + game.market.alpha) * lag), (regret, lag)


@exhaustive("lemma-c.4-constants", Scope(games, lambda deep: f"{describe(deep)}, ρ = 1/10"))
def known_priced_regret_is_that_of_the_estimates(game: Game) -> None:
    """Against every fixed strategy, in U − λP at the learner's own λ_t, which is random."""
    market, budget = game.market, Budget("1/10", 1000)
    given = given_rates(KNOWN, game.contexts) | Options(budget=budget)
    branches = tree(game, partial(reference.make_learner, market, KNOWN, **given))
    assert len({float(branch.learner.dual) for branch in branches}) > 1, "λ never moved"
    for values, _ in game.contexts:
        regret = dict.fromkeys(reference.strategies(market, values), real(0))
        lag = dict(regret)
        for branch in branches:
            learner, book = branch.learner, tuple(branch.played.competing)
            distribution, estimate = learner.distribution(values), estimator(learner, branch.played)
            priced = {
                bid: real(game.utility(values, bid, book))
                - learner.dual * real(payment(game, values, bid, book))
                for bid in distribution
            }
            losses = {bid: estimate(values, bid) for bid in distribution}
            earned, lost = (
                mp.fdot(distribution.values(), each.values()) for each in (priced, losses)
            )
            for bid in distribution:
                regret[bid] += branch.chance * (priced[bid] - earned)
                lag[bid] += branch.chance * (lost - losses[bid])
        span = real(1 + market.alpha + 1 / budget.rho)
        assert all(agree(regret[bid], span * lag[bid]) for bid in regret), (regret, lag)


def hedge_sides(learner: ListedLearner, values: Context, rounds: list[Round]) -> tuple[Number, ...]:
    """Record the rounds. Eq. (28)'s left side, its last rate, and its sum of squares."""
    suffered, squares, rate = real(0), real(0), learner.rate()
    for played in rounds:
        if learner.stopped:
            break
        loss, rate = partial(estimator(learner, played), values), learner.rate()
        for bid, chance in hedge_part(learner, values).items():
            edges = [loss(bid[: unit + 1]) - loss(bid[:unit]) for unit in range(len(bid))]
            suffered += chance * sum(edges)
            squares += rate * chance * len(bid) * sum(edge**2 for edge in edges)
        record(learner, played)
    return suffered - min(learner.total_losses(values).values()), rate, squares


@sampled(
    [
        "eq-28-constants",
        "theorem-3.3-constants",
        "lemma-c.4-constants",
        "repair-1",
        "repair-1-budget",
    ],
    bandit_runs([KNOWN, REPAIRED], max_rounds=6),
    f"{SMALL}, up to 6 rounds, with and without a budget, with half of the sum of squares",
    examples=40,
)
def hedge_on_estimated_losses_obeys_its_bound_on_every_run(run: Run) -> float:
    """Step 4 of docs/repair.md, summed over a run."""
    values, _ = run.contexts[0]
    learner = reference.make_learner(run.market, run.algorithm, **run.options)
    regret, rate, squares = hedge_sides(learner, values, list(run.rounds))
    bound = mp.log(len(reference.strategies(run.market, values))) / rate + squares / 2
    return float(regret / bound) if bound else 0.0


@counterexample(
    ["theorem-3.3", "eq-28"],
    "M = K = 1, α = 0, v = 1, a competing bid of ε, T = 4, the theorem's own η, as ε → 1",
)
def known_regret_outgrows_its_rate_as_the_tick_nears_one() -> str:
    """The learner hardly moves, so its regret stays near T/2 while the stated rate vanishes."""
    ratios, horizon, one = [], 4, (Fraction(1),)
    for digits in (4, 8, 12):
        tick = 1 - Fraction(1, 10**digits)
        game = Game(Market(1, 1, tick, alpha=0), [(one, Fraction(1))], [(1,)] * horizon)
        log_ticks, cube = -mp.log(real(tick)), real(tick) ** 3
        eta = float(mp.sqrt(cube * log_ticks / horizon))
        start = partial(
            reference.make_learner,
            game.market,
            KNOWN,
            eta=eta,
            decay="none",
            contexts=game.contexts,
        )
        regret = expected_regret(game, tree(game, start))
        ratios.append(float(regret / mp.sqrt(horizon * log_ticks / cube)))
        estimated, rate, squares = hedge_sides(start(), one, [Round(one, (0,), [1])] * horizon)
        assert estimated > 10 ** (digits / 2 - 1) * (log_ticks / rate + squares), "Eq. (28) held"
    assert ratios[2] > 99 * ratios[1] > 99**2 * ratios[0], ratios
    times = "; ".join(f"{ratio:,.0f}" for ratio in ratios)
    return f"at 1 − ε = 10⁻⁴; 10⁻⁸; 10⁻¹² the exact expected regret is {times} times the rate"
