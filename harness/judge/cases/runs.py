"""A learner's history at production size, steered so that its size matters to the answers."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from random import Random

from msgspec.structs import replace

from paybid.harness.judge.cases import inputs, stages
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.histories import bids_to_ask, payment, slack
from paybid.harness.judge.cases.inputs import ONE, between, ragged
from paybid.harness.judge.cases.loads import Load
from paybid.harness.judge.oracle.conditioning import LEAST_DIVISOR, Gauge, Unfair
from paybid.harness.judge.oracle.expected import GLANCES
from paybid.harness.judge.wire.protocol import (
    Budget,
    Conversation,
    KnownContext,
    Market,
    Observe,
    Probabilities,
    Request,
    Sample,
    Ticks,
    Values,
)

WIDTHS = (4, 16, 64, 256, 1024, 4096, 65536)
"""Numbers of rounds after which a counter wraps, or a periodic step comes."""
VISIBLE = 1e-3
"""A chance at which an error of a millionth of it passes the tolerance."""
REVISITS = 19
FEW_DRAWS = 101
MAX_STEEP_BANDIT_ROUNDS = 20
HUGE_HORIZON = 2**32 + 1
"""In 32 bits it is 1, and the budget in millionths is as small."""


class Run:
    """Three contexts have parts of their own, and the others make up the numbers.

    `main` has the load's style of values. `modest` keeps chances visible in any market. `visitor`
    is asked about twice, a power of two of rounds apart, and left alone between.
    """

    def __init__(
        self,
        random: Random,
        algorithm: str,
        load: Load,
        paced: bool = False,
        after: "tuple[Run, Market] | None" = None,
    ) -> None:
        """With `after`, it takes that run's three contexts into that market."""
        self.random, self.load = random, load
        self.market = market = after[1] if after else stages.market(random, load)
        self.draft = draft = Draft(algorithm, random, (1, 1)).set(market=market)
        self.main: Values = stages.values(random, load)
        self.modest: Values = stages.modest_values(random, market)
        self.visitor: Values = stages.modest_values(random, market)
        if after:
            self.main, self.modest, self.visitor = after[0].main, after[0].modest, after[0].visitor
        self.pool = self._pool(max(load.contexts, load.asked))
        self.books = [] if draft.bandit else stages.books(random, market, load, self.main)
        self.rounds = load.rounds
        if draft.start.contexts:
            draft.set(contexts=self._chances())
        elif load.contexts > 2:
            self.rounds = max(load.rounds, load.contexts + 1)
        if draft.start.delta:
            draft.set(delta=ragged(random, random.choice([0.1, 0.3, 0.5])))
        if paced:
            draft.set(budget=self._budget())
        draft.set_rate(self._bandit_rate() if draft.bandit else self._full_rate(), self.rounds)
        draft.set(eta=ragged(random, draft.start.eta))
        self.gauge = Gauge(draft.start, careful=load.steep)
        self.learner = self.gauge.learner
        self.played: list[Observe] = []

    def _pool(self, size: int) -> list[Values]:
        """Some differ only in their last unit or last digit, to find caches with a short key."""
        random, pool = self.random, dict.fromkeys([self.main, self.modest])
        pool[(*self.main[:-1], round(self.main[-1] * 0.3, 6))] = None
        seen = set[Ticks]()
        while len(pool) < size + 1:
            kind = random.random()
            if kind < 0.15:
                pool[inputs.near(random, random.choice([self.main, self.modest]))] = None
            elif kind < 0.5 and not self.draft.bandit:
                pool[stages.values(random, self.load)] = None
            else:  # If it can, it allows other bids than any before it.
                for _ in range(5):
                    values = stages.modest_values(random, self.market)
                    if (caps := inputs.caps(self.market, values)) not in seen:
                        break
                seen.add(caps)
                pool[values] = None
        return list(pool)[: size + (size > 2 or not self.draft.bandit)]

    def _chances(self) -> tuple[KnownContext, ...]:
        """In a long list, two contexts are given twice."""
        rest = [self.visitor, *self.pool[2:], *self.pool[1:3] * (len(self.pool) > 3)]
        share = ONE // 4 // len(rest)
        chances = [ONE // 2, ONE // 2 - share * len(rest), *[share] * len(rest)]
        listed = zip([self.main, self.modest, *rest], chances, strict=True)
        known = [KnownContext(values, chance / ONE) for values, chance in listed]
        return tuple(self.random.sample(known, len(known)))

    def _budget(self) -> Budget:
        """ρ is low enough that the rounds can drive λ up as well as down."""
        market, highest = self.market, inputs.highest_bid(self.market, self.main)
        paid = [payment(market.exact(), Observe((), highest, book)) for book in self.books]
        most = sum(paid) / len(paid) if paid else sum(highest) / 4
        rho = ragged(self.random, max(0.3 * most * market.tick / market.demand, 0.01))
        if self.load.stops:
            return Budget(rho, self.rounds + math.ceil(1 / rho))
        return Budget(rho, self.random.choice([HUGE_HORIZON, math.ceil((self.rounds + 2) / rho)]))

    def _bandit_rate(self) -> float:
        if self.load.steep:
            return between(self.random, 0.3, 3)
        rate = between(self.random, 1, 3) / (self.rounds + 3) / math.sqrt(self.market.demand)
        if self.load.gentle:
            rate = min(rate, self.draft.usual_divisor(self.main) / self.market.demand)
        return rate / (1.5 if self.draft.start.decay == "sqrt" else 1)

    def _full_rate(self) -> float:
        """The lowest at which some chances are visible. It is found on one round of each book."""
        rounds, zero = max(self.rounds, 1), (0,) * self.market.demand
        highest = 2e5 / (rounds * self.market.demand)
        if self.load.steep or not self.rounds:
            return highest * between(self.random, 0.3, 3)
        rate = between(self.random, 3, 8) / rounds
        while 3 * rate < highest:
            scaled = rate * rounds / len(self.books)
            learner = Gauge(replace(self.draft.start, eta=scaled, decay="none")).learner
            for book in self.books:
                learner.record(self.main, zero, competing=book)
            if max(learner.probabilities(self.main, learner.sample(self.main, 8))) > VISIBLE:
                break
            rate *= 3
        return rate

    def conversation(self) -> Conversation:
        requests: list[Request] = [self.draft.start]
        last_round: list[Observe] = []
        with suppress(Unfair):  # The history ends early.
            for request in self._history(last_round):
                requests.append(request)
        requests += self._last_questions()
        for played in last_round:  # It stops the learner.
            zero = replace(played, bid=(0,) * self.market.demand)
            requests += [played, *self._ask(self.main), zero, *self._ask(self.modest, 0)]
        return tuple(requests)

    def _history(self, last_round: list[Observe]) -> Iterator[Request]:
        random, load, rounds = self.random, self.load, self.rounds
        gap = max((width for width in WIDTHS if width <= rounds), default=0)
        asks = {gap - 1, gap, gap + 1} if rounds > 20 and not load.silent else set()
        if asks and load.nodes < 3000:
            asks |= {*random.sample(range(rounds), 5), *range(999, rounds, 1000)}
            asks |= set(range(1000, rounds, 1000))
        newcomers = [*self.pool[2 : load.contexts], self.visitor]
        for number in count():
            if number in (rounds - gap, rounds) and rounds:
                yield from self._ask(self.visitor, FEW_DRAWS if number == rounds else GLANCES[0])
            if number in asks:
                yield from self._ask(random.choice([self.main, self.modest]), 0)
            if number >= (2 * rounds + 50 if load.stops else rounds):
                return
            if len(newcomers) > load.contexts - 2 and number >= rounds - gap:
                newcomers.pop()
            usual = random.choice([self.main, self.main, self.main, self.modest])
            played = self._round(newcomers.pop() if newcomers else usual)
            left = slack(self.learner)
            if left is not None and payment(self.learner.market, played) > left:
                landing = self._paying(left)
                if not landing:
                    last_round.append(played)
                    return
                played = landing
            self.gauge.record(played)
            self.played.append(played)
            yield played

    def _round(self, values: Values) -> Observe:
        """Under a budget, payments keep λ away from its bounds, where it would forget."""
        random, demand = self.random, self.market.demand
        target = min(self.learner.dual_cap / 2, 1 + math.sin(len(self.played) / 40) / 2)
        spends = self.learner.dual < target if target else random.random() < 0.3
        if self.draft.bandit:
            values, bid = self._fair_bid(values)
            most = demand // 2 if target else demand
            return Observe(values, bid, allocation=demand if spends else random.randint(0, most))
        book = self.books[len(self.played) % len(self.books)]
        if spends:
            return Observe(values, inputs.highest_bid(self.market, values), book)
        return Observe(values, (0,) * demand, book)

    def _fair_bid(self, values: Values) -> tuple[Values, Ticks]:
        """One likely enough to be divided by. In a vast DAG there may be none."""
        if self.random.random() < 0.1:
            highest = inputs.highest_bid(self.market, values)
            if self._is_fair(values, highest):
                return values, highest
        for context in (values, values, *[self.modest] * 20):
            [bid] = self.learner.sample(context, 1)
            if self._is_fair(context, bid):
                return context, bid
        raise Unfair("no bid is likely enough")

    def _is_fair(self, values: Values, bid: Ticks) -> bool:
        if not self.draft.bandit:
            return True
        least = max(2 * LEAST_DIVISOR, self.gauge.rate * len(bid) / 1e5)
        return min(self.gauge.divisors(values, bid)) >= least

    def _paying(self, ticks: int) -> Observe | None:
        """A round that pays as much of these ticks as one unit can."""
        wish = (ticks,) + (0,) * (self.market.demand - 1)
        bid = inputs.affordable(self.market, self.main, wish)
        if not bid[0] or not self._is_fair(self.main, bid):
            return None
        return Observe(self.main, bid, *((None, 1) if self.draft.bandit else ((), None)))

    def _ask(self, values: Values, draws: int = 203, bids: int = 0) -> Iterator[Request]:
        if 0 < bids <= 13:
            asked = tuple(self.learner.sample(values, bids))
        else:
            asked = bids_to_ask(self.random, self.market, self.learner, values, self.played)
        if draws:
            yield Sample(values, draws)
        if bids > 13:
            asked = tuple(self.random.choices([*asked, *self.learner.sample(values, bids)], k=bids))
        yield Probabilities(values, asked)

    def _last_questions(self) -> Iterator[Request]:
        """Every context once, and then some again, when a cache may have given their slot away."""
        crowd = self.pool[: max(self.load.asked, 3)]
        yield from self._ask(self.modest, FEW_DRAWS)
        yield from self._ask(self.main, self.load.draws, self.load.bids)
        # A program may draw in another way, with other caches, when many draws are asked for.
        many = self.load.draws > 1000 and len(crowd) > 3
        tested = self.load.draws if many else FEW_DRAWS
        glance = tested if many and len(crowd) <= REVISITS else GLANCES[many]
        for values in crowd[2:]:
            yield from self._ask(
                values, tested if values is crowd[-1] and len(crowd) > 3 else glance, 5
            )
        if len(crowd) > 3:
            others = self.random.sample(crowd[4:], min(len(crowd[4:]), REVISITS - 4))
            for place, values in enumerate(crowd[:4] + others):
                yield from self._ask(values, tested if place < 2 else GLANCES[0], 13)
