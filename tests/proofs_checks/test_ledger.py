"""The ledger is complete, nothing in it dangles, and its pages are current."""

import inspect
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


def on_paper():
    """The ledger if every check passes."""
    passing = [ledger.Evidence(c.name, c.kind, "", 1, prover=c.prover) for c in all_checks()]
    return ledger.rows(ledger.select(), passing)


def statements_with(kind):
    return {row.statement.id for row in on_paper() if kind in {e.kind for e in row.evidence}}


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
    referring |= {name: [*each.rests_on, *each.survives_as] for name, each in statements().items()}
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
    assert {row.statement.id: row.misfit for row in on_paper() if row.misfit} == {}


def test_the_properties_and_the_main_bounds_are_proved_in_lean():
    bounds = [f"theorem-{number}-constants" for number in ("3.2", "3.3", "4.1")]
    for name in *ledger.PROPERTIES, *bounds, "repair-1", "repair-1-budget":
        assert "proved" in {item.kind for item in ledger.on_record(name)}, name


def test_no_check_that_has_a_size_is_called_proved():
    proofs = [check for check in all_checks() if check.kind == "proved"]
    assert proofs and all(not inspect.signature(check.function).parameters for check in proofs)


def test_all_that_is_refuted_comes_from_the_biased_estimate():
    refuted = {name for name, each in statements().items() if each.verdict == "refuted"}
    assert refuted == set(errata()[1].statements)


def test_what_survives_a_statement_is_ours_and_holds():
    for name in {name for each in statements().values() for name in each.survives_as}:
        assert statements()[name].ours and statements()[name].verdict in ("holds", "holds-if")
    assert not any(statements()[name].ours for name in REQUIRED if name != "repair-1")


def test_every_erratum_but_a_slip_has_a_counterexample():
    refuted = statements_with("counterexample")
    serious = [erratum for erratum in errata().values() if erratum.kind != "slip"]
    assert [each.number for each in serious if not refuted.intersection(each.statements)] == []


def test_every_false_statement_is_explained_by_an_erratum():
    explained = {name for erratum in errata().values() for name in erratum.statements}
    false = {name for name, each in statements().items() if each.fails}
    assert false - explained == set()


@pytest.mark.parametrize("name", ["ledger.md", "errata.md"])
def test_the_generated_page_is_current(name):
    written = (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    current = written == pages()[name]
    assert current, f"docs/{name} is stale: run python -m paybid.proofs_checks.pages docs"
