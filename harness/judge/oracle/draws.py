"""Judging draws, with a bounded chance of a false alarm.

The draws so far only nominate an event, the one whose frequency looks most wrong. The verdict is
an exact test of that one event on fresh draws. So each test errs with chance at most `LEVEL`,
however the event was found, and a right sampler is rarely asked for more than the first batch.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from paybid.harness.judge.oracle.expected import Expected
from paybid.harness.judge.wire.failures import Failed, Mismatch
from paybid.harness.judge.wire.protocol import Sample
from paybid.spec import Bid, Learner

LEVEL = 1e-12
MAX_TESTS = 1_000_000
"""More than any run can make, which a test asserts. With `LEVEL` that gives 10⁻⁶ a run."""
SUSPICIOUS = 1e-3
UNLIKELY = 1e-9
MAX_BATCH = 40_000
GROWTH = 3
# A first batch is two replies. Replies below this size are single draws in all but name, and
# are collected until there are `SMALL_BATCH` draws.
SMALL_REPLY, SMALL_BATCH = 50, 400
TRICKLE, TRICKLED = 127, 20_000
"""Replies of this size are collected until there are that many draws."""

Bids = NDArray[np.int64]
"""One bid a row."""


Chances = Callable[[Bids], NDArray[np.float64]]
"""The exact chance of each."""


class Event(NamedTuple):
    p_value: float
    """Approximate, and of the draws that suggested the event: it decides nothing."""
    label: str
    trials: Callable[[Bids], NDArray[np.bool_]]
    chance: float | None
    """`None` if it is known only from our own draws."""


class Shares(NamedTuple):
    """Bids with their shares: `size` draws, or the listed distribution if `size` is 0."""

    bids: Bids
    shares: NDArray[np.float64]
    size: int

    def exactly(self, chance: Any) -> float | None:
        return None if self.size else float(chance)


def batch_sizes(count: int) -> Iterator[int]:
    """In replies: two at least, so that replies can be compared."""
    least = TRICKLED if count == TRICKLE else SMALL_BATCH if count < SMALL_REPLY else 0
    replies = max(2, 2 * (least // (2 * count)))
    yield replies
    yield (replies := replies * GROWTH)
    while (replies := replies * GROWTH) * count <= MAX_BATCH:
        yield replies


def judge_draws(
    draw: Callable[[int], Bids], request: Sample, expected: Expected, learner: Callable[[], Learner]
) -> None:
    """`draw` repeats the request so many times. Raises `Failed` if the draws are wrong."""
    listed = expected.distribution

    def exact(bids: list[Bid]) -> list[float]:
        return (
            [listed[bid] for bid in bids]
            if listed
            else learner().probabilities(request.values, bids)
        )

    chances = _remembering(exact)
    yours: list[Bids] = []
    ours: list[Bids] = []
    suspect = None
    for replies in batch_sizes(request.count):
        yours.append(draw(replies))
        if listed:
            right = Shares(np.array(list(listed)), np.array(list(listed.values())), 0)
        else:
            ours.append(np.array(learner().sample(request.values, len(yours[-1]))))
            right = _drawn(ours)
        if suspect:
            _test(suspect, yours[-1], ours[-1] if ours else None, expected.tolerance)
        elif listed:
            _test_unlikely(yours[-1], right, chances, expected.tolerance)
        seen = _drawn(yours)
        events = [
            _threshold(seen, right),
            _rarity(seen, right, chances),
            *_single_bids(seen, right, chances),
            *_repeats(yours, ours, right, request.count),
            *_dependence(seen, right),
        ]
        suspect = min(events, key=lambda event: event.p_value)
        if suspect.p_value > SUSPICIOUS:
            return


def judge_single_draws(drawn: Sequence[tuple[Bid, Expected]], seed: int) -> None:
    """One draw from each of many listed distributions, as in real use.

    A draw's rank is the chance of the bids before it, plus a random part of its own. So right ranks
    are independent and uniform, in any order of the bids that owes nothing to the draws.
    """
    # Not the learner's own stream, which a program that uses numpy would share.
    random, ranks, last = np.random.default_rng(seed).spawn(9)[-1], [], dict[Bid, float]()
    for bid, expected in drawn:
        chances = expected.distribution or {}
        falling = sorted(chances, key=lambda each: last.get(each, 0) / (chances[each] + 1e-300))
        own, last = random.random() * chances[bid], chances
        before = (order[: order.index(bid)] for order in (list(chances), falling))
        ranks.append([own + sum(map(chances.__getitem__, bids)) for bids in before])
    (by_bid, by_fall), tolerance = np.transpose(ranks), max(each.tolerance for _, each in drawn)
    steps = (by_bid[1:] - by_bid[:-1]) % 1  # These are independent and uniform too.
    for share in (1 / 8, 1 / 4, 1 / 2, 3 / 4, 7 / 8):
        for label, hits in (
            (f"a round's draw is in the first {share:.1%} of its distribution", by_bid < share),
            ("a round's draw is a bid that was likelier a round before", by_fall > 1 - share),
            ("a round's draw lies close to the last round's", (steps + share / 2) % 1 < share),
        ):
            _test_if_suspicious(label, hits, share, tolerance)


def _distinct(bids: Bids) -> tuple[Bids, Any, Any]:
    """The different bids, each row's place among them, and how often each comes."""
    rows = np.ascontiguousarray(bids).view(f"V{8 * bids.shape[1]}").ravel()
    keys = bids[:, 0] if bids.shape[1] == 1 else rows
    _, first, places, counts = np.unique(keys, True, True, True)
    return bids[first], places, counts


def _remembering(exact: Callable[[list[Bid]], list[float]]) -> Chances:
    known: dict[Bid, float] = {}

    def chances(bids: Bids) -> Any:
        different, places, _ = _distinct(bids)
        asked = list(map(tuple, different.tolist()))
        new = [bid for bid in asked if bid not in known]
        known.update(zip(new, exact(new), strict=True))
        return np.array([known[bid] for bid in asked])[places]

    return chances


def _test(event: Event, yours: Bids, ours: Bids | None, tolerance: float) -> None:
    from scipy import stats  # Slow to import, and most samplers never come here.

    outcomes = event.trials(yours)
    hits, trials, chance = int(outcomes.sum()), len(outcomes), event.chance
    if chance is None:
        assert ours is not None
        our_hits = int(event.trials(ours).sum())
        chance = our_hits / trials
        low = high = stats.hypergeom(2 * trials, hits + our_hits, trials)
    else:
        # A right program's distribution may be off by the tolerance on each of many bids.
        slack = 1000 * tolerance
        low, high = (stats.binom(trials, np.clip(chance + off, 0, 1)) for off in (-slack, slack))
    if 2 * min(low.cdf(hits), high.sf(hits - 1)) <= LEVEL:
        raise Failed(
            "wrong-answer",
            f"the draws are not independent draws from the distribution ({trials} fresh trials; "
            f"a right sampler fails this test with chance at most {LEVEL:g})",
            [Mismatch(f"how often {event.label}", f"{hits / trials:.4g}", f"{chance:.4g}")],
            abs(hits / trials - chance),
        )


def _test_unlikely(yours: Bids, listed: Shares, chances: Chances, tolerance: float) -> None:
    """This event owes nothing to the draws, so the first can decide it. Stale ones show there."""
    hits = chances(yours) < UNLIKELY
    if hits.any():
        label = f"the bid is all but impossible, as {yours[hits.argmax()].tolist()} is"
        chance = listed.shares[listed.shares < UNLIKELY].sum()
        _test_if_suspicious(label, hits, chance, tolerance)


def _test_if_suspicious(label: str, hits: Any, chance: float, tolerance: float) -> None:
    if _p_values(hits.mean(), chance, len(hits), False) <= SUSPICIOUS:
        _test(Event(0, label, lambda _: hits, chance), hits, None, tolerance)


def _drawn(batches: list[Bids]) -> Shares:
    bids = np.concatenate(batches)
    return Shares(bids, np.full(len(bids), 1 / len(bids)), len(bids))


def _p_values(yours: Any, expected: Any, trials: int, drawn: bool) -> Any:
    """The G-test of a frequency, against an exact chance or against as many draws of ours."""
    centre = np.clip((yours + expected) / 2 if drawn else expected, 1e-12, 1 - 1e-12)
    shares = np.clip([yours, expected] if drawn else [yours], 0, 1)
    divergence = special.rel_entr(shares, centre) + special.rel_entr(1 - shares, 1 - centre)
    return special.chdtrc(1, np.maximum(2 * trials * divergence.sum(axis=0), 0))


def _with_total(bids: Bids) -> Bids:
    return np.column_stack([bids, bids.sum(axis=1)])


def _tails(columns: Bids, shares: Any, length: int) -> Any:
    """For each column and each number below `length`, the share of rows with that or more."""
    width = columns.shape[1]
    places = (columns + length * np.arange(width)).ravel()
    counts = np.bincount(places, shares.repeat(width), length * width).reshape(width, length)
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1]


def _threshold(yours: Shares, right: Shares) -> Event:
    """One unit's bid, or the sum of the bids, is at least so much."""
    demand, columns = yours.bids.shape[1], [_with_total(each.bids) for each in (yours, right)]
    length = int(max(map(np.max, columns))) + 1
    seen, expected = (
        _tails(columns[0], yours.shares, length),
        _tails(columns[1], right.shares, length),
    )
    differs = np.flatnonzero((seen > 0) | (expected > 0))
    p_values = _p_values(seen.flat[differs], expected.flat[differs], yours.size, right.size > 0)
    unit, least = divmod(int(differs[p_values.argmin()]), length)
    name = f"the bid on unit {unit + 1}" if unit < demand else "the sum of the bids"
    return Event(
        p_values.min() * max(1, len(differs) / 50),
        f"{name} is {least} ticks or more",
        lambda bids: _with_total(bids)[:, unit] >= least,
        right.exactly(expected[unit, least]),
    )


def _rarity(yours: Shares, right: Shares, chances: Chances) -> Event:
    """The bid is a rare one: a cut-off tail, or a walk that leans the wrong way."""

    def bits(bids: Bids) -> Any:
        return -np.log2(np.maximum(chances(bids), 1e-300)).astype(np.int64)

    columns = [bits(each.bids)[:, None] for each in (yours, right)]
    length = int(max(map(np.max, columns))) + 1
    [seen], [expected] = (
        _tails(columns[0], yours.shares, length),
        _tails(columns[1], right.shares, length),
    )
    p_values = _p_values(seen, expected, yours.size, right.size > 0)
    least = int(p_values.argmin())
    label = f"the bid has a chance of 2^-{least} or less"
    return Event(
        p_values[least], label, lambda bids: bits(bids) >= least, right.exactly(expected[least])
    )


def _single_bids(yours: Shares, right: Shares, chances: Chances) -> Iterator[Event]:
    """The one bid that is furthest off, and the set of all that came too often."""
    bids, places, _ = _distinct(np.concatenate([yours.bids, right.bids]))
    seen = np.bincount(places[: yours.size], minlength=len(bids)) / yours.size
    exact = chances(bids)
    floored = np.maximum(exact, 1e-12)
    likely = floored * yours.size >= 1
    # Among many bids, one is always far off, and any rare one may come once or twice.
    p_values = _p_values(seen, floored, yours.size, False) * max(1, likely.sum() / 10)
    if right.size:
        times = np.maximum(np.rint(seen * yours.size), 1)
        repeated = special.pdtrc(times - 2, floored * yours.size) * yours.size
        p_values = np.where(likely, p_values, np.where(times > 2, repeated, 1))
    worst = int(p_values.argmin())
    label = f"the bid is {bids[worst].tolist()}"
    yield Event(p_values[worst], label, lambda new: (new == bids[worst]).all(axis=1), exact[worst])

    # A sampler with few random bits has few outcomes, so even rare ones come again.
    rare = (seen > 0) & (exact * yours.size < 1e-3)
    again = round(seen[rare].sum() * yours.size) - rare.sum()
    p_value = special.pdtrc(again - 1, exact[rare].sum() * yours.size) if again else 1.0
    yield _among(p_value, bids[rare], exact[rare].sum(), "rare ones that came before")

    over = (seen > floored) & (likely | (right.size == 0))
    pearson = yours.size * ((seen - floored)[likely] ** 2 / floored[likely]).sum()
    p_value = special.chdtrc(max(likely.sum(), 1), pearson)
    yield _among(p_value, bids[over], exact[over].sum(), "that came too often")


def _among(p_value: float, bids: Bids, chance: float, which: str) -> Event:
    def trials(new: Bids) -> Any:
        chosen = set(map(tuple, bids.tolist()))
        return np.array([tuple(bid) in chosen for bid in new.tolist()])

    examples = ", ".join(map(str, bids[:2].tolist()))
    return Event(
        p_value, f"the bid is one of {len(bids)} {which}, such as {examples}", trials, chance
    )


def _dependence(yours: Shares, right: Shares) -> Iterator[Event]:
    """Two units are both above their means, or both not: they may share a random number."""
    demand = yours.bids.shape[1]
    if demand < 3:
        return
    means = np.einsum("k,ki", right.shares, right.bids)
    if yours.size * demand**2 > 10**7:
        return
    signs = [np.where(each.bids > means, 1.0, -1.0) for each in (yours, right)]
    seen, expected = (
        (1 + np.einsum("ki,kj->ij", sign * each.shares[:, None], sign)) / 2
        for sign, each in zip(signs, (yours, right), strict=True)
    )
    gaps = abs(seen - expected) / np.sqrt(expected * (1 - expected) + 10 / yours.size)
    one, other = pair = divmod(int(gaps.argmax()), demand)
    yield Event(
        _p_values(seen[pair], expected[pair], yours.size, right.size > 0) * demand**2 / 4,
        f"the bids on units {one + 1} and {other + 1} lie on the same side of their means",
        lambda bids: (bids[:, one] > means[one]) == (bids[:, other] > means[other]),
        right.exactly(expected[pair]),
    )


def _repeats(yours: list[Bids], ours: list[Bids], expected: Shares, count: int) -> Iterator[Event]:
    """Two draws a fixed distance apart are equal: sorted, sticky, reseeded or cycling draws."""
    for lag in {1, count, _likeliest_period(yours[-1])}:
        trials = partial(_equal_at, lag)
        seen = np.concatenate(list(map(trials, yours)))
        chance = (
            np.concatenate(list(map(trials, ours))).mean()
            if ours
            else expected.shares @ expected.shares
        )
        p_value = _p_values(seen.mean(), chance, len(seen), bool(ours))
        chosen_from = 1 if lag in (1, count) else len(yours[-1])
        yield Event(
            p_value * chosen_from, f"draws {lag} apart are equal", trials, expected.exactly(chance)
        )


def _equal_at(lag: int, bids: Bids) -> Any:
    """No draw is in two pairs, so the pairs are independent trials."""
    first = np.flatnonzero(np.arange(len(bids) - lag) // lag % 2 == 0)
    return (bids[first] == bids[first + lag]).all(axis=1)


def _likeliest_period(bids: Bids) -> int:
    signal = bids.sum(axis=1) - bids.sum(axis=1).mean()
    autocorrelation = np.fft.irfft(abs(np.fft.rfft(signal, 2 * len(signal))) ** 2)
    return 1 + int(autocorrelation[1 : len(signal) // 2 + 1].argmax())
