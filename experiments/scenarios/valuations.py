"""The distribution 𝓓 of the bidder's values: a list of contexts, or a continuum."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paybid.optimized.compiling import Floats, Ints
from paybid.spec import Market, Numeric
from paybid.spec.numbers import in_unit_interval, refusal
from paybid.spec.settings import check_contexts


class DrawnValues(NamedTuple):
    """Round t has the values `contexts[picks[t]]`."""

    contexts: Floats
    picks: Ints


@dataclass(frozen=True)
class ListedValues:
    """Finitely many contexts, each with its probability."""

    chances: Mapping[tuple[float, ...], Fraction]

    @classmethod
    def of(
        cls, market: Market, contexts: Iterable[tuple[Iterable[Numeric], Numeric]]
    ) -> "ListedValues":
        checked = check_contexts(market, contexts)
        return cls({tuple(map(float, values)): chance for values, chance in checked.items()})

    def draw(self, market: Market, rounds: int, rng: np.random.Generator) -> DrawnValues:
        chances = np.array(list(self.chances.values()), dtype=float)
        picks = rng.choice(len(chances), rounds, p=chances / chances.sum())
        return DrawnValues(np.array(list(self.chances)), picks)


@dataclass(frozen=True)
class UniformValues:
    """Each round's values are M uniform draws from `low` to `high`, sorted. None repeats."""

    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        if in_unit_interval(self.low, "low") > in_unit_interval(self.high, "high"):
            raise refusal("low", f"at most high, {self.high}", self.low)

    def draw(self, market: Market, rounds: int, rng: np.random.Generator) -> DrawnValues:
        drawn = rng.uniform(self.low, self.high, (rounds, market.demand))
        return DrawnValues(-np.sort(-drawn), np.arange(rounds))


Valuations = ListedValues | UniformValues
