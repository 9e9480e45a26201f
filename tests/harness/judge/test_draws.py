"""The statistical test: its power, and its chance of a false alarm."""

from contextlib import nullcontext
from functools import partial
from itertools import product, repeat

import numpy as np
import pytest

from paybid import optimized
from paybid.harness.judge.cases.samplers import DRAWS
from paybid.harness.judge.oracle import draws
from paybid.harness.judge.oracle.expected import Expected
from paybid.harness.judge.wire.failures import Failed
from paybid.harness.judge.wire.protocol import Sample
from paybid.spec import PROTOCOL_ALGORITHMS, Market
from tests.harness.judge.variants_of_ours import SAMPLES_ALONE, results, variant

BIDS = [bid for bid in product(range(4), repeat=2) if bid[0] >= bid[1]]
UNIFORM = np.full(len(BIDS), 1 / len(BIDS))


class Drawer:
    def __init__(self, chances, seed):
        self.chances, self.random = chances, np.random.default_rng(seed)

    def sample(self, values, count):
        return [BIDS[place] for place in self.random.choice(len(BIDS), count, p=self.chances)]

    def probabilities(self, values, bids):
        return [self.chances[BIDS.index(bid)] for bid in bids]


def judged(draw, count, wanted, learner=None):
    def replies(times):
        return np.array([bid for _ in range(times) for bid in draw()])

    draws.judge_draws(replies, Sample((), count), wanted, lambda: learner)


def alarms(chances, runs, *, listed=True, count=DRAWS, arrange=list):
    raised = 0
    for seed in range(runs):
        wanted = Expected()
        if listed:
            wanted = Expected(distribution=dict(zip(BIDS, UNIFORM, strict=True)))
        draw = partial(Drawer(chances, seed).sample, (), count)
        try:
            judged(lambda draw=draw: arrange(draw()), count, wanted, Drawer(UNIFORM, runs + seed))
        except Failed:
            raised += 1
    return raised


def test_five_percent_of_mass_is_caught_where_it_is_hardest_to_see():
    """Spread evenly, over bids that no threshold separates. A run has dozens of such cases."""
    assert alarms(UNIFORM + np.resize([0.01, -0.01], len(BIDS)), 20) >= 16


@pytest.mark.parametrize("listed", [True, False])
def test_draws_with_the_right_frequencies_but_in_order_are_caught(listed):
    assert alarms(UNIFORM, 2, listed=listed, arrange=sorted) == 2


@pytest.mark.parametrize(("stale", "caught"), [(1, False), (5, True)])
def test_a_few_impossible_draws_are_caught_though_they_never_come_again(stale, caught):
    """One could be a right program's rounding."""
    replies = iter([[(0,)] * stale + [(1,)] * (100 - stale)])
    wanted = Expected(tolerance=1e-9, distribution={(0,): 1e-30, (1,): 1.0})
    with pytest.raises(Failed) if caught else nullcontext():
        judged(lambda: next(replies, [(1,)] * 100), 100, wanted)


def test_a_shift_is_caught_against_our_own_draws():
    assert alarms(UNIFORM + np.repeat([0.01, -0.01], 5), 10, listed=False) >= 8


def vast(seed):
    return optimized.make_learner(Market(12, 12, 0.01), "full", seed=seed)


@pytest.mark.parametrize("share", [0, 0.004])
def test_a_rare_fallback_is_caught_among_too_many_bids_to_list(share):
    theirs, values, random = vast(1), (1.0,) * 12, np.random.default_rng(0)
    fallback = (50,) * 12

    def draw(times):
        bids = np.array(theirs.sample(values, 1000 * times))
        bids[random.random(len(bids)) < share] = fallback
        return bids

    with pytest.raises(Failed) if share else nullcontext() as raised:
        draws.judge_draws(
            draw, Sample(values, 1000), Expected(tolerance=1e-9), partial(next, repeat(vast(2)))
        )
    assert not share or str(list(fallback)) in raised.value.failure.rows[0].label


def test_a_sampler_with_few_outcomes_is_caught_though_each_is_right():
    values, random = (1.0,) * 12, np.random.default_rng(0)
    outcomes, ours = np.array(vast(1).sample(values, 50_000)), vast(2)

    def draw(times):
        return outcomes[random.integers(len(outcomes), size=500 * times)]

    with pytest.raises(Failed) as raised:
        draws.judge_draws(draw, Sample(values, 500), Expected(tolerance=1e-9), lambda: ours)
    assert "rare ones that came before" in raised.value.failure.rows[0].label


@pytest.mark.parametrize("listed", [True, False])
def test_choosing_the_event_from_the_draws_does_not_inflate_the_level(listed, monkeypatch):
    """At a level that can be measured: one test a run, always made, on the worst-looking event."""
    monkeypatch.setattr(draws, "LEVEL", 0.1)
    monkeypatch.setattr(draws, "SUSPICIOUS", 1)
    monkeypatch.setattr(draws, "MAX_BATCH", 0)
    # At most 15 alarms are expected, and 28 or more have a chance below 0.001.
    assert 0 < alarms(UNIFORM, 150, listed=listed, count=100) < 28


@pytest.mark.parametrize("factor", [0.75, 1.25])
@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_a_rate_a_quarter_off_is_caught_from_samples_alone(algorithm, factor):
    def change_rate(request):
        if "eta" in request:
            request["eta"] *= factor

    [result] = results(variant(hello=SAMPLES_ALONE, before=change_rate), f"{algorithm}-law")
    assert (result.status, result.evidence) == ("failed", "statistical")
