"""The registry, the provers and the verdicts reject what they should."""

import os
import signal
import threading
from fractions import Fraction

import hypothesis
import numpy as np
import pytest
import sympy
import z3
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

from paybid.proofs_checks.engine import ledger, proving, registry
from paybid.proofs_checks.engine.proving import Identity, Implication
from paybid.proofs_checks.engine.registry import Result, Scope
from paybid.proofs_checks.engine.sampling import assert_drawn_from
from paybid.spec.statements import Statement

X = z3.Real("x")
Y = sympy.Symbol("y")
MENDED = {"fails": "so", "correction": "thus"}


@pytest.fixture
def declare(monkeypatch):
    """Declares a check in a registry of its own."""
    registry.all_checks()
    monkeypatch.setattr(registry, "_CHECKS", {})

    def declared(decorator, function):
        def ours(*arguments):
            return function(*arguments)

        ours.__name__, ours.__module__ = function.__name__, "paybid.declared"
        return decorator(ours).paybid_checks[0]

    return declared


def listing(*cases):
    return Scope(lambda deep: cases, lambda deep: "listed")


def test_a_check_that_ran_no_case_fails(declare):
    check = declare(registry.exhaustive("eq-1", listing()), lambda case: None)
    assert "ran no case" in ledger.attempt(check).failure


def test_a_proof_of_no_claim_fails(declare):
    assert "ran no case" in ledger.attempt(declare(proving.by_z3("", step="eq-1"), list)).failure


@pytest.mark.parametrize(("size", "kind"), [(None, "proved"), ((1, 2), "bounded")])
def test_a_check_is_a_proof_of_one_statement_and_a_step_of_another(declare, size, kind):
    decorator = proving.by_sympy("", whole="eq-18", step="eq-1", size=size)
    check = declare(decorator, lambda *_: [Identity((Y + 1) ** 2, Y**2 + 2 * Y + 1, Y)])
    rows = ledger.rows(ledger.select(["eq-18", "eq-1"]), [ledger.attempt(check)])
    found = [(item.kind, item.prover, item.failure) for row in rows for item in row.evidence]
    assert found == [(kind, "sympy", ""), ("step", "sympy", "")]


def test_a_tautology_proves_no_statement(declare):
    check = declare(proving.by_sympy("", whole="eq-18"), lambda: [Identity(Y, Y, Y + 1)])
    assert "x = x" in ledger.attempt(check).failure


def test_a_check_cannot_name_the_wrong_prover(declare):
    check = declare(proving.by_z3("", step="eq-1"), lambda: [Identity(2 * Y, Y + Y, Y)])
    assert "sympy decides this" in ledger.attempt(check).failure


def test_a_false_claim_is_shown_in_plain_numbers():
    a, b = z3.Reals("a b")
    with pytest.raises(AssertionError, match=r"false at a = about 1\.41421, b = 1/2$"):
        Implication([a * a == 2, a > 0, 2 * b == 1], a / b < 1, a < 0).prove()


def test_two_checks_cannot_share_a_name(declare):
    declare(registry.counterexample("eq-1", ""), lambda: "")
    with pytest.raises(ValueError, match="two checks"):
        declare(registry.counterexample("eq-2", ""), lambda: "")


def test_a_crash_is_a_failure_that_names_its_case(declare):
    check = declare(registry.exhaustive("eq-1", listing(2, 0)), lambda case: 1 / case)
    failure = ledger.attempt(check).failure
    assert "ZeroDivisionError" in failure and "Failing case: 0" in failure


def test_a_ratio_above_one_fails_with_its_smallest_case(declare):
    check = declare(registry.sampled("eq-1", st.integers(0, 99), ""), lambda case: case / 40)
    assert "case=41" in ledger.attempt(check).failure


RETURNS_THAT_FAIL = [False, np.False_, sympy.false, 7, float("nan"), "wrong", [False], iter([])]


@pytest.mark.parametrize("returned", RETURNS_THAT_FAIL)
@pytest.mark.parametrize(
    "decorator",
    [registry.sampled("eq-1", st.just(0), ""), registry.exhaustive("eq-1", listing(0))],
    ids=["sampled", "exhaustive"],
)
def test_what_a_check_returns_is_never_ignored(declare, decorator, returned):
    assert ledger.attempt(declare(decorator, lambda case: returned)).failure


def test_true_passes_and_is_no_ratio(declare):
    check = declare(registry.sampled("eq-1", st.just(0), ""), lambda case: True)
    assert check.run() == Result(1, "")


@pytest.mark.parametrize("returned", [False, None, iter([])], ids=["false", "none", "generator"])
def test_a_counterexample_must_say_what_it_found(declare, returned):
    assert ledger.attempt(declare(registry.counterexample("eq-1", ""), lambda: returned)).failure


def test_a_users_hypothesis_profile_changes_nothing():
    ours = vars(registry.hypothesis_settings(10, deep=False)).copy()
    theirs = hypothesis.settings(
        phases=[hypothesis.Phase.generate],
        verbosity=hypothesis.Verbosity.quiet,
        backend="hypothesis-urandom",
        stateful_step_count=1,
    )
    before = hypothesis.settings.get_current_profile_name()
    hypothesis.settings.register_profile("theirs", theirs)
    hypothesis.settings.load_profile("theirs")
    try:
        under_theirs = vars(registry.hypothesis_settings(10, deep=False))
    finally:
        hypothesis.settings.load_profile(before)
    assert {name for name in ours if ours[name] != under_theirs[name]} <= {"_fallback"}


def test_no_case_comes_from_the_constants_in_the_source(declare, monkeypatch):
    def constants():
        raise AssertionError("Hypothesis looked for constants")

    monkeypatch.setattr(providers, "_get_local_constants", constants)
    assert declare(registry.sampled("eq-1", st.integers(), ""), lambda case: None).run().cases


def test_a_hypothesis_that_cannot_be_made_repeatable_is_named(declare, monkeypatch):
    monkeypatch.delattr(providers.HypothesisProvider, "_maybe_draw_constant")
    check = declare(registry.sampled("eq-1", st.just(0), ""), lambda case: None)
    assert hypothesis.__version__ in ledger.attempt(check).failure


def test_the_worst_ratio_is_reported(declare):
    check = declare(registry.sampled("eq-1", st.integers(0, 3), ""), lambda case: Fraction(case, 4))
    assert check.run() == Result(4, "", "worst ratio to the bound 0.75")


def test_a_run_depends_on_its_seed_alone(declare):
    seen = []
    check = declare(registry.sampled("eq-1", st.integers(), "", examples=10), seen.append)

    def cases(deep, seed):
        seen.clear()
        check.run(deep, seed)
        return list(seen)

    assert cases(False, 0) == cases(False, 0)
    assert cases(True, 1) == cases(True, 1) != cases(True, 2)
    assert len(cases(True, 1)) == 10 * registry.DEEP_FACTOR


def test_statistical_checks_split_one_false_alarm_budget(declare):
    def first(deep, seed, false_alarm):
        return Result(1, "", false_alarm)

    def second(*arguments):
        return first(*arguments)

    checks = [declare(registry.statistical("eq-1"), function) for function in (first, second)]
    assert sum(check.run().finding for check in checks) == registry.FALSE_ALARM_BUDGET


def test_a_biased_sampler_is_caught():
    distribution = {(0,): 0.5, (1,): 0.5}
    assert_drawn_from(distribution, {"fair": [(0,), (1,)] * 5000}, 1e-6)
    with pytest.raises(AssertionError, match="biased"):
        assert_drawn_from(distribution, {"biased": [(0,)] * 5300 + [(1,)] * 4700}, 1e-6)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (Implication([X >= 0], X > 0, X > 1), "is false at"),
        (Implication([X > 0, X < 0], X > 1, X > 2), "vacuous"),
        (Implication([X > 1], X > 0, X > -1), "vacuous"),
        (Identity(Y**2, Y, 0), "differ"),
        (Identity((Y + 1) ** 2, Y**2 + 2 * Y + 1, Y * (Y + 2) + 1), "vacuous"),
        (Identity(Y, Y, sympy.nan), "vacuous"),
        (Identity(2 * Y, Y + Y, sympy.Derivative(Y**2, Y)), "vacuous"),
    ],
)
def test_a_false_or_vacuous_claim_is_not_proved(claim, reason):
    with pytest.raises(AssertionError, match=reason):
        claim.prove()


def test_an_undecided_claim_is_not_proved(monkeypatch):
    claim = Implication([X > 1], X * X * X > X, X > 2)
    claim.prove()
    monkeypatch.setattr(proving, "Z3_STEP_LIMIT", 1)
    with pytest.raises(AssertionError, match="could not decide"):
        claim.prove()


def hard_near_miss():
    """The claim is immediate, but to reject the near miss z3 must search for a long time."""
    a, b, c = z3.Ints("a b c")
    return Implication([a > 0], a >= 0, a * a * a + b * b * b + c * c * c != 33)


def test_a_time_out_is_not_called_vacuous(monkeypatch):
    monkeypatch.setattr(proving, "Z3_TIME_LIMIT_MS", 200)
    with pytest.raises(AssertionError, match="could not decide"):
        hard_near_miss().prove()


def test_ctrl_c_inside_z3_stops_the_run(monkeypatch):
    monkeypatch.setattr(proving, "Z3_STEP_LIMIT", 0)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            hard_near_miss().prove()
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("recorded", "fields", "kinds", "fits"),
    [
        ("holds", {}, ["proved"], True),
        ("holds", {}, [], False),
        ("holds", {}, ["proved", "counterexample"], False),
        ("refuted", {"fails": "so"}, ["counterexample"], True),
        ("refuted", {}, ["counterexample"], False),
        ("refuted", {"fails": "so"}, ["sampled"], False),
        ("corrected", MENDED, ["counterexample", "sampled"], True),
        ("corrected", MENDED | {"survives_as": ["other"]}, ["counterexample"], True),
        ("corrected", MENDED, ["counterexample"], False),
        ("corrected", MENDED, ["sampled"], False),
        ("corrected", {"fails": "so"}, ["counterexample", "sampled"], False),
        ("holds-if", {"reading": "so"}, ["sampled", "counterexample"], True),
        ("holds-if", {"reading": "so"}, ["counterexample"], False),
        ("holds-if", {}, ["sampled"], False),
        ("definition", {"code": ["a:b"]}, [], True),
        ("definition", {}, ["proved"], False),
        ("true", {}, ["proved"], False),
    ],
)
def test_a_verdict_stands_only_on_fitting_evidence_that_passed(recorded, fields, kinds, fits):
    statement = Statement("claim", "", recorded, **fields)
    passed = [ledger.Evidence("check", kind, "", 1) for kind in kinds]
    assert ledger.Row(statement, passed).verdict == (recorded if fits else "failed")
    broken = ledger.Evidence("check", "sampled", "", 0, failure="no")
    assert ledger.Row(statement, [*passed, broken]).verdict == "failed"
