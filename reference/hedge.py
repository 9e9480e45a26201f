"""Hedge over the list of all strategies, Eq. (22), under a budget if there is one."""

from abc import abstractmethod
from collections.abc import Callable, Mapping

from paybid.reference.auction import strategies
from paybid.reference.learner import Distribution, NaiveLearner
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Settings
from paybid.spec.numbers import Number

RoundLoss = Callable[[Context, Bid], Number]
"""What one round charges to any strategy, in any context."""

# An estimate divides by a chance, so recording an unlikely bid again and again builds a tower of
# exponentials. Past this one a weight is far below fifty digits, and can still be divided by.
MAX_EXPONENT = 10**6


def hedge(losses: Mapping[Bid, Number], rate: Number) -> Distribution:
    """Eq. (22)."""
    least = min(losses.values())
    weights = {
        bid: mp.exp(-min(rate * (loss - least), MAX_EXPONENT)) for bid, loss in losses.items()
    }
    total = mp.fsum(weights.values())
    return {bid: weight / total for bid, weight in weights.items()}


class ListedLearner(NaiveLearner):
    """A learner that keeps every round. Subclasses say what a round charges, and how to explore."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.history: list[RoundLoss] = []
        # For each context: how many rounds are summed so far, and the sums.
        self._summed: dict[Context, tuple[int, dict[Bid, Number]]] = {}

    def total_losses(self, values: Context) -> dict[Bid, Number]:
        if values not in self._summed:
            self._summed[values] = 0, dict.fromkeys(strategies(self.market, values), real(0))
        summed, totals = self._summed[values]
        for loss in self.history[summed:]:
            totals = {bid: total + loss(values, bid) for bid, total in totals.items()}
        self._summed[values] = len(self.history), totals
        return totals

    def mixed_strategy(self, values: Context) -> Distribution:
        return hedge(self.total_losses(values), self.rate())

    @abstractmethod
    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        """What the coming round would charge, had it these values, this bid and this feedback."""

    def remember(self, values: Context, bid: Bid, feedback: Feedback) -> None:
        self.history.append(self.round_loss(values, bid, feedback))
