"""Steering a learner through a history: which bids it is made to play, and what it is asked."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from random import Random
from typing import Literal

from paybid import spec
from paybid.harness.judge.cases import inputs
from paybid.harness.judge.oracle.conditioning import LEAST_DIVISOR, Gauge, Unfair
from paybid.harness.judge.oracle.expected import vector_count
from paybid.harness.judge.wire.protocol import (
    Conversation,
    Market,
    Observe,
    Probabilities,
    Request,
    Sample,
    Start,
    Ticks,
    Values,
)
from paybid.optimized.auction import round_thresholds, units_won
from paybid.reference.auction import all_bids, allocate
from paybid.spec import Learner

Mood = Literal["any", "spend", "save", "rare"]
MAX_ASKED = 70
EARLY_DRAWS = 100
"""For each reply, before the end of a history."""


@dataclass(frozen=True)
class Plan:
    rounds: int
    moods: tuple[Mood, ...] = ("any",)
    """One for each round, repeated."""
    asks: int = 1
    """How often to ask on the way. The end is always asked about."""
    fresh: float = 0.1
    """The chance that a round brings values not seen before."""
    steady: float = 0.5
    """The chance that the rivals keep to a habit, which changes once.
    A habit concentrates the distribution."""
    habit: Ticks = ()
    """A habit that does not change, in place of a random one."""
    crowded: bool = False
    """Whether some rounds have hundreds of rivals."""
    max_step: float = 6.0
    """The most that a bandit round should move a log weight by, if there is a choice."""
    draws: int = 0
    """Ask for this many draws, rather than for probabilities."""
    ask_twice: bool = False
    """Ask for the last draws in the first context, then in the last."""


def slack(learner: Learner) -> int | None:
    """The ticks that can be paid without stopping the learner."""
    left, market = learner.remaining, learner.market
    return None if left is None else (left - market.demand) // market.tick


def payment(market: spec.Market, played: Observe) -> int:
    if played.competing is None:
        return sum(played.bid[: played.allocation])
    return sum(played.bid[: units_won(played.bid, round_thresholds(market, played.competing))])


def bids_to_ask(
    random: Random, market: Market, learner: Learner, values: Values, played: list[Observe]
) -> tuple[Ticks, ...]:
    if vector_count(market) <= MAX_ASKED:
        bids = all_bids(learner.market)
        if random.random() < 0.2:  # Any part of them, with repeats.
            bids = random.choices(bids, k=len(bids))
    else:
        # Among so many bids only the likely ones have a chance that exceeds the tolerance.
        bids = [*learner.sample(values, 16), *(each.bid for each in played[-8:])]
        bids += [inputs.highest_bid(market, values), (0,) * market.demand]
        bids += [inputs.neighbour(random, market, bid) for bid in bids]
        bids += [alias for each in played[-2:] for alias in inputs.aliases(market, each.bid)]
        bids = list(dict.fromkeys([*bids, *(each.bid for each in played[:2])]))
    return tuple(random.sample(bids, len(bids)))


class Steering:
    def __init__(self, random: Random, start: Start, pool: list[Values], plan: Plan) -> None:
        self.random, self.start, self.market, self.plan = random, start, start.market, plan
        self.pool = [context.values for context in start.contexts] if start.contexts else list(pool)
        self.gauge = Gauge(start)
        self.learner = self.gauge.learner
        self.played: list[Observe] = []
        self.habit = plan.habit or inputs.competing(random, self.market)
        self.lingered = False

    def history(self) -> Conversation:
        random, plan = self.random, self.plan
        requests: list[Request] = [self.start]
        ask_before = set(random.sample(range(plan.rounds), min(plan.asks, plan.rounds)))
        turn, stopped_rounds = random.randint(0, plan.rounds // 2), 0
        with suppress(Unfair):  # The history ends early.
            for number, mood in zip(range(plan.rounds), cycle(plan.moods)):
                values = self.context()
                if (
                    number in ask_before
                    or self.slack == 0
                    or (self.learner.stopped and not stopped_rounds)
                ):
                    requests.append(
                        self.question(
                            random.choice([values, self.pool[0]]), min(plan.draws, EARLY_DRAWS)
                        )
                    )
                if number == turn and not plan.habit:
                    self.habit = inputs.competing(random, self.market)
                if (stopped_rounds := stopped_rounds + self.learner.stopped) > 2:
                    break
                played = self.round(values, mood)
                self.gauge.record(played)
                self.played.append(played)
                requests.append(played)
        if plan.draws:  # The probabilities then show whether drawing changed anything.
            asked = dict.fromkeys([self.pool[0], self.pool[-1]][: 1 + plan.ask_twice])
            requests += [self.question(values, plan.draws) for values in asked]
            return (*requests, self.question(self.pool[0]))
        return (*requests, *map(self.question, dict.fromkeys([self.context(), self.pool[0]])))

    @property
    def slack(self) -> int | None:
        return slack(self.learner)

    def context(self) -> Values:
        random = self.random
        if self.start.contexts or random.random() >= self.plan.fresh:
            return random.choice(self.pool)
        known = random.choice(self.pool)
        other = inputs.values(random, self.market, most=max(known[0], self.market.tick))
        self.pool.append(random.choice([inputs.near(random, known), other]))
        return self.pool[-1]

    def question(self, values: Values, draws: int = 0) -> Request:
        if draws:
            return Sample(values, draws)
        return Probabilities(
            values, bids_to_ask(self.random, self.market, self.learner, values, self.played)
        )

    def round(self, values: Values, mood: Mood) -> Observe:
        if self.learner.stopped:
            return self.outcome(values, (0,) * self.market.demand, mood)
        slack, most = self.slack, self.market.demand * inputs.top_bid(self.market)
        near_stop = slack is not None and slack < most
        bids = self.fair_bids(values, 1 if mood == "any" and not near_stop else 5)
        options = [self.outcome(values, bid, mood) for bid in bids]
        if slack is not None and near_stop:
            options += [
                self.outcome(values, bid, each) for bid in bids for each in ("any", "save", "spend")
            ]
            # Land on the last tick that may be paid, stay a round, then step just over it.
            aim = slack or int(self.lingered)
            self.lingered = slack == 0
            within = [
                each
                for each in options
                if (self.payment(each) > 0 if aim > slack else self.payment(each) <= aim)
            ]
            return min(within or options, key=lambda each: abs(self.payment(each) - aim))
        if mood == "rare" and self.start.is_bandit:
            return min(options, key=lambda each: min(self.gauge.divisors(values, each.bid)))
        return (min if mood == "save" else max)(options, key=self.payment)

    def fair_bids(self, values: Values, count: int) -> list[Ticks]:
        """Some strategies. For a bandit, only those likely enough to be divided by."""
        random, market = self.random, self.market
        wishes = [inputs.any_bid(random, market) for _ in range(count)]
        if count > 1:
            zeros = (0,) * (market.demand - 1)
            wishes += [
                inputs.highest_bid(market, values),
                (0, *zeros),
                (max(self.slack or 1, 1), *zeros),
            ]
        bids = [inputs.affordable(market, values, wish) for wish in wishes]
        if not self.start.is_bandit:
            return bids
        if count == 1 and random.random() < 0.6:
            bids = self.learner.sample(values, 1)
        least = max(2 * LEAST_DIVISOR, self.gauge.rate / self.plan.max_step)
        fair = [bid for bid in bids if min(self.gauge.divisors(values, bid)) >= least]
        return fair or [
            max(
                self.learner.sample(values, 4),
                key=lambda bid: min(self.gauge.divisors(values, bid)),
            )
        ]

    def outcome(self, values: Values, bid: Ticks, mood: Mood) -> Observe:
        random, market = self.random, self.market
        steady = random.random() < self.plan.steady
        rivals = self.habit if steady else inputs.competing(random, market, bid)
        if self.plan.crowded and random.random() < 0.3:
            rivals = inputs.crowded(random, rivals)
        if mood == "spend":
            rivals = tuple(min(ticks, max(bid[-1] - 1, 0)) for ticks in rivals)
        if not self.start.is_bandit:
            return Observe(values, bid, competing=rivals)
        won = allocate(self.learner.market, bid, rivals)
        if mood == "save":
            won = random.randint(0, won)
        return Observe(values, bid, allocation=won)

    def payment(self, played: Observe) -> int:
        return payment(self.learner.market, played)
