"""What you need to test your own estimator or conjecture: see docs/toolbox.md."""

from paybid.proofs_checks.bias import Bias, EdgeMoments, Seen, estimator_moments, find_bias
from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.proofs_checks.engine.registry import counterexample, exhaustive, sampled, scope

__all__ = [
    "Bias",
    "EdgeMoments",
    "Identity",
    "Implication",
    "Seen",
    "by_sympy",
    "by_z3",
    "counterexample",
    "estimator_moments",
    "exhaustive",
    "find_bias",
    "sampled",
    "scope",
]
