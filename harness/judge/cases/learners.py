"""Cases for learners. Each function makes the case of a given number, for one algorithm."""

import math
from dataclasses import replace as amend
from random import Random

from msgspec.structs import replace

from paybid import optimized
from paybid.harness.judge.cases import auctions, inputs, shapes
from paybid.harness.judge.cases.drafts import Draft, contexts
from paybid.harness.judge.cases.histories import EARLY_DRAWS, Plan
from paybid.harness.judge.cases.inputs import between, short
from paybid.harness.judge.oracle.conditioning import LEAST_DIVISOR, Gauge
from paybid.harness.judge.oracle.expected import expect
from paybid.harness.judge.wire.protocol import Conversation, KnownContext, Limits, Request, Start
from paybid.spec import ALGORITHMS

DRAWS = 2000
"""For each reply. In the first two replies, 5% of misplaced mass is 6 standard errors."""


def _is_bandit(algorithm: str) -> bool:
    return ALGORITHMS[algorithm].feedback == "allocation"


def small_draft(algorithm: str, random: Random, limits: Limits, number: int) -> Draft:
    """Every fourth has a context that floats get wrong, if the limits allow one."""
    if number % 4 < 3:
        return Draft(algorithm, random, shapes.within(shapes.SMALL, number, limits))
    for _ in range(60):
        draft = Draft(algorithm, random, shapes.within(shapes.DECIMAL, number // 4, limits))
        if inputs.misleads_floats(draft.market, draft.pool[0]):
            break
    return draft


def first_round(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    draft = small_draft(algorithm, random, limits, number)
    if draft.start.delta and number % 3 == 1:
        draft.set(delta=1.0)
    return draft.run(Plan(0))


def steered(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    draft = small_draft(algorithm, random, limits, number)
    if draft.start.delta and number % 16 == 14:
        draft.set(delta=1.0)
    rounds = random.choice([1, 2, 2, 3, 4, 5, 8]) + (2 * draft.bandit if number % 2 else 0)
    return draft.tuned(Plan(rounds, asks=random.choice([0, 1, 1, 2]), steady=0.3))


def extreme(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    if _is_bandit(algorithm) and number % 2:
        return _rare(algorithm, random, limits, number // 2)
    draft = Draft(algorithm, random, shapes.within(shapes.SMALL, number, limits))
    rounds = random.randint(2, 12)
    if number % 12 == 10:
        draft.set(eta=short(between(random, 1e-6, 1e-3)))
    else:
        most = 1e3 if draft.bandit else 9e5 / (rounds * draft.market.demand)
        draft.set_rate(
            between(random, 3 if draft.bandit else 30, most), rounds * (not draft.bandit)
        )
    return draft.run(Plan(rounds, asks=3, steady=0.7, max_step=3e4))


def _rare(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """Play what is least likely, at a rate so low that its large estimate still shows."""
    sizes = shapes.SMALL if ALGORITHMS[algorithm].knows_contexts else shapes.RARE
    draft = Draft(algorithm, random, shapes.within(sizes, number, limits))
    market = draft.market
    rich = draft.pool[0] = (1.0,) * market.demand
    if ALGORITHMS[algorithm].knows_contexts:
        chance, poor = short(between(random, 5e-5, 1e-2)), inputs.values(random, market, most=0.3)
        draft.set(contexts=(KnownContext(rich, chance), KnownContext(poor, round(1 - chance, 6))))
    else:
        draft.set(delta=short(between(random, 1e-6, 1e-2)))
    rarest = min(Gauge(draft.start).divisors(rich, inputs.highest_bid(market, rich)))
    draft.set_rate(max(rarest, 2 * LEAST_DIVISOR) * between(random, 0.3, 2), 0)
    return draft.run(Plan(random.randint(3, 5), ("rare",), asks=2, fresh=0))


def long(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """Many contexts, then hundreds of rounds, then the most; at the end a high rate."""
    sizes = shapes.TINY[:4] if number % 3 == 2 else shapes.TINY
    draft = Draft(algorithm, random, shapes.within(sizes, random.randrange(12), limits))
    draft.set(decay="sqrt" if number % 2 else "none")
    if number == 6:
        draft.set_rate(between(random, 3, 10) * (0.02 if draft.bandit else 1), 0)
        return draft.run(Plan(300, asks=8, fresh=0, steady=0.6, max_step=50))
    rounds = [70, 260, 520 if draft.bandit else 1030][number % 3] + random.randrange(40)
    if number == 7 and not draft.bandit:
        rounds += 4000
    if number % 3 == 0 and draft.start.contexts:
        draft.set_pool(draft.pool + [inputs.values(random, draft.market) for _ in range(14)])
    if number % 3 == 0 and not draft.bandit:
        rounds *= 2
    return draft.tuned(Plan(rounds, asks=4, fresh=0.9 if number % 3 == 0 else 0, steady=0.2))


def large(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    plan, sizes = Plan(3, asks=0, fresh=0, steady=0.6, crowded=True), large_shapes(algorithm)
    if number < len(sizes):
        return large_history(Draft(algorithm, random, shapes.within(sizes, number, limits)), plan)
    if number == len(sizes) and not _is_bandit(algorithm):  # Low values keep the DAG walkable.
        draft = Draft(algorithm, random, shapes.within(((32, 32),), 0, limits))
        draft.pool = [inputs.values(random, draft.market, 0.05, 0.25)]
        return large_history(draft, amend(plan, rounds=2))
    return _costly(algorithm, random, limits, number, amend(plan, rounds=2))


def large_shapes(algorithm: str) -> shapes.Shapes:
    return shapes.LARGE_BANDIT if _is_bandit(algorithm) else shapes.LARGE


def large_history(draft: Draft, plan: Plan) -> Conversation:
    if draft.bandit:
        return draft.tuned(plan)
    # Enough to gather the mass of 10⁹ strategies on a few.
    crowded = min(draft.market.demand, inputs.top_bid(draft.market)) > 5
    rate = between(draft.random, 1, 5) * (12 if crowded else 1) * (3 if draft.start.budget else 1)
    draft.set_rate(rate, plan.rounds)
    for _ in range(10):  # Where all rounds are lost, no rate is enough.
        case = draft.run(plan)
        last = expect(case, implementation=optimized)[-1]
        if max(last.reply.probabilities) > 1000 * last.tolerance:
            break
    return case


def _costly(
    algorithm: str, random: Random, limits: Limits, number: int, plan: Plan
) -> Conversation:
    """High values and high rivals, so that the likely bids add up to hundreds of ticks."""
    sizes = shapes.LARGE_BANDIT[:2] if ALGORITHMS[algorithm].knows_contexts else shapes.COSTLY
    draft = Draft(algorithm, random, shapes.within(sizes, number, limits), least=0.9)
    market = replace(draft.market, alpha=random.choice([0.0, 0.1]))
    draft.set(market=market)
    draft.set_pool(draft.pool[:1])
    if draft.bandit:
        plan = amend(plan, moods=("any", "spend"))
    rivals = (inputs.top_bid(market) * 7 // 8 - (market.ties == "lose"),) * market.supply
    habit = tuple(max(ticks, 0) for ticks in rivals)
    return large_history(draft, amend(plan, habit=habit, steady=1))


def restart(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """Two learners that differ in one setting at most, and see the same values."""
    draft = Draft(algorithm, random, shapes.within(shapes.TINY, number, limits))
    first = draft.tuned(Plan(3, asks=0, fresh=0))
    changes: list[dict[str, object]] = [
        {},
        {"market": inputs.sibling(random, draft.market)},
        {"eta": short(draft.start.eta / 2), "decay": random.choice(["none", "sqrt"])},
        {"market": inputs.sibling(random, draft.market)},
    ]
    if draft.start.contexts:
        changes.append({"contexts": contexts(random, draft.pool)})
    if draft.start.delta:
        changes.append({"delta": short(draft.start.delta / 2)})
    draft.set(**changes[number % len(changes)])
    return first + draft.run(Plan(2, asks=2, fresh=0))


def interleaved(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    return with_other_requests(steered(algorithm, random, limits, number), random, limits)


def with_other_requests(history: Conversation, random: Random, limits: Limits) -> Conversation:
    """Steps of a learner follow requests on another market and on its own, in turn."""
    start, *rest = history
    assert isinstance(start, Start)
    requests: list[Request] = [start]
    asks = (auctions.clear, auctions.count, auctions.best)
    for place, request in enumerate(rest, random.randrange(2)):
        assert hasattr(request, "values")
        for ask in asks:
            if place % 2:
                requests += auctions.small(ask, random, limits, random.randrange(8))
            else:
                requests.append(replace(ask(random, start.market), values=request.values))
        requests.append(request)
    return tuple(requests)


def sampler(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    """Of several histories, the one that depends most on the rate: draws show errors there."""
    return max((_sampled(algorithm, random, limits, number) for _ in range(4)), key=_sensitivity)


def _sensitivity(case: Conversation) -> float:
    """The variance of the log chance, which is the Fisher information on log η."""
    last = expect(case, implementation=optimized)[-1]
    chances = [chance for chance in last.reply.probabilities if chance]
    mean = sum(chance * math.log(chance) for chance in chances)
    return float(sum(chance * (math.log(chance) - mean) ** 2 for chance in chances))


def _sampled(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    draft = small_draft(algorithm, random, limits, number)
    if number in (12, 13, 14):  # One draw at a time, as a bidder asks; a few; very many.
        draft = Draft(algorithm, random, shapes.within(shapes.TINY, number, limits))
        return draft.tuned(Plan(2, asks=0, draws=[1, 4, 5000][number - 12]))
    if number == 21:  # Two at a time, which shows draws that avoid each other.
        draft = Draft(algorithm, random, shapes.within(((1, 2),), 0, limits))
        draft.value_highly()
        return draft.tuned(Plan(0, draws=2))
    if number > 21:  # Draws in one context, just before a round in another.
        draft = Draft(algorithm, random, shapes.within(shapes.TINY, number, limits))
        rich, poor = ((value,) * draft.market.demand for value in (1.0, 0.5))
        draft.set_pool([rich, poor])
        return draft.tuned(Plan(8, asks=8, fresh=0, draws=EARLY_DRAWS))
    if number > 14:
        draft.set_rate(between(random, 100, 1000) * (1 if draft.bandit else 20), 0)
        if number % 2:  # Asked in each round while the chances leap, where stale draws stand out.
            draft.set_pool(draft.pool[:1])
            return draft.run(Plan(4, asks=4, fresh=0, max_step=3e4, draws=DRAWS // 4))
        return draft.run(Plan(4, asks=0, max_step=3e4, draws=DRAWS // 4))
    if number % 3 == 0:  # The rate changes most in the first rounds.
        draft.set(decay="sqrt")
        return draft.tuned(Plan(1, asks=0, draws=DRAWS))
    if draft.start.delta and number % 3 == 1:  # Exploration has a sampler of its own.
        draft.set(delta=random.choice([0.9, 1.0]))
    if number % 3 == 2:
        draft.set_pool([draft.pool[0], inputs.with_same_strategies(draft.market, draft.pool[0])])
    return draft.tuned(Plan(random.randint(2, 5), fresh=0, draws=DRAWS, ask_twice=True))


def sampler_scale(algorithm: str, random: Random, limits: Limits, number: int) -> Conversation:
    plan = Plan(3, asks=0, fresh=0, draws=DRAWS // 4)
    if number < 3:
        shape = shapes.within(large_shapes(algorithm), number, limits)
        return large_history(Draft(algorithm, random, shape), plan)
    if number == 3:
        return _costly(algorithm, random, limits, 0, amend(plan, rounds=2))
    draft = Draft(algorithm, random, shapes.within(shapes.TINY, random.randrange(4), limits))
    return draft.tuned(Plan(random.randint(300, 340), asks=0, fresh=0, steady=0.2, draws=DRAWS))
