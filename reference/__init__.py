"""The deliberately naive implementation, to be read beside the paper.

`auction` and `learners` list every strategy and sort the order book. `dag`, `pushing`, `cover` and
`dag_learner` are the paper's own constructions, node by node. Numbers are fractions, or 50-digit
floats where `exp` or a root occurs.
"""

from paybid.reference.auction import best_bid, clear, count_strategies, strategies
from paybid.reference.factory import make_learner

__all__ = ["best_bid", "clear", "count_strategies", "make_learner", "strategies"]
