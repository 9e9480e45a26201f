"""The record of the Lean proofs is that of these sources. None of this needs Lean."""

import shutil
from pathlib import Path

import pytest

from paybid.proofs_checks.lean import record
from paybid.spec.statements import statements
from tests.mutation.lean_model import FAULTS

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "proofs_checks/lean"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "lean", ignore=shutil.ignore_patterns(".lake"))


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def test_the_record_is_not_stale():
    assert record.read_record().sources_sha256 == record.sources_sha256(FOLDER), "run make proofs"


def test_the_index_in_the_docs_is_not_stale():
    page = (ROOT / "docs/proofs.md").read_text("utf-8")
    assert page == record.with_index(page, record.read_record()), "run make proofs"


def test_theorems_name_statements_and_rest_on_leans_three_axioms():
    theorems = record.read_record().theorems
    assert theorems
    for theorem in theorems:
        assert theorem.statement_id in statements()
        assert set(theorem.axioms) <= {"propext", "Classical.choice", "Quot.sound"}
        assert theorem.statement in (FOLDER / "Paybid/Theorems.lean").read_text("utf-8")


@pytest.mark.parametrize("name", ["Paybid/Model/Dag.lean", "Paybid/New.lean", "lakefile.toml"])
def test_a_changed_source_changes_the_hash(copy, name):
    append(copy / name, "\n")
    assert record.sources_sha256(copy) != record.sources_sha256(FOLDER)


def test_line_endings_do_not_change_the_hash(copy):
    path = copy / "Paybid/Theorems.lean"
    path.write_text(path.read_text("utf-8"), "utf-8", newline="\r\n")
    assert record.sources_sha256(copy) == record.sources_sha256(FOLDER)


@pytest.mark.parametrize(
    "line", ["example : False := sorry", "example : 1 = 1 := by native_decide", "axiom a : False"]
)
def test_a_way_around_the_kernel_is_refused(copy, line):
    append(copy / "Paybid/Example.lean", line)
    with pytest.raises(SystemExit, match=r"Example\.lean has .* which a proof may not use"):
        record.write_record(copy)


def test_each_fault_changes_one_place_in_the_model():
    for name, (file, right, _) in FAULTS.items():
        assert (FOLDER / f"Paybid/Model/{file}.lean").read_text("utf-8").count(right) == 1, name
