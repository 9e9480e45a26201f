"""Opening learners that were saved in an older version of the format."""

from typing import Any

from paybid.optimized import adaptive_bandit, adaptive_full
from paybid.optimized.adaptive import AdaptiveLearner
from paybid.optimized.learner import FastLearner


def restore(learner: FastLearner, state: dict[str, Any], version: int) -> None:
    """Give a fresh learner the state that was saved in this version."""
    if version == 1 and isinstance(learner, AdaptiveLearner):
        _adaptive_from_version_1(learner, state)
        return
    if version == 2 and isinstance(learner, adaptive_bandit.AdaptiveBandit):
        state["trial"] = learner.trial  # Version 3 keeps the trial's score otherwise.
    for name in learner.STATE:
        setattr(learner, name, state[name])


def _adaptive_from_version_1(learner: AdaptiveLearner, state: dict[str, Any]) -> None:
    """Version 2 changed these two learners, and no other."""
    if "excess_norm" not in state:  # Of the old pacing. Without it, the file is of a later version.
        raise KeyError("excess_norm")
    # Version 1 never bid from a budget below M, and so never found a λ for it.
    if learner.remaining is None or learner.remaining >= learner.market.demand:
        learner._dual = state["_dual"]
    learner.rounds, learner.spent = state["rounds"], state["spent"]
    if isinstance(learner, adaptive_full.AdaptiveFull):
        adaptive_full.from_version_1(learner, state)
    elif isinstance(learner, adaptive_bandit.AdaptiveBandit):
        adaptive_bandit.from_version_1(learner, state)
