"""A scenario is a named way to make one case. Its name is its seed, so none depends on another."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from random import Random
from typing import Literal, NamedTuple

from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.shapes import Shapes
from paybid.harness.judge.wire.protocol import Conversation, Limits, Market
from paybid.spec import ALGORITHMS, Algorithm

Depth = Literal["quick", "default", "deep"]
DEEP_REPEATS = 4


class Work(NamedTuple):
    """Roughly what a scenario asks of a program."""

    numbers: float
    """Read, written or tallied."""
    edges: float
    """Visited, by a program that walks every edge of the DAG for each answer."""

    @property
    def seconds(self) -> float:
        """For a plain compiled program. It only puts scenarios in order."""
        return 1e-7 * self.numbers + 1e-9 * self.edges


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    make: Callable[[Random], Conversation]
    work: Work | None = None
    """Given for a scenario at production size, which a slow program is spared."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    """What such a scenario sets out to reach."""


class Setup(NamedTuple):
    """What a scenario of the basic kind starts from."""

    random: Random
    shape: tuple[int, int]
    limits: Limits
    algorithm: str

    def market(self) -> Market:
        return inputs.market(self.random, *self.limits.cut(self.shape))

    def draft(self, least: float = 0.0) -> Draft:
        """No value is below `least`."""
        return Draft(self.algorithm, self.random, self.limits.cut(self.shape), least)


Maker = Callable[[Setup], Conversation]
Condition = Callable[[Algorithm], object]
_BASIC: defaultdict[str, list[tuple[Maker, Shapes, int, Condition | None]]] = defaultdict(list)


def scenario(
    family: str, shapes: Shapes, times: int = 1, only: Condition | None = None
) -> Callable[[Maker], Maker]:
    """Adds the function to the checks whose id ends in `family`, `times` for each shape."""

    def register(make: Maker) -> Maker:
        _BASIC[family].append((make, shapes, times, only))
        return make

    return register


def basic(family: str, algorithm: str, limits: Limits, deep: bool) -> Iterator[Scenario]:
    """Named as `steered/2x5/1`: the function, the demand and top bid, and a count."""

    def run(make: Maker, shape: tuple[int, int], random: Random) -> Conversation:
        return make(Setup(random, shape, limits, algorithm))

    for make, shapes, times, only in _BASIC[family]:
        if not only or only(ALGORITHMS[algorithm]):
            repeats = range(1, 1 + times * (DEEP_REPEATS if deep else 1))
            for repeat, (demand, top) in product(repeats, shapes):
                name = f"{make.__name__.replace('_', '-')}/{demand}x{top}/{repeat}"
                yield Scenario(name, partial(run, make, (demand, top)))


def bandit(algorithm: Algorithm) -> bool:
    return algorithm.feedback == "allocation"


def informed(algorithm: Algorithm) -> bool:
    return not bandit(algorithm)


def explores(algorithm: Algorithm) -> bool:
    return bool(algorithm.delta)


def knows_contexts(algorithm: Algorithm) -> bool:
    return algorithm.knows_contexts
