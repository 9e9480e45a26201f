"""Basic scenarios for a learner's draws."""

import math
from collections.abc import Callable

from paybid import optimized
from paybid.harness.judge.cases import inputs, shapes
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.histories import EARLY_DRAWS, Plan
from paybid.harness.judge.cases.inputs import between
from paybid.harness.judge.cases.learners import costly_history, large_history, misleading_draft
from paybid.harness.judge.cases.scenarios import (
    Setup,
    bandit,
    explores,
    informed,
    knows_contexts,
    scenario,
)
from paybid.harness.judge.oracle.expected import expect
from paybid.harness.judge.wire.protocol import Conversation, Market, Observe, Request, Sample

DRAWS = 2000
"""For each reply. In the first two replies, 5% of misplaced mass is 6 standard errors."""
SINGLE_ROUNDS = 600
LARGE_PLAN = Plan(3, asks=0, fresh=0, draws=DRAWS // 4)


def _most_sensitive(draft: Callable[[], Draft], plan: Plan) -> Conversation:
    """Of several histories, the one that depends most on the rate: draws show errors there."""
    return max((draft().tuned(plan) for _ in range(4)), key=_sensitivity)


def _sensitivity(case: Conversation) -> float:
    """The variance of the log chance, which is the Fisher information on log η."""
    last = expect(case, implementation=optimized)[-1]
    chances = [chance for chance in last.reply.probabilities if chance]
    mean = sum(chance * math.log(chance) for chance in chances)
    return float(sum(chance * (math.log(chance) - mean) ** 2 for chance in chances))


def _few_rounds(setup: Setup) -> Plan:
    return Plan(setup.random.randint(2, 5), fresh=0, draws=DRAWS, ask_twice=True)


@scenario("sampler", ((1, 2), (2, 3), (4, 2), (3, 3)))
def after_one_round(setup: Setup) -> Conversation:
    """A falling rate changes most in the first rounds."""
    return _most_sensitive(lambda: setup.draft().set(decay="sqrt"), Plan(1, asks=0, draws=DRAWS))


@scenario("sampler", ((2, 5), (1, 10), (2, 2)))
def after_a_few_rounds(setup: Setup) -> Conversation:
    return _most_sensitive(lambda: misleading_draft(setup), _few_rounds(setup))


@scenario("sampler", ((2, 2), (3, 2), (2, 5)), only=explores)
def mostly_exploring(setup: Setup) -> Conversation:
    return setup.draft().set(delta=setup.random.choice([0.9, 1.0])).tuned(_few_rounds(setup))


@scenario("sampler", ((1, 5), (2, 1), (2, 3)))
def contexts_with_one_dag(setup: Setup) -> Conversation:
    def draft() -> Draft:
        made = setup.draft()
        return made.set_pool([made.pool[0], inputs.with_same_strategies(made.market, made.pool[0])])

    return _most_sensitive(draft, _few_rounds(setup))


@scenario("sampler", ((2, 2),))
def one_draw_at_a_time(setup: Setup) -> Conversation:
    return _most_sensitive(setup.draft, Plan(2, asks=0, draws=1))


@scenario("sampler", ((1, 2),))
def two_draws_at_a_time(setup: Setup) -> Conversation:
    """This shows draws that avoid each other."""
    return setup.draft().value_highly().tuned(Plan(0, draws=2))


@scenario("sampler", ((1, 5),))
def four_draws_at_a_time(setup: Setup) -> Conversation:
    return _most_sensitive(setup.draft, Plan(2, asks=0, draws=4))


@scenario("sampler", ((2, 1),))
def thousands_of_draws(setup: Setup) -> Conversation:
    return _most_sensitive(setup.draft, Plan(2, asks=0, draws=5000))


@scenario("sampler", ((3, 2), (1, 10)))
def before_a_round_in_another_context(setup: Setup) -> Conversation:
    draft = setup.draft()
    draft.set_pool([(value,) * draft.market.demand for value in (1.0, 0.5)])
    return draft.tuned(Plan(8, asks=8, fresh=0, draws=EARLY_DRAWS))


def _at_a_high_rate(setup: Setup) -> Draft:
    draft = setup.draft(least=0.5)
    return draft.set_rate(between(setup.random, 100, 1000) * (1 if draft.bandit else 20), 0)


@scenario("sampler", ((2, 2), (2, 3), (1, 10)))
def high_rate(setup: Setup) -> Conversation:
    return _at_a_high_rate(setup).run(Plan(4, asks=0, max_step=3e4, draws=DRAWS // 4))


@scenario("sampler", ((1, 5), (2, 5), (3, 2)))
def leaping_distribution(setup: Setup) -> Conversation:
    """Asked in each round, so that stale draws stand out."""
    draft = _at_a_high_rate(setup)
    draft.set_pool(draft.pool[:1])
    return draft.run(Plan(4, asks=4, fresh=0, max_step=3e4, draws=DRAWS // 4))


@scenario("sampler-scale", shapes.LARGE[:3], only=informed)
@scenario("sampler-scale", shapes.LARGE_BANDIT[:3], only=bandit)
def large_market(setup: Setup) -> Conversation:
    return large_history(setup.draft(), LARGE_PLAN)


@scenario("sampler-scale", shapes.LARGE_BANDIT[:1], only=knows_contexts)
@scenario("sampler-scale", shapes.COSTLY[:1], only=lambda algorithm: not algorithm.knows_contexts)
def high_bids_pay(setup: Setup) -> Conversation:
    return costly_history(setup, LARGE_PLAN)


@scenario("sampler-scale", ((1, 2),))
def one_draw_in_each_round(setup: Setup) -> Conversation:
    """As in real use. Under full information each round undoes the last, so stale draws show."""
    random, draft = setup.random, setup.draft()
    market = Market(1, 1, 1 / inputs.top_bid(draft.market), 1.0, "win")
    draft.set(decay="none", market=market).set_pool([values := (1.0,)])
    draft.set_rate(0.2 / SINGLE_ROUNDS if draft.bandit else 8, 0)
    requests: list[Request] = [draft.start]
    for number in range(SINGLE_ROUNDS):
        played = Observe(values, (0,), competing=(number % 2,))
        if draft.bandit:
            played = Observe(values, (random.randrange(2),), allocation=random.randrange(2))
        requests += [Sample(values, 1), played]
    return tuple(requests)


@scenario("sampler-scale", ((2, 2),))
def long_history(setup: Setup) -> Conversation:
    rounds = setup.random.randint(300, 340)
    return setup.draft().tuned(Plan(rounds, asks=0, fresh=0, steady=0.2, draws=DRAWS))
