"""Short histories for the bandit learners."""

from collections.abc import Sequence
from dataclasses import replace

from hypothesis import strategies as st

from paybid.proofs_checks.instances.games import KNOWN, ContextLaw, record
from paybid.proofs_checks.instances.cases import Run, runs
from paybid.reference import make_learner
from paybid.spec import Budget, Numeric, Options

# An estimate is a loss over a chance, and the next chance is about e to minus that. So a learner
# fed bids that it would never make has exponents that tower within a few rounds.
LEAST_CHANCE = 1e-3


def given_rates(algorithm: str, contexts: ContextLaw, eta: Numeric = 1) -> Options:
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
        law = learner.distribution(played.values)
        likely = law.get(played.bid, 0) >= LEAST_CHANCE
        rounds.append(played if likely else replace(played, bid=max(law, key=law.__getitem__)))
        record(learner, rounds[-1])
    return replace(run, rounds=rounds)
