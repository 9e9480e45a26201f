"""The messages of protocol 1, and their JSON Schemas.

On the wire each message also has an `id`, which `Session` adds and checks.
"""

import math
import re
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args

import msgspec
from msgspec import Meta

from paybid import spec

VERSION = 1

Whole = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
PositiveShare = Annotated[float, Meta(gt=0, le=1)]
Seed = Annotated[int, Meta(ge=0, lt=2**31)]
Values = tuple[Share, ...]
Ticks = tuple[Whole, ...]


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Market(Message, frozen=True):
    demand: Positive
    supply: Positive
    tick: PositiveShare
    alpha: Share
    ties: Literal["win", "lose"]

    def exact(self) -> spec.Market:
        return spec.Market(self.demand, self.supply, self.tick, self.alpha, self.ties)


class KnownContext(Message, frozen=True):
    values: Values
    probability: PositiveShare


class Budget(Message, frozen=True):
    rho: Annotated[float, Meta(ge=0)]
    horizon: Positive


class Tagged(Message, frozen=True, tag_field="op", tag=str.lower):
    op: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.op = cls.__name__.lower().removesuffix("bidder").removeprefix("ask")


class Hello(Tagged, frozen=True):
    """What do you offer? Always the first request."""


class Clear(Tagged, frozen=True):
    """Clear one auction. The bid may overbid."""

    market: Market
    values: Values
    bid: Ticks
    competing: Ticks


class Count(Tagged, frozen=True):
    """How many strategies do not overbid?"""

    market: Market
    values: Values


class Best(Tagged, frozen=True):
    """Which fixed strategy would have been best against these rounds' competing bids?"""

    market: Market
    values: Values
    history: tuple[Ticks, ...]


class Start(Tagged, frozen=True):
    """Replace the learner with a new one."""

    market: Market
    algorithm: str
    eta: Annotated[float, Meta(gt=0)]
    decay: Literal["none", "sqrt"]
    seed: Seed
    delta: PositiveShare | None = None
    contexts: tuple[KnownContext, ...] | None = None
    budget: Budget | None = None

    @property
    def is_bandit(self) -> bool:
        return spec.ALGORITHMS[self.algorithm].feedback == "allocation"


class Probabilities(Tagged, frozen=True):
    """What is the chance of each of these bids in the coming round?"""

    values: Values
    bids: tuple[Ticks, ...]


class Sample(Tagged, frozen=True):
    """Draw the coming round's bid `count` times, independently. The round does not advance."""

    values: Values
    count: Whole


class Observe(Tagged, frozen=True):
    """Record one round: with `competing` under full information, else with `allocation`."""

    values: Values
    bid: Ticks
    competing: Ticks | None = None
    allocation: Whole | None = None


class StartBidder(Tagged, frozen=True, tag="start"):
    """Replace the bidder with a new one, which will play at most `horizon` rounds."""

    market: Market
    horizon: Positive
    seed: Seed
    budget: Budget | None = None
    contexts: tuple[KnownContext, ...] | None = None


class AskBid(Tagged, frozen=True, tag="bid"):
    """What do you bid in the coming round? `observe` will bring that bid back."""

    values: Values


BidderRequest = Hello | StartBidder | AskBid | Observe
"""What a program that picks its own bids is sent."""
Request = Hello | Clear | Count | Best | Start | Probabilities | Sample | Observe
Conversation = tuple[Request, ...]
"""One test case: requests that stand alone, without their `hello`."""


class Offer(Message, frozen=True):
    """The reply to `hello`. `max_ticks` limits the top bid, floor(1 / tick)."""

    protocol: int
    name: str
    ops: tuple[str, ...]
    algorithms: tuple[str, ...] = ()
    budget: bool = False
    max_demand: Positive | None = None
    max_ticks: Positive | None = None
    cover: str | None = None
    feedback: Literal["competing", "allocation"] | None = None
    contexts: bool = False


class Cleared(Message, frozen=True):
    """`payment` is in ticks, and `utility` in the unit of the values."""

    allocation: int
    payment: int
    utility: float


class Counted(Message, frozen=True):
    """A string of digits, because many JSON readers round numbers above 2^53."""

    count: Annotated[str, Meta(pattern="^[0-9]+$", max_length=4000)]


class BestFound(Message, frozen=True):
    """Any optimal bid, and its total utility."""

    bid: tuple[int, ...]
    utility: float


class Chances(Message, frozen=True):
    """In the order of the bids; 0 for one that overbids."""

    probabilities: tuple[float, ...]


class Draws(Message, frozen=True):
    """As many bids as `count` asked for."""

    bids: tuple[tuple[int, ...], ...]


class OwnBid(Message, frozen=True):
    """In ticks: on the grid, non-increasing, and not overbidding."""

    bid: tuple[int, ...]


class Done(Message, frozen=True):
    """Nothing but the id."""


class Refusal(Message, frozen=True):
    """Any request may get this in place of its reply."""

    error: str


Reply = Offer | Cleared | Counted | BestFound | Chances | Draws | OwnBid | Done
REPLY_TYPES: dict[str, type[Reply]] = {
    "hello": Offer,
    "clear": Cleared,
    "count": Counted,
    "best": BestFound,
    "start": Done,
    "probabilities": Chances,
    "sample": Draws,
    "observe": Done,
    "bid": OwnBid,
}


class Limits(NamedTuple):
    """The largest demand and top bid that cases may have."""

    demand: int
    ticks: int

    def cut(self, shape: tuple[int, int]) -> tuple[int, int]:
        return min(shape[0], self.demand), min(shape[1], self.ticks)


def line(request: Request | BidderRequest, request_id: int) -> bytes:
    """The request as it is sent. Small numbers come in two spellings: 1e-6, and 2.5e-05."""
    fields = msgspec.json.encode(request)[1:]
    if b"0.0000" in fields:
        fields = re.sub(rb"\b0\.0000\d+", lambda small: b"%r" % float(small[0]), fields)
    return b'{"id":%d,%b\n' % (request_id, fields)


def number(text: str) -> float:
    """JSON has one type of number, so 3.0 serves where a whole number is expected."""
    value = float(text)
    if not math.isfinite(value):
        raise FloatingPointError(text[:30])
    return int(value) if value.is_integer() else value


def to_json(message: object) -> Any:
    """Dicts, lists and plain numbers, as a JSON reader would give them."""
    return msgspec.json.decode(msgspec.json.encode(message))


DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schema() -> dict[str, Any]:
    """A request. The reply to each op is at `#/$defs/<op>-reply`."""
    asked = get_args(Request | BidderRequest)
    kinds = [*asked, *dict.fromkeys(REPLY_TYPES.values()), Refusal]
    references, definitions = msgspec.json.schema_components(kinds)
    named = dict(zip(kinds, references, strict=True))
    numbered = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
    for op, kind in REPLY_TYPES.items():
        definitions[f"{op}-reply"] = numbered | {"anyOf": [named[kind], named[Refusal]]}
    requests = {"anyOf": [named[kind] for kind in asked]}
    title = {"title": f"A request of paybid's protocol {VERSION}"}
    return DIALECT | title | numbered | requests | {"$defs": definitions}
