"""The algorithms by name, and a learner's options turned into complete, valid settings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypedDict

from paybid.spec import rates
from paybid.spec.model import Budget, Market
from paybid.spec.numbers import (
    InvalidInput,
    Numeric,
    check_horizon,
    exact,
    in_unit_interval,
    one_of,
    refusal,
    whole,
)
from paybid.spec.validation import exact_values, listed

Context = tuple[Fraction, ...]
EdgeCounter = Callable[[Market, Sequence[Context]], int]
"""Counts the edges in the union of some contexts' DAGs. Each implementation brings its own."""

PROBABILITY_SLACK = Fraction(1, 10**9)
MAX_ETA = 10**30  # Keeps η times any cumulative estimate within the range of a float.


class Algorithm(NamedTuple):
    feedback: str
    options: tuple[str, ...]  # Beside `horizon`, `budget` and `seed`, which all take.
    decay: str = "none"


ALGORITHMS = {
    "full": Algorithm("competing", ("eta", "decay"), "sqrt"),
    "bandit-known": Algorithm("allocation", ("eta", "decay", "contexts"), "sqrt"),
    "bandit-unknown": Algorithm("allocation", ("eta", "decay", "delta")),
    "bandit-unknown-printed": Algorithm("allocation", ("eta", "decay", "delta")),
    "adaptive-full": Algorithm("competing", ()),
    "adaptive-bandit": Algorithm("allocation", ()),
}
PAPER_ALGORITHMS = tuple(name for name in ALGORITHMS if not name.startswith("adaptive"))


class Options(TypedDict, total=False):
    """The keywords of `make_learner`. `None` is the same as leaving one out."""

    eta: Numeric | None
    decay: str | None
    delta: Numeric | None
    contexts: Iterable[tuple[Iterable[Numeric], Numeric]] | None
    horizon: int | None
    budget: Budget | None
    seed: int | None


@dataclass(frozen=True)
class Settings:
    """What fixes a learner's law. `eta` and `delta` are 0 for an algorithm that takes none."""

    market: Market
    algorithm: str
    eta: Fraction = Fraction(0)
    decay: str = "none"
    delta: Fraction = Fraction(0)
    contexts: Mapping[Context, Fraction] = field(default_factory=dict)
    budget: Budget | None = None
    seed: int | None = None


def check_market(market: object) -> Market:
    if not isinstance(market, Market):
        raise refusal("market", "a Market", market)
    return market


def resolve(market: Market, algorithm: str, options: Options, count_edges: EdgeCounter) -> Settings:
    """Validate the options and fill in the default rates."""
    kind = ALGORITHMS[one_of(algorithm, "algorithm", ALGORITHMS)]
    taken = (*kind.options, "horizon", "budget", "seed")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name not in taken:
            raise refusal(name, f"left out ({algorithm} takes {', '.join(taken)})", value)

    budget = options.get("budget")
    if budget is not None and not isinstance(budget, Budget):
        raise refusal("budget", "a Budget", budget)
    horizon = budget.horizon if budget else None
    if "horizon" in given:
        horizon = check_horizon(given["horizon"])
    seed = whole(given["seed"], "seed") if "seed" in given else None
    decay = one_of(given.get("decay", kind.decay), "decay", ("none", "sqrt"))
    contexts = check_contexts(market, given.get("contexts")) if "contexts" in taken else {}

    defaults = _Defaults(market, algorithm, horizon, list(contexts), count_edges)
    eta = delta = Fraction(0)
    if "delta" in taken:
        chosen = given["delta"] if "delta" in given else defaults.delta()
        delta = in_unit_interval(chosen, "delta", zero=False)
    if "eta" in taken:
        chosen = given["eta"] if "eta" in given else defaults.eta(delta)
        eta = exact(chosen, "eta")
        if not 0 < eta <= MAX_ETA:
            raise refusal("eta", f"above 0 and at most {MAX_ETA:.0e}", chosen)
    return Settings(market, algorithm, eta, decay, delta, contexts, budget, seed)


def check_contexts(market: Market, contexts: object) -> dict[Context, Fraction]:
    if contexts is None:
        raise InvalidInput("bandit-known needs contexts: pairs of values and their probability")
    chances: dict[Context, Fraction] = defaultdict(Fraction)
    for place, context in enumerate(listed(contexts, "contexts")):
        name = f"contexts[{place}]"
        pair = listed(context, name)
        if len(pair) != 2:
            raise refusal(name, "a pair of values and a probability", context)
        chance = exact(pair[1], f"{name} probability")
        if chance <= 0:
            raise refusal(f"{name} probability", "above 0", pair[1])
        chances[exact_values(market, pair[0], f"{name} values")] += chance
    total = sum(chances.values(), Fraction(0))
    if abs(total - 1) > PROBABILITY_SLACK:
        raise InvalidInput(f"the probabilities of contexts must sum to 1, got {float(total)}")
    return dict(chances)


@dataclass(frozen=True)
class _Defaults:
    market: Market
    algorithm: str
    given_horizon: int | None
    contexts: Sequence[Context]
    count_edges: EdgeCounter

    def delta(self) -> Numeric:
        market, log_bids = self.market, rates.log_bid_vectors(self.market)
        if self.algorithm == "bandit-unknown":
            pairs = rates.pair_count(market)
            tuned = rates.repaired_delta(log_bids, market.demand, pairs, market.alpha, self.horizon)
        else:
            tuned = rates.printed_delta(log_bids, self.super_edges, self.horizon)
        return min(1.0, float(tuned))

    def eta(self, delta: Fraction) -> Numeric:
        market, log_bids = self.market, rates.log_bid_vectors(self.market)
        if self.algorithm == "full":
            tuned = rates.full_eta(log_bids, market.demand)
        elif self.algorithm == "bandit-known":
            edges = self.count_edges(market, self.contexts)
            tuned = rates.known_eta(log_bids, market.demand, edges)
        elif self.algorithm == "bandit-unknown":
            pairs = rates.pair_count(market)
            tuned = rates.repaired_eta(log_bids, market.demand, pairs, delta, self.horizon)
        else:
            tuned = rates.printed_eta(market.demand, self.super_edges, delta)
        return float(tuned)

    @property
    def super_edges(self) -> int:
        """The super DAG, Eq. (7), is the DAG of the context in which every value is 1."""
        return self.count_edges(self.market, [(Fraction(1),) * self.market.demand])

    @property
    def horizon(self) -> int:
        if self.given_horizon is None:
            raise InvalidInput(
                f"{self.algorithm} tunes its rates to the horizon: "
                "give horizon, a budget, or both eta and delta"
            )
        return self.given_horizon
