"""Whether a bidder has learned, and its regret beside that of our learners."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from paybid import optimized, reference, spec
from paybid.experiments import playing
from paybid.harness.judge.bidders.runs import Round, Run
from paybid.harness.judge.wire.failures import Failure, Mismatch
from paybid.harness.judge.wire.protocol import Ticks, Values

YARDSTICKS = {
    "competing": ("full", "adaptive-full"),
    "allocation": ("bandit-unknown", "adaptive-bandit"),
}
"""By feedback: the paper's learner, repaired where it needs that, and ours."""
SHARE_OF_LEAD, SHARE_OF_BEST, SHARE_OF_PROMISE = 2 / 5, 1 / 8, 1 / 4
SAME_UTILITY = 1e-9


def utilities(market: spec.Market, values: Values, books: Sequence[Ticks]) -> dict[Ticks, float]:
    """Eq. (3): what each strategy earns in a round, on average over the books."""
    chances = (optimized.win_counts(market, books) / len(books)).tolist()
    cost = float(market.alpha * market.tick)
    return {
        bid: sum(
            chances[unit][ticks] * (values[unit] - cost * ticks) for unit, ticks in enumerate(bid)
        )
        for bid in reference.strategies(market, values)
    }


def margins(earned: Mapping[Ticks, float]) -> tuple[float, float]:
    """The best utility, and its lead over the next."""
    best = max(earned.values())
    worse = (utility for utility in earned.values() if utility < best - SAME_UTILITY)
    return best, best - max(worse, default=best)


def allowed_loss(earned: Mapping[Ticks, float]) -> float:
    """Under this, a bidder mostly makes a best bid, or else loses little of what that earns."""
    best, lead = margins(earned)
    return max(SHARE_OF_LEAD * lead, SHARE_OF_BEST * best, SAME_UTILITY)


def regret(run: Run, bids: Sequence[Ticks]) -> float:
    """Against the best fixed bid for each context; under a budget, against ρ times that.

    Each bid is settled against its own round's rivals, and so is the best one.
    """
    market, rounds = run.market.exact(), [each[:2] for each in run.draws()]
    wins = optimized.win_counts(market, [book for _, book in rounds])
    best = {
        values: optimized.best_response(market, values, wins, float(market.alpha)).bid
        for values in {values for values, _ in rounds}
    }
    share, total = min(1 if run.rho is None else run.rho, 1), 0.0
    for ((values, book), bid), count in Counter(zip(rounds, bids, strict=True)).items():
        most, own = (
            optimized.clear(market, values, each, book).utility for each in (best[values], bid)
        )
        total += count * (share * most - own)
    return total


@lru_cache(maxsize=256)
def regret_of_ours(run: Run, algorithm: str) -> float:
    market, (values, books, _) = run.market.exact(), zip(*run.draws(), strict=True)
    learner = optimized.make_learner(
        market, algorithm, horizon=run.horizon, budget=run.budget, seed=run.seed
    )
    return regret(run, list(playing.play(learner, market, values, books)))


def shortfall(run: Run, rounds: Sequence[Round]) -> tuple[float, Failure]:
    """The bidder's loss as a share of what is allowed, and the failure that it is if above 1."""
    if run.rho is not None:
        return _under_a_budget(run, rounds)
    late = rounds[len(rounds) * 2 // 3 :]
    bids: dict[Values, list[Ticks]] = defaultdict(list)
    for each in late:
        bids[each.values].append(each.bid)
    market, books = run.market.exact(), [each.competing for each in late]
    found = (
        _in_context(values, own, utilities(market, values, books)) for values, own in bids.items()
    )
    return max(found, key=lambda each: each[0])


def _in_context(
    values: Values, bids: Sequence[Ticks], earned: Mapping[Ticks, float]
) -> tuple[float, Failure]:
    best = max(earned, key=earned.__getitem__)
    own, allowed = fmean(earned[bid] for bid in bids), allowed_loss(earned)
    (usual, count), *_ = Counter(bids).most_common(1)
    message = (
        f"in the last third of the run, with values {list(values)}, "
        f"it loses {earned[best] - own:.3g} a round, where {allowed:.3g} is allowed"
    )
    rows = [
        Mismatch(
            "bid, in ticks", f"{list(usual)} in {count / len(bids):.0%} of rounds", str(list(best))
        ),
        Mismatch("utility a round", f"{own:.3g}", f"{earned[best]:.3g}"),
    ]
    return (earned[best] - own) / allowed, Failure("regret", message, rows)


def _under_a_budget(run: Run, rounds: Sequence[Round]) -> tuple[float, Failure]:
    """Theorem 4.1 promises ρ times the best utility without a budget, less a vanishing part."""
    market = run.market.exact()
    settled = Counter(each[:3] for each in rounds).items()
    own = sum(count * float(optimized.clear(market, *each).utility) for each, count in settled)
    missing = regret(run, [each.bid for each in rounds])
    promised = own + missing
    message = f"it earns under {1 - SHARE_OF_PROMISE:.0%} of what Theorem 4.1 promises"
    rows = [Mismatch("utility", f"{own:,.0f}", f"{promised:,.0f}")]
    return missing / max(SHARE_OF_PROMISE * promised, SAME_UTILITY), Failure(
        "regret", message, rows
    )
