"""Programs that misbehave are told apart from wrong ones, and leave nothing running."""

import fcntl
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from paybid.harness.judge import text
from paybid.harness.judge.cases.checks import select
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import Failed
from paybid.harness.judge.wire.programs import Command, InProcess
from paybid.harness.judge.wire.session import Session, read_reply
from tests.command import MAIN
from tests.harness.judge.misbehaving import HELLO

MISBEHAVING = [sys.executable, "-S", str(Path(__file__).parent / "misbehaving.py")]
KINDS = {
    "wrong": "wrong-answer",
    "exits": "crash",
    "killed": "crash",
    "hangs": "timeout",
    "chatters-forever": "timeout",
    "floods": "oversized",
    "prose": "malformed",
    "list": "malformed",
    "bytes": "malformed",
    "nested": "malformed",
    "escapes": "malformed",
    "number-for-text": "malformed",
    "field-missing": "malformed",
    "nan": "not-finite",
    "overflow": "not-finite",
    "wrong-id": "wrong-id",
    "no-id": "wrong-id",
    "refuses": "error-reply",
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verdict(program, hangs=False):
    with Session(program) as session:
        if hangs:  # The short limit starts after hello, so that a busy machine changes nothing.
            assert session.offer
            session.timeout = 0.5
        return judge(session, select("count"), depth="quick", explain=False)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def family_has_ended():
    with Path("family").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.parametrize("how", KINDS)
def test_each_misbehaviour_is_named_with_its_request_and_standard_error(how):
    report = verdict(Command([*MISBEHAVING, how]), hangs=KINDS[how] == "timeout")
    failure, shown = report.results[0].failure, text.describe(report.results[0])
    assert (failure.kind, failure.requests[-1].op, report.exit_status) == (KINDS[how], "count", 1)
    assert "| last words" in shown
    assert "\x1b" not in shown and "\x07" not in shown


def test_the_run_goes_on_after_a_crash_but_not_after_a_timeout():
    assert verdict(Command([*MISBEHAVING, "exits"])).tally["failed"] == 2
    assert verdict(Command([*MISBEHAVING, "hangs"]), True).tally["failed"] == 1


def test_a_crash_leaves_no_descendant():
    with Session(Command([*MISBEHAVING, "exits-with-child"])) as session:
        report = judge(session, select("count")[:1], explain=False)
    assert "exit status 3" in report.results[0].failure.message
    wait_until(family_has_ended)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_interrupting_the_judge_leaves_no_descendant(ending):
    # A shell starts background jobs with SIGINT ignored, which children would inherit.
    script = f"import signal; signal.signal(2, signal.default_int_handler); {MAIN}"
    words = [sys.executable, "-c", script, "check", "--", *MISBEHAVING, "hangs-with-child"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as paybid:
        wait_until(Path("family").exists)
        paybid.send_signal(ending)
        assert "Traceback" not in paybid.communicate()[1]
    assert paybid.returncode == 128 + ending
    wait_until(family_has_ended)


def test_a_program_that_never_says_hello_fails_once():
    report = verdict(Command([sys.executable, "-S", "-c", "raise SystemExit('no config')"]))
    assert report.tally["failed"] == 1
    assert report.results[0].failure.requests == (protocol.Hello(),)
    assert "no config" in report.results[0].failure.stderr


def test_a_request_larger_than_the_pipe_arrives_whole_or_times_out():
    line = b"x" * 10**6 + b"\n"
    echo = Command([sys.executable, "-S", "-c", "print(len(input()))"])
    deaf = Command([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
    try:
        assert echo.exchange(line, 60) == b"1000000"
        with pytest.raises(Failed, match="no reply within"):
            deaf.exchange(line, 0.2)
    finally:
        echo.stop()
        deaf.stop()


def spin():
    while True:
        try:
            time.sleep(1)
        except Exception:
            continue


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda: 1 / 0, "crash"),
        (sys.exit, "crash"),
        (spin, "timeout"),
        (lambda: None, "malformed"),
        (lambda: {"count": {1}}, "malformed"),
        (lambda: {"count": np.float32("nan")}, "not-finite"),
    ],
)
def test_a_python_handler_is_judged_like_a_program(answer, kind):
    def handle(request):
        return {"id": 1, **HELLO} if request["op"] == "hello" else answer()

    assert verdict(InProcess(lambda: handle), kind == "timeout").results[0].failure.kind == kind


def test_replies_are_read_as_json_means_them():
    clear = protocol.Clear(protocol.Market(1, 1, 1, 1, "win"), (1,), (1,), ())
    line = b'{"id": 7.0, "allocation": 1.0, "payment": 1e0, "utility": 0, "error": null, "x": 1}\r'
    assert read_reply(line, clear, 7) == protocol.Cleared(1, 1, 0.0)


@pytest.mark.parametrize(
    ("asked", "line", "says"),
    [
        (protocol.Sample((1,), 2), b'{"id": 1, "bids": [[0]]}', "1 bids came for a count of 2"),
        (protocol.Probabilities((1,), ((0,),)), b'{"id": 1, "probabilities": []}', "0 prob"),
        (protocol.Probabilities((1,), ((0,),)), b'{"id": 1, "probabilities": [null]}', "NaN"),
        (protocol.Hello(), b'{"id": 1, "protocol": 2}', "protocol should be 1"),
    ],
)
def test_a_reply_of_the_wrong_shape_is_malformed(asked, line, says):
    with pytest.raises(Failed, match=says) as raised:
        read_reply(line, asked, 1)
    assert raised.value.failure.kind == "malformed"
