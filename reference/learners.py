"""The paper's three learners and our repair, each by explicit sums over the strategies."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate

from paybid.reference.auction import allocate
from paybid.reference.cover import path_cover
from paybid.reference.dag import Dag, path_of
from paybid.reference.hedge import ListedLearner, RoundLoss
from paybid.reference.learner import Distribution
from paybid.reference.precision import real
from paybid.spec import Bid, Context, Feedback, Market, Settings, Values, exact, formulas
from paybid.spec.numbers import Number

UnitWeight = Callable[[Context, Bid, int, bool], Number]
Parts = Callable[[Bid], Sequence[Hashable]]
"""What an estimate is kept for, one part for each unit: a bid's edges, or its pairs."""


def edges_of(bid: Bid) -> Sequence[Hashable]:
    return path_of(bid)[:-1]


def pairs_of(bid: Bid) -> Sequence[Hashable]:
    return list(enumerate(bid))


def marginals(distribution: Distribution, parts: Parts, bid: Bid) -> list[Number]:
    """Eq. (15): for each part of `bid`, the chance of drawing a strategy that has it too."""
    drawn = [(parts(other), chance) for other, chance in distribution.items()]
    return [
        sum((chance for others, chance in drawn if others[unit] == part), real(0))
        for unit, part in enumerate(parts(bid))
    ]


def mix(hedge: Distribution, explored: Sequence[Bid], delta: Number) -> Distribution:
    """Eq. (31): with chance δ, a uniform draw from `explored`, where repeats add up."""
    repeats = Counter(explored)
    return {
        bid: formulas.mixture(chance, real(repeats[bid]) / len(explored), real(delta))
        for bid, chance in hedge.items()
    }


def playable_pairs(market: Market, values: Context) -> list[tuple[int, int]]:
    """The pairs of a unit, counted from 0, and a bid that some strategy makes on it."""
    return [
        (unit, ticks)
        for unit, worth in enumerate(accumulate(values))
        for ticks in range(market.top_bid + 1)
        if formulas.playable(unit + 1, ticks * market.tick, worth)
    ]


def unit_weight(learner: ListedLearner, formula: Callable[..., Number]) -> UnitWeight:
    """Eq. (16) or (35) at the coming round's λ, which later rounds must not change."""
    market, dual, cap = learner.market, learner.dual, real(learner.pacer.dual_cap)
    alpha, tick = real(market.alpha), real(market.tick)
    return lambda values, bid, unit, won: formula(
        real(values[unit]), bid[unit] * tick, int(won), alpha, dual, cap
    )


def estimated(
    weight: UnitWeight, parts: Parts, played: Bid, allocation: int, chances: Sequence[Number]
) -> RoundLoss:
    """Eqs. (11) and (14), summed along a strategy: only its parts that were played count."""
    played_parts = parts(played)
    return lambda values, bid: sum(
        formulas.estimate(
            weight(values, bid, unit, unit < allocation),
            int(part == played_parts[unit]),
            chances[unit],
        )
        for unit, part in enumerate(parts(bid))
    )


class Full(ListedLearner):
    """Hedge, Eq. (22), with every strategy cleared against the competing bids."""

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        weight, competing = unit_weight(self, formulas.paced_loss), tuple(feedback)

        def loss(context: Context, other: Bid) -> Number:
            won = allocate(self.market, other, competing)
            return sum(weight(context, other, unit, unit < won) for unit in range(len(other)))

        return loss


class BanditKnown(ListedLearner):
    """Hedge on the estimates (11)."""

    def chances(self, bid: Bid) -> list[Number]:
        """Eq. (12), for each edge of `bid`."""
        by_context = [
            [
                real(probability) * chance
                for chance in marginals(self.mixed_strategy(values), edges_of, bid)
            ]
            for values, probability in self.settings.contexts.items()
        ]
        return [sum(shares) for shares in zip(*by_context, strict=True)]

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        weight = unit_weight(self, formulas.paced_loss)
        return estimated(weight, edges_of, bid, feedback, self.chances(bid))


class BanditUnknownPrinted(ListedLearner):
    """Eqs. (30) and (31) with the biased estimator (14).

    Any fixed cover with one path for each edge may replace `cover`.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.cover: Callable[[Context], Sequence[Bid]]
        self.cover = lambda values: path_cover(Dag(settings.market, values))

    def mixed_strategy(self, values: Context) -> Distribution:
        return mix(super().mixed_strategy(values), self.cover(values), self.settings.delta)

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        chances = marginals(self.mixed_strategy(values), edges_of, bid)
        gain = estimated(unit_weight(self, formulas.paced_gain), edges_of, bid, feedback, chances)
        return lambda context, other: -gain(context, other)


class BanditUnknown(ListedLearner):
    """The repair: losses for each pair, divided also by how often the pair was playable."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.playable_rounds: Counter[Hashable] = Counter()

    def mixed_strategy(self, values: Context) -> Distribution:
        demand = self.market.demand
        explored = [
            (ticks,) * (unit + 1) + (0,) * (demand - unit - 1)
            for unit, ticks in playable_pairs(self.market, values)
        ]
        return mix(super().mixed_strategy(values), explored, self.settings.delta)

    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        in_context = marginals(self.mixed_strategy(values), pairs_of, bid)
        chances = [
            # A pair that was played is playable in this round too.
            formulas.repaired_chance(chance, self.playable_rounds[pair] + 1, self.rounds + 1)
            for pair, chance in zip(pairs_of(bid), in_context, strict=True)
        ]
        return estimated(unit_weight(self, formulas.paced_loss), pairs_of, bid, feedback, chances)

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        super()._learn(values, bid, feedback)
        self.playable_rounds.update(playable_pairs(self.market, tuple(map(exact, values))))
