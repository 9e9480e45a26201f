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
from paybid.spec import Bid

LEVEL = 1e-11
MAX_TESTS = 100_000
"""More than any run can make, which a test asserts. With `LEVEL` that gives 10⁻⁶ a run."""
SUSPICIOUS = 1e-3
UNLIKELY = 1e-9
MAX_BATCH = 40_000
GROWTH = 3
# A first batch is two replies. Replies below this size are single draws in all but name, and
# are collected until there are `SMALL_BATCH` draws.
SMALL_REPLY, SMALL_BATCH = 50, 400

Bids = NDArray[np.int64]
"""One bid a row."""


class Event(NamedTuple):
    p_value: float
    """Approximate, and of the draws that suggested the event: it decides nothing."""
    label: str
    trials: Callable[[Bids], NDArray[np.bool_]]
    chance: float
    """Exact where the distribution is listed."""


class Weighted(NamedTuple):
    """Bids with their shares: `size` draws, or an exact distribution if `size` is 0."""

    bids: Bids
    shares: NDArray[np.float64]
    size: int


def batch_sizes(count: int) -> Iterator[int]:
    """In replies: two at least, so that replies can be compared."""
    replies = 2 if count >= SMALL_REPLY else 2 * (SMALL_BATCH // (2 * count))
    yield replies
    yield (replies := replies * GROWTH)
    while (replies := replies * GROWTH) * count <= MAX_BATCH:
        yield replies


def judge_draws(draw: Callable[[], Sequence[Bid]], request: Sample, expected: Expected) -> None:
    """`draw` repeats the request. Raises `Failed` if the draws do not follow the distribution."""
    learner = expected.learner() if expected.learner else None
    yours: list[Bids] = []
    ours: list[Bids] = []
    suspect = None
    for replies in batch_sizes(request.count):
        yours.append(np.array([bid for _ in range(replies) for bid in draw()]))
        if learner:
            ours.append(np.array(learner.sample(request.values, len(yours[-1]))))
        if suspect:
            _test(suspect, yours[-1], ours[-1] if ours else None, expected.tolerance)
        elif expected.distribution:
            _test_unlikely(yours[-1], expected.distribution, expected.tolerance)
        if expected.distribution is None:
            right = _weighted(ours)
        else:
            right = Weighted(
                np.array(list(expected.distribution)),
                np.array(list(expected.distribution.values())),
                0,
            )
        events = [
            *_thresholds(_weighted(yours), right),
            *_repeats(yours, ours, right, request.count),
        ]
        if expected.distribution is not None:
            events += _surplus(np.concatenate(yours), right)
        suspect = min(events, key=lambda event: event.p_value)
        if suspect.p_value > SUSPICIOUS:
            return


def _test(event: Event, yours: Bids, ours: Bids | None, tolerance: float) -> None:
    from scipy import stats  # Slow to import, and most samplers never come here.

    outcomes = event.trials(yours)
    hits, trials, expected = int(outcomes.sum()), len(outcomes), event.chance
    if ours is None:
        # A right program's distribution may be off by the tolerance on each of many bids.
        slack = 1000 * tolerance
        low, high = (
            stats.binom(trials, max(expected - slack, 0)),
            stats.binom(trials, min(expected + slack, 1)),
        )
    else:
        our_hits = int(event.trials(ours).sum())
        expected = our_hits / trials
        low = high = stats.hypergeom(2 * trials, hits + our_hits, trials)
    if 2 * min(low.cdf(hits), high.sf(hits - 1)) <= LEVEL:
        raise Failed(
            "wrong-answer",
            f"the draws are not independent draws from the distribution ({trials} fresh trials; "
            f"a right sampler fails this test with chance at most {LEVEL:g})",
            [Mismatch(event.label, f"{hits / trials:.4f}", f"{expected:.4f}")],
        )


def _test_unlikely(yours: Bids, exact: dict[Bid, float], tolerance: float) -> None:
    """This event owes nothing to the draws, so the first can decide it. Stale ones show there."""
    unlikely = {bid for bid, chance in exact.items() if chance < UNLIKELY}
    hits = np.array([tuple(bid) in unlikely for bid in yours.tolist()])
    if hits.any():
        label = f"the bid is all but impossible, as {yours[hits.argmax()].tolist()} is"
        _test(
            Event(0, label, lambda _: hits, sum(map(exact.__getitem__, unlikely))),
            yours,
            None,
            tolerance,
        )


def _weighted(batches: list[Bids]) -> Weighted:
    bids = np.concatenate(batches)
    return Weighted(bids, np.full(len(bids), 1 / len(bids)), len(bids))


def _p_values(yours: Any, expected: Any, trials: int, drawn: bool) -> Any:
    """The G-test of a frequency, against an exact chance or against as many draws of ours."""
    centre = np.clip((yours + expected) / 2 if drawn else expected, 1e-12, 1 - 1e-12)
    shares = np.clip([yours, expected] if drawn else [yours], 0, 1)
    divergence = special.rel_entr(shares, centre) + special.rel_entr(1 - shares, 1 - centre)
    return special.chdtrc(1, np.maximum(2 * trials * divergence.sum(axis=0), 0))


def _thresholds(yours: Weighted, expected: Weighted) -> Iterator[Event]:
    """One unit's bid, or the sum of the bids, is at least so much."""
    demand = yours.bids.shape[1]
    for unit in range(demand + 1):
        units = slice(unit, unit + 1) if unit < demand else slice(demand)
        totals = [each.bids[:, units].sum(axis=1) for each in (yours, expected)]
        length = int(max(map(np.max, totals))) + 1
        seen, right = (
            np.bincount(total, each.shares, length)[::-1].cumsum()[::-1]
            for total, each in zip(totals, (yours, expected), strict=True)
        )
        p_values = _p_values(seen, right, yours.size, expected.size > 0)
        least = int(p_values.argmin())

        def trials(bids: Bids, units: slice = units, least: int = least) -> Any:
            return bids[:, units].sum(axis=1) >= least

        name = f"the bid on unit {unit + 1}" if unit < demand else "the sum of the bids"
        yield Event(p_values[least], f"{name} is {least} or more", trials, right[least])


def _repeats(
    yours: list[Bids], ours: list[Bids], expected: Weighted, count: int
) -> Iterator[Event]:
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
        yield Event(p_value * chosen_from, f"draws {lag} apart are equal", trials, float(chance))


def _equal_at(lag: int, bids: Bids) -> Any:
    """No draw is in two pairs, so the pairs are independent trials."""
    first = np.flatnonzero(np.arange(len(bids) - lag) // lag % 2 == 0)
    return (bids[first] == bids[first + lag]).all(axis=1)


def _likeliest_period(bids: Bids) -> int:
    signal = bids.sum(axis=1) - bids.sum(axis=1).mean()
    autocorrelation = np.fft.irfft(abs(np.fft.rfft(signal, 2 * len(signal))) ** 2)
    return 1 + int(autocorrelation[1 : len(signal) // 2 + 1].argmax())


def _surplus(draws: Bids, exact: Weighted) -> Iterator[Event]:
    """The one bid that is furthest off, and the set of all that came too often."""
    listed = list(map(tuple, exact.bids.tolist()))
    place_of = {bid: place for place, bid in enumerate(listed)}

    def places(bids: Bids) -> Any:
        return np.array([place_of[tuple(bid)] for bid in bids.tolist()])

    size, chances = len(draws), np.maximum(exact.shares, 1e-12)
    seen = np.bincount(places(draws), minlength=len(listed)) / size
    p_values = _p_values(seen, chances, size, False)
    worst, likely = int(p_values.argmin()), chances * size >= 1
    # Among many bids, one is always far off.
    p_value = p_values[worst] * max(1, likely.sum() / 10)
    label = f"the bid is {list(listed[worst])}"
    yield Event(p_value, label, lambda bids: places(bids) == worst, exact.shares[worst])

    over = seen > chances
    names = [str(list(bid)) for bid, too_often in zip(listed, over, strict=True) if too_often]
    label = f"the bid is one of {', '.join(names[:4])}" + f" and {len(names) - 4} more" * (
        len(names) > 4
    )
    pearson = size * ((seen - chances)[likely] ** 2 / chances[likely]).sum()
    p_value = special.chdtrc(max(likely.sum() - 1, 1), pearson)
    yield Event(p_value, label, lambda bids: over[places(bids)], exact.shares[over].sum())
