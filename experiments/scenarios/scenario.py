"""A scenario, and the rounds that one seed draws from it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from paybid import optimized
from paybid.experiments.scenarios.rivals import ABSENT, Phase, draw_competing
from paybid.experiments.scenarios.valuations import ListedValues, Valuations
from paybid.optimized.compiling import Floats, Ints
from paybid.optimized.pair_hedge import check_size
from paybid.spec import Budget, Market, Numeric, TooLarge, formulas
from paybid.spec.numbers import refusal, whole
from paybid.spec.settings import check_market

MAX_DRAWN = 10**8  # Values and competing bids in one run; they are held in memory.


def check_run_size(market: Market, horizon: int, rivals: int) -> None:
    check_size(market)
    if horizon * (market.demand + rivals) > MAX_DRAWN:
        raise TooLarge(
            f"horizon {horizon} with {market.demand} values and {rivals} competing bids a round "
            f"is too long: a run holds at most {MAX_DRAWN:,} of them"
        )


@dataclass(frozen=True)
class Scenario:
    """`worlds` lists the ways that the rivals may behave, each a sequence of phases.

    Seed s plays in world s mod their number, and the learner is not told which.
    `lower_bound` is a regret that no learner avoids on average over the worlds.
    """

    name: str
    market: Market
    values: Valuations
    worlds: tuple[tuple[Phase, ...], ...]
    horizon: int
    rho: Numeric | None = None
    lower_bound: float | None = None

    def __post_init__(self) -> None:
        market = check_market(self.market)
        vars(self).update(horizon=whole(self.horizon, "horizon", least=1))
        if self.budget:
            if self.budget.rho and not 1e-12 <= self.budget.rho <= 1e12:  # Bounds are in floats.
                raise refusal("rho", "0, or from 1e-12 to 1e12", self.rho)
            vars(self).update(rho=self.budget.rho)
        if not self.worlds or not all(self.worlds):
            raise refusal("rivals", "one phase or more", [])
        rivals = max(phase.width(market) for world in self.worlds for phase in world)
        check_run_size(market, self.horizon, rivals)

    @property
    def budget(self) -> Budget | None:
        """The budget of ρ over the horizon, if there is one."""
        return None if self.rho is None else Budget(self.rho, self.horizon)

    @property
    def total_budget(self) -> Fraction | None:
        """B = ρ·M·T."""
        if self.budget is None:
            return None
        return Fraction(formulas.total_budget(self.budget.rho, self.market.demand, self.horizon))

    @property
    def contexts(self) -> list[tuple[tuple[float, ...], Fraction]] | None:
        """Pairs of values and their probability; `None` for a continuum."""
        return list(self.values.chances.items()) if isinstance(self.values, ListedValues) else None

    def draw(self, seed: int) -> "Rounds":
        """One seed's rounds. Values, rivals and learners have independent random streams."""
        for_values, for_rivals, for_learner = np.random.default_rng(seed).spawn(3)
        phases = self.worlds[seed % len(self.worlds)]
        return Rounds(
            self.market,
            *self.values.draw(self.market, self.horizon, for_values),
            draw_competing(self.market, phases, self.horizon, for_rivals),
            learner_seed=int(for_learner.integers(2**31)),
            budget=self.total_budget,
        )


@dataclass(frozen=True)
class Rounds:
    """Round t has the values `contexts[picks[t]]` and the competing bids `competing[t]`."""

    market: Market
    contexts: Floats
    picks: Ints
    competing: Ints
    learner_seed: int
    budget: Fraction | None

    @cached_property
    def thresholds(self) -> Ints:
        """The least bid that wins each unit in each round."""
        thresholds = np.empty((len(self.picks), self.market.demand), np.int64)
        for rounds, history in self._by_length():
            thresholds[rounds] = optimized.thresholds(self.market, history)
        return thresholds

    @cached_property
    def wins(self) -> Ints:
        """In how many rounds each bid wins each unit."""
        counts = [optimized.win_counts(self.market, history) for _, history in self._by_length()]
        return np.asarray(np.sum(counts, axis=0), np.int64)

    def values(self, span: slice) -> list[list[float]]:
        rows: list[list[float]] = self.contexts[self.picks[span]].tolist()
        return rows

    def competing_lists(self, span: slice) -> list[list[int]]:
        rows: list[list[int]] = self.competing[span].tolist()
        if (self.competing[span] == ABSENT).any():
            return [[ticks for ticks in row if ticks != ABSENT] for row in rows]
        return rows

    def settle(self, bids: Ints) -> tuple[Floats, Ints]:
        """Eq. (3): the utility of each round's bid, and its payment in ticks."""
        won = formulas.wins(bids, self.thresholds)
        value, payment = (self.contexts[self.picks] * won).sum(1), (bids * won).sum(1)
        price = payment * float(self.market.tick)
        return formulas.utility(value, price, float(self.market.alpha)), payment

    def _by_length(self) -> list[tuple[Ints, Ints]]:
        lengths = (self.competing != ABSENT).sum(1)
        groups = [(np.flatnonzero(lengths == length), length) for length in np.unique(lengths)]
        return [(rounds, self.competing[rounds, :length]) for rounds, length in groups]
