"""Known mistakes, as variants of the reference. They explain a failure and never decide one."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from paybid.harness.judge import mistaken_learners as wrong
from paybid.harness.judge.mistaken import Mistake, no_overbidding
from paybid.reference.auction import prices
from paybid.spec import Bid, Context, Market


def _with(**fields: Any) -> Callable[[Market], Market]:
    def changed(market: Market) -> Market:
        kept = {name: getattr(market, name) for name in Market.__dataclass_fields__}
        return Market(**kept | {name: new(market) for name, new in fields.items()})

    return changed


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


AUCTIONS = ("clear-small", "best-small", "full-law")
STRATEGIES = ("count-small", "best-small", "full-first-round")
LAWS = ("full-law", "bandit-known-law", "bandit-unknown-law", "bandit-unknown-printed-law")
DUALS = tuple(check.replace("law", "budget-dual") for check in LAWS)
STOPS = tuple(check.replace("law", "budget-stop") for check in LAWS)

MISTAKES = (
    Mistake(
        "ties-always-won",
        "ties are won even where the market says that they are lost",
        AUCTIONS,
        market=_with(ties=lambda _: "win"),
    ),
    Mistake(
        "ties-always-lost",
        "ties are lost even where the market says that they are won",
        AUCTIONS,
        market=_with(ties=lambda _: "lose"),
    ),
    Mistake(
        "alpha-ignored",
        "payments count in full, as if alpha were 1",
        AUCTIONS,
        market=_with(alpha=lambda _: 1),
    ),
    Mistake(
        "supply-is-demand",
        "the demand is used where the supply belongs",
        AUCTIONS,
        market=_with(supply=lambda market: market.demand),
    ),
    Mistake(
        "rivals-cut-unsorted",
        "the first K competing bids are kept, rather than the highest K",
        AUCTIONS,
        rivals=lambda market, rivals: rivals[: market.supply],
    ),
    Mistake(
        "absent-rivals-bid-zero",
        "a unit that nobody else bids for is contested at zero, and lost on a tie",
        AUCTIONS,
        rivals=lambda market, rivals: (*rivals, *[0] * market.supply),
    ),
    Mistake(
        "rivals-capped",
        "competing bids above the grid are lowered to the top bid",
        AUCTIONS,
        rivals=lambda market, rivals: [min(ticks, market.top_bid) for ticks in rivals],
    ),
    Mistake(
        "uniform-price",
        "every unit won is paid at the lowest winning bid, not at its own",
        ("clear-small",),
        pays=lambda bid, won: bid[won - 1] * won,
    ),
    Mistake(
        "losing-bids-paid",
        "losing bids are paid too",
        ("clear-small",),
        pays=lambda bid, won: sum(bid),
    ),
    Mistake(
        "per-unit-overbidding",
        "each bid is held to its own unit's value, where Definition 1 compares running totals",
        STRATEGIES,
        allows=_per_unit,
    ),
    Mistake(
        "strict-overbidding",
        "a bid that costs exactly what it is worth counts as overbidding",
        STRATEGIES,
        allows=_strict,
    ),
    Mistake(
        "overbidding-in-floats",
        "costs and values are compared in floats, where 3 * 0.1 > 0.3",
        STRATEGIES,
        allows=_in_floats,
    ),
    Mistake(
        "ticks-floored-in-floats",
        "values become ticks by a float division, where 0.3 / 0.1 < 3",
        STRATEGIES,
        allows=_floored_in_floats,
    ),
    Mistake(
        "only-the-total-checked",
        "only the sum over all units is held to its value, not each running total",
        ("count-small", "best-small"),
        allows=lambda market, values, bid: sum(bid) * market.tick <= sum(values),
    ),
    Mistake(
        "top-bid-missing",
        "the grid stops one tick below floor(1 / tick)",
        STRATEGIES,
        allows=lambda market, values, bid: (
            bid[0] < market.top_bid and no_overbidding(market, values, bid)
        ),
    ),
    Mistake(
        "count-in-a-float",
        "the count passes through a float, which rounds above 2^53",
        ("count-large",),
        counted=lambda count: int(float(count)),
    ),
    Mistake(
        "count-in-64-bits",
        "the count wraps around at 2^64",
        ("count-large",),
        counted=lambda count: count % 2**64,
    ),
    Mistake(
        "decay-ignored",
        "the rate stays at eta although decay is sqrt",
        LAWS,
        learner=wrong.rate_of_round(lambda coming: 1),
    ),
    Mistake(
        "rate-a-round-behind",
        "round t uses the rate of round t - 1",
        LAWS,
        learner=wrong.rate_of_round(lambda coming: max(coming - 1, 1)),
    ),
    Mistake(
        "rate-a-round-ahead",
        "round t uses the rate of round t + 1",
        LAWS,
        learner=wrong.rate_of_round(lambda coming: coming + 1),
    ),
    Mistake(
        "losses-keep-their-rate",
        "each loss keeps the rate of its own round, where Eq. (22) puts the latest rate on all",
        LAWS,
        learner=wrong.scaled_losses(wrong.own_rate, rate_applied=True),
    ),
    Mistake(
        "losses-keep-the-next-rate",
        "the power gamma_t of Eqs. (8) and (9) is missing, so old losses keep old rates",
        LAWS,
        learner=wrong.scaled_losses(wrong.next_rate, rate_applied=True),
    ),
    Mistake(
        "weights-not-divided",
        "the weights are not divided by 1 + alpha",
        LAWS,
        learner=wrong.scaled_losses(lambda learner: 1 + learner.market.alpha),
    ),
    Mistake(
        "wrong-sign",
        "the exponent has the wrong sign, as it has in Algorithm 6 as printed (erratum 2)",
        LAWS,
        learner=wrong.scaled_losses(lambda _: -1),
    ),
    Mistake(
        "no-cross-learning",
        "a round teaches only the context that it had",
        LAWS,
        learner=wrong.own_context_only,
    ),
    Mistake(
        "exp-underflows",
        "exp is taken in floats before the least loss is subtracted, and underflows",
        ("full-extreme",),
        learner=wrong.plain_exp,
    ),
    Mistake(
        "chance-in-one-context",
        "the estimator divides by the edge's chance in this context, not by the mean of Eq. (12)",
        LAWS[1:2],
        learner=wrong.chance_in_one_context,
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
        LAWS[2:3],
        learner=wrong.always_playable,
    ),
    Mistake(
        "chance-without-exploration",
        "the estimator divides by the chance under Hedge, not under the mixture",
        LAWS[2:],
        learner=wrong.chance_without_exploration,
    ),
    Mistake(
        "dual-never-moves",
        "the dual variable stays at 0",
        DUALS,
        learner=wrong.dual_rule(cap=False, floor=False, step=lambda t: 0),
    ),
    Mistake(
        "dual-not-capped",
        "the dual variable is not held below 1 / rho",
        DUALS,
        learner=wrong.dual_rule(cap=False),
    ),
    Mistake(
        "dual-goes-negative",
        "the dual variable is not held above 0",
        DUALS,
        learner=wrong.dual_rule(floor=False),
    ),
    Mistake(
        "dual-step-constant",
        "the dual step lacks its 1 / sqrt(t)",
        DUALS,
        learner=wrong.dual_rule(step=lambda t: 1),
    ),
    Mistake(
        "dual-step-a-round-ahead",
        "the dual step of round t uses sqrt(t + 1)",
        DUALS,
        learner=wrong.dual_rule(step=lambda t: (t + 1) ** -0.5),
    ),
    Mistake(
        "dual-step-wrong-sign",
        "the dual variable falls when spending is high",
        DUALS,
        learner=wrong.dual_rule(step=lambda t: -(t**-0.5)),
    ),
    Mistake(
        "dual-updated-first",
        "a round's weights use the dual variable after that round's update",
        DUALS,
        learner=wrong.dual_updated_first,
    ),
    Mistake(
        "divisor-lacks-rho",
        "the weights are divided by 1 + alpha, where Eq. (16) has 1 + alpha + 1 / rho",
        DUALS,
        learner=wrong.scaled_losses(
            lambda learner: 1 + learner.pacer.dual_cap / (1 + learner.market.alpha)
        ),
    ),
    Mistake(
        "stops-at-exactly-m",
        "bidding stops when exactly M is left, where Algorithm 2 goes on",
        STOPS,
        learner=wrong.stops_when(lambda left, demand: left <= demand),
    ),
    Mistake(
        "stops-only-when-empty",
        "bidding goes on while anything is left, where Algorithm 2 stops below M",
        STOPS,
        learner=wrong.stops_when(lambda left, demand: left <= 0),
    ),
)
