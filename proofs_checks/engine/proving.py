"""Claims over symbols, decided by z3 or sympy. An undecided claim is a failure.

Each comes with a nearby false claim that the prover must reject. That catches hypotheses that
cannot hold, and an expression that has lost a symbol. It cannot tell whether a claim is the one
that its statement makes: the check's author declares that, with `whole` or `step`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar

import sympy
import z3

from paybid.proofs_checks.engine.registry import (
    Decorator,
    Function,
    Ids,
    Kind,
    Prover,
    Result,
    register,
)

# Counted in solver steps, not seconds, so that a busy machine gives the same verdict.
Z3_STEP_LIMIT = 50_000_000
# Nonlinear arithmetic does not always count its steps. Our claims take a second or less.
Z3_TIME_LIMIT_MS = 120_000


@dataclass(frozen=True)
class Implication:
    """The hypotheses can hold, they imply `claim`, and they do not imply `near_miss`."""

    prover: ClassVar[Prover] = "z3"
    hypotheses: Sequence[Any]
    claim: Any
    near_miss: Any

    def prove(self) -> None:
        """Raise `AssertionError` unless z3 confirms all three."""
        refuting = self._model(self.claim)
        assert refuting is None, f"{self.claim} is false at {_in_numbers(refuting)}"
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


def _in_numbers(model: Any) -> str:
    """The symbols' values, without the tables that z3 adds for division by zero."""

    def plain(value: Any) -> str:
        if z3.is_algebraic_value(value):
            return f"about {float(value.approx().as_fraction()):.6g}"
        return str(Fraction(value.as_string())) if z3.is_arith(value) else str(value)

    values = {symbol.name(): model[symbol] for symbol in model.decls() if symbol.arity() == 0}
    return ", ".join(f"{name} = {plain(values[name])}" for name in sorted(values)) or "any values"


@dataclass(frozen=True)
class Identity:
    """`left` equals `right`, and differs from `near_miss` at some point.

    sympy rewrites a simple expression as it is built, so both sides may arrive as one and the
    same. That cannot be told from writing one side twice, so it never counts for more than a step.
    """

    prover: ClassVar[Prover] = "sympy"
    left: Any
    right: Any
    near_miss: Any
    simplify: Callable[[Any], Any] = sympy.simplify

    def prove(self) -> None:
        """Raise `AssertionError` unless sympy confirms both."""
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


def _symbolic(
    prover: Prover,
    scope: str,
    *,
    whole: Ids = (),
    step: Ids = (),
    size: tuple[int, int] | None = None,
) -> Decorator[Any]:
    """The function yields claims. They are all of each statement in `whole`, and one step of the
    argument for each in `step`.

    If they hold only up to a size, give the default and the deep size. The function then takes
    that size, its scope says so at `{size}`, and a whole statement is `bounded`, not `proved`.
    """
    kind: Kind = "step" if not whole else "bounded" if size else "proved"

    def describe(deep: bool) -> str:
        return scope.format(size=size[deep]) if size else scope

    def decorate(function: Function) -> Function:
        def body(deep: bool) -> Result:
            claims = list(function(size[deep]) if size else function())
            for claim in claims:
                assert claim.prover == prover, f"{claim.prover} decides this, not {prover}"
                claim.prove()
            if whole and prover == "sympy":
                assert any(claim.left != claim.right for claim in claims), "it only says x = x"
            return Result(len(claims), describe(deep))

        return register(function, whole, kind, body, describe(False), prover, step)

    return decorate


by_z3 = partial(_symbolic, "z3")
by_sympy = partial(_symbolic, "sympy")
