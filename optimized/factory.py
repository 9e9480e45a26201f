"""The optimized learners by name."""

from pkgutil import resolve_name
from typing import Unpack

from paybid.optimized.cover import union_edge_count
from paybid.optimized.learner import FastLearner
from paybid.optimized.pair_hedge import check_size
from paybid.spec import ALGORITHMS, Market, Options, Settings
from paybid.spec.numbers import one_of
from paybid.spec.settings import check_market, resolve


def make_learner(market: Market, algorithm: str, **options: Unpack[Options]) -> FastLearner:
    """A learner for `market`. docs/learners.md lists the algorithms and their options."""
    check_market(market)
    if ALGORITHMS[one_of(algorithm, "algorithm", ALGORITHMS)].eta:
        check_size(market)  # Before the default rates count its edges.
    return learner_for(resolve(market, algorithm, options, union_edge_count))


def learner_for(settings: Settings) -> FastLearner:
    learner: FastLearner = resolve_name(ALGORITHMS[settings.algorithm].optimized)(settings)
    return learner
