"""The ledger is complete, nothing in it dangles, and its pages are current."""

import pkgutil
import tomllib
from collections import Counter
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path

import pytest

from paybid.proofs_checks.engine import ledger
from paybid.proofs_checks.engine.registry import all_checks
from paybid.proofs_checks.pages import pages
from paybid.spec.statements import errata, statements

REQUIRED = [
    *["definition-1", "assumption-1", "opt", "opt-nb", "table-1", "repair-1"],
    *["example-1", "figure-1", "footnote-1", "appendix-b.1", "appendix-b.2", "proposition-c.1"],
    *(f"eq-{number}" for number in range(1, 52)),
    *(f"lemma-{number}" for number in ("3.1", "c.1", "c.2", "c.3", "c.4")),
    *(f"claim-{number}" for number in range(1, 7)),
    *(f"theorem-{number}" for number in ("3.1", "3.2", "3.3", "3.4", "3.5", "4.1", "d.1", "d.2")),
    *(f"algorithm-{number}" for number in range(1, 7)),
]


def statements_with(kind):
    return {name for check in all_checks() if check.kind == kind for name in check.statements}


def test_every_statement_of_the_paper_has_a_row():
    assert set(REQUIRED) - {statement.id for statement in ledger.select()} == set()


def test_no_id_or_erratum_number_is_used_twice():
    sources = files("paybid.spec.statements").iterdir()
    parts = [tomllib.loads(p.read_text("utf-8")) for p in sources if p.name.endswith(".toml")]
    used = Counter(row["id"] for part in parts for row in part["statement"])
    used.update(row["number"] for part in parts for row in part.get("erratum", ()))
    assert [name for name, count in used.items() if count > 1] == []


def test_every_id_that_is_referred_to_exists():
    referring = {check.name: check.statements for check in all_checks()}
    referring |= {name: statement.rests_on for name, statement in statements().items()}
    referring |= {number: erratum.statements for number, erratum in errata().items()}
    assert all(check.statements for check in all_checks())
    known = statements()
    assert [
        (key, name) for key, ids in referring.items() for name in ids if name not in known
    ] == []


def test_no_statement_rests_on_itself():
    order = TopologicalSorter({name: each.rests_on for name, each in statements().items()})
    assert set(order.static_order()) == set(statements())


def test_every_pointer_to_code_resolves():
    for statement in statements().values():
        for pointer in statement.code:
            assert pkgutil.resolve_name(pointer) is not None, statement.id


def test_every_recorded_verdict_has_evidence_of_the_right_kinds():
    passing = [ledger.Evidence(check.name, check.kind, "", 1) for check in all_checks()]
    rows = ledger.rows(ledger.select(), passing)
    assert {row.statement.id: row.misfit for row in rows if row.misfit} == {}


def test_at_least_25_of_the_papers_own_claims_have_a_proof():
    claims = {name for name in REQUIRED if statements()[name].verdict in ("holds", "holds-if")}
    assert len(claims & statements_with("proved")) >= 25


def test_every_erratum_but_a_slip_has_a_counterexample():
    refuted = statements_with("counterexample")
    serious = [erratum for erratum in errata().values() if erratum.kind != "slip"]
    assert [each.number for each in serious if not refuted.intersection(each.statements)] == []


def test_every_refuted_statement_is_explained_by_an_erratum():
    explained = {name for erratum in errata().values() for name in erratum.statements}
    refuted = {name for name, each in statements().items() if each.verdict == "refuted"}
    assert refuted - explained == set()


@pytest.mark.parametrize("name", ["ledger.md", "errata.md"])
def test_the_generated_page_is_current(name):
    written = (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    current = written == pages()[name]
    assert current, f"docs/{name} is stale: run python -m paybid.proofs_checks.pages docs"
