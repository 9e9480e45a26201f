"""`paybid check`, as a user runs it."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from paybid.harness.judge import saved, text
from paybid.harness.judge.cases.checks import CHECKS
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.results import CheckResult, Report
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failure
from tests.command import PAYBID

FIXTURES = Path(__file__).parents[2] / "fixtures"
COUNT = protocol.Count(protocol.Market(1, 1, 1, 1, "win"), (1,))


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
