"""`paybid verify`: the ledger of the paper's statements, computed now."""

import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paybid.harness.outputs import check_outputs
from paybid.spec import InvalidInput

if TYPE_CHECKING:
    from paybid.proofs_checks.engine.ledger import Row
    from paybid.spec.statements import Statement


def command(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Statements to check and show in full."),
    ] = None,
    show_all: Annotated[
        bool, typer.Option("--all", help="Print a line for every statement.")
    ] = False,
    json_file: Annotated[
        Path | None,
        typer.Option("--json", metavar="FILE", dir_okay=False, help="Also write the ledger here."),
    ] = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Widen every scope, and take a fresh seed.")
    ] = False,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=2**31 - 1, help="Repeat a run that had this seed."),
    ] = None,
) -> None:
    """Run the checks on the paper and print the verdicts on its main results.

    A statement holds, holds on a stated reading (holds-if), needs a small change (corrected),
    is refuted, or is a definition. It has failed, and the exit status is 1, if its checks did
    not come out as recorded. The Lean proofs are read from their record; in a clone,
    `make proofs` reruns them. `paybid explain --list` lists the ids.

    \b
    Example:
      paybid verify lemma-c.1 theorem-3.4 --json ledger.json
    """
    from rich.console import Console

    from paybid.harness import ledger_text
    from paybid.proofs_checks.engine import ledger

    chosen = ledger.select(ids or ())
    check_outputs(json_file)
    if seed is None:
        seed = secrets.randbits(31) if deep else 0
    rows = run_with_progress(chosen, deep, seed)

    console = Console(highlight=False)
    if ids:
        for row in rows:
            ledger_text.print_row(console, row)
    elif show_all:
        ledger_text.print_table(console, rows)
    else:
        ledger_text.print_overview(console, rows)
    ledger_text.print_failures(console, rows, " --deep" * deep + f" --seed {seed}" * bool(seed))
    ledger_text.print_summary(console, rows)
    if not ids:
        every = "" if show_all else "Every row: paybid verify --all. "
        console.print(f"{every}One in full: paybid verify theorem-3.4")
    if json_file:
        json_file.write_text(json.dumps(ledger.as_json(rows, deep, seed), indent=1) + "\n")
    if any(row.verdict == "failed" for row in rows):
        raise typer.Exit(1)


def run_with_progress(
    chosen: "list[Statement]", deep: bool = False, seed: int = 0, meanwhile: Iterable[object] = ()
) -> "list[Row]":
    """The ledger's rows. Standard error shows a bar on a terminal, and a line a check elsewhere.

    `meanwhile` is other work, which this process takes step by step while workers run the checks.
    """
    from rich.console import Console
    from rich.progress import track

    from paybid.proofs_checks.engine import ledger

    if not __debug__:
        raise InvalidInput("the checks are assertions: run without -O or PYTHONOPTIMIZE")
    checks, console = ledger.checks_on(chosen), Console(stderr=True)
    running = track(
        ledger.gather(checks, deep, seed),
        f"Running {len(checks)} checks",
        total=len(checks),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    evidence, steps = [], iter(meanwhile)
    for item in running:
        evidence.append(item)
        if not console.is_terminal:
            outcome = "FAILED" if item.failure else "ok"
            typer.echo(f"[{len(evidence)}/{len(checks)}] {outcome} {item.check}", err=True)
        next(steps, None)
    list(steps)
    return ledger.rows(chosen, evidence)
