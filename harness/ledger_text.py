"""The ledger as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from textwrap import indent
from typing import get_args

from rich.console import Console
from rich.text import Text

from paybid.experiments.text_tables import Cell, table_lines
from paybid.proofs_checks.engine.ledger import PROPERTIES, Evidence, Row
from paybid.proofs_checks.engine.registry import FALSE_ALARM_BUDGET, Kind
from paybid.spec.display import counted

COLOURS = {
    "holds": "green",
    "holds-if": "yellow",
    "corrected": "cyan",
    "refuted": "magenta",
    "definition": "dim",
    "failed": "bold red",
}
PROVERS = {"lean": "Lean", "z3": "z3", "sympy": "sympy"}


def print_overview(console: Console, ledger: Sequence[Row]) -> None:
    """The whole ledger on one screen: the five properties, and the paper's theorems."""
    by_id = {row.statement.id: row for row in ledger}

    def line(name: str, row: Row) -> list[Cell]:
        return [name, row.statement.gist, _verdict(row), strongest(row, by_id)]

    def theorem(row: Row) -> Iterator[list[Cell]]:
        yield line(row.statement.id.replace("-", " ").title(), row)
        kept = [by_id[name] for name in row.statement.survives_as if by_id[name].statement.gist]
        if kept:
            yield ["", f"Fails only {row.statement.only}", "", ""]
        yield from (line("", each) for each in kept)

    main = [row for row in ledger if row.statement.gist and not row.statement.ours]
    tables = {
        "The five properties": [line(name, by_id[name]) for name in PROPERTIES],
        "The paper's theorems": [
            each for row in main if row.statement.id not in PROPERTIES for each in theorem(row)
        ],
    }
    for title, lines in tables.items():
        console.print(title, style="bold")
        print(*table_lines(lines, console=console, indent=1), sep="\n")


def strongest(row: Row, by_id: Mapping[str, Row]) -> str:
    """The best evidence for the verdict. That of a correction may be in our restatement's row."""
    statement, evidence = row.statement, list(row.evidence)
    if row.verdict == "failed":
        return "see below"
    if statement.verdict == "refuted":
        item = next(item for item in evidence if item.kind == "counterexample")
        return f"{PROVERS[item.prover]} counterexample" if item.prover else item.kind
    if statement.verdict == "corrected":
        evidence += [item for name in statement.survives_as for item in by_id[name].evidence]
    passed = (item for item in evidence if not item.failure and item.kind != "counterexample")
    best = min(passed, key=lambda item: get_args(Kind).index(item.kind), default=None)
    if best is None:
        return ""
    label = f"{best.kind} in {PROVERS[best.prover]}" if best.prover else best.kind
    label += ", small" * (best.kind == "exhaustive")
    return f"fix: {label}" if statement.verdict == "corrected" else label


def _verdict(row: Row) -> Text:
    return Text(row.verdict, COLOURS[row.verdict])


def print_table(console: Console, ledger: Sequence[Row]) -> None:
    """A line for each statement, with our own apart from the paper's."""
    by_id = {row.statement.id: row for row in ledger}
    for title, rows in _by_author(ledger).items():
        lines: list[list[Cell]] = []
        for row in rows:
            errata = f" (errata: {', '.join(map(str, row.errata))})" if row.errata else ""
            lines.append([row.statement.id, _verdict(row), strongest(row, by_id) + errata])
            if row.statement.only:
                lines.append(["", "", f"fails only {row.statement.only}"])
        console.print(title, style="bold")
        print(*table_lines(lines, console=console, indent=1), "", sep="\n")


def _by_author(ledger: Sequence[Row]) -> dict[str, list[Row]]:
    groups = {
        "The paper": [row for row in ledger if not row.statement.ours],
        "Our restatements": [row for row in ledger if row.statement.ours],
    }
    return {title: rows for title, rows in groups.items() if rows}


def print_row(console: Console, row: Row) -> None:
    """One statement in full, with what each of its checks covered and found."""
    statement = row.statement
    facts = [
        ("says", statement.says),
        ("given", "; ".join(statement.hypotheses)),
        ("reading", statement.reading),
        ("fails only", statement.only),
        ("what fails", statement.fails),
        ("correction", statement.correction),
        ("survives as", ", ".join(statement.survives_as)),
        ("errata", ", ".join(map(str, row.errata))),
        ("code", "\n".join(statement.code)),
        *((item.kind, describe(item)) for item in row.evidence),
    ]
    console.print(Text.assemble((statement.id, "bold"), "  ", _verdict(row)))
    print(
        *table_lines((fact for fact in facts if fact[1]), console=console, indent=2), "", sep="\n"
    )


def describe(item: Evidence) -> str:
    claim = item.check.replace("_", " ")
    if item.failure:
        return f"FAILED: {claim}"
    if item.formal:
        return f"{claim}\nin Lean, on record: {item.scope}"
    prover = f" in {item.prover}" if item.prover else ""
    covered = f"{counted(item.cases, 'case')}{prover}: {item.scope}"
    return "\n".join(filter(None, [claim, covered, item.finding and f"found: {item.finding}"]))


def print_failures(console: Console, ledger: Sequence[Row], options: str) -> None:
    """Each failure once, with the command that repeats it; `options` are this run's."""

    def report(title: str, details: str, statement: str) -> None:
        console.print(Text.assemble("\n", ("FAILED", COLOURS["failed"]), "  ", title))
        repeat = f"Repeat:   paybid verify {statement}{options}"
        console.print(Text(indent(f"{details}\n{repeat}", "  ")), soft_wrap=True)

    failed = {item.check: item for row in ledger for item in row.evidence if item.failure}
    for name, item in failed.items():
        bearing = [row.statement for row in ledger if any(e.check == name for e in row.evidence)]
        claims = [f"{each.id} (recorded as {each.verdict}): {each.says}" for each in bearing]
        title = f"{item.check.replace('_', ' ')} ({item.kind})"
        report(title, "\n".join([*claims, item.failure]), bearing[0].id)
    for row in ledger:
        if row.misfit:
            report(f"{row.statement.id}: {row.misfit}", row.statement.says, row.statement.id)


def distinct_evidence(ledger: Sequence[Row]) -> tuple[list[Evidence], list[Evidence]]:
    """The checks that ran, and the Lean theorems. One of each may have the same name."""
    found = {(item.check, item.formal): item for row in ledger for item in row.evidence}.values()
    return [item for item in found if not item.formal], [item for item in found if item.formal]


def print_summary(console: Console, ledger: Sequence[Row]) -> None:
    for title, rows in _by_author(ledger).items():
        verdicts: Counter[str] = Counter(row.verdict for row in rows)
        tally = ", ".join(f"{verdicts[each]} {each}" for each in COLOURS if verdicts[each])
        console.print(f"{title}: {tally}.")
    ran, recorded = distinct_evidence(ledger)
    failed, chance = sum(bool(item.failure) for item in ran), ""
    if any(item.kind == "statistical" for item in ran):
        chance = f" Chance of a false alarm: at most {FALSE_ALARM_BUDGET:g}."
    console.print(f"Checks: {len(ran) - failed} passed, {failed} failed.{chance}")
    if recorded:
        rerun = "To rerun them: make proofs"
        console.print(f"Lean theorems: {len(recorded)} on record, not rerun. {rerun}")
