"""Lessons on one auction: clearing it, not overbidding, and utility unit by unit."""

from dataclasses import replace
from itertools import accumulate

from paybid import optimized, reference
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, show
from paybid.harness.lessons.instance import Instance, example
from paybid.proofs_checks.exhibits.model import units_won
from paybid.reference.auction import all_bids, allocate, prices, thresholds
from paybid.spec import Bid, formulas
from paybid.spec.display import counted


def one_auction(case: Instance) -> Blocks:
    market, [book] = case.market, case.books
    yield (
        f"An auction sells K = {counted(market.supply, 'identical unit')}. You bid a price for "
        "each unit that you want, highest first, in multiples of the tick ε. The K highest bids "
        "win, and each winner pays what they bid. Sort all bids into one book; ties go to you:"
    )
    bids = [(ticks, "you") for ticks in case.bid] + [(ticks, "rival") for ticks in book]
    yield Table(
        {"price": ticks * market.tick, "bidder": bidder, "wins": place < market.supply}
        for place, (ticks, bidder) in enumerate(sorted(bids, reverse=True))
    )
    yield (
        "If you win x units you get your first x values and pay your first x bids. Your utility "
        "is that value less α times that payment: α = 1 counts profit, and α = 0 value alone."
    )
    outcomes = {
        "by sorting": reference.clear(market, case.values, case.bid, book),
        "fast, with no sorted book": optimized.clear(market, case.values, case.bid, book),
    }
    yield Table(
        {
            "": name,
            "units won": outcome.allocation,
            "value": outcome.value,
            "payment": outcome.payment * market.tick,
            "utility": outcome.utility,
        }
        for name, outcome in outcomes.items()
    )
    yield Finding.equal("Both ways give the same outcome.", *outcomes.values())


def without_winning_ties(case: Instance) -> Blocks:
    yield Heading("Without winning ties")
    [book] = case.books
    tied = (*book[:2], case.bid[2], *book[3:])
    won, lost = (
        allocate(replace(case.market, ties=ties), case.bid, tied) for ties in ("win", "lose")
    )
    yield Finding(
        f"Against rivals at {case.priced(tied)} the same bid wins {won} units if ties go to you, "
        f"and {lost} if not. On a grid ties are common, so the rule is part of the model.",
        won > lost,
    )


def _worst_utility(case: Instance, bid: Bid) -> float:
    """Rivals can hand the bidder any number of units, by outbidding it on the rest."""
    market = case.market
    books = ([market.top_bid + 1] * lost for lost in range(market.demand + 1))
    return float(min(reference.clear(market, case.values, bid, book).utility for book in books))


def no_overbidding(case: Instance) -> Blocks:
    market, strategies = case.market, case.strategies
    yield (
        "Whatever you win, you win your first few units. So a bid is safe if each of its running "
        "totals B is within the running total W of the values, which here is "
        f"{show(list(accumulate(case.values)))}. A safe bid is called a strategy. A later unit may "
        "bid above its own value, if the earlier ones leave room."
    )
    refused = [bid for bid in all_bids(market) if bid not in strategies][:3]
    yield Table(
        {
            "bid": case.priced(bid),
            "running totals B": case.priced(list(accumulate(bid))),
            "B ≤ W": bid in strategies,
            "worst utility": _worst_utility(case, bid),
        }
        for bid in sorted([*strategies, *refused])
    )
    yield Finding(
        "No strategy has negative utility, whatever the rivals bid.",
        all(_worst_utility(case, bid) >= 0 for bid in strategies),
    )
    fast = optimized.count_strategies(market, case.values)
    yield Finding(
        f"Trying all {len(all_bids(market))} bids on the grid leaves {len(strategies)}. The fast "
        f"count, which lists none, gives {fast}.",
        fast == len(strategies),
    )


def without_the_running_totals(_: Instance) -> Blocks:
    yield Heading("Without α = 1, an overbid may be harmless")
    profit, cheap = (example(values="0.5", tick="0.5", alpha=alpha) for alpha in ("1", "0.5"))
    worst = [_worst_utility(case, (2,)) for case in (profit, cheap)]
    yield Finding(
        f"Bid 1 for a unit worth 0.5. At α = 1 the worst utility is {show(worst[0])}, but at "
        f"α = 0.5 it is {show(worst[1])}: not every overbid is risky, though the paper says so.",
        worst[0] < 0 <= worst[1],
    )
    yield Heading("Without running totals: cap each bid by its own value")
    case = example(values="1,0.9", tick="0.025", alpha="0", rivals="0.925,0.925")
    best = reference.best_bid(case.market, case.values, case.books)
    capped = max(
        case.total_utility(bid)
        for bid in case.strategies
        if prices(case.market, bid)[1] <= case.values[1]
    )
    yield Finding(
        f"Take values {show(case.values)}, α = 0 and rivals at {case.priced(case.books[0])}. The "
        f"strategy {case.priced(best.bid)} earns {show(best.utility)}. A bidder who never bids "
        f"above a unit's own value earns at most {show(capped)}.",
        capped < best.utility,
    )


def _by_unit(case: Instance, bid: Bid) -> list[int]:
    """Whether each unit's bid reaches its threshold, as 1 or 0."""
    to_win = thresholds(case.market, case.books[0])
    return [int(formulas.wins(*pair)) for pair in zip(bid, to_win, strict=True)]


def unit_by_unit(case: Instance) -> Blocks:
    market, [book] = case.market, case.books
    yield (
        "To win a first unit you must push the lowest of the K best rivals out of the top K. To "
        "win a second you must push out the next one too. So unit j has a threshold of its own, "
        "the j-th lowest of those rivals, and no other bid of yours matters to it."
    )
    yield Table(
        {"unit": unit + 1, "value": case.values[unit], "threshold": ticks * market.tick}
        for unit, ticks in enumerate(thresholds(market, book))
    )
    yield "Each unit that reaches its threshold adds its value less α times its bid:"
    rows, by_sorting, by_sum = [], [], []
    for bid in case.strategies:
        won, paid = _by_unit(case, bid), prices(market, bid)
        terms = [
            show(formulas.utility(value, price, market.alpha) * got)
            for value, price, got in zip(case.values, paid, won, strict=True)
        ]
        by_sorting.append(case.total_utility(bid))
        by_sum.append(formulas.utility_by_unit(case.values, paid, won, market.alpha))
        rows.append(
            {
                "bid": case.priced(bid),
                "utility by sorting the book": by_sorting[-1],
                "a term for each unit": " + ".join(terms).replace("+ -", "- "),
                "their sum": by_sum[-1],
            }
        )
    yield Table(rows)
    yield Finding.equal(
        "The sum over units is the utility, for every strategy.", by_sorting, by_sum
    )


def without_order_or_tie_rule(_: Instance) -> Blocks:
    yield Heading("Without a bid that is highest first")
    case, rising = example(values="1,1", tick="0.2", alpha="1", rivals="0.6,0.4"), (1, 2)
    [book] = case.books
    summed, won = sum(_by_unit(case, rising)), allocate(case.market, rising, book)
    yield Finding(
        f"Against rivals at {case.priced(book)}, the thresholds give the rising bid "
        f"{case.priced(rising)} {summed} units. The sorted book gives it {won}.",
        summed != won,
    )
    yield Heading("Without the tie rule in the thresholds")
    losing, tied = replace(case.market, ties="lose"), (2, 0)
    printed, won = units_won(losing, tied, book), allocate(losing, tied, book)
    yield Finding(
        f"If those rivals win ties, the formula as printed gives {case.priced(tied)} {printed} "
        f"unit, and the book {won}. The mend is to add a tick to each such rival.",
        printed != won,
    )
