"""A history as a market of the paper, whose ticks stand for the steps that matter.

A lot is the paper's unit, and the thresholds stand in for M rivals who lose ties. A learner's time
and memory grow with its ticks, and a wide cap or a fine step would give it millions. So:

- Where α = 1 and there is no budget, only value less price matters. Steps that lie far below every
  threshold are then left out, which changes no bid's utility.
- If there are still too many, one tick stands for 2, 5, 10, ... steps.
"""

from fractions import Fraction
from itertools import count

import numpy as np

from paybid.experiments.replay.history import History
from paybid.optimized.compiling import Ints
from paybid.spec import Market

MOST_TICKS = 30_000  # Lots times ticks.
# The ticks that are kept reach well past the lowest threshold, so as not to give its place away.
LEAST_TICKS, ROOM = 1_000, 4


def _six_places(number: Fraction) -> Fraction:
    return Fraction(int(number * 10**6), 10**6)


class Model:
    def __init__(
        self, history: History, most_ticks: int = MOST_TICKS, *, decimal: bool = False
    ) -> None:
        """With `decimal`, the tick and the values have six decimal places, as the judge's have."""
        most, top = max(most_ticks // history.lots, 2), history.top_bid
        span = top
        if history.alpha == 1 and history.budget is None:
            needed = top + 1 - int(history.thresholds.min())
            span = min(top, max(needed, min(most, max(LEAST_TICKS, ROOM * needed))))
        strides = (digit * 10**power for power in count() for digit in (1, 2, 5))
        self.stride = next(each for each in strides if span <= most * each)
        """The steps in one tick."""
        self.origin = (top - span) // self.stride * self.stride
        """The step that tick 0 stands for."""
        self.unit = max(context[0] for context in history.contexts) - self.origin
        """The steps in the model's 1."""
        if decimal:
            self.unit = self.stride / _six_places(self.stride / self.unit)
        self.market = Market(history.lots, history.lots, self.stride / self.unit, history.alpha)
        self.budget = None if history.budget is None else history.budget / self.unit
        self.contexts = [
            tuple(max(worth - self.origin, Fraction(0)) / self.unit for worth in context)
            for context in history.contexts
        ]
        if decimal:
            self.contexts = [tuple(map(_six_places, context)) for context in self.contexts]
        self.context_of = history.context_of
        self.thresholds = self.ticks(history.thresholds)

    def ticks(self, steps: Ints) -> Ints:
        """The least ticks that reach `steps`."""
        return np.asarray(-((self.origin - steps) // self.stride))

    def steps(self, ticks: Ints, contexts: list[int]) -> Ints:
        """Bids by auction and lot. A lot that is worth less than tick 0 gets no bid."""
        if not self.origin:
            return np.asarray(ticks * self.stride)
        worthwhile = np.array(self.contexts, bool)[contexts]
        return np.where(worthwhile & (ticks > 0), self.origin + self.stride * ticks, 0)
