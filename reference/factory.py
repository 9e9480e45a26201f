"""The reference learners by name."""

from pkgutil import resolve_name
from typing import Unpack

from paybid.reference.auction import check_listable
from paybid.reference.dag import count_edges
from paybid.reference.hedge import ListedLearner
from paybid.spec import ALGORITHMS, Market, Options
from paybid.spec.settings import check_market, resolve


def make_learner(market: Market, algorithm: str, **options: Unpack[Options]) -> ListedLearner:
    """A naive learner with the same options, and the same distribution, as `paybid.optimized`'s."""
    check_listable(check_market(market))
    settings = resolve(market, algorithm, options, count_edges)
    learner: ListedLearner = resolve_name(ALGORITHMS[algorithm].reference)(settings)
    return learner
