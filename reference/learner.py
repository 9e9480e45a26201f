"""What every reference learner has: a random stream, the rate η_t, and Algorithm 2's account."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from random import Random
from typing import Any

from paybid.reference.auction import allocate
from paybid.reference.budget import Pacer
from paybid.reference.precision import mp, real
from paybid.spec import Bid, Context, Feedback, Learner, Numeric, Settings, Values, exact
from paybid.spec.display import Displayed
from paybid.spec.numbers import Number

Distribution = dict[Bid, Number]


class BidChances(Distribution, Displayed):
    """A dict from each strategy to its chance."""

    def likeliest(self, count: int) -> list[tuple[Bid, float]]:
        ranked = sorted(self, key=self.__getitem__, reverse=True)
        return [(bid, float(self[bid])) for bid in ranked[:count]]

    def __repr__(self) -> str:
        shown = ", ".join(f"{bid}: {chance:.4g}" for bid, chance in self.likeliest(6))
        return "{" + shown + f", and {len(self) - 6:,} more" * (len(self) > 6) + "}"


class NaiveLearner(Learner):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.random = Random(settings.seed)
        self.pacer = Pacer(self.market, settings.budget)
        self._learned: list[tuple[Values, Bid, Feedback]] = []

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

    def distribution(self, values: Iterable[Numeric]) -> BidChances:
        """The distribution of the coming round's bid, to fifty digits."""
        with self.held():
            context = tuple(map(exact, self._check_context(values)))
            return BidChances(
                {self._zero_bid: real(1)} if self.stopped else self.mixed_strategy(context)
            )

    @abstractmethod
    def mixed_strategy(self, values: Context) -> Distribution:
        """The distribution while the budget lasts."""

    @abstractmethod
    def remember(self, values: Context, bid: Bid, feedback: Feedback) -> None:
        """Keep what is needed of the round that is being recorded. λ has not moved yet."""

    def pace(self, payment: Fraction) -> None:
        self.pacer.pay(payment, self.rounds + 1)

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        self._learned.append((values, bid, copy(feedback)))
        self.remember(tuple(map(exact, values)), bid, feedback)
        won = allocate(self.market, bid, feedback) if self._sees_competing else feedback
        self.pace(sum(bid[:won]) * self.market.tick)

    def _probabilities(self, values: Values, bids: Sequence[Bid]) -> list[float]:
        distribution = self.distribution(values)
        return [float(distribution.get(bid, 0)) for bid in bids]

    def _sample(self, values: Values, count: int) -> list[Bid]:
        distribution = self.distribution(values)
        return self.random.choices(
            list(distribution), [float(chance) for chance in distribution.values()], k=count
        )
