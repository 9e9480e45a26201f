"""The fast implementation, on numpy and numba. It has the reference's distribution, to rounding.

docs/performance.md explains why each shortcut is exact.
"""

from paybid.optimized.auction import (
    best_bid,
    best_response,
    clear,
    count_strategies,
    thresholds,
    win_counts,
)
from paybid.optimized.factory import make_learner
from paybid.optimized.storage import load_learner, save_learner

__all__ = [
    "best_bid",
    "best_response",
    "clear",
    "count_strategies",
    "load_learner",
    "make_learner",
    "save_learner",
    "thresholds",
    "win_counts",
]
