"""Faults that show only in draws: `probabilities` is right, or is not offered."""

import copy
import math
from collections import Counter

import numpy as np

from ..bidder import Bidder, SampleOnly, Small
from ..covers import listed_cover
from ..distributions import Hedge, Listed, Mixture, strategies
from ..graph import Graph, cached_graph
from . import budget, hedge, known, printed, repair


class SamplerWithoutLookahead(Bidder):
    """Walks by each edge's own weight, without Γ."""

    class hedge_type(Hedge):
        def sample(self, random, count):
            distribution = hedge.NoWeightPushing.hedge_type(self.graph, self.scores, self.bonuses)
            return distribution.sample(random, count)


class SamplerReusesUniform(Bidder):
    """Draws one random number for the whole path."""

    class hedge_type(Hedge):
        def uniforms(self, random, count):
            return np.tile(random.random(count), (self.graph.demand, 1))


class SamplerRepeatsOneDraw(Bidder):
    """Seeds the generator anew for each draw."""

    def sample(self, values, count):
        return super().sample(values, 1) * count


class SamplerNeverExplores(Bidder):
    """Draws from Hedge, though it reports the mixture."""

    def sample(self, values, count):
        distribution = self.distribution(values) if self.stopped() else self.hedge(values)
        return distribution.sample(self.random, count).tolist()


class SamplerIgnoresStop(Bidder):
    """Goes on drawing when the budget is spent."""

    def sample(self, values, count):
        distribution = self.hedge(values) if self.stopped() else self.distribution(values)
        return distribution.sample(self.random, count).tolist()


class SamplerTossesOneCoin(Bidder):
    """Decides whether to explore once for all the draws of a request."""

    def sample(self, values, count):
        distribution = self.distribution(values)
        if isinstance(distribution, Mixture):
            distribution = (
                distribution.rare if self.random.random() < self.delta else distribution.usual
            )
        return distribution.sample(self.random, count).tolist()


class SampleAdvancesRound(Bidder):
    """Counts a request for draws as a round."""

    def sample(self, values, count):
        bids = super().sample(values, count)
        self.round += 1
        return bids


class DrawsZeroTooOften(SampleOnly):
    """Moves 5% of the mass to the zero bid."""

    def sample(self, values, count):
        distribution = Mixture(self.distribution(values), Listed([[0] * self.demand]), 0.05)
        return distribution.sample(self.random, count).tolist()


class DrawsUniformlyAtTimes(SampleOnly):
    """Draws 5% of its bids uniformly from the strategies."""

    def sample(self, values, count):
        graph = self.graph(values)
        uniform = Hedge(graph, np.zeros((self.demand, self.top + 1)), [{}] * self.demand)
        distribution = Mixture(self.distribution(values), uniform, 0 if self.stopped() else 0.05)
        return distribution.sample(self.random, count).tolist()


class DrawsAtHighRate(SampleOnly):
    """Learns at a rate 25% too high."""

    def rate(self):
        return 1.25 * super().rate()


class DrawsAtLowRate(SampleOnly):
    """Learns at a rate 25% too low."""

    def rate(self):
        return 0.75 * super().rate()


class DrawsExploreTooLittle(SampleOnly):
    """Explores with chance δ/(1 + δ), by adding weights and normalising."""

    def start(self, settings):
        super().start(settings)
        if self.delta is not None:
            self.delta /= 1 + self.delta


class DrawsWithEachLossAtItsRate(SampleOnly, hedge.EachLossKeepsItsRate):
    """Leaves γ out of Eqs. (8) and (9), and offers only draws."""


class DrawsWithOwnContextEstimator(SampleOnly, known.KnownDividesByOwnContext):
    """Divides by Eq. (15) where Eq. (12) belongs, and offers only draws."""


class DrawsWithoutRarity(SampleOnly, repair.UnknownWithoutRarity):
    """Leaves t/N out of the repair, and offers only draws."""


class DrawsWithDualOfWrongSign(SampleOnly, budget.DualWrongSign):
    """Moves λ the wrong way, and offers only draws."""


class DrawsStopAtExactlyDemand(SampleOnly, budget.StopsAtExactlyDemand):
    """Stops when exactly M is left, and offers only draws."""


class SamplerGroupsDraws(Bidder):
    """Draws the counts from a multinomial and lists equal bids together."""

    def sample(self, values, count):
        return sorted(super().sample(values, count))


class SamplerReseedsEachRequest(Bidder):
    """Makes its generator anew for each request, so that requests repeat their draws."""

    def sample(self, values, count):
        random = copy.deepcopy(self.random)
        return self.distribution(values).sample(random, count).tolist()


class SamplerOmitsSinkEdges(Small):
    """Never draws an edge into the sink, though its probabilities count them."""

    def sample(self, values, count):
        distribution = self.distribution(values)
        if self.algorithm == "bandit-unknown-printed" and not self.stopped():
            distribution.rare = printed.CoverOmitsSinkEdges.cover(self, values)
        return distribution.sample(self.random, count).tolist()


class SamplerRateOneRoundEarly(Bidder):
    """Draws at the rate of the next round."""

    def sample(self, values, count):
        self.round += 1
        bids = super().sample(values, count)
        self.round -= 1
        return bids


class DrawsWithUnboundedDual(SampleOnly, budget.DualUnbounded):
    """Lets λ pass 1/ρ, and offers only draws."""


class DrawsWithDualMovedFirst(SampleOnly, budget.DualMovesBeforeWeights):
    """Weighs a round with the next round's λ, and offers only draws."""


class DrawsWithPrintedRateHigh(SampleOnly):
    """Has a rate 25% too high in Algorithm 3 alone."""

    def rate(self):
        return super().rate() * (1.25 if self.algorithm == "bandit-unknown-printed" else 1)


class DrawsWithFloatLimits(SampleOnly):
    """Finds the learner's limits in floats, and so misses some bids that meet one exactly."""

    def hedge(self, values):
        distribution = super().hedge(values)
        limits = tuple(int(worth / float(self.tick)) for worth in np.cumsum(values))
        return Hedge(
            Graph(self.top, limits, distribution.graph.ceilings),
            distribution.scores,
            distribution.bonuses,
        )


class SamplerUnderflows(Bidder):
    """Takes exponentials of raw scores in the sampler alone, and bids zero when all vanish."""

    def sample(self, values, count):
        if self.delta is None and np.exp(self.hedge(values).log_total) == 0:
            return [[0] * self.demand] * count
        return super().sample(values, count)


class SamplerCyclesBuffer(Bidder):
    """Fills a buffer of 1,024 draws for a request, and goes round it."""

    def sample(self, values, count):
        bids = super().sample(values, min(count, 1024))
        return [bids[index % 1024] for index in range(count)]


class SamplerCachedByRound(Bidder):
    """Keeps one table of scores a round for its draws, whatever values are asked about next."""

    def start(self, settings):
        super().start(settings)
        self.distributions = {}

    def sample(self, values, count):
        distribution = self.distributions.setdefault(
            (self.round, *self.limits(values)), self.distribution(values)
        )
        return distribution.sample(self.random, count).tolist()


class RejectionGivesUp(Small):
    """Draws from the super DAG until the bid does not overbid, and bids zero after 100 tries."""

    class hedge_type(Hedge):
        def sample(self, random, count):
            top, demand = self.graph.top, self.graph.demand
            no_limits = tuple(top * units for units in range(1, demand + 1))
            graph = cached_graph(top, no_limits, self.graph.ceilings)
            proposal = Hedge(graph, self.scores, self.bonuses)
            bids, waiting = np.zeros((count, demand), int), np.arange(count)
            for _ in range(100):
                tries = proposal.sample(random, len(waiting))
                accepted = (tries.cumsum(axis=1) <= self.graph.limits).all(axis=1)
                bids[waiting[accepted]] = tries[accepted]
                waiting = waiting[~accepted]
                if not len(waiting):
                    break
            return bids


class GumbelNoiseOnPairs(Small):
    """Takes the longest path after adding Gumbel noise to each (unit, bid), not to each path."""

    class hedge_type(Hedge):
        def sample(self, random, count):
            bids = np.array(strategies(self.graph))
            noise = random.gumbel(size=(count, *self.scores.shape))
            totals = sum(noise[:, unit, prices] for unit, prices in enumerate(bids.T))
            return bids[np.argmax(totals + [self.score(bid) for bid in bids.tolist()], axis=1)]


class CoinAlsoPicksPair(Bidder):
    """Picks the pair to explore by the number that chose to explore, without dividing it by δ."""

    def sample(self, values, count):
        if self.algorithm != "bandit-unknown" or self.stopped():
            return super().sample(values, count)
        bids, flat = self.hedge(values).sample(self.random, count), self.flat_bids(values)
        coins = self.random.random(count)
        explores = coins < self.delta
        bids[explores] = flat[(coins[explores] * len(flat)).astype(int)]
        return bids.tolist()


class DrawsStratified(Bidder):
    """Spreads a request's random numbers evenly and shuffles them, so draws are not independent."""

    class hedge_type(Hedge):
        def uniforms(self, random, count):
            strata = [random.permutation(count) for _ in range(self.graph.demand)]
            return (strata + super().uniforms(random, count)) / count


class _ShortRand(np.random.Generator):
    """Draws an index as `rand() % bound` does where RAND_MAX is 32,767."""

    def integers(self, bound, size):
        return super().integers(2**15, size=size) % bound


class CoverIndexFromShortRand(Bidder):
    """Picks the cover's edge by a 15-bit `rand()`, which misses most edges of a large DAG."""

    def start(self, settings):
        super().start(settings)
        self.random = _ShortRand(self.random.bit_generator)


class SpareDrawsOutliveRound(Bidder):
    """Draws in blocks of 256, and hands out what is left of a block after the round has moved."""

    def start(self, settings):
        super().start(settings)
        self.spares = {}

    def sample(self, values, count):
        if self.stopped():
            return super().sample(values, count)
        bids = self.spares.get(tuple(values), [])
        if count > len(bids):
            bids = bids + super().sample(values, 256 * math.ceil((count - len(bids)) / 256))
        self.spares[tuple(values)] = bids[count:]
        return bids[:count]


class DrawsExploreUnitFirst(SampleOnly):
    """Explores a uniform unit and then one of its playable bids, not a uniform pair."""

    def exploration(self, values):
        if self.algorithm != "bandit-unknown":
            return super().exploration(values)
        playable = self.playable(values)
        units, _ = np.nonzero(playable)
        return Listed(self.flat_bids(values), 1 / playable.sum(axis=1)[units])


class DrawsWithGumbelSubtracted(SampleOnly, Small):
    """Picks a path by the Gumbel-max trick, with the sign of the noise turned."""

    class hedge_type(Hedge):
        def sample(self, random, count):
            bids = strategies(self.graph)
            noise = random.gumbel(size=(count, len(bids)))
            return np.array(bids)[np.argmax(list(map(self.score, bids)) - noise, axis=1)]


class DrawsWithIntegerRoot(SampleOnly):
    """Divides η by the integer square root of t."""

    def rate(self):
        return self.eta / math.isqrt(self.round) if self.decay == "sqrt" else self.eta


class DrawsWithDualRateWithoutDemand(SampleOnly):
    """Sets ζ = 1/(ρ√t), without M."""

    def dual_rate(self):
        return super().dual_rate() * self.demand


class DrawsWithImplicitExploration(SampleOnly):
    """Adds η/2 to the q of Eq. (11), as EXP3-IX would."""

    def known_chances(self, values, bid):
        return super().known_chances(values, bid) + self.rate() / 2


class DrawsOneRoundBehind(SampleOnly):
    """Reads the index t − 1 of Eq. (9) as a delay, so `full` draws without the latest round."""

    def start(self, settings):
        super().start(settings)
        self.latest = 0

    def learn_full(self, values, bid, competing):
        self.pair_losses += self.latest
        self.latest = self.loss(self.prices(), self.wins(competing))


class DrawsCoverNodeFirst(Small):
    """Explores a uniform node and then an edge out of it; offers only draws of Algorithm 3."""

    ops = ("start", "sample", "observe")
    algorithms = ("bandit-unknown-printed",)

    def cover(self, values):
        paths = listed_cover(self.graph(values))
        out_degrees = Counter(edge[:-1] for edge in paths)
        return Listed(list(paths.values()), [1 / out_degrees[edge[:-1]] for edge in paths])


class DrawsWithAdaptiveTarget(SampleOnly):
    """Paces towards the balance over the rounds left, as adaptive pacers do, not towards ρM."""

    def overspend(self, spend):
        rounds_left = max(self.horizon - self.round + 1, 1)
        return float(spend - (self.remaining + spend) / rounds_left)


class SamplerAntithetic(Bidder):
    """Uses each random number twice, as u and as 1 − u, so that draws come in dependent pairs."""

    class hedge_type(Hedge):
        def uniforms(self, random, count):
            uniforms = super().uniforms(random, count)
            uniforms[:, 1::2] = 1 - uniforms[:, : count // 2 * 2 : 2]
            return uniforms
