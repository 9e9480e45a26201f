"""Random settings for a learner, with a rate at which its mistakes would show."""

import math
from itertools import pairwise
from random import Random
from statistics import median
from typing import Self

from msgspec.structs import replace

from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.histories import Plan, Steering
from paybid.harness.judge.cases.inputs import ONE, between, short
from paybid.harness.judge.oracle.conditioning import Gauge
from paybid.harness.judge.wire.protocol import Conversation, KnownContext, Market, Start, Values
from paybid.spec import ALGORITHMS


def _seed(random: Random) -> int:
    """One in eight is an end of the range, where a program may mistake 0 for none, or overflow."""
    seed = random.randrange(2**31)
    return (0, 2**31 - 1, seed)[min(seed % 16, 2)]


class Draft:
    """A learner's settings, drawn at random, for a scenario to adjust."""

    def __init__(
        self, algorithm: str, random: Random, shape: tuple[int, int], least: float = 0.0
    ) -> None:
        market = inputs.market(random, *shape)
        self.pool = [inputs.values(random, market, least=max(least, 0.5))]
        self.pool += [
            inputs.companion(random, market, self.pool[0], least)
            for _ in range(random.choice([0, 1, 1, 1, 2, 2]))
        ]
        self.start = Start(market, algorithm, 1.0, random.choice(["none", "sqrt"]), _seed(random))
        self.random, self.bandit = random, self.start.is_bandit
        if ALGORITHMS[algorithm].knows_contexts:
            self.set(contexts=contexts(random, self.pool))
        if ALGORITHMS[algorithm].delta:
            self.set(delta=random.choice([0.5, 0.25, 0.1, 0.3, 0.05, 0.7, short(random.random())]))

    @property
    def market(self) -> Market:
        return self.start.market

    def set(self, **fields: object) -> Self:
        self.start = replace(self.start, **fields)
        return self

    def value_highly(self) -> Self:
        """Let the first context afford every bid, and come up most often."""
        return self.set_pool([(1.0,) * self.market.demand] * 3 + self.pool[1:2])

    def set_pool(self, pool: list[Values]) -> Self:
        self.pool = pool
        return self.set(contexts=contexts(self.random, pool)) if self.start.contexts else self

    def set_rate(self, last_rate: float, rounds: int) -> Self:
        """Choose η so that η_t is `last_rate` after so many rounds."""
        decays = self.start.decay == "sqrt"
        return self.set(eta=short(last_rate * math.sqrt(rounds + 1 if decays else 1)))

    def tune(self, rounds: int) -> Self:
        """Choose η to end neither uniform nor on one bid, where errors would hide."""
        market, budget = self.market, self.start.budget
        divisor = 1 + market.alpha + (1 / budget.rho if budget and 0 < budget.rho < 1 else 0)
        divisor = min(divisor, 8)  # A high λ moves the weights by about 1, whatever divides them.
        if self.bandit:
            # Rounding grows about as exp(Σ η_t), and a round moves a log weight by η_t / chance.
            chance = self.usual_divisor(self.pool[0])
            rate = min(
                chance * between(self.random, 0.7, 3), between(self.random, 2, 5) / (rounds + 1)
            )
            rate /= math.sqrt(market.demand) * (1.5 if self.start.decay == "sqrt" else 1)
            rate *= math.sqrt(divisor)
        else:
            rate = between(self.random, 1.5, 8) * divisor / (rounds + 1) ** 0.85
        return self.set_rate(rate, rounds)

    def usual_divisor(self, values: Values) -> float:
        """The least that a bandit divides by in a typical first round."""
        gauge = Gauge(self.start)
        if gauge.learner.stopped:
            return 1
        return median(min(gauge.divisors(values, bid)) for bid in gauge.learner.sample(values, 3))

    def run(self, plan: Plan) -> Conversation:
        return Steering(self.random, self.start, self.pool, plan).history()

    def tuned(self, plan: Plan) -> Conversation:
        return self.tune(plan.rounds).run(plan)


def contexts(random: Random, pool: list[Values]) -> tuple[KnownContext, ...]:
    """Unequal chances that sum to 1. Now and then a context is listed twice, or is very rare."""
    listed = [*pool, *pool[: random.random() < 0.25]]
    random.shuffle(listed)
    cuts = [0, *sorted(random.sample(range(1, 20), len(listed) - 1)), 20]
    chances = [(end - begin) * ONE // 20 for begin, end in pairwise(cuts)]
    if len(listed) > 1 and random.random() < 0.15:
        rare = round(between(random, 10, 3000))
        chances[:2] = rare, chances[0] + chances[1] - rare
    return tuple(
        KnownContext(values, chance / ONE) for values, chance in zip(listed, chances, strict=True)
    )
