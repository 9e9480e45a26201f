"""A learner's options, turned into complete, valid settings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypedDict

from paybid.spec.algorithms import ALGORITHMS
from paybid.spec.model import Budget, Context, Market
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
from paybid.spec.sizes import EdgeCounter, Sizes
from paybid.spec.validation import exact_values, listed

PROBABILITY_SLACK = Fraction(1, 10**9)
MAX_ETA = 10**30  # Keeps η times any cumulative estimate within the range of a float.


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
    """What fixes a learner's distribution. A rate that its algorithm lacks is 0."""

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
    contexts = check_contexts(market, given.get("contexts")) if kind.knows_contexts else {}

    sizes = Sizes(market, list(contexts), horizon, count_edges)
    eta = delta = Fraction(0)
    if kind.delta:
        chosen = given["delta"] if "delta" in given else min(1.0, float(kind.delta(sizes)))
        delta = in_unit_interval(chosen, "delta", zero=False)
    if kind.eta:
        chosen = given["eta"] if "eta" in given else float(kind.eta(sizes, delta))
        eta = exact(chosen, "eta")
        if not 0 < eta <= MAX_ETA:
            raise refusal("eta", f"above 0 and at most {MAX_ETA:.0e}", chosen)
    return Settings(market, algorithm, eta, decay, delta, contexts, budget, seed)


def check_contexts(market: Market, contexts: object) -> dict[Context, Fraction]:
    if contexts is None:
        raise InvalidInput("this algorithm needs contexts: pairs of values and their probability")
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
