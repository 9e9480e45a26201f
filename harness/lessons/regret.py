"""Lessons on regret with full information: Hedge's is of order √T, and nobody's is less."""

import math
from fractions import Fraction
from itertools import cycle, islice

import numpy as np

from paybid import optimized, reference
from paybid.experiments.simulation.bounds import hedge_bounds
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, show
from paybid.harness.lessons.instance import Instance, example
from paybid.optimized.compiling import Floats
from paybid.proofs_checks.instances.coin_rivals import CoinRivals
from paybid.proofs_checks.instances.plays import outcomes
from paybid.spec import InvalidInput, Learner

HORIZONS = (10, 100, 1000)


def _earnings(case: Instance, learner: Learner, rounds: int) -> Floats:
    """Each round's utility, averaged over the learner's chances. The books take turns."""
    utilities = {book: outcomes(case.market, case.values, book)[0] for book in case.books}
    values, bids, earned = tuple(map(float, case.values)), case.strategies, []
    for book in islice(cycle(case.books), rounds):
        earned.append(utilities[book] @ learner.probabilities(values, bids))
        learner.record(values, bids[0], competing=book)
    return np.array(earned)


def _best(case: Instance, rounds: int) -> float:
    history = list(islice(cycle(case.books), rounds))
    return float(optimized.best_bid(case.market, case.values, history).utility)


def hedge_regret(case: Instance) -> Blocks:
    market, count = case.market, len(case.strategies)
    fast = optimized.make_learner(market, "full", eta=case.eta)
    yield (
        "Regret is what the best single strategy would have earned, less what you earned. Let the "
        "rivals' bids repeat in turn, and let Hedge learn at the rate "
        f"η = {float(fast.settings.eta):.4g}/√t. Average each round over its chances, so that no "
        "luck enters:"
    )
    earned = _earnings(case, fast, HORIZONS[-1])
    listed = _earnings(case, reference.make_learner(market, "full", eta=case.eta), 4)
    yield Table(
        {
            "round": t + 1,
            "rivals": case.priced(book),
            "Hedge over the list earns": naive,
            "the fast learner earns": earned[t],
        }
        for t, (naive, book) in enumerate(zip(listed, cycle(case.books)))
    )
    yield Finding.equal("The two are the same learner.", listed, earned[: len(listed)])
    yield (
        f"The bound has two terms. Finding the best of {count} strategies costs about "
        f"ln({count})/η, and being moved by each round costs about η a round. A rate near 1/√T "
        "balances them at order √T, so the regret per round goes to 0."
    )
    regrets = {rounds: _best(case, rounds) - earned[:rounds].sum() for rounds in HORIZONS}
    bounds = {rounds: hedge_bounds(fast.settings, rounds).full() for rounds in HORIZONS}
    yield Table(
        {
            "T": rounds,
            "best strategy": _best(case, rounds),
            "Hedge": earned[:rounds].sum(),
            "regret": regret,
            "bound": bounds[rounds],
            "regret / T": regret / rounds,
        }
        for rounds, regret in regrets.items()
    )
    yield Finding("The regret is within the bound.", all(regrets[T] <= bounds[T] for T in HORIZONS))


def without_hedging(_: Instance) -> Blocks:
    yield Heading("Without a small rate")
    case, rounds = example(values="1", tick="0.5", alpha="1", rivals="0 0.5"), HORIZONS[-1]
    eager, calm = (
        _best(case, rounds) - _earnings(case, learner, rounds).sum()
        for learner in (
            optimized.make_learner(case.market, "full", eta=10**6),
            optimized.make_learner(case.market, "full"),
        )
    )
    yield Finding(
        "A huge η always plays the leader so far. Take one unit worth 1, α = 1, and a rival at 0 "
        f"and 0.5 in turn: the leader is wrong in every second round. After {rounds:,} rounds its "
        f"regret is {eager:.1f}, where the default rate has {calm:.1f}.",
        bool(eager > 10 * calm),
    )
    yield Heading("Without rivals who are blind to your values")
    learner = optimized.make_learner(case.market, "full")
    for value, rival in islice(cycle([(1, 0), (0, 1), (0, 1), (0, 1)]), rounds):
        learner.record([value], [0], competing=[rival])
    [wasteful] = learner.probabilities([1], [[1]])
    yield Finding(
        "Every context learns from every round. Let the rival bid 0 when your value is 1, and 0.5 "
        "in the three rounds of four when it is 0. With value 1 a bid of 0 always wins, yet after "
        f"{rounds:,} rounds the learner bids 0.5 with chance {wasteful:.3f}.",
        wasteful > 0.9,
    )


def coin(case: Instance) -> tuple[CoinRivals, Fraction]:
    """The rivals, and the chance of heads at which bidding 0 and one tick earn the same."""
    market = case.market
    if not 0 < market.alpha * market.tick < 1:
        raise InvalidInput("this construction needs --alpha times --tick above 0 and below 1")
    return CoinRivals(market, case.values, heads=(0,), tails=(1,)), 1 - market.alpha * market.tick


def tilted(even: Fraction, rounds: int) -> tuple[float, float]:
    tilt = min(even, 1 - even) / (2 * math.sqrt(rounds))
    return float(even + tilt), float(even - tilt)


def lower_bound(case: Instance) -> Blocks:
    rivals, even = coin(case)
    yield (
        "Could a cleverer learner have regret below order √T? Take one unit worth 1. Each round "
        "the rival tosses a coin, and bids 0 on heads and one tick on tails. If heads has chance "
        f"{show(even)}, the bids 0 and one tick are equally good. Tilt the coin a little, one way "
        f"or the other, and keep secret which. With the tilt for T = {HORIZONS[1]}, a bid falls "
        "behind the best by this much a round:"
    )
    more, fewer = tilted(even, HORIZONS[1])
    yield Table(
        {"bid": case.priced(bid), f"heads {show(more)}": one, f"heads {show(fewer)}": other}
        for bid, one, other in zip(
            case.strategies, rivals.gaps(more), rivals.gaps(fewer), strict=True
        )
    )
    yield (
        "No bid is best under both coins. A tilt of order 1/√T takes about T tosses to detect, and "
        "costs order 1/√T in each of them. The best algorithm that there is counts heads and bets "
        "on the likelier coin, and a sum over the counts gives its mean regret exactly:"
    )
    least, hedges = {}, {}
    for rounds in HORIZONS:
        coins = tilted(even, rounds)
        least[rounds] = rivals.least_regret(*coins, rounds)
        hedges[rounds] = np.mean(
            [
                (rivals.mean_distributions(heads, rounds)[1] @ rivals.gaps(heads)).sum()
                for heads in coins
            ]
        )
    yield Table(
        {"T": T, "least regret": least[T], "over √T": least[T] / T**0.5, "Hedge's": hedges[T]}
        for T in HORIZONS
    )
    yield Finding(
        "Hedge does no better, and the least regret over √T does not fade: it stays above half "
        "of where it began.",
        all(hedges[T] >= least[T] > least[10] * (T / 10) ** 0.5 / 2 for T in HORIZONS),
    )


def without_a_fine_tilt(case: Instance) -> Blocks:
    rivals, even = coin(case)
    yield Heading("Without a tilt that shrinks as T grows")
    more, fewer = tilted(even, 4)
    short, long = (rivals.least_regret(more, fewer, rounds) for rounds in HORIZONS[1:])
    yield Finding(
        f"Coins of {show(more)} and {show(fewer)} are soon told apart. The least regret is "
        f"{show(short)} after {HORIZONS[1]} rounds, and only {show(long)} after {HORIZONS[2]:,}.",
        long < 1.1 * short,
    )
    yield Heading("Without the secret")
    known = rivals.least_regret(more, more, HORIZONS[-1])
    yield Finding(
        f"An algorithm that was built for the one coin has regret {show(known)}. So the rival of "
        "Theorem 3.5 must be random, and pick one of the two coins in secret.",
        known == 0,
    )
