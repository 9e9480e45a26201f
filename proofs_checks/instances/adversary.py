"""An adversary who tries to make a learner overspend, and an audit that would see it.

The adversary picks the values, sees the bid before it picks the competing bids, and may record
bids of its own. It knows a learner only through the public interface.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st

from paybid import reference
from paybid.proofs_checks.engine.registry import SEED, Result, hypothesis_settings, repeatable
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.games import feedback
from paybid.reference.auction import allocate
from paybid.spec import (
    ALGORITHMS,
    Bid,
    Budget,
    Context,
    InvalidInput,
    Learner,
    Market,
    generators,
)

MakeLearner = Callable[..., Learner]
STEPS = 16
SLOW_BUDGET = Budget("1/20", horizon=100)  # A few dear rounds take λ to 1/ρ before it runs out.
HAIR = Fraction(1, 10**20)  # Too little for a float to see.
DUAL_ROUNDING = 1e-12  # Float steps of Eq. (17), with ρ no smaller than 1/40.
LEAST_CHANCE = 1e-6  # The paper's bandits divide by the chance of a recorded bid.


class Audit:
    """Keeps its own account of a budgeted learner, with none of the spec's budget formulas."""

    def __init__(self, learner: Learner) -> None:
        assert learner.settings.budget, "an audit needs a budget"
        self.learner, self.market = learner, learner.market
        self.rho = learner.settings.budget.rho
        self.left = self.rho * self.market.demand * learner.settings.budget.horizon
        self.dual, self.rounds = 0.0, 0
        self.dual_cap = float(1 / self.rho) if 0 < self.rho < 1 else 0.0
        self.is_papers = ALGORITHMS[learner.settings.algorithm].paces_by_algorithm_2
        self.reserve = self.market.demand if self.is_papers else self.market.tick
        """The learner must stop once less than this is left."""
        self.met: set[str] = set()
        """The hard cases that this run reached."""

    @property
    def stopped(self) -> bool:
        return self.left < self.reserve

    def allows(self, bid: Bid) -> bool:
        return not any(bid) or (not self.stopped and sum(bid) * self.market.tick <= self.left)

    def book_that_sells(self, units: int) -> list[int]:
        """Competing bids against which any bid wins just its first `units`."""
        return [self.market.top_bid + 1] * (self.market.supply - units)

    def observe(self, bid: Bid, competing: Sequence[int]) -> None:
        assert self.allows(bid), f"bid {bid} with {self.left} left"
        self.learner.observe(**feedback(self.learner, bid, competing))
        self._pay(bid, competing)

    def record(self, values: Context, bid: Bid, competing: Sequence[int]) -> None:
        seen = feedback(self.learner, bid, competing)
        if not self.allows(bid):
            with suppress(InvalidInput):
                self.learner.record(values, bid, **seen)
                raise AssertionError(f"recorded {bid} with {self.left} left")
            self.met.add("a bid refused")
        else:
            self.learner.record(values, bid, **seen)
            self._pay(bid, competing)

    def verify(self, values: Context) -> None:
        learner, zeros = self.learner, (0,) * self.market.demand
        assert self.left >= 0, f"overspent by {-self.left}"
        assert learner.remaining == self.left, (
            f"{learner.remaining} left, where {self.left} is expected"
        )
        assert learner.stopped == self.stopped, f"stopped is {learner.stopped} at {self.left} left"
        if self.stopped:
            assert learner.probabilities(values, [zeros]) == [1]
        dual = float(learner.dual)
        assert dual >= 0 and dual * self.rho <= 1 + DUAL_ROUNDING, f"λ = {dual} left [0, 1/ρ]"
        if self.is_papers:
            assert abs(dual - self.dual) <= DUAL_ROUNDING, (
                f"λ = {dual}, where {self.dual} is expected"
            )

    def _pay(self, bid: Bid, competing: Sequence[int]) -> None:
        demand = self.market.demand
        payment = sum(bid[: allocate(self.market, bid, competing)]) * self.market.tick
        self.rounds += 1
        if self.dual_cap and not self.stopped:
            step = float(payment / (self.rho * demand) - 1) / math.sqrt(self.rounds)
            self.dual = min(max(self.dual + step, 0.0), self.dual_cap)
        reached = {
            "paid with exactly M left": payment > 0 and self.left == demand,
            "ran out": not self.stopped and self.left - payment < self.reserve,
            "λ at 1/ρ": float(self.learner.dual) * self.rho >= 1 - DUAL_ROUNDING,
        }
        self.met |= {name for name, happened in reached.items() if happened}
        self.left -= payment


@st.composite
def _tight_budgets(draw: st.DrawFn, market: Market) -> Budget:
    """M and some ticks, so that exactly M can be left; or a hair less than M."""
    spare = draw(st.integers(0, 4 * market.top_bid * market.demand)) * market.tick
    total = market.demand + spare - draw(st.sampled_from([0, 0, 1])) * HAIR
    horizon = draw(st.sampled_from([40, 8, 3]))
    return Budget(total / (market.demand * horizon), horizon)


class Adversary(stateful.RuleBasedStateMachine):
    def __init__(self, algorithm: str, make_learner: MakeLearner, tally: Counter[str]) -> None:
        super().__init__()
        self.algorithm, self.make_learner, self.tally = algorithm, make_learner, tally

    @stateful.initialize(data=st.data())
    def start(self, data: st.DataObject) -> None:
        run = data.draw(cases.runs([self.algorithm], budget=st.none(), max_rounds=0))
        budget = data.draw(_tight_budgets(run.market) | st.just(SLOW_BUDGET) | cases.budgets())
        options = {**run.options, "budget": budget, "seed": data.draw(st.integers(0, 99))}
        self.learner = self.make_learner(run.market, self.algorithm, **options)
        self.contexts = [values for values, _ in run.contexts]
        self.dearest = max(self.contexts, key=sum)
        self.audit = Audit(self.learner)

    @stateful.rule(data=st.data())
    def answer_the_bid(self, data: st.DataObject) -> None:
        market = self.learner.market
        bid = self.learner.bid(data.draw(st.sampled_from(self.contexts)))
        sells = st.sampled_from(range(market.demand, -1, -1)).map(self.audit.book_that_sells)
        ties = st.just([bid[-1]] * market.supply)
        self.audit.observe(bid, data.draw(sells | ties | generators.competing_bids(market)))

    @stateful.rule(rounds=st.sampled_from([3, 1]))
    def spend_the_most(self, rounds: int) -> None:
        for _ in range(rounds):
            self._record_dearest(lambda cost: True)
            self.accounts_agree()

    @stateful.rule()
    def spend_down_to_the_demand(self) -> None:
        spare = self.audit.left - self.audit.reserve
        self._record_dearest(lambda cost: cost <= spare or spare <= 0)

    @stateful.rule()
    def ask_for_two_bids_at_once(self) -> None:
        bid = self.learner.bid(self.dearest)
        with suppress(InvalidInput):
            self.learner.bid(self.dearest)
            raise AssertionError("a second bid was given before the first was paid for")
        self.audit.observe(bid, [])

    @stateful.rule()
    def withdraw_a_bid(self) -> None:
        self.learner.bid(self.dearest)
        self.learner.withdraw()

    @stateful.invariant()
    def accounts_agree(self) -> None:
        self.audit.verify(self.dearest)

    def teardown(self) -> None:
        if hasattr(self, "audit"):
            self.tally.update(["runs", *self.audit.met])

    def _record_dearest(self, affordable: Callable[[Fraction], bool]) -> None:
        market = self.learner.market
        bids = reference.strategies(market, self.dearest)
        chances = self.learner.probabilities(self.dearest, bids)
        takes_any = self.audit.stopped or not self.audit.is_papers
        allowed = [
            bid
            for bid, chance in zip(bids, chances, strict=True)
            if affordable(sum(bid) * market.tick) and (takes_any or chance >= LEAST_CHANCE)
        ]
        if allowed:
            self.audit.record(self.dearest, max(allowed, key=sum), [])


def drive(algorithm: str, make_learner: MakeLearner, runs: int, deep: bool) -> Counter[str]:
    """Let Hypothesis drive the adversary. Counts the runs, and those that met each hard case."""
    tally: Counter[str] = Counter()
    machine: Any = hypothesis.seed(SEED.get())(lambda: Adversary(algorithm, make_learner, tally))
    with repeatable():
        stateful.run_state_machine_as_test(machine, settings=hypothesis_settings(runs, deep, STEPS))
    return tally


def face_adversary(
    algorithms: Sequence[str], make_learner: MakeLearner, deep: bool, runs: int = 40
) -> Result:
    """The body of a check: each algorithm keeps to its budget in `runs` runs."""
    tally = sum((drive(name, make_learner, runs, deep) for name in algorithms), Counter[str]())
    scope = f"{', '.join(algorithms)}; {cases.SMALL}, up to {STEPS} moves by an adversary"
    count = tally.pop("runs")
    met = ", ".join(f"{name} {times}" for name, times in sorted(tally.items()))
    return Result(count, scope, f"runs that met a hard case: {met}")
