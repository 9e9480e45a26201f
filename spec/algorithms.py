"""The table of algorithms. All that the rest of paybid knows about one stands in its record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from paybid.spec import rates
from paybid.spec.bounds import HedgeBounds
from paybid.spec.numbers import Number
from paybid.spec.sizes import Sizes


@dataclass(frozen=True)
class Guarantee:
    """A regret bound, and the result that claims it."""

    source: str
    bound: Callable[[HedgeBounds, Sizes], Number]
    needs_shared_edges: bool = False
    """Whether its proof works only if all contexts have one DAG, and η is small enough."""


@dataclass(frozen=True)
class Algorithm:
    name: str
    feedback: Literal["competing", "allocation"]
    reference: str
    """Its naive class, as `module:name`."""
    optimized: str
    """Its fast class."""
    eta: Callable[[Sizes, Number], Number] | None = None
    """Its default learning rate, given δ; `None` if it takes no rate."""
    decay: Literal["none", "sqrt"] = "none"
    delta: Callable[[Sizes], Number] | None = None
    """Its default chance of exploring, before the cap at 1; `None` if it takes none."""
    knows_contexts: bool = False
    guarantee: Guarantee | None = None
    paces_by_algorithm_2: bool = False
    in_protocol: bool = False
    """Whether docs/protocol.md defines it, so that `paybid check` judges it."""

    @property
    def options(self) -> tuple[str, ...]:
        """What `make_learner` takes beside `horizon`, `budget` and `seed`."""
        takes = {
            "eta": self.eta,
            "decay": self.eta,
            "delta": self.delta,
            "contexts": self.knows_contexts,
        }
        return tuple(name for name, taken in takes.items() if taken)


_TABLE = [
    Algorithm(
        "full",
        "competing",
        "paybid.reference.learners:Full",
        "paybid.optimized.pair_learners:Full",
        eta=lambda n, _: rates.full_eta(n.log_bids, n.demand),
        decay="sqrt",
        guarantee=Guarantee("Theorem 3.2", lambda bounds, n: bounds.full()),
        paces_by_algorithm_2=True,
        in_protocol=True,
    ),
    Algorithm(
        "bandit-known",
        "allocation",
        "paybid.reference.learners:BanditKnown",
        "paybid.optimized.edge_learners:BanditKnown",
        eta=lambda n, _: rates.known_eta(n.log_bids, n.demand, n.edges),
        decay="sqrt",
        knows_contexts=True,
        guarantee=Guarantee("Theorem 3.3", lambda bounds, n: bounds.known(n.edges)),
        paces_by_algorithm_2=True,
        in_protocol=True,
    ),
    Algorithm(
        "bandit-unknown",
        "allocation",
        "paybid.reference.learners:BanditUnknown",
        "paybid.optimized.pair_learners:BanditUnknown",
        eta=lambda n, delta: rates.repaired_eta(n.log_bids, n.demand, n.pairs, delta, n.horizon),
        delta=lambda n: rates.repaired_delta(n.log_bids, n.demand, n.pairs, n.alpha, n.horizon),
        guarantee=Guarantee("the repair", lambda bounds, n: bounds.repaired(n.pairs)),
        paces_by_algorithm_2=True,
        in_protocol=True,
    ),
    Algorithm(
        "bandit-unknown-printed",
        "allocation",
        "paybid.reference.learners:BanditUnknownPrinted",
        "paybid.optimized.edge_learners:BanditUnknownPrinted",
        eta=lambda n, delta: rates.printed_eta(n.demand, n.super_edges, delta),
        delta=lambda n: rates.printed_delta(n.log_bids, n.super_edges, n.horizon),
        guarantee=Guarantee(
            "Theorem 3.4", lambda bounds, n: bounds.printed(n.super_edges), needs_shared_edges=True
        ),
        paces_by_algorithm_2=True,
        in_protocol=True,
    ),
    Algorithm(
        "adaptive-full",
        "competing",
        "paybid.reference.adaptive_full:AdaptiveFull",
        "paybid.optimized.adaptive_full:AdaptiveFull",
    ),
    Algorithm(
        "adaptive-bandit",
        "allocation",
        "paybid.reference.adaptive_bandit:AdaptiveBandit",
        "paybid.optimized.adaptive_bandit:AdaptiveBandit",
    ),
]
ALGORITHMS = {algorithm.name: algorithm for algorithm in _TABLE}
PROTOCOL_ALGORITHMS = tuple(algorithm.name for algorithm in _TABLE if algorithm.in_protocol)
