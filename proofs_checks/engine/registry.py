"""Checks declare the statements that they bear on and the kind of evidence that they are.

A check is a function named for its claim. It fails by raising or by returning `False`, and a check
that ran no case fails.
"""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from numbers import Real
from types import ModuleType
from typing import Any, Literal, TypeVar
from unittest.mock import patch

import hypothesis
import numpy as np
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.strategies import SearchStrategy

__tracebackhide__ = True  # pytest shows the failing check, and not what runs it.

Kind = Literal[
    "proved", "bounded", "exhaustive", "sampled", "statistical", "step", "counterexample"
]
"""Evidence for a statement, the strongest first, and then evidence against it."""
Prover = Literal["lean", "z3", "sympy"]
Ids = str | Sequence[str]
Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Function], Function]

FALSE_ALARM_BUDGET = 1e-6
"""The chance that any statistical check of one run fails by bad luck. They share it equally."""
DEEP_FACTOR = 10
PHASES = list(hypothesis.Phase)
SEED: ContextVar[int] = ContextVar("seed", default=0)
"""The seed of the check that is running. All of a check's randomness comes from it."""


@dataclass(frozen=True)
class Result:
    cases: int
    scope: str
    finding: str = ""
    """What the run computed that a reader should see, such as the worst ratio to a bound."""


@dataclass(frozen=True)
class Check:
    name: str
    function: Callable[..., Any]
    statements: tuple[str, ...]
    kind: Kind
    body: Callable[[bool], Result]
    scope: str = ""
    """Of the default run, if it is known beforehand."""
    prover: Prover | None = None
    steps: tuple[str, ...] = ()
    """The statements for which it is only a `step`, whatever its kind is for the others."""

    def kind_for(self, statement: str) -> Kind:
        return "step" if statement in self.steps else self.kind

    def run(self, deep: bool = False, seed: int = 0) -> Result:
        """A deep run widens the scope. The same seed gives the same run."""
        if not __debug__:
            raise RuntimeError("the checks are assertions, which Python's -O switches off")
        SEED.set(seed)
        result = self.body(deep)
        assert result.cases > 0, f"{self.name} ran no case"
        return result


_CHECKS: dict[str, Check] = {}


def all_checks() -> list[Check]:
    for name in ("properties", "checks"):
        package = import_module(f"paybid.proofs_checks.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    return sorted(_CHECKS.values(), key=lambda check: check.function.__module__)


def checks_in(module: ModuleType) -> list[Check]:
    return [check for check in _CHECKS.values() if check.function.__module__ == module.__name__]


def id_tuple(ids: Ids) -> tuple[str, ...]:
    return (ids,) if isinstance(ids, str) else tuple(ids)


def register(
    function: Function,
    ids: Ids,
    kind: Kind,
    body: Callable[[bool], Result],
    scope: str = "",
    prover: Prover | None = None,
    steps: Ids = (),
) -> Function:
    statements = id_tuple(ids) + id_tuple(steps)
    # One claim may have several kinds of evidence. The pytest plugin reads this list.
    own = vars(function).setdefault("paybid_checks", [])
    name = function.__name__ + f"_{kind}" * bool(own)
    own.append(
        check := Check(name, function, statements, kind, body, scope, prover, id_tuple(steps))
    )
    # A user's own checks stay out of the paper's ledger.
    if (
        function.__module__.startswith("paybid.")
        and _CHECKS.setdefault(check.name, check) is not check
    ):
        raise ValueError(f"two checks are named {check.name}")
    return function


def check(ids: Ids, kind: Kind) -> Decorator[Any]:
    """The general form: the function takes `deep` and returns its `Result`."""
    return lambda function: register(function, ids, kind, function)


def counterexample(ids: Ids, scope: str) -> Decorator[Any]:
    """The function asserts that a claim fails on one instance, and returns what it computed."""

    def decorate(function: Function) -> Function:
        def body(deep: bool) -> Result:
            finding = function()
            assert isinstance(finding, str), (
                f"it should say what it found, but returned {finding!r}"
            )
            return Result(1, scope, finding)

        return register(function, ids, "counterexample", body, scope)

    return decorate


def _ratio(returned: object) -> float | None:
    """Judge what a check returned for one case: nothing, a truth value, or a ratio to a bound."""
    if returned is None:
        return None
    if isinstance(returned, bool | np.bool_):
        assert returned, "the check returned False"
        return None
    assert isinstance(returned, Real), f"a check returns a truth value or a ratio, not {returned!r}"
    assert returned <= 1, f"{float(returned):.6g} times the bound"
    return float(returned)


def _tally(ratios: Sequence[float | None], scope: str) -> Result:
    worst = max((ratio for ratio in ratios if ratio is not None), default=None)
    finding = "" if worst is None else f"worst ratio to the bound {worst:.3g}"
    return Result(len(ratios), scope, finding)


@dataclass(frozen=True)
class Scope:
    """Every case of some size. Both functions take `deep`."""

    cases: Callable[[bool], Iterable[Any]]
    describe: Callable[[bool], str]


def scope(text: str, size: tuple[int, int]) -> Callable[[Callable[[int], Iterable[Any]]], Scope]:
    """The function lists every case up to the default or the deep size: {size} in `text`."""
    return lambda cases: Scope(
        lambda deep: cases(size[deep]), lambda deep: text.format(size=size[deep])
    )


def exhaustive(ids: Ids, scope: Scope) -> Decorator[Any]:
    """The function takes one case, and runs on all of them. It may return as under `sampled`."""

    def decorate(function: Function) -> Function:
        def body(deep: bool) -> Result:
            ratios = []
            for case in scope.cases(deep):
                try:
                    ratios.append(_ratio(function(case)))
                except Exception as failure:
                    failure.add_note(f"Failing case: {case}")
                    raise
            return _tally(ratios, scope.describe(deep))

        return register(function, ids, "exhaustive", body, scope.describe(False))

    return decorate


def hypothesis_settings(examples: int, deep: bool, steps: int = 50) -> hypothesis.settings:
    """All that affects a search is stated, since the rest comes from the user's own profile."""
    return hypothesis.settings(
        max_examples=examples * DEEP_FACTOR if deep else examples,
        stateful_step_count=steps,
        backend="hypothesis",
        phases=PHASES,
        derandomize=not deep,
        database=None,
        deadline=None,
        verbosity=hypothesis.Verbosity.normal,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )


def repeatable() -> AbstractContextManager[object]:
    """Hypothesis mixes in numbers that it finds in the source of whatever is imported. A run would
    then depend on the checks before it, and on how paybid was installed. No setting stops that."""
    method = "_maybe_draw_constant"
    if not hasattr(HypothesisProvider, method):
        raise RuntimeError(
            f"paybid cannot make Hypothesis {hypothesis.__version__} repeatable, as it has no "
            f"{method}: install a version from 6.140 to 6.179"
        )
    return patch.object(HypothesisProvider, method, lambda *_, **__: None)


def sampled(ids: Ids, cases: SearchStrategy[Any], scope: str, examples: int = 50) -> Decorator[Any]:
    """The function takes one case from Hypothesis.

    If it returns a number, the ratio of a quantity to its bound, then Hypothesis searches for the
    largest, the check fails above 1, and the worst ratio is its finding.
    """

    def decorate(function: Function) -> Function:
        def body(deep: bool) -> Result:
            ratios: list[float | None] = []

            @hypothesis.seed(SEED.get())
            @hypothesis_settings(examples, deep)
            @hypothesis.given(cases)
            def search(case: Any) -> None:
                ratios.append(ratio := _ratio(function(case)))
                if ratio is not None:
                    hypothesis.target(ratio)

            with repeatable():
                search()
            return _tally(ratios, scope)

        return register(function, ids, "sampled", body, scope)

    return decorate


def statistical(ids: Ids) -> Decorator[Any]:
    """The function takes `deep`, a seed and the false-alarm chance that it may spend."""

    def decorate(function: Function) -> Function:
        def body(deep: bool) -> Result:
            sharing = sum(other.kind == "statistical" for other in all_checks())
            result: Result = function(deep, SEED.get(), FALSE_ALARM_BUDGET / sharing)
            return result

        return register(function, ids, "statistical", body)

    return decorate
