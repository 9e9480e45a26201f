"""How far the requests that were really sent went in each dimension."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from paybid import optimized
from paybid.harness.judge.oracle.draws import batch_sizes
from paybid.harness.judge.oracle.expected import Expected, expect, parts, vector_count
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.protocol import Conversation, Market, Values

DIMENSIONS = (
    "demand",
    "top bid",
    "running total",
    "supply",
    "rivals",
    "rounds",
    "paced rounds",
    "contexts",
    "contexts in a round",
    "rounds between visits",
    "draws",
    "bits in a count",
    "1 in 2^k bids allowed",
)
VISIBLE = 100
"""A chance counts only if it is this many times the tolerance."""


class Reach(msgspec.Struct):
    subject: str
    """An algorithm, or `clear`, `count` or `best`."""
    op: str
    sizes: dict[str, int]


def furthest(reaches: Iterable[Reach]) -> list[Reach]:
    """For each subject and op, the largest size in each dimension."""
    most: dict[tuple[str, str], dict[str, int]] = {}
    for reach in reaches:
        sizes = most.setdefault((reach.subject, reach.op), {})
        for name, size in reach.sizes.items():
            sizes[name] = max(size, sizes.get(name, 0))
    return [Reach(*key, sizes) for key, sizes in most.items()]


def measure(case: Conversation) -> Iterator[Reach]:
    """The sizes behind each answer that could show an error."""
    for part in parts(case):
        learner = _Learner(part[0]) if isinstance(part[0], protocol.Start) else None
        for request, expected in zip(part, expect(part), strict=True):
            match request:
                case protocol.Observe() if learner:
                    learner.observe(request)
                case protocol.Probabilities() | protocol.Sample() if learner:
                    yield from learner.ask(request, expected)
                case protocol.Clear(market, competing=rivals):
                    sizes = {"running total": expected.reply.payment, "rivals": len(rivals)}
                    yield Reach("clear", "clear", _of_market(market) | sizes)
                case protocol.Count(market, values):
                    yield Reach("count", "count", _of_market(market) | _of_dag(market, values))
                case protocol.Best(market, _, history):
                    sizes = {"running total": sum(expected.reply.bid), "rounds": len(history)}
                    sizes["rivals"] = max(map(len, history), default=0)
                    yield Reach("best", "best", _of_market(market) | sizes)


def _of_market(market: Market) -> dict[str, int]:
    return {"demand": market.demand, "top bid": market.exact().top_bid, "supply": market.supply}


@lru_cache(maxsize=4096)
def _of_dag(market: Market, values: Values) -> dict[str, int]:
    count = optimized.count_strategies(market.exact(), values)
    odds = (vector_count(market) // count).bit_length() - 1
    return {"bits in a count": count.bit_length(), "1 in 2^k bids allowed": odds}


class _Learner:
    def __init__(self, start: protocol.Start) -> None:
        self.start, self.market = start, _of_market(start.market)
        self.rounds = self.rivals = self.draws = 0
        self.visited = {each.values: 0 for each in start.contexts or ()}
        """The round of each context's last visit."""
        self.asked: set[Values] = set()
        self.gaps: dict[Values, int] = {}

    def observe(self, played: protocol.Observe) -> None:
        self.visited[played.values] = self.rounds
        self.rivals = max(self.rivals, len(played.competing or ()))
        self.rounds += 1
        self.asked.clear()

    def ask(
        self, request: protocol.Probabilities | protocol.Sample, expected: Expected
    ) -> Iterator[Reach]:
        values, budget = request.values, self.start.budget
        if values not in self.asked:
            self.gaps[values] = self.rounds - self.visited.get(values, self.rounds)
        self.visited[values] = self.rounds
        self.asked.add(values)
        sizes = self.market | {
            "rivals": self.rivals,
            "rounds": self.rounds,
            "paced rounds": self.rounds if budget and 0 < budget.rho < 1 else 0,
            "contexts": len(self.visited),
            "contexts in a round": len(self.asked),
            "rounds between visits": self.gaps[values],
        }
        if isinstance(request, protocol.Sample):
            replies = next(batch_sizes(request.count)) if expected.tested else 1
            self.draws += request.count * replies
            sizes |= {"draws": self.draws, "running total": expected.likely_total}
        else:
            chances = zip(request.bids, expected.reply.probabilities, strict=True)
            totals = [sum(bid) for bid, chance in chances if chance > VISIBLE * expected.tolerance]
            if not totals:
                return
            sizes["running total"] = max(totals)
        if len(self.asked) <= 2:  # Counting for a crowd of contexts would take too long.
            sizes |= _of_dag(self.start.market, values)
        if not expected.stopped:
            yield Reach(self.start.algorithm, request.op, sizes)
