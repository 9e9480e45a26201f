"""Known mistakes, as variants of the reference. They explain a failure and never decide one."""

import math
from dataclasses import replace
from functools import partial
from itertools import accumulate

from paybid.harness.judge.diagnosis import mistaken
from paybid.harness.judge.diagnosis.mistaken import Mistake, no_overbidding
from paybid.reference.auction import prices
from paybid.spec import PROTOCOL_ALGORITHMS, Bid, Context, Market


def _per_unit(market: Market, values: Context, bid: Bid) -> bool:
    return all(price <= value for price, value in zip(prices(market, bid), values, strict=True))


def _strict(market: Market, values: Context, bid: Bid) -> bool:
    totals = zip(accumulate(prices(market, bid)), accumulate(values), strict=True)
    return all(cost < worth for cost, worth in totals)


def _in_floats(market: Market, values: Context, bid: Bid) -> bool:
    totals = zip(accumulate(bid), accumulate(map(float, values)), strict=True)
    return all(ticks * float(market.tick) <= worth for ticks, worth in totals)


def _floored_in_floats(market: Market, values: Context, bid: Bid) -> bool:
    totals = zip(accumulate(bid), accumulate(map(float, values)), strict=True)
    return all(ticks <= math.floor(worth / float(market.tick)) for ticks, worth in totals)


def _shown_by(*checks: str) -> partial[Mistake]:
    return partial(Mistake, shown_by=checks)


in_clearing = _shown_by("clear-small", "best-small", "full-law")
in_paying = _shown_by("clear-small")
in_strategies = _shown_by("count-small", "best-small", "full-first-round")
in_counting = _shown_by("count-large")
in_learning = _shown_by(*(f"{name}-law" for name in PROTOCOL_ALGORITHMS))
in_pacing = _shown_by(*(f"{name}-budget-dual" for name in PROTOCOL_ALGORITHMS))
in_stopping = _shown_by(*(f"{name}-budget-stop" for name in PROTOCOL_ALGORITHMS))

MISTAKES = (
    in_clearing(
        "ties-always-won",
        "ties are won even where the market says that they are lost",
        market=lambda market: replace(market, ties="win"),
    ),
    in_clearing(
        "ties-always-lost",
        "ties are lost even where the market says that they are won",
        market=lambda market: replace(market, ties="lose"),
    ),
    in_clearing(
        "alpha-ignored",
        "payments count in full, as if alpha were 1",
        market=lambda market: replace(market, alpha=1),
    ),
    in_clearing(
        "supply-is-demand",
        "the demand is used where the supply belongs",
        market=lambda market: replace(market, supply=market.demand),
    ),
    in_clearing(
        "rivals-cut-unsorted",
        "the first K competing bids are kept, rather than the highest K",
        rivals=lambda market, rivals: rivals[: market.supply],
    ),
    in_clearing(
        "absent-rivals-bid-zero",
        "a unit that nobody else bids for is contested at zero, and lost on a tie",
        rivals=lambda market, rivals: (*rivals, *[0] * market.supply),
    ),
    in_clearing(
        "rivals-capped",
        "competing bids above the grid are lowered to the top bid",
        rivals=lambda market, rivals: [min(ticks, market.top_bid) for ticks in rivals],
    ),
    in_paying(
        "uniform-price",
        "every unit won is paid at the lowest winning bid, not at its own",
        pays=lambda bid, won: bid[won - 1] * won,
    ),
    in_paying("losing-bids-paid", "losing bids are paid too", pays=lambda bid, won: sum(bid)),
    in_strategies(
        "per-unit-overbidding",
        "each bid is held to its own unit's value, where Definition 1 compares running totals",
        allows=_per_unit,
    ),
    in_strategies(
        "strict-overbidding",
        "a bid that costs exactly what it is worth counts as overbidding",
        allows=_strict,
    ),
    in_strategies(
        "overbidding-in-floats",
        "costs and values are compared in floats, where 3 * 0.1 > 0.3",
        allows=_in_floats,
    ),
    in_strategies(
        "ticks-floored-in-floats",
        "values become ticks by a float division, where 0.3 / 0.1 < 3",
        allows=_floored_in_floats,
    ),
    Mistake(
        "only-the-total-checked",
        "only the sum over all units is held to its value, not each running total",
        ("count-small", "best-small"),
        allows=lambda market, values, bid: sum(bid) * market.tick <= sum(values),
    ),
    in_strategies(
        "top-bid-missing",
        "the grid stops one tick below floor(1 / tick)",
        allows=lambda market, values, bid: (
            bid[0] < market.top_bid and no_overbidding(market, values, bid)
        ),
    ),
    in_counting(
        "count-in-a-float",
        "the count passes through a float, which rounds above 2^53",
        counted=lambda count: int(float(count)),
    ),
    in_counting(
        "count-in-64-bits", "the count wraps around at 2^64", counted=lambda count: count % 2**64
    ),
    in_learning(
        "decay-ignored",
        "the rate stays at eta although decay is sqrt",
        rate=lambda learner, t: learner.rate_in(1),
    ),
    in_learning(
        "rate-a-round-behind",
        "round t uses the rate of round t - 1",
        rate=lambda learner, t: learner.rate_in(max(t - 1, 1)),
    ),
    in_learning(
        "rate-a-round-ahead",
        "round t uses the rate of round t + 1",
        rate=lambda learner, t: learner.rate_in(t + 1),
    ),
    in_learning(
        "losses-keep-their-rate",
        "each loss keeps the rate of its own round, where Eq. (22) puts the latest rate on all",
        rate=lambda learner, t: 1,
        scale=mistaken.Bent.rate_in,
    ),
    in_learning(
        "losses-keep-the-next-rate",
        "the power gamma_t of Eqs. (8) and (9) is missing, so old losses keep old rates",
        rate=lambda learner, t: 1,
        scale=lambda learner, t: learner.rate_in(t + 1),
    ),
    in_learning(
        "weights-not-divided",
        "the weights are not divided by 1 + alpha",
        scale=lambda learner, t: 1 + learner.market.alpha,
    ),
    in_learning(
        "wrong-sign",
        "the exponent has the wrong sign, as it has in Algorithm 6 as printed (erratum 2)",
        scale=lambda learner, t: -1,
    ),
    in_learning(
        "no-cross-learning",
        "a round teaches only the context that it had",
        teaches=lambda seen, other: seen == other,
    ),
    Mistake(
        "exp-underflows",
        "exp is taken in floats before the least loss is subtracted, and underflows",
        ("full-extreme",),
        learner=mistaken.PlainExp,
    ),
    Mistake(
        "chance-in-one-context",
        "the estimator divides by the edge's chance in this context, not by the mean of Eq. (12)",
        ("bandit-known-law",),
        learner=mistaken.ChanceInOneContext,
    ),
    Mistake(
        "printed-for-the-repair",
        "bandit-unknown is the algorithm as printed, whose estimator is biased (erratum 1)",
        ("bandit-unknown-first-round", "bandit-unknown-law"),
        algorithm=lambda name: name.replace("-printed", "").replace("unknown", "unknown-printed"),
    ),
    Mistake(
        "playable-rounds-ignored",
        "the estimate lacks the factor t / N_t, so it is biased as Eq. (14) is (erratum 1)",
        ("bandit-unknown-law",),
        learner=mistaken.AlwaysPlayable,
    ),
    Mistake(
        "chance-without-exploration",
        "the estimator divides by the chance under Hedge, not under the mixture",
        ("bandit-unknown-law", "bandit-unknown-printed-law"),
        learner=mistaken.ChanceWithoutExploration,
    ),
    in_pacing("dual-never-moves", "the dual variable stays at 0", step=lambda t: 0),
    in_pacing(
        "dual-not-capped",
        "the dual variable is not held below 1 / rho",
        project=lambda dual, cap: max(dual, 0),
    ),
    in_pacing("dual-goes-negative", "the dual variable is not held above 0", project=min),
    in_pacing("dual-step-constant", "the dual step lacks its 1 / sqrt(t)", step=lambda t: 1),
    in_pacing(
        "dual-step-a-round-ahead",
        "the dual step of round t uses sqrt(t + 1)",
        step=lambda t: (t + 1) ** -0.5,
    ),
    in_pacing(
        "dual-step-wrong-sign",
        "the dual variable falls when spending is high",
        step=lambda t: -(t**-0.5),
    ),
    in_pacing(
        "dual-updated-first",
        "a round's weights use the dual variable after that round's update",
        learner=mistaken.DualUpdatedFirst,
    ),
    in_pacing(
        "divisor-lacks-rho",
        "the weights are divided by 1 + alpha, where Eq. (16) has 1 + alpha + 1 / rho",
        scale=lambda learner, t: 1 + learner.pacer.dual_cap / (1 + learner.market.alpha),
    ),
    in_stopping(
        "stops-at-exactly-m",
        "bidding stops when exactly M is left, where Algorithm 2 goes on",
        stops=lambda left, demand: left <= demand,
    ),
    in_stopping(
        "stops-only-when-empty",
        "bidding goes on while anything is left, where Algorithm 2 stops below M",
        stops=lambda left, demand: left <= 0,
    ),
)
