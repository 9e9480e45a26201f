"""One pytest test for each check. pytest loads this module everywhere, so it imports little."""

import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest


def _seconds(text: str) -> float:
    from paybid.harness.judge.wire.session import checked_timeout

    return checked_timeout(float(text))


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("paybid")
    group.addoption("--paybid-seed", type=int, metavar="N", help="the seed of paybid's checks")
    group.addoption("--paybid-deep", action="store_true", help="try more and larger cases")
    group.addoption(
        "--paybid-timeout", type=_seconds, metavar="SECONDS", help="how long a reply may take"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> pytest.Function | None:
    """A function under one of paybid's decorators, such as `@sampled`, is a test of its module."""
    if not isinstance(obj, FunctionType) or "paybid_checks" not in vars(obj):
        return None
    if obj.__module__ != collector.module.__name__:
        return None
    from paybid.proofs_checks.engine.testing import run_as_test

    checks = vars(obj)["paybid_checks"]

    def test(pytestconfig: pytest.Config) -> None:
        for check in checks:
            run_as_test(check, pytestconfig)

    vars(test)["pytestmark"] = vars(obj).get("pytestmark", [])
    item = pytest.Function.from_parent(collector, name=name, callobj=test)
    item.extra_keyword_matches.update(label for check in checks for label in check.statements)
    return item


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Say how far each program was tested. Reports carry that here from xdist's workers."""
    tests: dict[str, list[str]] = {}
    for outcome in ("passed", "failed", "skipped"):
        for report in terminalreporter.getreports(outcome):
            if reached := dict(getattr(report, "user_properties", ())).get("paybid"):
                tests.setdefault(report.nodeid.partition("[")[0], []).append(reached)
    for name, results in tests.items():
        import msgspec

        from paybid.harness.judge import text
        from paybid.harness.judge.results import CheckResult

        terminalreporter.write_sep("-", name)
        for line in text.reach_lines(
            [msgspec.json.decode(each, type=CheckResult) for each in results]
        ):
            terminalreporter.write_line(line)


class CheckFailed(AssertionError):
    """The only error that an expected failure excuses."""


def check_tests(
    program: object,
    *,
    only: Iterable[str] = (),
    expected_failures: Mapping[str, str] | None = None,
    seed: int = 0,
    quick: bool = False,
    deep: bool = False,
    timeout: float = 30,
    save: str | PathLike[str] = "failures",
) -> Callable[..., None]:
    """A test to assign to a name that starts with `test`. What is not offered is skipped.

    `program` is a command (a list of words, a string or a path), a callable from a request to a
    reply, a module or object with the interface of `paybid.optimized`, or a bidder's class.
    `expected_failures` maps checks to reasons. Such a check fails the run if it does not fail.
    `quick` and `deep` are as `--quick` and `--deep` of `paybid check`.
    """
    import msgspec
    from msgspec.structs import replace

    from paybid.harness.judge import results, saved, text, verdicts
    from paybid.harness.judge.cases import checks
    from paybid.harness.judge.wire.session import Session
    from paybid.spec import InvalidInput

    runner, arguments = _runner(program)
    among = checks.select(["bidder"] * (arguments[0] == "--bidder"), verdicts.ALL_CHECKS)
    chosen, depth = checks.select(only, among), checks.depth_of(quick=quick, deep=deep)
    reasons: dict[checks.ProgramCheck, str] = {}
    for name, reason in (expected_failures or {}).items():
        if not isinstance(reason, str) or not reason.strip():
            raise InvalidInput(f"the expected failure {name!r} needs a reason")
        reasons |= dict.fromkeys(checks.select(name, among), reason)
    xfail = partial(pytest.mark.xfail, strict=True, raises=CheckFailed)
    marks = {check: xfail(reason=reason) for check, reason in reasons.items()}
    rows = [pytest.param(check, id=check.id, marks=marks.get(check, ())) for check in chosen]
    # One program serves all the tests of a worker, because starting it may be slow.
    session = Session(runner, timeout)
    timed_out: list[str] = []

    @pytest.mark.parametrize("check", rows)
    def test(check: checks.ProgramCheck, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        if timed_out:
            pytest.skip(f"not checked: {timed_out[0]} timed out")
        option = request.config.getoption
        session.timeout = option("paybid_timeout", None) or timeout
        if module := request.node.getparent(pytest.Module):
            module.addfinalizer(session.restart)
        chosen_seed = seed if option("paybid_seed", None) is None else option("paybid_seed")
        seconds = verdicts.FIRST_SHRINK_SECONDS / (1 + request.session.testsfailed)
        seconds *= check not in reasons
        chosen_depth = "deep" if option("paybid_deep", None) else depth
        result = verdicts.run_check(session, check, chosen_seed, seconds, chosen_depth)
        reached = msgspec.json.encode(replace(result, failure=None)).decode()
        request.node.user_properties.append(("paybid", reached))
        if result.check == results.HELLO:  # No expected failure excuses it.
            pytest.fail(text.describe(result), pytrace=False)
        if result.failure:
            if check not in reasons:
                saved.keep(result, Path(save), arguments, session.timeout)
                timed_out.extend([check.id] * (result.failure.kind == "timeout"))
            raise CheckFailed(text.describe(result))
        if result.status == "not-checked":
            if gap := checks.uncheckable(check, session.offer):
                pytest.fail(gap, pytrace=False)
            if check in reasons:
                pytest.fail(f"expected to fail, but {text.describe(result)}", pytrace=False)
            if all(verdicts.why_not(each, session.offer, chosen_depth) for each in chosen):
                pytest.fail(f"nothing could be checked: {result.reason}", pytrace=False)
            pytest.skip(f"not checked: {result.reason}")

    return test


def _runner(program: Any) -> tuple[Any, list[str]]:
    """The program, and the arguments that name it to `paybid check`."""
    from paybid.harness.judge.bidders.serving import BidderAdapter
    from paybid.harness.judge.wire.programs import Command, InProcess
    from paybid.harness.judge.wire.serving import handler_for
    from paybid.spec import InvalidInput

    if isinstance(program, str | PathLike):
        program = shlex.split(program) if isinstance(program, str) else [program]
    if isinstance(program, list | tuple):
        if not program:
            raise InvalidInput("the command is empty")
        command = Command(list(map(fspath, program)))
        return command, command.arguments
    if callable(program) and hasattr(program, "feedback"):
        adapter = BidderAdapter(program, survive=False)
        return InProcess(lambda: adapter), ["--bidder", _import_name(program)]
    handler_for(program)
    return InProcess(lambda: program), ["--python", _import_name(program)]


def _import_name(target: Any) -> str:
    if isinstance(target, ModuleType):
        return target.__name__
    module = sys.modules.get(getattr(target, "__module__", ""))
    names = [name for name, value in vars(module).items() if value is target] if module else []
    return f"{target.__module__}:{names[0]}" if names else "MODULE:OBJECT"
