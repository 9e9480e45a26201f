"""The ledger as text for a terminal."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent
from typing import get_args

from rich.console import Console
from rich.text import Text

from paybid.experiments.text_tables import Cell, table_lines
from paybid.proofs_checks.engine.ledger import Evidence, Row
from paybid.proofs_checks.engine.registry import FALSE_ALARM_BUDGET, Kind

COLOURS = {
    "holds": "green",
    "holds-if": "yellow",
    "refuted": "magenta",
    "definition": "dim",
    "failed": "bold red",
}


def print_table(console: Console, ledger: Sequence[Row]) -> None:
    """A line for each statement."""
    lines: list[list[Cell]] = []
    for row in ledger:
        kinds = Counter(item.kind for item in row.evidence)
        checks = ", ".join(f"{kinds[kind]} {kind}" for kind in get_args(Kind) if kinds[kind])
        errata = f" (errata: {', '.join(map(str, row.errata))})" if row.errata else ""
        lines.append([row.statement.id, Text(row.verdict, COLOURS[row.verdict]), checks + errata])
    print(*table_lines(lines, console=console), sep="\n")
    console.print("\nA check may cover one step of a statement, or sizes up to a limit.")
    console.print("For a statement's wording and each check's scope, run: paybid verify ID")


def print_row(console: Console, row: Row) -> None:
    """One statement in full, with what each of its checks covered and found."""
    statement = row.statement
    facts = [
        ("says", statement.says),
        ("given", "; ".join(statement.hypotheses)),
        ("reading", statement.reading),
        ("errata", ", ".join(map(str, row.errata))),
        ("code", "\n".join(statement.code)),
        *((item.kind, describe(item)) for item in row.evidence),
    ]
    console.print(Text.assemble((statement.id, "bold"), "  ", (row.verdict, COLOURS[row.verdict])))
    print(
        *table_lines((fact for fact in facts if fact[1]), console=console, indent=2), "", sep="\n"
    )


def describe(item: Evidence) -> str:
    claim = item.check.replace("_", " ")
    if item.failure:
        return f"FAILED: {claim}"
    covered = f"{item.cases:,} case{'s' * (item.cases != 1)}: {item.scope}"
    return "\n".join(filter(None, [claim, covered, item.finding and f"found: {item.finding}"]))


def print_failures(console: Console, ledger: Sequence[Row], options: str) -> None:
    """Each failure once, with the command that repeats it; `options` are this run's."""

    def report(title: str, details: str, statement: str) -> None:
        console.print(Text.assemble("\n", ("FAILED", COLOURS["failed"]), "  ", title))
        repeat = f"Repeat:   paybid verify {statement}{options}"
        console.print(Text(indent(f"{details}\n{repeat}", "  ")), soft_wrap=True)

    for item in dict.fromkeys(item for row in ledger for item in row.evidence if item.failure):
        bearing = [row.statement for row in ledger if item in row.evidence]
        claims = [f"{each.id} (recorded as {each.verdict}): {each.says}" for each in bearing]
        title = f"{item.check.replace('_', ' ')} ({item.kind})"
        report(title, "\n".join([*claims, item.failure]), bearing[0].id)
    for row in ledger:
        if row.misfit:
            report(f"{row.statement.id}: {row.misfit}", row.statement.says, row.statement.id)


def print_summary(console: Console, ledger: Sequence[Row]) -> None:
    verdicts: Counter[str] = Counter(row.verdict for row in ledger)
    evidence = {item for row in ledger for item in row.evidence}
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in COLOURS if verdicts[verdict])
    failed = sum(bool(item.failure) for item in evidence)
    console.print(
        f"\nStatements: {tally}.\nChecks: {len(evidence) - failed} passed, {failed} failed."
    )
    if any(item.kind == "statistical" for item in evidence):
        console.print(f"Statistical checks share a false-alarm chance of {FALSE_ALARM_BUDGET:g}.")
