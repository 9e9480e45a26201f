"""Checks as pytest tests. `PAYBID_DEEP=1` widens every scope, and takes fresh seeds."""

import os
import secrets
from collections.abc import Callable, Iterable

import pytest

from paybid.proofs_checks.engine.registry import Check

__tracebackhide__ = True  # pytest shows the failing check, and not what runs it.


def as_test(checks: Iterable[Check]) -> Callable[..., None]:
    """A test to assign to a name that starts with `test`, with one case for each check.

    A case's id holds the check's file, name and statements, so `pytest -k` finds it by any of them.
    """

    @pytest.mark.parametrize("claim", list(checks), ids=_test_id)
    def test(claim: Check, pytestconfig: pytest.Config) -> None:
        run_as_test(claim, pytestconfig)

    return test


def run_as_test(check: Check, config: pytest.Config) -> None:
    deep = os.environ.get("PAYBID_DEEP", "") not in ("", "0")
    seed = config.getoption("paybid_seed", None)
    if seed is None:
        seed = secrets.randbits(31) if deep else 0
    print(f"Repeat: {'PAYBID_DEEP=1 ' * deep}pytest -k {check.name} --paybid-seed {seed}")
    result = check.run(deep, seed)
    print(f"{result.cases} cases. {result.finding}")


def _test_id(check: Check) -> str:
    file = check.function.__module__.rpartition(".")[2]
    return f"{file}.{check.name}:{','.join(check.statements)}"
