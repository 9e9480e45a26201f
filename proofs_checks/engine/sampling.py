"""Whether a sampler draws from a given law."""

from collections import Counter
from collections.abc import Mapping, Sequence

from paybid.spec import Bid, Context, Learner
from paybid.spec.numbers import Number


def opened_bids(learner: Learner, values: Context, count: int) -> list[Bid]:
    """Draws by `bid`, which need not take the same route as `sample`."""
    bids = []
    for _ in range(count):
        bids.append(learner.bid(values))
        learner.withdraw()
    return bids


def assert_drawn_from(
    law: Mapping[Bid, Number], samples: Mapping[str, Sequence[Bid]], false_alarm: float
) -> None:
    """Exact binomial tails. The false-alarm chance is split over samplers and strategies."""
    from scipy.stats import binom

    confidence = 1 - false_alarm / (len(samples) * len(law))
    for name, sample in samples.items():
        counts = Counter(sample)
        assert set(counts) <= set(law), f"{name} drew {set(counts) - set(law)}, which it never may"
        for bid, chance in law.items():
            low, high = binom.interval(confidence, len(sample), float(chance))
            assert low <= counts[bid] <= high, (
                f"{name} drew {bid} {counts[bid]} times, not {low} to {high}"
            )
