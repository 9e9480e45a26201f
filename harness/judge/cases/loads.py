"""The dimensions in which a program has a capacity, and few cases that cover them pair by pair.

Each class lies just past a width that programs use, and is no multiple of 8.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from random import Random
from typing import Any, Literal, NamedTuple

from paybid.harness.judge.wire.protocol import Limits

NO_LIMITS = Limits(10**6, 10**6)
CEILING = Limits(1000, 100_000)
"""Declared limits are followed up to here."""
PAST_16_BITS = 68_003

Style = Literal["typical", "rich", "tight", "poor"]
STYLES: tuple[Style, ...] = ("typical", "rich", "tight", "poor")
Classes = Mapping[str, Sequence[Any]]


class Load(NamedTuple):
    """The sizes of one case. The defaults are the cheapest."""

    demand: int = 1
    top: int = 3
    values: Style = "typical"
    """From values that afford every bid to values that afford almost none."""
    supply: int = 0
    """Beyond the demand."""
    rivals: int = 0
    """Beyond the supply."""
    rounds: int = 0
    contexts: int = 2
    asked: int = 2
    """Contexts in the last round."""
    draws: int = 203
    """In a reply."""
    bids: int = 0
    """In a question, if more than the usual few."""
    steep: bool = False
    """Whether the rate is so high that plain floats underflow."""
    gentle: bool = False
    """Whether a bandit's rate is so low that even a large estimate leaves its bid some chance."""
    silent: bool = False
    """Whether nothing is asked between the two visits to a context."""
    stops: bool = False
    """Whether a budget runs out."""

    @property
    def name(self) -> str:
        words = [f"{self.demand}x{self.top}", self.values]
        for field, value in list(self._asdict().items())[3:]:
            if value != self._field_defaults[field]:
                words.append(field if value is True else f"{field}={value}")
        return ",".join(words)

    @property
    def nodes(self) -> int:
        """Of the largest DAG, roughly."""
        return self.demand * (self.demand - 1) * self.top**2 // 4 + self.demand * self.top

    def within(self, limits: Limits) -> "Load":
        demand, top = limits.cut((self.demand, self.top))
        return self._replace(demand=demand, top=top)


AT_WIDTHS = (
    Load(64, 3, "rich", rivals=192, rounds=16, draws=256, bids=64),
    Load(16, 15, supply=48, rounds=32, contexts=16, asked=16, draws=512),
    Load(2, 64, "rich", supply=254, rivals=768, rounds=64, draws=1024, bids=1024),
    Load(2, 127, "rich", rounds=128, draws=128, bids=256),
    Load(1, 255, "rich", rounds=256, draws=4096, bids=4096),
    Load(1, 256, "rich", rounds=1024, draws=8192),
)
"""Sizes that fill a mask, a block or a buffer exactly, where an index may be off by one."""


def market_classes(limits: Limits, deep: bool) -> Classes:
    """They are cut down to the program's limits, and a declared limit is a class of its own."""
    demands = (1, 3, 10, 19, 35, 70, 131, 270)
    tops = (3, 10, 37, 100, 300, 1100, *(4100,) * deep)

    def within(sizes: tuple[int, ...], limit: int, unlimited: int) -> list[int]:
        return sorted({min(size, limit) for size in (*sizes, limit)} - {unlimited})

    return {
        "demand": within(demands, limits.demand, NO_LIMITS.demand),
        "top": within(tops, limits.ticks, NO_LIMITS.ticks),
        "values": STYLES,
    }


def covering(classes: Classes, cost: Callable[[Load], float], most: float) -> Iterator[Load]:
    """Loads in which every two classes meet, unless even their cheapest load costs over `most`."""
    random = Random(0)
    cheapest = Load()._replace(**{name: sizes[0] for name, sizes in classes.items()})
    missing = {
        frozenset(pair): load
        for one, other in combinations(classes, 2)
        for pair in product(*([(name, size) for size in classes[name]] for name in (one, other)))
        if cost(load := cheapest._replace(**dict(pair))) <= most
    }
    for pair, load in sorted(missing.items(), key=lambda item: -cost(item[1])):
        if pair not in missing:
            continue
        chosen = set(pair)
        others = [name for name in classes if name not in dict(pair)]
        for name in random.sample(others, len(others)):
            options = [
                (-sum(frozenset({(name, size), each}) in missing for each in chosen), price, place)
                for place, size in enumerate(classes[name])
                if (price := cost(load._replace(**{name: size}))) <= most
            ]
            # Among equals the choice is random, so that no class is only ever seen alone.
            best = min(options)
            ties = [each for each in options if each[0] == best[0] and each[1] <= 1.2 * best[1]]
            size = classes[name][random.choice(ties)[2]]
            load = load._replace(**{name: size})
            chosen.add((name, size))
        for met in combinations(chosen, 2):
            missing.pop(frozenset(met), None)
        yield load


def each_class(classes: Classes, cost: Callable[[Load], float], most: float) -> Iterator[Load]:
    """A load for each demand and top bid. The other classes take turns, as they can be afforded."""
    used: Counter[tuple[str, Any]] = Counter()
    shapes = [(demand, classes["top"][:2][-1]) for demand in classes["demand"]]
    shapes += [(1 + (top < 1000), top) for top in classes["top"]]
    random = Random(0)
    for shape in dict.fromkeys(shapes):
        load = Load(*shape, rounds=classes["rounds"][0])
        others = [name for name in classes if name not in ("demand", "top", "rounds")]
        for name in ("rounds", *random.sample(others, len(others))):
            sizes = [size for size in classes[name] if cost(load._replace(**{name: size})) <= most]
            size = min(sizes[::-1] or classes[name][:1], key=lambda size: used[name, size])
            used[name, size] += 1
            load = load._replace(**{name: size})
        yield load
