"""Whether a sampler draws from a given distribution."""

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
    distribution: Mapping[Bid, Number], samples: Mapping[str, Sequence[Bid]], false_alarm: float
) -> None:
    """The false-alarm chance is split over samplers and strategies."""
    share = false_alarm / (len(samples) * len(distribution))
    for name, sample in samples.items():
        counts = Counter(sample)
        assert set(counts) <= set(distribution), (
            f"{name} drew {set(counts) - set(distribution)}, which it never may"
        )
        for bid, chance in distribution.items():
            assert_count(f"{bid} from {name}", counts[bid], len(sample), float(chance), share)


def assert_count(event: str, seen: int, draws: int, chance: float, false_alarm: float) -> None:
    """Exact binomial tails."""
    from scipy.special import bdtr, bdtrc

    tail = min(bdtr(seen, draws, chance), bdtrc(seen - 1, draws, chance))
    assert tail >= false_alarm / 2, f"{event} came {seen} times, not about {draws * chance:.0f}"
