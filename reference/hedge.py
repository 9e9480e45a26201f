"""Hedge over the list of all strategies, Eq. (22), under a budget if there is one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from random import Random
from typing import Any

from paybid.reference.auction import allocate, strategies
from paybid.reference.budget import Pacer
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Learner, Numeric, Settings, Values, exact
from paybid.spec.numbers import Number

Distribution = dict[Bid, Number]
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


class ListedLearner(Learner):
    """A learner that keeps every round. Subclasses say what a round charges, and how to explore."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.random = Random(settings.seed)
        self.pacer = Pacer(self.market, settings.budget)
        self.history: list[RoundLoss] = []
        self._learned: list[tuple[Values, Bid, Feedback]] = []
        # For each context: how many rounds are summed so far, and the sums.
        self._summed: dict[Context, tuple[int, dict[Bid, Number]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """The history is made of functions, which pickle refuses, so a copy learns it again."""
        state = super().__getstate__()
        return {
            name: state[name] for name in ("settings", "_learned", "rounds", "open_round", "random")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, state["settings"])
        for values, bid, feedback in state["_learned"]:
            self._learn(values, bid, feedback)
            self.rounds += 1
        super().__setstate__(state)

    @property
    def stopped(self) -> bool:
        return self.pacer.stopped

    @property
    def remaining(self) -> Fraction | None:
        return self.pacer.remaining

    @property
    def dual(self) -> Number:
        return self.pacer.dual

    def rate(self) -> Number:
        """η_t."""
        eta = real(self.settings.eta)
        return eta / mp.sqrt(self.rounds + 1) if self.settings.decay == "sqrt" else eta

    def total_losses(self, values: Context) -> dict[Bid, Number]:
        if values not in self._summed:
            self._summed[values] = 0, dict.fromkeys(strategies(self.market, values), real(0))
        summed, totals = self._summed[values]
        for loss in self.history[summed:]:
            totals = {bid: total + loss(values, bid) for bid, total in totals.items()}
        self._summed[values] = len(self.history), totals
        return totals

    def distribution(self, values: Iterable[Numeric]) -> Distribution:
        """The law of the coming round's bid, to fifty digits."""
        with self.held():
            context = tuple(map(exact, self._check_context(values)))
            return {self._zero_bid: real(1)} if self.stopped else self.law(context)

    def law(self, values: Context) -> Distribution:
        """The distribution while the budget lasts."""
        return hedge(self.total_losses(values), self.rate())

    @abstractmethod
    def round_loss(self, values: Context, bid: Bid, feedback: Feedback) -> RoundLoss:
        """What the coming round would charge, had it these values, this bid and this feedback."""

    def pace(self, payment: Fraction) -> None:
        self.pacer.pay(payment, self.rounds + 1)

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        self._learned.append((values, bid, copy(feedback)))
        self.history.append(self.round_loss(tuple(map(exact, values)), bid, feedback))
        won = allocate(self.market, bid, feedback) if self._sees_competing else feedback
        self.pace(sum(bid[:won]) * self.market.tick)

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        law = self.distribution(values)
        return [float(law.get(bid, 0)) for bid in bids]

    def _sample(self, values: Values, count: int) -> list[Bid]:
        law = self.distribution(values)
        return self.random.choices(list(law), [float(chance) for chance in law.values()], k=count)
