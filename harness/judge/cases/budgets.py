"""Basic scenarios for a learner under a budget: every branch of the dual update, and the stop."""

import math
from fractions import Fraction
from random import Random

from msgspec.structs import replace

from paybid.harness.judge.cases import inputs, shapes
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.histories import Mood, Plan
from paybid.harness.judge.cases.inputs import ONE, between, short
from paybid.harness.judge.cases.learners import large_history, odd_numbers, with_other_requests
from paybid.harness.judge.cases.samplers import DRAWS
from paybid.harness.judge.cases.scenarios import Setup, bandit, informed, scenario
from paybid.harness.judge.wire.protocol import Budget, Conversation

STOPPING: shapes.Shapes = ((1, 10), (2, 5), (2, 3), (1, 5), (3, 2), (2, 10), (1, 7))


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


def _paced(setup: Setup, rho: float | None = None) -> Conversation:
    random = setup.random
    draft, rounds = setup.draft(random.choice([0.3, 0.8])), random.choice([2, 3, 5, 8, 12, 16])
    budget = _ample(random, rounds)
    draft.set(budget=replace(budget, rho=rho or budget.rho))
    return draft.tuned(Plan(rounds, _phases(random), fresh=0))


@scenario("budget-dual", shapes.TINY, 2)
def spending_and_saving(setup: Setup) -> Conversation:
    return _paced(setup)


@scenario("budget-dual", shapes.TINY[:2])
def rho_of_one(setup: Setup) -> Conversation:
    return _paced(setup, 1.0)


@scenario("budget-dual", shapes.TINY[:1])
def rho_above_one(setup: Setup) -> Conversation:
    return _paced(setup, 1.5)


def _to_the_cap(setup: Setup, budget: Budget) -> Conversation:
    moods: tuple[Mood, ...] = ("spend",) * 6 + ("save", "any", "save", "spend")
    draft = setup.draft(0.8).value_highly().set(budget=budget)
    return draft.tuned(Plan(setup.random.choice([6, len(moods)]), moods, fresh=0))


@scenario("budget-dual", shapes.TINY)
def to_the_cap_and_back(setup: Setup) -> Conversation:
    return _to_the_cap(setup, Budget(setup.random.choice([0.1, 0.2, 0.25, 0.3]), 200))


@scenario("budget-dual", ((1, 5), (3, 2)))
def tiny_rho(setup: Setup) -> Conversation:
    return _to_the_cap(setup, Budget(short(between(setup.random, 2e-5, 5e-4)), 10**6))


@scenario("budget-dual", shapes.TINY[:2])
def odd_rho(setup: Setup) -> Conversation:
    return sum((_to_the_cap(setup, Budget(rho, 10**8)) for rho in odd_numbers(setup.random)), ())


@scenario("budget-dual", ((1, 2), (2, 1), (1, 4)))
def late_spree(setup: Setup) -> Conversation:
    """Savings are spent just before the horizon. At α = 0 only λ prices a bid, so draws show it."""
    random, draft = setup.random, setup.draft().value_highly()
    draft.set(market=replace(draft.market, alpha=0.0))
    draft.set(budget=Budget(random.choice([0.5, 0.6]), 10), decay="none")
    moods: tuple[Mood, ...] = ("save",) * 5 + ("spend",) * 4
    if draft.bandit:
        return draft.tuned(Plan(len(moods), moods, fresh=0))
    draft.set_rate(between(random, 1.5, 3), 0)
    return draft.run(Plan(len(moods), moods, fresh=0, steady=1, habit=(0,) * draft.market.supply))


def _nearly_spent(setup: Setup, short_by: float = 0.0) -> Draft:
    draft = setup.draft(least=0.4)
    most = draft.market.demand * inputs.top_bid(draft.market)
    budget = _tight(setup.random, draft, setup.random.randint(1, 2 * most))
    return draft.set(budget=replace(budget, rho=round(budget.rho - short_by, 6)))


def _until_the_stop(draft: Draft, draws: int = 0, moods: tuple[Mood, ...] = ()) -> Conversation:
    moods = moods or draft.random.choice([("any",), ("spend", "any")])
    return draft.tune(6).run(Plan(14, moods, asks=0 if draws else 2, fresh=0, draws=draws))


def _with_budget(setup: Setup, *budgets: Budget) -> Conversation:
    """One learner for each budget."""
    drafts = (setup.draft(least=0.4).set(budget=budget) for budget in budgets)
    return sum(map(_until_the_stop, drafts), ())


@scenario("budget-stop", STOPPING, 2)
def exactly_the_demand_left(setup: Setup) -> Conversation:
    return _until_the_stop(_nearly_spent(setup))


@scenario("budget-stop", STOPPING)
def a_hair_less_left(setup: Setup) -> Conversation:
    return _until_the_stop(_nearly_spent(setup, 1 / ONE))


@scenario("budget-stop", STOPPING)
def a_new_learner_owes_nothing(setup: Setup) -> Conversation:
    draft = _nearly_spent(setup)
    first = _until_the_stop(draft)
    draft.set(budget=setup.random.choice([draft.start.budget, None]))
    return first + draft.run(Plan(3, ("spend",), fresh=0))


@scenario("budget-stop", STOPPING[:2])
def unpaced_and_short(setup: Setup) -> Conversation:
    return _with_budget(setup, Budget(1.0, 1), Budget(1.0, 2), Budget(1.5, 1), Budget(2.0, 1))


@scenario("budget-stop", STOPPING[:2])
def too_little_from_the_start(setup: Setup) -> Conversation:
    nothing = Budget(0.0, setup.random.randint(1, 50))
    return _with_budget(setup, nothing, Budget(0.3, 3), Budget(0.999999, 1), Budget(0.01, 20))


@scenario("budget-stop", STOPPING[:4])
def money_left_at_the_horizon(setup: Setup) -> Conversation:
    draft = setup.draft(least=0.4).value_highly()
    draft.set(budget=Budget(setup.random.choice([0.5, 0.6]), 7))
    return _until_the_stop(draft, moods=("save",) * 7 + ("spend",) * 7)


@scenario("budget-interleaved", ((1, 5),))
def other_requests_at_the_cap(setup: Setup) -> Conversation:
    return with_other_requests(to_the_cap_and_back(setup), setup)


@scenario("budget-interleaved", ((1, 10),), 2)
def other_requests_near_the_stop(setup: Setup) -> Conversation:
    return with_other_requests(exactly_the_demand_left(setup), setup)


@scenario("budget-sampler", ((2, 2), (2, 1), (3, 2)))
def draws_while_spending(setup: Setup) -> Conversation:
    draft = setup.draft(least=0.7).set(budget=_ample(setup.random, 6))
    return draft.tuned(Plan(6, ("spend",), asks=0, fresh=0, draws=DRAWS))


@scenario("budget-sampler", STOPPING[:2])
def draws_at_the_stop(setup: Setup) -> Conversation:
    return _until_the_stop(_nearly_spent(setup), draws=100)


@scenario("budget-sampler", ((2, 5),))
def draws_without_money(setup: Setup) -> Conversation:
    return _until_the_stop(setup.draft(least=0.4).set(budget=Budget(0.0, 9)), draws=100)


@scenario("budget-scale", ((1, 10), (1, 5)))
def late_stop(setup: Setup) -> Conversation:
    draft = setup.draft(least=0.5)
    ticks = 40 * draft.market.demand * inputs.top_bid(draft.market)
    draft.set(budget=_tight(setup.random, draft, ticks))
    return draft.tuned(Plan(400, ("any", "any", "spend"), asks=2, fresh=0, steady=0.2))


@scenario("budget-scale", ((2, 2),))
def long_paced_run(setup: Setup) -> Conversation:
    draft = setup.draft(least=0.5).set(budget=_ample(setup.random, 550))
    calm: tuple[Mood, ...] = ("any",) * 40
    return draft.tuned(Plan(550, calm + _phases(setup.random, 3), asks=3, fresh=0, steady=0.2))


@scenario("budget-scale", ((2, 2),))
def high_rate(setup: Setup) -> Conversation:
    draft = setup.draft(least=0.5).set(budget=_ample(setup.random, 8))
    draft.set_rate(between(setup.random, 500, 3000), 0)
    return draft.run(Plan(8, ("spend", "any"), asks=2, fresh=0, max_step=3e4))


@scenario("budget-scale", shapes.LARGE[:3], only=informed)
@scenario("budget-scale", shapes.LARGE_BANDIT[:3], only=bandit)
def large_market(setup: Setup) -> Conversation:
    draft = setup.draft().set(budget=_ample(setup.random, 4))
    return large_history(draft, Plan(4, ("spend",), asks=0, fresh=0))


@scenario("budget-scale", ((32, 2),))
def stop_in_a_large_market(setup: Setup) -> Conversation:
    draft = setup.draft()
    draft.set(budget=_tight(setup.random, draft, 3))
    return large_history(draft, Plan(4, ("spend",), asks=0, fresh=0))
