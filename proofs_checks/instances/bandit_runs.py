"""Short histories for the bandit learners."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

from paybid.proofs_checks.engine.registry import Scope, scope
from paybid.proofs_checks.instances.cases import SMALL, Round, Run, every_context, runs
from paybid.proofs_checks.instances.estimates import Moments, edge_moments
from paybid.proofs_checks.instances.games import KNOWN, Contexts, record
from paybid.reference import make_learner, strategies
from paybid.reference.hedge import ListedLearner
from paybid.spec import Budget, Market, Numeric, Options, rates

# An estimate is a loss over a chance, and the next chance is about e to minus that. So a learner
# fed bids that it would never make has exponents that tower within a few rounds.
LEAST_CHANCE = 1e-3


def given_rates(algorithm: str, contexts: Contexts, eta: Numeric = 1) -> Options:
    if algorithm == KNOWN:
        return Options(eta=eta, decay="sqrt", contexts=contexts)
    return Options(eta=eta, decay="sqrt", delta="1/2")


def bandit_runs(
    algorithms: Sequence[str],
    budget: st.SearchStrategy[Budget | None] | None = None,
    max_rounds: int = 4,
) -> st.SearchStrategy[Run]:
    """As `cases.runs`, but a bid below `LEAST_CHANCE` gives way to the likeliest one."""
    return runs(algorithms, budget, max_rounds).map(_plausible)


def _plausible(run: Run) -> Run:
    learner, rounds = make_learner(run.market, run.algorithm, **run.options), []
    for played in run.rounds:
        distribution = learner.distribution(played.values)
        likely = distribution.get(played.bid, 0) >= LEAST_CHANCE
        rounds.append(
            played
            if likely
            else replace(played, bid=max(distribution, key=distribution.__getitem__))
        )
        record(learner, rounds[-1])
    return replace(run, rounds=rounds)


# The sums visit each pair of a path and an edge, so a few dozen strategies is what stays quick.
MOST_BID_VECTORS = 21
SAMPLED = (
    f"{SMALL}, at most {MOST_BID_VECTORS} bid vectors, after up to 3 rounds, "
    "with and without a budget"
)


def last_round(run: Run) -> tuple[ListedLearner, list[Moments]]:
    learner = make_learner(run.market, run.algorithm, **run.options)
    for played in run.rounds[:-1]:
        record(learner, played)
        if learner.stopped:
            return last_round(replace(run, rounds=run.rounds[:-1]))
    return learner, list(edge_moments(learner, run.contexts, run.rounds[-1].competing))


def live_runs(algorithm: str) -> st.SearchStrategy[Run]:
    """Runs with a round to estimate, whose budget allows a first bid."""

    def usable(run: Run) -> bool:
        budget = run.options["budget"]
        may_bid = budget is None or budget.rho * budget.horizon >= 1
        return (
            may_bid and bool(run.rounds) and rates.bid_vector_count(run.market) <= MOST_BID_VECTORS
        )

    return bandit_runs([algorithm]).filter(usable)


def smallest_runs(algorithm: str) -> Scope:
    @scope("M = K ≤ {size}, ε = α = 1/2, every two contexts in halves, round 2", size=(2, 3))
    def cases(size: int) -> Iterator[Run]:
        for demand in range(1, size + 1):
            market = Market(demand, demand, "1/2", alpha="1/2")
            for one, other in combinations(every_context(demand, 2), 2):
                contexts = [(one, Fraction(1, 3)), (other, Fraction(2, 3))]
                options = given_rates(algorithm, contexts)
                first = Round(one, strategies(market, one)[-1], [1] * demand)
                for rival in range(3):
                    rounds = [first, Round(one, first.bid, [rival, *[1] * (demand - 1)])]
                    yield Run(market, algorithm, options, contexts, rounds)

    return cases
