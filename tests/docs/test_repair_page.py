"""docs/repair.md ties each step of its proof to Lean theorems and to checks, by name."""

import re
from pathlib import Path

from paybid.proofs_checks.engine.registry import all_checks
from paybid.proofs_checks.lean.record import read_record, sources

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "repair.md").read_text("utf-8")


def test_every_theorem_and_check_that_the_page_names_exists():
    named = set(re.findall(r"`([a-zA-Z0-9]+(?:_[a-zA-Z0-9]+)+)`", PAGE))
    lean = "\n".join(sources(ROOT / "proofs_checks" / "lean").values())
    theorems = set(re.findall(r"^theorem (\w+)", lean, re.M))
    assert named & theorems
    assert named - theorems - {check.name for check in all_checks()} == set()


def test_what_the_page_says_that_lean_checks_is_on_record_in_full():
    claimed = set(re.findall(r"\| `(\S+)` \| `(\w+)` \|", PAGE))
    recorded = {
        (theorem.statement_id, theorem.name.removeprefix("Paybid."))
        for theorem in read_record().theorems
        if theorem.kind != "step"
    }
    assert len(claimed) == 4
    assert claimed <= recorded
