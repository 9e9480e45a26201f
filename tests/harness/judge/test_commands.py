"""`paybid check`, `paybid serve` and the pytest route, from a project outside the checkout."""

import io
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import msgspec
import pytest

from paybid import optimized
from paybid.harness.judge import saved, text
from paybid.harness.judge.cases.checks import CHECKS
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.results import CheckResult, Report
from paybid.harness.judge.wire import protocol, serving
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.pytest_plugin import check_tests
from paybid.spec import InvalidInput
from tests.command import PAYBID, exit_status
from tests.harness.judge.variants_of_ours import variant

FIXTURES = Path(__file__).parents[2] / "fixtures"
EXAMPLE = (FIXTURES / "protocol-example.jsonl").read_bytes().splitlines()[::2]
COUNT = protocol.Count(protocol.Market(1, 1, 1, 1, "win"), (1,))
DEPTHS = range(850, 1001)  # Near the recursion limit, an id may be read and yet not be written.
BIDDER = '''
from types import SimpleNamespace
from paybid import reference
from paybid.harness.judge.wire.serving import Adapter
from paybid.spec import Market

HELLO = {"max_demand": 2, "max_ticks": 2}
count_strategies = reference.count_strategies
print("this is not a reply")

def clear(market, values, bid, competing):
    """Wins all ties."""
    market = Market(market.demand, market.supply, market.tick, market.alpha)
    return reference.clear(market, values, bid, competing)

handle = Adapter(SimpleNamespace(clear=reference.clear, HELLO=HELLO))
'''
SUITE = """
import bidder
from paybid.harness.pytest_plugin import check_tests

KNOWN = {"clear": "ties"}
test_known = check_tests(bidder, only="clear,count,best", quick=True, expected_failures=KNOWN)
test_strict = check_tests(bidder, only="count-large", expected_failures={"count-large": "not so"})
test_wrong = check_tests(bidder, only="clear-large", quick=True)
test_empty = check_tests(bidder.handle, only="best-large")
"""


@pytest.fixture
def paybid(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder with a bidder; gives its exit status and all that it printed."""
    (tmp_path / "bidder.py").write_text(BIDDER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(line):
        return exit_status(*shlex.split(line)), "".join(capsys.readouterr())

    return run


def test_a_failure_is_saved_and_the_printed_command_repeats_it(paybid):
    status, said = paybid("check -x --quick --json out.json --python bidder")
    report = msgspec.json.decode(Path("out.json").read_bytes(), type=Report)
    assert (status, report.tally["failed"], report.tally["passed"]) == (1, 1, 0)
    assert "known mistake: ties are won" in said
    repeat = report.results[0].failure.repeat
    assert repeat == "paybid check --case failures/clear-small.json --python bidder"
    assert f"Repeat:   {repeat}" in said
    assert paybid(repeat.removeprefix("paybid"))[0] == 1
    assert paybid("check --case failures/clear-small.json --python bidder:handle")[0] == 0


def test_what_is_not_offered_is_reported_and_is_no_failure(paybid):
    status, said = paybid("check --quick --only count,best --python bidder")
    assert status == 0
    assert "not checked, as best is not offered" in said
    assert f"2 passed, 0 failed, {len(CHECKS) - 2} not checked (seed 0" in said


def test_a_case_of_format_1_is_still_read(paybid):
    serve = shlex.join([str(Path(sys.executable).with_name("paybid")), "serve", "reference"])
    status, said = paybid(f"check --case {shlex.quote(str(FIXTURES / 'case-v1.json'))} -- {serve}")
    assert (status, "1 passed" in said) == (0, True)


def test_a_folder_that_cannot_be_written_does_not_hide_the_verdict(paybid):
    status, said = paybid("check -x --quick --no-shrink --save bidder.py --python bidder")
    assert (status, "could not be saved" in said) == (1, True)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("check", "name one program"),
        ("check --python bidder -- cat", "name one program"),
        ("check -- ./absent", "cannot run ./absent"),
        ("check --python absent:handle", "No module named 'absent'"),
        ("check --python bidder:HELLO", "is not a callable"),
        ("check --only hedge --python bidder", "nothing could be checked"),
        ("check --only hedg -- cat", "no check is called"),
        ("check --timeout 0 -- cat", "timeout must be above 0"),
        ("check --json absent/out.json -- cat", "folder that exists"),
        ("check --case absent.json -- cat", "absent.json"),
        ("check --case bidder.py -- cat", "not a saved case"),
        ("vectors --only full-long", "have no vectors"),
        ("check --quick --deep -- cat", "both quick and deep"),
    ],
)
def test_bad_usage_exits_2_and_says_why(paybid, line, says):
    status, said = paybid(line)
    assert (status, says in said) == (2, True), said


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"format": 1', '"format": 2', "has format 2"),
        ('"check": "count-small"', '"check": "../clear"', "does not exist"),
        ("[0.5]", "[0.5, 0.5]", "one for each unit"),
        ('"tick": 0.5', '"tick": 0.1', "does not offer"),
        ('"tick": 0.5', '"tick": 1e-300', "a tick down to"),
    ],
)
def test_a_case_that_was_edited_wrongly_is_refused(paybid, old, new, says):
    market = {"demand": 1, "supply": 1, "tick": 0.5, "alpha": 1, "ties": "win"}
    request = {"op": "count", "market": market, "values": [0.5]}
    case = json.dumps({"format": 1, "check": "count-small", "requests": [request]})
    Path("case.json").write_text(case.replace(old, new))
    status, said = paybid("check --case case.json --python bidder")
    assert (status, says in said) == (2, True), said


def served(lines):
    replies = io.BytesIO()
    serving.serve(serving.Adapter(optimized), io.BytesIO(b"\n".join(lines)), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


def test_serve_answers_a_bad_request_with_an_error_and_goes_on(monkeypatch):
    monkeypatch.setattr(serving, "MAX_REQUEST_BYTES", 10**5)
    market = b'"market": {"demand": 1, "supply": 1, "tick": 0.5, "alpha": 1, "ties": "win"}'
    start = (
        b'{"id": 1, "op": "start", %s, "algorithm": "full", "eta": 1, "decay": "none", "seed": 0}'
    )
    bad = [
        b"{",
        b"[]",
        b"\xff",
        b'{"id": ' + b"[" * 50_000,
        b"x" * 250_000,
        b'{"id": 1, "op": "dance"}',
        b'{"id": 1, "op": "sample", "values": [1], "count": 1}',
        b'{"id": 1, "op": "count", %s, "values": [2]}' % market,
        b'{"id": 1, "op": "count", %s, "values": [NaN]}' % market,
        b'{"id": 1, "op": "count", %s, "values": [1]}' % market.replace(b"0.5", b"1e-300"),
        start.replace(b"full", b"bandit-known") % market,
    ]
    later = [
        b'{"id": 1, "op": "observe", "values": [0], "bid": [1], "competing": []}',
        b'{"id": 1, "op": "observe", "values": [1], "bid": [1], "allocation": 1}',
        b'{"id": 1, "op": "sample", "values": [1], "count": 1000000000000}',
    ]
    last = b'{"id": 9, "op": "probabilities", "values": [0.5], "bids": [[0], [2]], "extra": 1}'
    *replies, final = served([*bad, start % market, *later, last])
    assert ["error" in reply for reply in replies] == [True] * len(bad) + [False] + [True] * 3
    assert final == {"id": 9, "probabilities": [pytest.approx(0.5), 0]}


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


def test_a_failed_hello_leaves_saved_cases_alone(paybid):
    case = Path("failures/clear-small.json")
    case.parent.mkdir()
    case.write_text("a real failure")
    status, printed = paybid("check -- false")
    assert (status, "FAILED  hello" in printed, case.read_text()) == (1, True, "a real failure")


def declaring(**hello):
    """A bidder module whose `hello` is overridden."""
    limits = {"max_demand": 1, "max_ticks": 2, "algorithms": ["full"]}
    Path("declares.py").write_text(f"from paybid.reference import *\nHELLO = {limits | hello}\n")


@pytest.mark.parametrize(
    ("hello", "says"),
    [
        ({"ops": ["count", "start", "probabilities"]}, "declares full, but observe is not"),
        ({"ops": ["count", "start", "observe"]}, "but neither probabilities nor sample"),
        ({"ops": ["count", "observe", "sample"]}, "declares full, but start is not"),
        ({"ops": ["count"], "algorithms": []}, "declares a budget, but no algorithm"),
        ({"algorithms": ["mine"], "budget": False}, "declares start, but no algorithm"),
        (
            {"ops": ["count", "start", "observe", "sample"], "algorithms": [PRINTED]},
            "the lexicographic cover",
        ),
    ],
)
def test_what_is_declared_but_cannot_be_checked_is_no_pass(paybid, hello, says):
    declaring(**hello)
    line = "check --only count-large,*-first-round,*-budget-dual --json out.json --python declares"
    status, said = paybid(line)
    assert (status, says in said) == (2, True), said
    assert says in Path("out.json").read_text()


def test_a_gap_matters_only_to_the_checks_that_were_chosen(paybid):
    declaring(ops=["count", "start", "probabilities"])
    assert paybid("check --only count-large,full-first-round --python declares")[0] == 0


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


def test_the_pytest_route_fails_what_is_declared_but_cannot_be_checked():
    handle = variant(hello={"ops": ["start", "probabilities"], "algorithms": ["full"]})()
    outcomes = run_suite(handle, only="full-first-round,full-law,bandit-known-law")
    assert outcomes["full-first-round"] is None
    assert outcomes["full-law"].startswith("Failed: hello declares full, but observe")
    assert outcomes["bandit-known-law"].startswith("Skipped")


def test_an_expected_failure_does_not_excuse_a_program_that_cannot_start():
    outcomes = run_suite(["false"], only="count-small", expected_failures={"count": "later"})
    assert outcomes["count-small"].startswith("Failed: FAILED  hello")


@pytest.mark.parametrize("chosen", ["--only count-large", f"--case {FIXTURES / 'case-v1.json'}"])
def test_the_page_counts_the_checks_that_were_not_chosen(paybid, chosen):
    declaring()
    status, said = paybid(f"check {chosen} --report page.html --python declares")
    page = " ".join(Path("page.html").read_text("utf-8").split())
    counts = f"1 passed, 0 failed, {len(CHECKS) - 1} not checked"
    assert (status, counts in said, counts in page) == (0, True, True)
    assert all(name in page for name in CHECKS)
    assert "tested up to" in said and "How far it was tested" in page


def test_a_deep_run_tries_more_and_the_json_says_how_far(paybid):
    declaring()
    reports = []
    for option in ("--quick", "", "--deep"):
        assert paybid(f"check {option} --only count-large --json o.json --python declares")[0] == 0
        reports.append(json.loads(Path("o.json").read_text()))
    quick, usual, deep = (report["results"][0]["cases"] for report in reports)
    assert quick < usual < deep
    [reach] = reports[0]["reach"]
    assert (reach["subject"], reach["sizes"]["top bid"]) == ("count", 2)


@pytest.mark.parametrize("chosen", ["", f"--case {FIXTURES / 'case-v1.json'}"])
def test_a_crash_at_start_up_is_blamed_on_no_check(paybid, chosen):
    assert paybid(f"check {chosen} --json out.json --report page.html -- false")[0] == 1
    report = msgspec.json.decode(Path("out.json").read_bytes(), type=Report)
    assert [result.check for result in report.results if result.failure] == ["hello"]
    assert report.tally == {"failed": 1, "not-checked": len(CHECKS)}
    assert 'id="check-hello"' in Path("page.html").read_text("utf-8")


def test_the_files_are_written_though_nobody_reads_the_output(paybid):
    line = (
        "check --quick --only clear --no-shrink --json out.json --report page.html --python bidder"
    )
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*PAYBID, *line.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")
    written = "out.json", "page.html", "failures/clear-small.json", "failures/clear-large.json"
    assert all(Path(name).stat().st_size for name in written)


def test_a_file_that_cannot_be_written_does_not_lose_the_other(paybid):
    Path("out.json").symlink_to("absent/out.json")
    status, said = paybid(
        "check --only count-large --json out.json --report p.html --python bidder"
    )
    assert (status, "1 passed" in said, "out.json" in said) == (2, True, True)
    assert Path("p.html").exists()


def test_a_hang_up_is_ignored_under_nohup(paybid):
    Path("hangs_up.py").write_text(
        "import os, signal\nos.kill(os.getppid(), signal.SIGHUP)\nfrom bidder import *\n"
    )
    words = ["nohup", *PAYBID, "check", "--quick", "--only", "count-large", "--python", "hangs_up"]
    assert subprocess.run(words, capture_output=True).returncode == 0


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


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_printed_command_survives_any_argument(tmp_path, shell):
    words = ["python", "-c", "if 1:\n\tprint('a\\n', \"$HOME %s\")\r\n1", "\x1b7\xa0é", "", "a b"]
    result = CheckResult(
        "count-small", "", "", (), "failed", failure=Failure("crash", "", [], (COUNT,))
    )
    saved.keep(result, tmp_path / "my\tcases", ["--", *words], 30)
    printed = text.describe(result).splitlines()[-1].removeprefix("  Repeat:   ")
    script = f"paybid() {{ printf '%s\\0' \"$@\"; }}; {printed}"
    heard = subprocess.check_output([shell, "-c", script]).decode().split("\0")[:-1]
    assert heard == ["check", "--case", result.failure.saved, "--", *words]


def with_each_number(message, change):
    """Copies of a message, each with one of its numbers changed."""
    if isinstance(message, dict | list):
        for key, value in message.items() if isinstance(message, dict) else enumerate(message):
            for changed in with_each_number(value, change):
                copied = message.copy()
                copied[key] = changed
                yield copied
    elif not isinstance(message, str):
        yield change(message)


def test_serve_reads_a_whole_float_as_the_schema_does():
    as_floats = [json.dumps(json.loads(line, parse_int=float)).encode() for line in EXAMPLE]
    assert served(as_floats) == served(EXAMPLE)


@pytest.mark.parametrize("implementation", ["optimized", "reference"])
def test_no_request_ends_serve(implementation, monkeypatch):
    lines = [b'{"op": "hello", "id": ' + b"[" * depth + b"]" * depth + b"}" for depth in DEPTHS]
    for line in EXAMPLE:
        for number in (10**330, 2**63, 5e-324):
            changed = with_each_number(json.loads(line), lambda _, number=number: number)
            lines += [json.dumps(each).encode() for each in changed]
        lines.append(line)
    monkeypatch.setattr(sys, "stdin", Mock(buffer=io.BytesIO(b"\n".join(lines))))
    monkeypatch.setattr(sys, "stdout", Mock(buffer=(replies := io.BytesIO())))
    assert exit_status("serve", implementation) == 0
    assert replies.getvalue().count(b"\n") == len(lines)
