"""The paper's own learner under full information: Algorithm 1, inside Algorithm 2 given a budget.

`paybid check --python paybid.reference.dag_learner` judges it.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Unpack

from paybid.reference.auction import check_listable
from paybid.reference.dag import Dag, bid_of, count_edges
from paybid.reference.learner import Distribution, NaiveLearner
from paybid.reference.pushing import WeightPushing, path_chance, walk
from paybid.spec import Bid, Context, Feedback, Market, Options, Settings, Values, exact
from paybid.spec.numbers import Number, one_of
from paybid.spec.settings import check_market, resolve

HELLO = {"algorithms": ["full"], "max_demand": 3, "max_ticks": 4}


class DagLearner(NaiveLearner):
    """The paper pushes weights in every context each round. Here one catches up when it is met."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.past: list[tuple[Sequence[int], Fraction, Number]] = []
        """Each round's competing bids, λ_t and η_t."""
        self._pushed: dict[Context, tuple[int, WeightPushing]] = {}

    def remember(self, values: Context, bid: Bid, feedback: Feedback) -> None:
        self.past.append((tuple(feedback), Fraction(str(self.dual)), self.rate()))

    def pushing(self, values: Context) -> WeightPushing:
        rates = [*(rate for _, _, rate in self.past), self.rate()]
        met = self._pushed.pop(values, None)
        done, pushing = met or (0, WeightPushing(Dag(self.market, values), rates[0]))
        for (competing, dual, _), next_rate in zip(
            self.past[done:], rates[done + 1 :], strict=True
        ):
            pushing.update(pushing.dag.losses(competing, dual, self.pacer.dual_cap), next_rate)
        self._pushed[values] = len(self.past), pushing
        return pushing

    def mixed_strategy(self, values: Context) -> Distribution:
        pushing = self.pushing(values)
        return {bid_of(path): path_chance(pushing.chances, path) for path in pushing.dag.paths()}

    def _sample(self, values: Values, count: int) -> list[Bid]:
        pushing = self.pushing(tuple(map(exact, values)))
        return [bid_of(walk(pushing.dag, pushing.chances, self.random)) for _ in range(count)]


def make_learner(market: Market, algorithm: str = "full", **options: Unpack[Options]) -> DagLearner:
    """As `paybid.reference.make_learner`, for `full` alone."""
    check_listable(check_market(market))
    return DagLearner(
        resolve(market, one_of(algorithm, "algorithm", ["full"]), options, count_edges)
    )
