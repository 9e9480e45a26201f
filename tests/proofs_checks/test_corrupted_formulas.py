"""Corrupting any one operator or constant of a formula or a rate turns the ledger red."""

import inspect
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import hypothesis
import pytest

from paybid.proofs_checks.engine import ledger, registry
from paybid.proofs_checks.engine.registry import all_checks
from paybid.spec import formulas, rates
from tests.mutation.mutants import all_mutants

ROOT = Path(__file__).parents[2]
MODULES = {"spec/formulas.py": formulas, "spec/rates.py": rates}
MUTANTS = defaultdict(list)
for each in all_mutants(ROOT, MODULES):
    # The only truth values are zip's `strict`, which is no part of a formula.
    if each.function != "module" and each.operator != "ReplaceTrueWithFalse":
        MUTANTS[getattr(MODULES[each.file], each.function)].append(each)


@cache
def source(code):
    return inspect.getsource(code)


def likeliest_first(function):
    """All checks, led by those that name the function; proofs first, as they are quick."""
    call = re.compile(rf"\b(formulas|rates)\.{function.__name__}\b")
    return sorted(
        all_checks(),
        key=lambda check: (
            not call.search(source(inspect.getmodule(check.function))),
            not call.search(source(check.function)),
            not check.prover,
        ),
    )


def clear_caches():
    for name, module in list(sys.modules.items()):
        if name.startswith(("paybid.reference", "paybid.proofs_checks", "paybid.experiments")):
            for value in vars(module).values():
                if inspect.isfunction(getattr(value, "__wrapped__", None)):
                    getattr(value, "cache_clear", lambda: None)()


def first_to_fail(checks, function, mutant):
    namespace, original = {}, function.__code__
    exec(mutant.source(ROOT), namespace)
    clear_caches()
    # Swapping the code reaches every module that has imported the function by name.
    function.__code__ = namespace[function.__name__].__code__
    try:
        return next((check for check in checks if ledger.attempt(check).failure), None)
    finally:
        function.__code__ = original
        clear_caches()


@pytest.mark.parametrize("function", MUTANTS, ids=lambda function: function.__name__)
def test_some_check_fails_on_every_corruption(function, monkeypatch):
    monkeypatch.setattr(registry, "PHASES", [hypothesis.Phase.generate])  # Nobody reads the cases.
    checks = likeliest_first(function)
    for mutant in MUTANTS[function]:
        failed = first_to_fail(checks, function, mutant)
        assert failed, f"no check notices this: {mutant.name(ROOT)}"
        checks = [failed, *(check for check in checks if check is not failed)]
