"""The learners with an estimate for each edge: `bandit-known` and `bandit-unknown-printed`.

A round changes M edges, so only those that were ever played are stored.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from paybid.optimized import cover, edge_store, edge_sums
from paybid.optimized.caps import check_memory
from paybid.optimized.compiling import Floats, Ints
from paybid.optimized.edge_sums import Layout, Weighted
from paybid.optimized.learner import LEAST_CHANCE, FastLearner
from paybid.optimized.semiring import LINEAR, LOG, least_sure_mass
from paybid.spec import Bid, Feedback, Market, Numeric, Settings, Values
from paybid.spec.validation import check_bid


def _layer_size(market: Market) -> int:
    return ((market.demand - 1) * market.top_bid + 1) * (market.top_bid + 1)


class EdgeLearner(FastLearner):
    """Hedge on the estimates of an `edge_store`."""

    STATE = (*FastLearner.STATE, "keys", "slopes", "intercepts")

    def __init__(self, settings: Settings) -> None:
        layer_size = _layer_size(settings.market)
        check_memory(settings.market, (settings.market.demand + 2) * layer_size)
        super().__init__(settings)
        demand, top = self.market.demand, self.market.top_bid
        self.layout = Layout(top, (demand - 1) * top + 1, top.bit_length())
        self.keys: Ints = np.empty(0, np.int64)
        self.slopes: Floats = np.empty(0)
        self.intercepts: Floats = np.empty(0)
        # Kept between rounds, as fresh memory would cost more than the pass that fills it.
        self._weights = np.empty(0)
        self._sums, self._reach = np.empty(demand * layer_size), np.empty(2 * layer_size)
        self._least_sure = least_sure_mass(demand, top)
        self._summed: tuple[int, bytes, Weighted, float] | None = None

    @abstractmethod
    def _logit_terms(self, values: Floats) -> tuple[Floats, float]:
        """Each unit's x, and the signed rate that turns an estimate into a logit."""

    @abstractmethod
    def _intercepts(self, won: Floats, charges: Floats) -> Floats:
        """For each edge played, given (α + λ_t)·b for each unit won."""

    @abstractmethod
    def divisors(self, values: Values, bid: Bid) -> Floats:
        """What the coming round's estimates would divide by, for each edge of `bid`."""

    def edge_marginals(self, values: Iterable[Numeric], bid: Iterable[int]) -> Floats:
        """Eq. (15): for each edge of `bid`, the chance that the coming round's path has it."""
        with self.held():
            context = self._check_context(values)
            ticks = np.array(check_bid(self.market, bid), np.int64)
            if self.stopped:
                return np.full(len(ticks), float(not ticks.any()))
            return self._edge_marginals(context, ticks)

    def _edge_marginals(self, values: Values, bid: Ints) -> Floats:
        return self._hedge_marginals(*self._read(values), bid)

    def _hedge_marginals(self, values: Floats, caps: Ints, bid: Ints) -> Floats:
        dag, mass = self._sum(values, caps)
        masses = edge_sums.edge_masses(dag, bid, self._reach)
        # A small chance is about to be divided by, so it must be sure too.
        if dag.ring == LINEAR and (masses <= self._least_sure).any():
            dag, mass = self._sum_in(LOG, values, caps)
            masses = edge_sums.edge_masses(dag, bid, self._reach)
        chances = masses / mass if dag.ring == LINEAR else np.exp(np.minimum(masses - mass, 0))
        return np.where(np.isnan(chances), 0.0, chances)

    def _sum(self, values: Floats, caps: Ints) -> tuple[Weighted, float]:
        """The context's DAG with its path sums. `observe` gets what `bid` worked out."""
        if self._summed and self._summed[:2] == (self.rounds, values.tobytes() + caps.tobytes()):
            return self._summed[2:]
        dag, mass = self._sum_in(LINEAR, values, caps)
        return (dag, mass) if mass > self._least_sure else self._sum_in(LOG, values, caps)

    def _sum_in(self, ring: int, values: Floats, caps: Ints) -> tuple[Weighted, float]:
        self._summed = None  # Its tables are about to be overwritten, and Ctrl-C may stop that.
        terms, rate = self._logit_terms(values)
        if len(self._weights) < len(self.keys):
            self._weights = np.empty(len(self.keys))
        store = self.keys, self.slopes, self.intercepts
        weights, shared = edge_store.fill_logits(self.layout, store, terms, rate, self._weights)
        if ring == LINEAR:
            with np.errstate(under="ignore"):
                weights, shared = np.exp(weights, out=weights), np.exp(shared)
        dag = Weighted(ring, self.layout, caps, self.keys, weights, shared, self._sums)
        mass = edge_sums.sum_backward(dag)
        self._summed = self.rounds, values.tobytes() + caps.tobytes(), dag, mass
        return dag, mass

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        dag, _ = self._sum(*self._read(values))
        return list(edge_sums.probabilities(dag, np.array(bids, np.int64)).tolist())

    def _sample(self, values: Values, count: int) -> list[Bid]:
        dag, _ = self._sum(*self._read(values))
        bids = edge_sums.draw(dag, self.random.random((count, len(values))))
        return list(map(tuple, bids.tolist()))

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        ticks, won = np.array(bid, np.int64), (np.arange(len(bid)) < feedback).astype(np.float64)
        intercepts = self._intercepts(won, (self.alpha + self._dual) * self.tick * ticks * won)
        importance = 1 / np.maximum(self.divisors(values, bid), LEAST_CHANCE)
        played = edge_sums.path_keys(self.layout, ticks), won * importance, intercepts * importance
        store = edge_store.with_room((self.keys, self.slopes, self.intercepts), len(bid))
        edge_store.add(store, played)
        self.keys, self.slopes, self.intercepts = store
        self._pay(sum(bid[:feedback]))


class BanditKnown(EdgeLearner):
    """The losses (16) under the estimator (11)."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._contexts = [
            (*self._grid.read(values), float(chance))
            for values, chance in settings.contexts.items()
        ]

    def _logit_terms(self, values: Floats) -> tuple[Floats, float]:
        return 1 - values, -self._rate()

    def _intercepts(self, won: Floats, charges: Floats) -> Floats:
        return 1 - won + charges

    def divisors(self, values: Values, bid: Bid) -> Floats:
        """Eq. (12). The drawn context goes first, while its sums are still at hand."""
        drawn, ticks = self._read(values)[0].tobytes(), np.array(bid, np.int64)
        chances = np.zeros(len(bid))
        for floats, caps, chance in sorted(self._contexts, key=lambda c: c[0].tobytes() != drawn):
            chances += chance * self._hedge_marginals(floats, caps, ticks)
        return chances


class BanditUnknownPrinted(EdgeLearner):
    """The gains (35) under the estimator (14), mixed with the path cover by Eq. (31)."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.delta = float(settings.delta)

    def _logit_terms(self, values: Floats) -> tuple[Floats, float]:
        return values, self._rate()

    def _intercepts(self, won: Floats, charges: Floats) -> Floats:
        return np.maximum(self.alpha + self.dual_cap - charges, 0)

    def divisors(self, values: Values, bid: Bid) -> Floats:
        return self._edge_marginals(values, np.array(bid, np.int64))

    def _edge_marginals(self, values: Values, bid: Ints) -> Floats:
        caps = self._read(values)[1]
        explored = cover.paths_through(caps, bid) / cover.edge_count(caps)
        return (1 - self.delta) * super()._edge_marginals(values, bid) + self.delta * explored

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        caps = self._read(values)[1]
        each_path = self.delta / cover.edge_count(caps)
        hedged = zip(np.array(bids, np.int64), super()._probabilities(values, bids), strict=True)
        return [
            (1 - self.delta) * chance + each_path * cover.repeats(caps, bid)
            for bid, chance in hedged
        ]

    def _sample(self, values: Values, count: int) -> list[Bid]:
        return self._mix(values, count, self.delta, self._explore, super()._sample)

    def _explore(self, values: Values) -> Bid:
        caps = self._read(values)[1]
        edge = int(self.random.integers(cover.edge_count(caps)))
        return tuple(cover.cover_path(caps, edge).tolist())
