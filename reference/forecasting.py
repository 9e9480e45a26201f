"""`adaptive-full`'s forecast from the recent rounds, in plain sums. See docs/algorithms.md."""

from collections.abc import Sequence
from itertools import pairwise

from paybid.reference.adaptive import Pair, Table
from paybid.reference.precision import mp, real
from paybid.spec.numbers import Number

WINDOW, WEEK, CYCLES = 40, 7, range(2, 13)
PRIOR_SLOPE, DOUBT, TINY = real("0.7"), real("0.25"), real("1e-9")

Series = Sequence[Number]


def forecast(thresholds: Sequence[Sequence[int]], top_bid: int) -> Table:
    """Each pair's chance to win the coming round, from every past round's thresholds."""
    recent, never = thresholds[-WINDOW:], top_bid + 1
    ages = range(len(recent) - 1, -1, -1)
    weights = normalised([real("0.97") ** age for age in ages])
    cycle = best_cycle([sum(each) for each in recent])
    in_phase = [3 if (age + 1) % cycle == 0 else 1 for age in ages]
    shares = normalised([weight * times for weight, times in zip(weights, in_phase, strict=True)])

    roots = [mp.sqrt(min(least, never - least)) for each in recent for least in each]
    padding = 1 + (mp.fsum(roots) / len(roots)) ** 2

    def to_price(ticks: int) -> Number:
        return mp.log((ticks + padding) / (never - ticks + padding))

    def to_ticks(price: Number) -> Number:
        return (never + 2 * padding) / (1 + mp.exp(-price)) - padding

    by_unit = [list(map(to_price, unit)) for unit in zip(*recent, strict=True)]
    means = [mp.fdot(weights, prices) for prices in by_unit]
    centred = [centre_and_cut(prices, weights) for prices in by_unit]
    slopes = regression(centred, weights, cycle)

    chances: dict[Pair, Number] = {}
    for unit, (prices, mean) in enumerate(zip(centred, means, strict=True)):
        *trends, now = (mp.fdot(slopes, each) for each in clues(prices, cycle))
        errors = [price - trend for price, trend in zip(prices, trends, strict=True)]
        spread = mp.fdot(shares, [abs(error - mp.fdot(shares, errors)) for error in errors])
        blur = real("0.9") * spread + real("0.2") / len(thresholds) ** 2
        centres = [mean + now + error for error in errors]
        stretches = [(to_ticks(centre - blur) - 1, to_ticks(centre + blur)) for centre in centres]
        smooth = [
            mp.fdot(shares, [min(max((b - low) / (high - low), 0), 1) for low, high in stretches])
            for b in range(never)
        ]
        doubted = [chance**2 * (1 + DOUBT) / (chance + DOUBT) for chance in smooth]
        for ticks, chance in enumerate(snapped(doubted, [each[unit] for each in recent])):
            chances[unit, ticks] = chance
    return chances


def best_cycle(totals: Sequence[int]) -> int:
    """The number of rounds after which the moves repeat best. A week has a head start."""
    moves = [after - before for before, after in pairwise(totals)]

    def score(lag: int) -> int:
        pairs = zip(moves, moves[lag:], strict=False)
        agreement = sum(abs(late + early) - abs(late - early) for early, late in pairs)
        return 3 * agreement + (sum(map(abs, moves)) if lag == WEEK else 0)

    return max(CYCLES, key=score)


def centre_and_cut(prices: Series, weights: Series) -> Series:
    """Each price less the mean. A bargain counts as at most three mean deviations."""
    centred = [price - mp.fdot(weights, prices) for price in prices]
    deviation = mp.fdot(weights, [abs(price) for price in centred])
    return [max(price, -3 * deviation) for price in centred]


def snapped(chances: Series, seen: Sequence[int]) -> Series:
    """If most prices repeat, move a share of the forecast to the nearest threshold in `seen`."""
    share = (real(sum(seen.count(least) > 1 for least in seen)) / len(seen)) ** 8

    def on_seen(ticks: int) -> Number:
        if not min(seen) <= ticks < max(seen):
            return int(ticks >= max(seen))
        below = max(least for least in seen if least <= ticks)
        above = min(least for least in seen if least > ticks)
        return chances[(below + above - 1) // 2]

    return [share * on_seen(ticks) + (1 - share) * each for ticks, each in enumerate(chances)]


def normalised(weights: Series) -> Series:
    total = mp.fsum(weights)
    return [weight / total for weight in weights]


def clues(prices: Series, cycle: int) -> list[Series]:
    """Before each round and the coming one: the last price, a smoothed one, the cycle's move."""
    smoothed = prices[0]
    known: list[Series] = [(prices[0], smoothed, 0)]
    for at, last in enumerate(prices, start=1):
        smoothed = (smoothed + last) / 2
        moves = [prices[then] - prices[then - 1] for then in range(at - cycle, 0, -cycle)]
        known.append((last, smoothed, mp.fsum(moves) / (len(moves) + 1)))
    return known


def regression(centred: Sequence[Series], weights: Series, cycle: int) -> Series:
    """Ridge regression of all units' prices on their clues, drawn towards (0.7, 0, 0)."""
    rows = [
        (weight, mp.matrix(known), price - PRIOR_SLOPE * known[0])
        for prices in centred
        for weight, known, price in zip(weights, clues(prices, cycle)[:-1], prices, strict=True)
    ]
    typical = TINY + mp.fsum(weight * abs(miss) for weight, _, miss in rows) / len(centred)
    rows = [(weight / (typical + abs(miss)), known, miss) for weight, known, miss in rows]
    ridge = TINY + 6 * mp.fsum(weight * miss**2 for weight, _, miss in rows) / len(weights)
    gram = ridge * mp.eye(3) + sum(weight * known * known.T for weight, known, _ in rows)
    change = mp.lu_solve(gram, sum(weight * miss * known for weight, known, miss in rows))
    return PRIOR_SLOPE + change[0], change[1], change[2]
