"""Cases for learners under a budget: every branch of the dual update, and the stop."""

import math
from fractions import Fraction
from random import Random

from msgspec.structs import replace

from paybid.harness.judge.cases import inputs, shapes
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.histories import Mood, Plan
from paybid.harness.judge.cases.inputs import ONE, between, short
from paybid.harness.judge.cases.learners import (
    DRAWS,
    large_history,
    large_shapes,
    with_other_requests,
)
from paybid.harness.judge.wire.protocol import Budget, Conversation, Limits


def _phases(random: Random, length: int = 1) -> tuple[Mood, ...]:
    """Spending drives λ to its cap, and saving to 0. The next rounds show where it stopped."""
    order: list[Mood] = random.choice(
        [["spend", "save"], ["save", "spend"], ["any", "spend", "any"]]
    )
    return tuple(mood for mood in order * 3 for _ in range(random.randint(1, 5) * length))


def _ample(random: Random, rounds: int) -> Budget:
    rho = random.choice([0.5, 0.25, 0.4, 0.3, 0.2, 0.1, 0.6, short(between(random, 0.01, 0.9))])
    spare = random.choice([1, 2, 5, 20, 10_000])
    return Budget(rho, math.ceil((rounds + spare) / rho))


def _tight(random: Random, draft: Draft, ticks: int) -> Budget:
    """A budget of M and about so many ticks: exactly a whole number of them, if ρ allows."""
    demand, tick = draft.market.demand, inputs.millionths(draft.market.tick)
    shortest = 1 + ticks * tick // (demand * ONE)
    shares = [
        (Fraction(demand * ONE + (ticks + more) * tick, demand * horizon), horizon)
        for more in range(demand)
        for horizon in range(shortest + 1, 4 * shortest + 8)
    ]
    rho, horizon = random.choice([each for each in shares if each[0].denominator == 1] or shares)
    return Budget(int(rho) / ONE, horizon)


def _late_spree(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """Savings are spent just before the horizon. At α = 0 only λ prices a bid, so draws show it."""
    draft = Draft(algorithm, random, shapes.within(((1, 2), (2, 1), (1, 4)), number, limits))
    draft.set(market=replace(draft.market, alpha=0.0))
    draft.value_highly()
    draft.set(budget=Budget(random.choice([0.5, 0.6]), 10), decay="none")
    moods: tuple[Mood, ...] = ("save",) * 5 + ("spend",) * 4
    if draft.bandit:
        return draft.tuned(Plan(len(moods), moods, fresh=0))
    draft.set_rate(between(random, 1.5, 3), 0)
    return draft.run(Plan(len(moods), moods, fresh=0, steady=1, habit=(0,) * draft.market.supply))


def dual(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    if number >= 24:
        return _late_spree(algorithm, random, limits, number)
    draft = Draft(
        algorithm,
        random,
        shapes.within(shapes.TINY, number, limits),
        least=random.choice([0.3, 0.8]),
    )
    rounds = random.choice([2, 3, 5, 8, 12, 16])
    budget = _ample(random, rounds)
    if number % 6 == 5:
        budget = replace(budget, rho=[1.0, 1.5, 1.0, 0.999999][number // 6 % 4])
    moods = _phases(random)
    if number % 3 == 1:  # Surely to the cap, and off it again.
        draft.value_highly()
        budget = replace(budget, rho=random.choice([0.1, 0.2, 0.25, 0.3]), horizon=200)
        if number % 12 == 4:
            budget = Budget(short(between(random, 2e-5, 5e-4)), 10**6)
        moods = ("spend",) * 6 + ("save", "any", "save", "spend")
        rounds = random.choice([6, len(moods)])
    draft.set(budget=budget)
    return draft.tuned(Plan(rounds, moods, fresh=0))


def stop(
    algorithm: str, random: Random, limits: Limits, number: int, draws: int = 0
) -> Conversation:
    sizes = ((1, 10), (2, 5), (2, 3), (1, 5), (3, 2), (2, 10), (1, 7))
    draft = Draft(algorithm, random, shapes.within(sizes, number, limits), least=0.4)
    most = draft.market.demand * inputs.top_bid(draft.market)
    budget = _tight(random, draft, random.randint(1, 2 * most))
    moods: tuple[Mood, ...] = random.choice([("any",), ("spend", "any")])
    match number % 12:
        case 2 | 7:
            budget = replace(budget, rho=round(budget.rho - 1 / ONE, 6))
        case 3:
            budget = Budget(random.choice([1.0, 1.5, 2.0]), random.choice([1, 2]))
        case 5:  # The horizon passes with money left.
            draft.value_highly()
            budget, moods = Budget(random.choice([0.5, 0.6]), 7), ("save",) * 7 + ("spend",) * 7
        case 8:
            budget = Budget(0.0, random.randint(1, 50))
        case 10:
            budget = random.choice([Budget(0.3, 3), Budget(0.999999, 1), Budget(0.01, 20)])
    draft.set(budget=budget)
    draft.tune(6)
    case = draft.run(Plan(14, moods, asks=0 if draws else 2, fresh=0, draws=draws))
    if number % 4 == 1 and not draws:  # The next learner owes nothing.
        draft.set(budget=random.choice([budget, None]))
        case += draft.run(Plan(3, ("spend",), fresh=0))
    return case


def interleaved(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """λ is high in the first history, and the budget is nearly spent in the others."""
    history = stop(algorithm, random, limits, 0) if number else dual(algorithm, random, limits, 1)
    return with_other_requests(history, random, limits)


def sampler(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    if number % 2:
        return stop(algorithm, random, limits, [0, 8, 3][number // 2 % 3], draws=100)
    draft = Draft(algorithm, random, shapes.within(shapes.TINY, number, limits), least=0.7)
    draft.set(budget=_ample(random, 6))
    return draft.tuned(Plan(6, ("spend",), asks=0, fresh=0, draws=DRAWS))


def scale(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """A late stop, a long run of λ, a high rate, and large markets."""
    if number >= 4:
        shape = shapes.within(large_shapes(algorithm)[:3], number - 4, limits)
        draft = Draft(algorithm, random, shape)
        draft.set(budget=_tight(random, draft, 3) if number == 7 else _ample(random, 4))
        return large_history(draft, Plan(4, ("spend",), asks=0, fresh=0))
    sizes = ((1, 10), (2, 2), (1, 5), (2, 2))
    draft = Draft(algorithm, random, shapes.within(sizes, number, limits), least=0.5)
    if number == 3:
        draft.set(budget=_ample(random, 8))
        draft.set_rate(between(random, 500, 3000), 0)
        return draft.run(Plan(8, ("spend", "any"), asks=2, fresh=0, max_step=3e4))
    if number == 1:
        draft.set(budget=_ample(random, 550))
        calm: tuple[Mood, ...] = ("any",) * 40
        return draft.tuned(Plan(550, calm + _phases(random, 3), asks=3, fresh=0, steady=0.2))
    draft.set(budget=_tight(random, draft, 40 * draft.market.demand * inputs.top_bid(draft.market)))
    return draft.tuned(Plan(400, ("any", "any", "spend"), asks=2, fresh=0, steady=0.2))
