"""`check_tests` in a user's own pytest suite."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from paybid.harness.pytest_plugin import check_tests
from paybid.spec import InvalidInput
from tests.harness.judge.variants_of_ours import variant

SUITE = """
import bidder
from paybid.harness.pytest_plugin import check_tests

KNOWN = {"clear": "ties"}
test_known = check_tests(bidder, only="clear,count,best", quick=True, expected_failures=KNOWN)
test_strict = check_tests(bidder, only="count-large", expected_failures={"count-large": "not so"})
test_wrong = check_tests(bidder, only="clear-large", quick=True)
test_empty = check_tests(bidder.handle, only="best-large")
"""


def run_suite(program, **options):
    """The outcome of each test of `check_tests`, with what it said."""
    test, outcomes = check_tests(program, **options), {}
    request = Mock(**{"config.getoption.return_value": None, "session.testsfailed": 0})
    for row in test.pytestmark[0].args[1]:
        try:
            outcomes[row.id] = test(*row.values, request)
        except (AssertionError, pytest.fail.Exception, pytest.skip.Exception) as ending:
            outcomes[row.id] = f"{type(ending).__name__}: {ending}"
    return outcomes


def test_the_pytest_route_works_under_xdist(paybid):
    Path("test_bidder.py").write_text(SUITE)
    plugins = ["-p", "xdist.plugin", "-p", "paybid.harness.pytest_plugin"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *plugins, "-n", "2", "-rfs", "--paybid-seed", "3"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    assert "3 failed, 2 passed, 2 skipped, 2 xfailed" in run.stdout, run.stdout
    assert "[XPASS(strict)] not so" in run.stdout
    assert "nothing could be checked" in run.stdout
    assert "tested up to" in run.stdout
    assert "paybid check --case failures/clear-large.json --python bidder" in run.stdout


def test_loading_the_plugin_imports_nothing_heavy():
    script = "import sys, paybid.harness.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "sympy", "hypothesis", "numba", "scipy", "mpmath"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"program": ["cat"], "expected_failures": {"clear": " "}}, "needs a reason"),
        ({"program": ["cat"], "expected_failures": {"claer": "why"}}, "no check is called"),
        ({"program": []}, "command is empty"),
        ({"program": dict}, "is a class"),
    ],
)
def test_the_pytest_route_checks_its_arguments_early(arguments, says):
    with pytest.raises(InvalidInput, match=says):
        check_tests(**arguments)


def test_the_pytest_route_fails_what_is_declared_but_cannot_be_checked():
    handle = variant(hello={"ops": ["start", "probabilities"], "algorithms": ["full"]})()
    outcomes = run_suite(handle, only="full-first-round,full-law,bandit-known-law")
    assert outcomes["full-first-round"] is None
    assert outcomes["full-law"].startswith("Failed: hello declares full, but observe")
    assert outcomes["bandit-known-law"].startswith("Skipped")


def test_an_expected_failure_does_not_excuse_a_program_that_cannot_start():
    outcomes = run_suite(["false"], only="count-small", expected_failures={"count": "later"})
    assert outcomes["count-small"].startswith("Failed: FAILED  hello")


@pytest.fixture
def windows(monkeypatch):
    for name in ("SIGHUP", "SIGALRM", "SIGKILL", "ITIMER_REAL", "setitimer", "getitimer"):
        monkeypatch.delattr(signal, name)
    monkeypatch.delattr(os, "killpg")


def test_on_windows_a_python_object_is_judged_and_a_command_is_refused(paybid, windows):
    assert run_suite(variant()(), only="count-small") == {"count-small": None}
    with pytest.raises(InvalidInput, match="needs Linux or macOS"):
        check_tests(["cat"])
    status, said = paybid("check --python bidder")
    assert (status, "needs Linux or macOS" in said) == (2, True)
