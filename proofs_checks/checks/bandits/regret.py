"""The bandit bounds with their constants, on runs long enough for them to say something.

The bounds hold in expectation and these are single runs, so they are samples and no more.
A few will do where Lean proves the bound: they tie the fast code to it over a long horizon.
"""

from fractions import Fraction
from functools import partial
from itertools import cycle, islice

from hypothesis import strategies as st

from paybid import optimized
from paybid.proofs_checks.engine.registry import SEED, sampled
from paybid.proofs_checks.instances.games import (
    KNOWN,
    PRINTED,
    REPAIRED,
    Book,
    Contexts,
    Game,
    regret_bound,
    regret_of_run,
)
from paybid.reference import strategies
from paybid.spec import Market, Options

# The horizon grows until the bound is this share of M·T. Bidding uniformly at random loses a
# half of M·T on the first instance that Hypothesis tries, so a learner must learn to pass.
SHARE = Fraction(1, 4)
Instance = tuple[Market, Contexts, list[Book], int]
"""A market, its contexts, some books, and into how many stretches the books share the horizon."""


@st.composite
def instances(draw: st.DrawFn, alphas: tuple[str, ...], shared_edges: bool = False) -> Instance:
    demand, tick = draw(st.sampled_from([(1, "3/5"), (1, "1/2"), (2, "3/5")]))
    market = Market(demand, demand, tick, draw(st.sampled_from(alphas)))
    levels = st.sampled_from([Fraction(text) for text in ("1", "4/5", "3/5", "1/2", "1/5")])
    units = st.lists(levels, min_size=demand, max_size=demand)
    contexts = draw(st.lists(units.map(lambda v: tuple(sorted(v)[::-1])), min_size=1, max_size=3))
    if shared_edges:
        contexts = [v for v in contexts if strategies(market, v) == strategies(market, contexts[0])]
    book = st.tuples(*[st.sampled_from([1, 0, 2])] * demand)
    distribution = [(values, Fraction(1, len(contexts))) for values in contexts]
    return (
        market,
        distribution,
        draw(st.lists(book, min_size=1, max_size=3)),
        draw(st.integers(1, 8)),
    )


def ratio_to_bound(algorithm: str, instance: Instance) -> float:
    market, contexts, books, stretches = instance
    given = Options(contexts=contexts if algorithm == KNOWN else None, seed=SEED.get())
    start = partial(optimized.make_learner, market, algorithm, **given)
    horizon = 256
    while regret_bound(start(horizon=horizon).settings, horizon) > SHARE * market.demand * horizon:
        horizon += horizon // 4
    order = list(islice(cycle(books), stretches))
    game = Game(market, contexts, [order[t * stretches // horizon] for t in range(horizon)])
    learner = start(horizon=horizon)
    return regret_of_run(game, learner, SEED.get()) / regret_bound(learner.settings, horizon)


RUNS = (
    "one run for each instance: M ≤ 2, ε ≥ 1/2, up to 3 contexts, competing bids that switch, "
    f"default rates, T such that the bound is at most {SHARE} of M·T"
)


@sampled("theorem-3.3-constants", instances(("0", "1/2", "1")), RUNS, examples=5)
def known_regret_stays_under_its_bound(instance: Instance) -> float:
    return ratio_to_bound(KNOWN, instance)


@sampled(
    ["theorem-3.4-shared-edges", "theorem-d.2-corrected"],
    instances(("0", "1/10"), shared_edges=True),
    f"{RUNS}, α ≤ 1/10",
    examples=3,
)
def printed_regret_stays_under_its_bound_on_shared_edges(instance: Instance) -> float:
    return ratio_to_bound(PRINTED, instance)


@sampled("repair-1", instances(("0", "1/10")), f"{RUNS}, α ≤ 1/10", examples=2)
def repaired_regret_stays_under_its_bound(instance: Instance) -> float:
    return ratio_to_bound(REPAIRED, instance)
