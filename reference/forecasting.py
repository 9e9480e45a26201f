"""`adaptive-full`'s forecast from the recent rounds, in plain sums. See docs/learners.md."""

from collections.abc import Sequence

from paybid.reference.adaptive import Pair, Table
from paybid.reference.precision import mp, real
from paybid.spec.numbers import Number

WINDOW, WEEK = 40, 7
PRIOR_SLOPE, TINY = real("0.7"), real("1e-9")

Series = Sequence[Number]


def forecast(thresholds: Sequence[Sequence[int]], top_bid: int) -> Table:
    """Each pair's chance to win the coming round, from every past round's thresholds."""
    recent, never = thresholds[-WINDOW:], top_bid + 1
    ages = range(len(recent) - 1, -1, -1)
    weights = normalised([real("0.97") ** age for age in ages])

    roots = [mp.sqrt(min(least, never - least)) for each in recent for least in each]
    padding = 1 + (mp.fsum(roots) / len(roots)) ** 2

    def to_price(ticks: int) -> Number:
        return mp.log((ticks + padding) / (never - ticks + padding))

    def to_ticks(price: Number) -> Number:
        return (never + 2 * padding) / (1 + mp.exp(-price)) - padding

    by_unit = [list(map(to_price, unit)) for unit in zip(*recent, strict=True)]
    means = [mp.fdot(weights, prices) for prices in by_unit]
    centred = [
        [each - mean for each in prices] for prices, mean in zip(by_unit, means, strict=True)
    ]
    slopes = regression(centred, weights)

    chances: dict[Pair, Number] = {}
    for unit, (prices, mean) in enumerate(zip(centred, means, strict=True)):
        *trends, now = (mp.fdot(slopes, each) for each in clues(prices))
        errors = [price - trend for price, trend in zip(prices, trends, strict=True)]
        likeness = [1 / (1 + (trend - now) ** 2) for trend in trends]
        shares = normalised([weight * like for weight, like in zip(weights, likeness, strict=True)])
        spread = mp.fdot(shares, [abs(error - mp.fdot(shares, errors)) for error in errors])
        blur = real("0.9") * spread + real("0.2") / len(thresholds) ** 2
        centres = [mean + now + error for error in errors]
        stretches = [(to_ticks(centre - blur) - 1, to_ticks(centre + blur)) for centre in centres]
        smooth = [
            mp.fdot(shares, [min(max((b - low) / (high - low), 0), 1) for low, high in stretches])
            for b in range(never)
        ]
        for ticks, chance in enumerate(snapped(smooth, [each[unit] for each in recent])):
            chances[unit, ticks] = chance
    return chances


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


def clues(prices: Series) -> list[Series]:
    """Before each round and the coming one: the last price, a smoothed one, last week's move."""
    smoothed = prices[0]
    known: list[Series] = [(prices[0], smoothed, 0)]
    for at, last in enumerate(prices, start=1):
        smoothed = (smoothed + last) / 2
        known.append(
            (last, smoothed, prices[at - WEEK] - prices[at - WEEK - 1] if at > WEEK else 0)
        )
    return known


def regression(centred: Sequence[Series], weights: Series) -> Series:
    """Ridge regression of all units' prices on their clues, drawn towards (0.7, 0, 0)."""
    rows = [
        (weight, mp.matrix(known), price - PRIOR_SLOPE * known[0])
        for prices in centred
        for weight, known, price in zip(weights, clues(prices)[:-1], prices, strict=True)
    ]
    typical = TINY + mp.fsum(weight * abs(miss) for weight, _, miss in rows) / len(centred)
    rows = [(weight / (typical + abs(miss)), known, miss) for weight, known, miss in rows]
    ridge = TINY + 6 * mp.fsum(weight * miss**2 for weight, _, miss in rows) / len(weights)
    gram = ridge * mp.eye(3) + sum(weight * known * known.T for weight, known, _ in rows)
    change = mp.lu_solve(gram, sum(weight * miss * known for weight, known, miss in rows))
    return PRIOR_SLOPE + change[0], change[1], change[2]
