"""Proofs over symbols, by z3 and sympy.

Each comes with a nearby false claim that the same method must reject, so that no proof passes
for being vacuous. An undecided claim is a failure.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import z3

from paybid.proofs_checks.engine.registry import Decorator, Function, Ids, Result, register

# Counted in solver steps, not seconds, so that a busy machine gives the same verdict.
Z3_STEP_LIMIT = 50_000_000
# Nonlinear arithmetic does not always count its steps. Our claims take a second or less.
Z3_TIME_LIMIT_MS = 120_000


@dataclass(frozen=True)
class Implication:
    """For z3: the hypotheses can hold, they imply `claim`, and they do not imply `near_miss`."""

    hypotheses: Sequence[Any]
    claim: Any
    near_miss: Any

    def prove(self) -> None:
        refuting = self._model(self.claim)
        assert refuting is None, f"{self.claim} is false at {refuting}"
        # A model of this is also a model of the hypotheses.
        rejecting = self._model(self.near_miss)
        assert rejecting is not None, f"vacuous: the false claim {self.near_miss} was not rejected"

    def _model(self, claim: Any) -> Any:
        """Where the hypotheses hold and `claim` does not; `None` if that is nowhere."""
        # In a shared context, z3's search depends on what it solved before.
        context = z3.Context()
        solver = z3.Cond(
            z3.Probe("is-qfnra", context),
            z3.Tactic("qfnra-nlsat", context),
            z3.Tactic("default", context),
            context,
        ).solver()
        solver.set(rlimit=Z3_STEP_LIMIT, timeout=Z3_TIME_LIMIT_MS)
        solver.add(z3.And(*self.hypotheses, z3.Not(claim)).translate(context))
        verdict = solver.check()
        if verdict == z3.unknown:
            reason = solver.reason_unknown()
            if "keyboard" in reason:  # z3 catches Ctrl-C itself.
                raise KeyboardInterrupt
            raise AssertionError(f"z3 could not decide {claim}: {reason}")
        return solver.model() if verdict == z3.sat else None


@dataclass(frozen=True)
class Identity:
    """For sympy: `left` equals `right`, and differs from `near_miss` at some point."""

    left: Any
    right: Any
    near_miss: Any
    simplify: Callable[[Any], Any] = sympy.simplify

    def prove(self) -> None:
        difference = self.simplify(self.left - self.right)
        assert difference == 0, f"the two sides differ by {difference}"
        gap = sympy.sympify(self.left - self.near_miss)
        point = {
            symbol: sympy.Rational(place + 2, 1 if symbol.is_integer else place**2 + 7)
            for place, symbol in enumerate(sorted(gap.free_symbols, key=str))
        }
        # `subs` respects bound variables, but is far slower.
        binds = gap.has(sympy.Derivative, sympy.Integral, sympy.Product, sympy.Subs, sympy.Sum)
        distance = abs((gap.subs(point).doit() if binds else gap.xreplace(point)).evalf(50))
        assert distance.is_finite and distance > 1e-30, f"vacuous: {self.near_miss} fits as well"


def proved(ids: Ids, scope: str, size: tuple[int, int] | None = None) -> Decorator[Any]:
    """The function yields an `Implication` or an `Identity` for each case.

    A proof that holds only up to a size gives the default and the deep size. Its function then
    takes that size, and its scope says so at `{size}`.
    """

    def describe(deep: bool) -> str:
        return scope.format(size=size[deep]) if size else scope

    def decorate(function: Function) -> Function:
        def body(deep: bool) -> Result:
            claims = list(function(size[deep]) if size else function())
            for claim in claims:
                claim.prove()
            return Result(len(claims), describe(deep))

        return register(function, ids, "proved", body, describe(False))

    return decorate
