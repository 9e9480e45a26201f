"""Reading a program's own path cover, which shows as its distribution at δ = 1 (Algorithm 4)."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from paybid import reference
from paybid.harness.judge.oracle.conditioning import tolerance
from paybid.harness.judge.wire.failures import Failed, Mismatch
from paybid.harness.judge.wire.protocol import Market, Probabilities, Start, Values
from paybid.reference.cover import path_cover
from paybid.reference.dag import Dag, path_of
from paybid.spec import Bid

PRINTED = "bandit-unknown-printed"
MAX_COVERED = 300
"""The most bid vectors of a market whose cover is read."""


@lru_cache(maxsize=4096)
def our_cover(market: Market, values: Values) -> list[Bid]:
    return sorted(path_cover(Dag(market.exact(), values)))


def reading(start: Start, values: Values) -> tuple[Start, Probabilities]:
    strategies = reference.strategies(start.market.exact(), values)
    return replace(start, delta=1.0, budget=None), Probabilities(values, strategies)


def read_cover(market: Market, asked: Probabilities, chances: Sequence[float]) -> list[Bid]:
    """The cover that these chances stand for, sorted. Raises `Failed` if there is none."""
    ours = our_cover(market, asked.values)
    size, answers = len(ours), list(zip(asked.bids, chances, strict=True))
    repeats = {bid: round(min(max(chance, 0), 1) * size) for bid, chance in answers}
    cover = sorted(Counter(repeats).elements())
    if len(cover) != size or any(
        abs(chance - repeats[bid] / size) > tolerance(0) for bid, chance in answers
    ):
        problem = f"the chances are not whole multiples of 1/{size} that sum to 1"
    elif cover != ours and not _one_path_per_edge(Dag(market.exact(), asked.values), cover):
        problem = "these paths cannot be shared out so that each edge has one that runs through it"
    else:
        return cover
    raise Failed(
        "wrong-answer",
        f"at delta 1 the distribution is no path cover of the DAG's {size} edges, "
        f"those into the sink included: {problem}",
        [
            Mismatch(str(list(bid)), f"{chance:.6g}", f"such as {ours.count(bid)}/{size}")
            for bid, chance in answers
        ],
    )


def _one_path_per_edge(dag: Dag, cover: list[Bid]) -> bool:
    paths = [set(path_of(bid)) for bid in cover]
    runs_through = csr_array([[edge in path for path in paths] for edge in dag.edges])
    return bool((maximum_bipartite_matching(runs_through) >= 0).all())
