"""Basic scenarios for a learner's probabilities."""

from dataclasses import replace as amend
from random import Random

from msgspec.structs import replace

from paybid import optimized
from paybid.harness.judge.cases import auctions, inputs, shapes
from paybid.harness.judge.cases.drafts import Draft, contexts
from paybid.harness.judge.cases.histories import Plan
from paybid.harness.judge.cases.inputs import ONE, between, ragged, short
from paybid.harness.judge.cases.scenarios import (
    Setup,
    bandit,
    explores,
    informed,
    knows_contexts,
    scenario,
)
from paybid.harness.judge.oracle.conditioning import LEAST_DIVISOR, Gauge
from paybid.harness.judge.oracle.expected import GLANCES, expect
from paybid.harness.judge.wire.protocol import Conversation, KnownContext, Request, Start
from paybid.spec import PROTOCOL_ALGORITHMS

LARGE_PLAN = Plan(3, asks=0, fresh=0, steady=0.6, crowded=True)


def misleading_draft(setup: Setup) -> Draft:
    """Its first context is one that floats get wrong, if the limits allow one."""
    for _ in range(60):
        draft = setup.draft()
        if inputs.misleads_floats(draft.market, draft.pool[0]):
            break
    return draft


def _few_rounds(draft: Draft) -> Conversation:
    random = draft.random
    rounds = random.choice([1, 2, 2, 3, 4, 5, 8]) + random.choice([0, 2]) * draft.bandit
    return draft.tuned(Plan(rounds, asks=random.choice([0, 1, 1, 2]), steady=0.3))


@scenario("first-round", shapes.SMALL)
def untaught(setup: Setup) -> Conversation:
    return setup.draft().run(Plan(0))


@scenario("first-round", shapes.DECIMAL, 2)
def untaught_on_a_boundary(setup: Setup) -> Conversation:
    return misleading_draft(setup).run(Plan(0))


@scenario("first-round", shapes.SMALL, only=explores)
def exploration_alone(setup: Setup) -> Conversation:
    return setup.draft().set(delta=1.0).run(Plan(0))


@scenario("law", shapes.SMALL, 3)
def steered(setup: Setup) -> Conversation:
    return _few_rounds(setup.draft())


@scenario("law", shapes.DECIMAL, 3)
def steered_on_a_boundary(setup: Setup) -> Conversation:
    return _few_rounds(misleading_draft(setup))


@scenario("law", shapes.TINY[:3], only=explores)
def always_exploring(setup: Setup) -> Conversation:
    return _few_rounds(setup.draft().set(delta=1.0))


def odd_numbers(random: Random) -> tuple[float, ...]:
    """One with six places, the two spellings with an exponent, and one next to 1."""
    return ragged(random, 0.4), random.randint(1, 9) / ONE, random.randint(11, 19) / ONE, 0.999999


@scenario("law", shapes.TINY[:2])
def odd_settings(setup: Setup) -> Conversation:
    """Each setting in turn is a number that a parser, or too few digits, would get wrong."""
    cases = [setup.draft().set(eta=1e9).run(Plan(0))]
    for number in odd_numbers(setup.random):
        cases.append(setup.draft().set(eta=number).run(Plan(3, asks=0)))
        draft = setup.draft()
        cases.append(_few_rounds(draft.set(market=replace(draft.market, alpha=number))))
        draft = setup.draft().value_highly()
        if draft.start.delta:
            cases.append(_few_rounds(draft.set(delta=number)))
        elif draft.start.contexts:
            chances = sorted([number, round(1 - number, 6)])
            known = map(KnownContext, [(0.6,) * draft.market.demand, draft.pool[0]], chances)
            cases.append(_few_rounds(draft.set(contexts=tuple(known))))
    return sum(cases, ())


@scenario("extreme", shapes.TINY[:4])
def close_call(setup: Setup) -> Conversation:
    """α is so small that even a huge rate leaves the winning bids close, and its digits show."""
    draft, rate = setup.draft().value_highly(), between(setup.random, 3e2, 3e4)
    rate /= 10 if draft.bandit else 1
    draft.set(market=replace(draft.market, alpha=short(0.2 / rate)), eta=ragged(setup.random, rate))
    return draft.set_pool(draft.pool[:1]).run(Plan(3, ("spend",), fresh=0, max_step=1e5))


@scenario("extreme", shapes.SMALL)
def high_rate(setup: Setup) -> Conversation:
    draft, rounds = setup.draft(), setup.random.randint(2, 12)
    if draft.bandit:
        draft.set_rate(between(setup.random, 3, 1e3), 0)
    else:
        draft.set_rate(between(setup.random, 30, 9e5 / (rounds * draft.market.demand)), rounds)
    return draft.run(Plan(rounds, asks=3, steady=0.7, max_step=3e4))


@scenario("extreme", shapes.TINY[:2])
def low_rate(setup: Setup) -> Conversation:
    draft = setup.draft().set(eta=short(between(setup.random, 1e-6, 1e-3)))
    return draft.run(Plan(setup.random.randint(2, 12), asks=3, steady=0.7))


@scenario("extreme", shapes.RAREST, only=bandit)
def least_divisor(setup: Setup) -> Conversation:
    draft = setup.draft()
    draft.set_pool([(1.0,) * draft.market.demand])
    return _rarely(draft.set(delta=draft.start.delta and 1 / ONE))


@scenario("extreme", shapes.RARE, 3, only=explores)
@scenario("extreme", shapes.SMALL[:12], only=knows_contexts)
def rare_bids(setup: Setup) -> Conversation:
    random, draft = setup.random, setup.draft()
    market = draft.market
    rich = draft.pool[0] = (1.0,) * market.demand
    if draft.start.contexts:
        chance, poor = short(between(random, 5e-5, 1e-2)), inputs.values(random, market, most=0.3)
        draft.set(contexts=(KnownContext(rich, chance), KnownContext(poor, round(1 - chance, 6))))
    else:
        draft.set(delta=short(between(random, 1e-6, 1e-2)))
    return _rarely(draft)


def _rarely(draft: Draft) -> Conversation:
    """Play what is least likely, at a rate so low that its large estimate still shows."""
    random, rich = draft.random, draft.pool[0]
    rarest = min(Gauge(draft.start).divisors(rich, inputs.highest_bid(draft.market, rich)))
    draft.set_rate(max(rarest, 2 * LEAST_DIVISOR) * between(random, 0.3, 2), 0)
    return draft.run(Plan(random.randint(3, 5), ("rare",), asks=2, fresh=0))


@scenario("long", ((2, 2), (1, 10)))
def many_contexts(setup: Setup) -> Conversation:
    random, draft = setup.random, setup.draft()
    if draft.start.contexts:
        draft.set_pool(draft.pool + [inputs.values(random, draft.market) for _ in range(14)])
    rounds = random.randint(70, 110) * (1 if draft.bandit else 2)
    return draft.tuned(Plan(rounds, asks=4, fresh=0.9, steady=0.2))


def _long(setup: Setup, decay: str, rounds: int) -> Conversation:
    plan = Plan(rounds + setup.random.randrange(40), asks=4, fresh=0, steady=0.2)
    return setup.draft().set(decay=decay).tuned(plan)


@scenario("long", ((3, 2), (1, 5)))
def long_at_a_constant_rate(setup: Setup) -> Conversation:
    return _long(setup, "none", 260)


@scenario("long", ((2, 2),))
def long_at_a_falling_rate(setup: Setup) -> Conversation:
    return _long(setup, "sqrt", 520)


@scenario("long", ((2, 2),), only=informed)
def thousands_of_rounds(setup: Setup) -> Conversation:
    return _long(setup, "sqrt", 4260)


@scenario("long", ((2, 2),))
def late_high_rate(setup: Setup) -> Conversation:
    draft = setup.draft().set(decay="none")
    draft.set_rate(between(setup.random, 3, 10) * (0.02 if draft.bandit else 1), 0)
    return draft.run(Plan(300, asks=8, fresh=0, steady=0.6, max_step=50))


@scenario("large", shapes.LARGE, only=informed)
@scenario("large", shapes.LARGE_BANDIT, only=bandit)
def large_market(setup: Setup) -> Conversation:
    return large_history(setup.draft(), LARGE_PLAN)


@scenario("large", ((32, 32),), only=informed)
def low_values(setup: Setup) -> Conversation:
    draft = setup.draft()
    draft.pool = [inputs.values(setup.random, draft.market, 0.05, 0.25)]
    return large_history(draft, amend(LARGE_PLAN, rounds=2))


@scenario("large", shapes.LARGE_BANDIT[:2], only=knows_contexts)
@scenario("large", shapes.COSTLY, only=lambda algorithm: not algorithm.knows_contexts)
def high_bids_pay(setup: Setup) -> Conversation:
    return costly_history(setup, LARGE_PLAN)


def large_history(draft: Draft, plan: Plan) -> Conversation:
    if draft.bandit:
        return draft.tuned(plan)
    # A high rate concentrates the distribution on a few bids, where an error is visible.
    crowded = min(draft.market.demand, inputs.top_bid(draft.market)) > 5
    rate = between(draft.random, 1, 5) * (12 if crowded else 1) * (3 if draft.start.budget else 1)
    draft.set_rate(rate, plan.rounds)
    for _ in range(10):  # Where all rounds are lost, no rate is enough.
        case = draft.run(plan)
        last = expect(case, implementation=optimized)[-1]
        if max(last.reply.probabilities) > 1000 * last.tolerance:
            break
    return case


def costly_history(setup: Setup, plan: Plan) -> Conversation:
    """High values and high rivals, so that the likely bids add up to hundreds of ticks."""
    draft = setup.draft(least=0.9)
    market = replace(draft.market, alpha=setup.random.choice([0.0, 0.1]))
    draft.set(market=market).set_pool(draft.pool[:1])
    if draft.bandit:
        plan = amend(plan, moods=("any", "spend"))
    rival = max(inputs.top_bid(market) * 7 // 8 - (market.ties == "lose"), 0)
    return large_history(draft, amend(plan, rounds=2, habit=(rival,) * market.supply, steady=1))


def _restarted(draft: Draft, **changes: object) -> Conversation:
    """Two learners that see the same values."""
    first = draft.run(Plan(3, asks=0, fresh=0))
    return first + draft.set(**changes).run(Plan(2, asks=2, fresh=0))


@scenario("restart", shapes.TINY[:3])
def same_settings(setup: Setup) -> Conversation:
    return _restarted(setup.draft().tune(3))


@scenario("restart", shapes.TINY[:3])
def dropped_unasked(setup: Setup) -> Conversation:
    case = same_settings(setup)
    again = max(place for place, request in enumerate(case) if request.op == "start")
    return *(request for request in case[:again] if request.op != "probabilities"), *case[again:]


@scenario("restart", shapes.TINY)
def close_market(setup: Setup) -> Conversation:
    draft = setup.draft().tune(3)
    return _restarted(draft, market=inputs.sibling(setup.random, draft.market))


@scenario("restart", shapes.TINY[:3])
def other_rate(setup: Setup) -> Conversation:
    draft, decay = setup.draft().tune(3), setup.random.choice(["none", "sqrt"])
    return _restarted(draft, eta=short(draft.start.eta / 2), decay=decay)


@scenario("restart", shapes.TINY[:2], only=knows_contexts)
def other_chances_of_contexts(setup: Setup) -> Conversation:
    draft = setup.draft().tune(3)
    return _restarted(draft, contexts=contexts(setup.random, draft.pool))


@scenario("restart", shapes.TINY[:2], only=explores)
def other_delta(setup: Setup) -> Conversation:
    draft = setup.draft().tune(3)
    return _restarted(draft, delta=short((draft.start.delta or 0) / 2))


@scenario("restart", shapes.TINY[:2])
def after_other_algorithms(setup: Setup) -> Conversation:
    """They see the same market and values. Only the last one's distribution is judged."""
    draft, case = setup.draft().tune(3), list[Request]()
    for name in (name for name in PROTOCOL_ALGORITHMS if name != setup.algorithm):
        other = setup._replace(algorithm=name).draft().set(market=draft.market)
        glanced = other.set_pool(draft.pool).tuned(Plan(3, asks=0, fresh=0, draws=GLANCES[0]))
        case += [*glanced[:-1], *draft.run(Plan(3, asks=3, fresh=0))]
    return tuple(case)


@scenario("restart", shapes.TINY[:2])
def same_rounds_again(setup: Setup) -> Conversation:
    """At another rate: at once, and when a byte that stamps each learner's entries comes round."""
    draft, idle = setup.draft().tune(3), setup.draft().start
    start, *rest = draft.run(Plan(3, asks=0, fresh=0))
    slower = replace(draft.start, eta=short(draft.start.eta / 2))
    return start, *rest, slower, *rest, *[idle] * 255, start, *rest


@scenario("interleaved", shapes.SMALL[:3])
def between_other_requests(setup: Setup) -> Conversation:
    return with_other_requests(steered(setup), setup)


def with_other_requests(history: Conversation, setup: Setup) -> Conversation:
    """Steps of a learner follow requests on another market and on its own, in turn."""
    random, (start, *rest) = setup.random, history
    assert isinstance(start, Start)
    requests: list[Request] = [start]
    for place, request in enumerate(rest, random.randrange(2)):
        assert hasattr(request, "values")
        for ask in (auctions.clear, auctions.count, auctions.best):
            if place % 2:
                other = setup._replace(shape=random.choice(shapes.SMALL[:8])).market()
                requests.append(ask(random, other))
            else:
                requests.append(replace(ask(random, start.market), values=request.values))
        requests.append(request)
    return tuple(requests)
