"""A learner's regret bound at its own rates, after each of some numbers of rounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paybid.optimized.compiling import Floats, Ints
from paybid.optimized.cover import union_edge_count
from paybid.spec import ALGORITHMS, Settings, exact, rates
from paybid.spec.bounds import HedgeBounds, pacing_bound
from paybid.spec.sizes import Sizes


class Bound(NamedTuple):
    """`regret` is at the checkpoints. Under a budget it bounds ρ·OPT_nb − utility at the horizon
    alone, and is NaN before. `holds` is false where the paper claims it without good cause."""

    source: str
    regret: Floats
    holds: bool = True


def learning_rates(settings: Settings, rounds: int) -> Floats:
    """η_1 to η_T."""
    decay = np.sqrt(np.arange(1, rounds + 1)) if settings.decay == "sqrt" else np.ones(rounds)
    return float(settings.eta) / decay


def hedge_bounds(settings: Settings, rounds: Ints | int) -> HedgeBounds:
    market, budget = settings.market, settings.budget
    etas = learning_rates(settings, int(np.max(rounds)))
    return HedgeBounds(
        rates.log_bid_vectors(market),
        market.demand,
        float(market.alpha),
        rounds,
        last_rate=etas[rounds - 1],
        rate_sum=etas.cumsum()[rounds - 1],
        delta=float(settings.delta),
        dual_cap=float(1 / budget.rho) if budget and 0 < budget.rho < 1 else 0,
    )


def upper_bound(
    settings: Settings, contexts: Sequence[Sequence[float]] | None, checkpoints: Ints
) -> Bound | None:
    """`None` if the algorithm has no bound. `contexts` is `None` for a continuum."""
    market, budget = settings.market, settings.budget
    guarantee = ALGORITHMS[settings.algorithm].guarantee
    if guarantee is None or (budget and budget.rho == 0):
        return None
    sizes = Sizes(market, list(settings.contexts), None, union_edge_count)
    regret = guarantee.bound(hedge_bounds(settings, checkpoints), sizes)
    holds = not guarantee.needs_shared_edges or _shares_edges_slowly(settings, sizes, contexts)
    if budget is None or budget.rho >= 1:
        return Bound(guarantee.source, regret, holds)
    regret += pacing_bound(float(budget.rho), market.demand, budget.horizon)
    at_horizon = np.where(checkpoints == budget.horizon, regret, np.nan)
    return Bound(f"Theorem 4.1 with {guarantee.source}", at_horizon, holds)


def _shares_edges_slowly(
    settings: Settings, sizes: Sizes, contexts: Sequence[Sequence[float]] | None
) -> bool:
    """The hypotheses under which the proof of Theorem 3.4 works."""
    # At δ = 1 the default rate is on the boundary, to rounding.
    fastest = settings.delta / (sizes.demand * sizes.super_edges) * (1 + 1e-12)
    if contexts is None or settings.eta > fastest:
        return False
    market, exacts = settings.market, [tuple(map(exact, values)) for values in contexts]
    union = union_edge_count(market, exacts)
    return all(union_edge_count(market, [values]) == union for values in exacts)
