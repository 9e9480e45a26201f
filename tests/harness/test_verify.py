"""`paybid verify`, as a user runs it."""

import json
import subprocess
import sys

import pytest

from paybid.proofs_checks.engine import ledger, registry
from paybid.spec import formulas
from paybid.spec.statements import statements
from tests.command import MAIN, exit_status


@pytest.fixture
def verify(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, so that a test can corrupt a formula."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ledger, "cpu_count", lambda: 1)

    def run(*arguments):
        return exit_status("verify", *arguments), *capsys.readouterr()

    return run


def test_one_id_runs_only_its_checks_and_writes_them(verify, tmp_path):
    status, out, progress = verify("figure-1", "--json", "ledger.json")
    assert status == 0
    assert "4 strategies and 11 edges" in out
    assert progress.startswith("[1/1] ok")
    [row] = json.loads((tmp_path / "ledger.json").read_text())["statements"]
    assert (row["id"], row["verdict"]) == ("figure-1", "holds")
    assert [(item["kind"], item["cases"]) for item in row["evidence"]] == [("exhaustive", 4)]


@pytest.fixture
def checks_pass(monkeypatch):
    monkeypatch.setattr(registry.Check, "run", lambda *_: registry.Result(1, "stub"))


def test_the_default_is_one_screen(verify, checks_pass, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, _ = verify()
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert len(lines) <= 24 and max(map(len, out.splitlines())) <= 80
    assert [line.split()[0] for line in lines[1:6]] == list(ledger.PROPERTIES)
    assert all(line.endswith("holds proved in Lean") for line in lines[1:6])
    assert "Theorem 3.2 Full information: regret √T corrected fix: proved in Lean" in lines
    assert "Theorem 3.4 Unknown contexts: regret T^(2/3) refuted Lean counterexample" in lines
    assert "Fails only with unknown contexts" in lines
    assert "Our restatements:" in out and "make proofs" in out
    in_lean = {theorem.name for theorem in ledger.record.read_record().theorems}
    assert f"Lean theorems: {len(in_lean)} on record" in out


def test_the_json_names_each_prover_and_has_the_formal_statement(verify, checks_pass, tmp_path):
    verify("bijection", "--json", "ledger.json")
    [row] = json.loads((tmp_path / "ledger.json").read_text())["statements"]
    kinds = [(item["kind"], item["prover"]) for item in row["evidence"]]
    assert kinds[:3] == [("proved", "lean"), ("bounded", "z3"), ("exhaustive", None)]
    assert row["evidence"][0]["formal"].startswith("theorem ")


def test_a_stale_record_is_no_evidence(verify, monkeypatch):
    monkeypatch.setattr(ledger.record, "sources_sha256", lambda: "changed")
    monkeypatch.setattr(ledger, "_lean_evidence", ledger._lean_evidence.__wrapped__)
    status, out, _ = verify("claim-2")
    assert status == 1 and "Run: make proofs" in out


def test_all_lists_every_statement(verify, checks_pass):
    status, out, _ = verify("--all")
    assert status == 0
    listed = {tuple(line.split()[:2]) for line in out.splitlines()}
    assert {(name, each.verdict) for name, each in statements().items()} <= listed


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Lemma C.1", "lemma-c.1"), ("Eq. (3)", "eq-3"), ("eq3", "eq-3"), ("(OPT-NB)", "opt-nb")],
)
def test_an_id_may_be_typed_as_the_paper_does(typed, name):
    assert [statement.id for statement in ledger.select([typed, name])] == [name]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["lema-c.1"], "the nearest: lemma-c.1"),
        (["figure-1", "thm-3.4"], "the nearest: theorem-3.4"),
        ([""], "no statement has the id ''"),
        (["--json", "missing/ledger.json"], "folder that exists"),
    ],
)
def test_bad_usage_is_refused_before_any_check_runs(verify, arguments, reason):
    status, out, err = verify(*arguments)
    assert (status, out) == (2, "")
    assert reason in err and "[1/" not in err


def test_a_failure_says_what_failed_and_how_to_repeat_it(verify, monkeypatch, tmp_path):
    monkeypatch.setattr(formulas, "loss_coefficients", lambda price, won, alpha: (won, price))
    status, out, _ = verify("eq-18", "--deep", "--json", "ledger.json")
    written = json.loads((tmp_path / "ledger.json").read_text())
    assert status == 1
    assert written["statements"][0]["verdict"] == "failed"
    assert "FAILED  an edge loss is affine in the value" in out
    assert "the two sides differ by" in out
    assert f"Repeat:   paybid verify eq-18 --deep --seed {written['seed']}" in out


def test_a_statement_that_lost_its_checks_fails(verify, monkeypatch):
    monkeypatch.setattr(ledger, "all_checks", list)
    status, out, _ = verify("footnote-1")
    assert status == 1
    assert "recorded as `corrected`, but has no counterexample" in out


def test_workers_ignore_the_users_modules_and_leave_nothing(tmp_path):
    modules = {"spec.py", "reference.py", "random.py"}
    for name in modules:
        (tmp_path / name).write_text("raise SystemExit('a module of the user was imported')")
    command = [sys.executable, "-I", "-c", MAIN, "verify", "eq-1", "--deep"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert {path.name for path in tmp_path.iterdir()} == modules


@pytest.mark.parametrize(
    ("words", "ids"), [(["Lemma", "3.1"], ["lemma-3.1"]), (["eq-3,opt", "eq-3"], ["eq-3", "opt"])]
)
def test_ids_may_be_split_by_the_shell_or_joined_by_commas(words, ids):
    assert [statement.id for statement in ledger.select(words)] == ids
