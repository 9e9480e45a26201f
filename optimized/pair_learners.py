"""The learners whose weights depend only on the unit and its bid: `full` and `bandit-unknown`.

A few M×(n+1) tables are their whole state, whatever the number of contexts or rounds.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from paybid.optimized import pair_hedge
from paybid.optimized.auction import round_thresholds, units_won
from paybid.optimized.caps import top_bids
from paybid.optimized.compiling import Floats, Ints, kernel
from paybid.optimized.learner import LEAST_CHANCE, FastLearner
from paybid.spec import Bid, Feedback, Numeric, Settings, Values

LOST, WON, DUAL = range(3)


class PairLearner(FastLearner):
    """A learner whose tables have a place for each pair of a unit and a bid."""

    def __init__(self, settings: Settings) -> None:
        pair_hedge.check_size(settings.market, self._meets_tight_states(settings))
        super().__init__(settings)
        self.shape = self.market.demand, self.market.top_bid + 1

    @staticmethod
    def _meets_tight_states(settings: Settings) -> bool:
        return True

    def marginals(self, values: Iterable[Numeric]) -> Floats:
        """The chance that the coming round bids b on unit ℓ, as an M×(n+1) table."""
        with self.held():
            context = self._check_context(values)
            if self.stopped:
                return np.eye(1, self.shape[1]).repeat(self.shape[0], axis=0)
            return self._marginals(context)

    @abstractmethod
    def _marginals(self, values: Values) -> Floats: ...


class PairHedge(PairLearner):
    """Hedge on the logits that a subclass gives."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # Walks that may be thrown away before the tight states are summed. They cost M·log n each
        # and the sum up to M²n², so a larger market affords more of them.
        self.spare_walks = min(2 + self.shape[0] * self.shape[1] // 400, 64)

    @abstractmethod
    def _logits(self, values: Floats, caps: Ints) -> Floats:
        """The M×(n+1) table of the coming round. The next call may overwrite it."""

    def _hedge(self, values: Values) -> tuple[Floats, Ints]:
        """The logits and the caps that fix the coming round's distribution."""
        floats, caps = self._read(values)
        return self._logits(floats, caps), caps

    def _marginals(self, values: Values) -> Floats:
        return pair_hedge.marginals(*self._hedge(values))[0]

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        chances = pair_hedge.probabilities(*self._hedge(values), np.array(bids, np.int64))
        return list(chances.tolist())

    def _sample(self, values: Values, count: int) -> list[Bid]:
        logits, caps = self._hedge(values)
        uniforms = self.random.random((count + self.spare_walks, len(values)))
        bids = np.empty((count, len(values)), np.int64)
        pair_hedge.draw(logits, caps, uniforms, bids)
        return list(map(tuple, bids.tolist()))


class _Tallied(PairHedge):
    """Eq. (16) is affine in v: its sums follow from the rounds lost, those won, and their λ.

    Under full information the first two are whole numbers, so no rounding builds up in them.
    """

    STATE = (*FastLearner.STATE, "tallies")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.tallies = np.zeros((3, *self.shape))
        self._table = np.empty(self.shape)  # For the logits: a kernel is slow to return an array.

    def _logits(self, values: Floats, caps: Ints) -> Floats:
        _tally_logits(self.tallies, values, self.tick, self.alpha, self._rate(), self._table)
        return self._table


@kernel
def _tally_logits(
    tallies: Floats, values: Floats, tick: float, alpha: float, rate: float, logits: Floats
) -> None:
    demand, bids = logits.shape
    for unit in range(demand):
        shortfall = 1 - values[unit]
        for bid in range(bids):
            won = tallies[WON, unit, bid]
            paid = (alpha * won + tallies[DUAL, unit, bid]) * (bid * tick)
            logits[unit, bid] = -rate * (tallies[LOST, unit, bid] + won * shortfall + paid)


class Full(_Tallied):
    """Algorithm 5."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._uniforms = np.empty((1 + self.spare_walks, self.market.demand))
        self._drawn = np.empty((1, self.market.demand), np.int64)

    def _draw(self, values: Values) -> Bid:
        """As `_sample`, in arrays that are kept from round to round, which is faster."""
        logits, caps = self._hedge(values)
        pair_hedge.draw(logits, caps, self.random.random(out=self._uniforms), self._drawn)
        return tuple(self._drawn.tolist()[0])

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        to_win = round_thresholds(self.market, feedback)
        _tally_round(self.tallies, np.array(to_win, np.int64), self._dual)
        self._pay(sum(bid[: units_won(bid, to_win)]))


@kernel
def _tally_round(tallies: Floats, to_win: Ints, dual: float) -> None:
    for unit in range(len(to_win)):
        least = to_win[unit]
        for bid in range(tallies.shape[2]):
            won = 1.0 if bid >= least else 0.0
            tallies[LOST, unit, bid] += 1 - won
            tallies[WON, unit, bid] += won
            tallies[DUAL, unit, bid] += won * dual


class BanditUnknown(_Tallied):
    """The repair. It explores by a playable pair (ℓ, b): b on the first ℓ units, then zeros."""

    STATE = (*_Tallied.STATE, "playable_rounds")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.delta = float(settings.delta)
        self.playable_rounds = np.zeros(self.shape, np.int64)
        self._units = np.arange(self.market.demand)

    def _marginals(self, values: Values) -> Floats:
        chances = super()._marginals(values)
        _mix_in_exploring(chances, top_bids(self._read(values)[1]), self.delta)
        return chances

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        tops = top_bids(self._read(values)[1]).tolist()
        each_pair = self.delta / (sum(tops) + len(tops))

        def pairs_giving(bid: Bid) -> int:
            if bid[0] == 0:
                return len(bid)
            units = bid.count(bid[0])
            return int(not any(bid[units:]) and bid[0] <= tops[units - 1])

        hedged = zip(bids, super()._probabilities(values, bids), strict=True)
        return [(1 - self.delta) * chance + each_pair * pairs_giving(bid) for bid, chance in hedged]

    def _sample(self, values: Values, count: int) -> list[Bid]:
        return self._mix(values, count, self.delta, self._explore, super()._sample)

    def _explore(self, values: Values) -> Bid:
        tops = top_bids(self._read(values)[1]).tolist()
        place, unit = int(self.random.integers(sum(tops) + len(tops))), 0
        while place > tops[unit]:
            place, unit = place - tops[unit] - 1, unit + 1
        return (place,) * (unit + 1) + self._zero_bid[unit + 1 :]

    def divisors(self, values: Values, bid: Bid) -> Floats:
        """What the coming round's estimates would divide by: p·N/t for each pair of `bid`."""
        played = self._units, np.array(bid)
        playable_share = (self.playable_rounds[played] + 1) / (self.rounds + 1)
        return np.asarray(self._marginals(values)[played] * playable_share)

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        divisors, caps = self.divisors(values, bid), self._read(values)[1]
        _tally_estimates(self.tallies, np.array(bid, np.int64), feedback, self._dual, divisors)
        _tally_playable(self.playable_rounds, caps)
        self._pay(sum(bid[:feedback]))


@kernel
def _mix_in_exploring(chances: Floats, tops: Ints, delta: float) -> None:
    """A unit gets b from the pairs (ℓ, b) from itself on, and 0 from all pairs before it."""
    pairs = tops.sum() + len(tops)
    from_here, before = np.zeros(chances.shape[1]), pairs
    for unit in range(len(tops) - 1, -1, -1):
        before -= tops[unit] + 1
        for bid in range(tops[unit] + 1):
            from_here[bid] += 1
            chances[unit, bid] = (1 - delta) * chances[unit, bid] + delta / pairs * from_here[bid]
        chances[unit, 0] += delta / pairs * before


@kernel
def _tally_estimates(
    tallies: Floats, bid: Ints, allocation: int, dual: float, divisors: Floats
) -> None:
    for unit, played in enumerate(bid):
        importance = 1 / max(divisors[unit], LEAST_CHANCE)
        if unit < allocation:
            tallies[WON, unit, played] += importance
            tallies[DUAL, unit, played] += importance * dual
        else:
            tallies[LOST, unit, played] += importance


@kernel
def _tally_playable(playable_rounds: Ints, caps: Ints) -> None:
    for unit, top in enumerate(top_bids(caps)):
        for bid in range(top + 1):
            playable_rounds[unit, bid] += 1
