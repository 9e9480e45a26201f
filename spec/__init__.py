"""The model: markets, budgets, valid input and the interface that every learner shares.

The paper's formulas are in `paybid.spec.formulas`, its statements in `paybid.spec.statements`.
"""

from paybid.spec.algorithms import ALGORITHMS, PROTOCOL_ALGORITHMS, Algorithm
from paybid.spec.bidder import Bidder, MakeBidder
from paybid.spec.learner import Feedback, Learner
from paybid.spec.model import Advice, BestBid, Bid, Budget, Context, Market, Outcome, Values
from paybid.spec.numbers import InvalidInput, Numeric, TooLarge, exact
from paybid.spec.settings import Options, Settings

__all__ = [
    "ALGORITHMS",
    "PROTOCOL_ALGORITHMS",
    "Advice",
    "Algorithm",
    "BestBid",
    "Bid",
    "Bidder",
    "Budget",
    "Context",
    "Feedback",
    "InvalidInput",
    "Learner",
    "MakeBidder",
    "Market",
    "Numeric",
    "Options",
    "Outcome",
    "Settings",
    "TooLarge",
    "Values",
    "exact",
]
