"""`paybid explain`: one statement, taught."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from paybid.harness.commands.verify import run_with_progress
from paybid.harness.outputs import check_outputs
from paybid.spec import InvalidInput

Texts = list[str] | None


def command(
    name: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]", help="A statement: lemma-c.1, or Lemma C.1."),
    ] = None,
    values: Annotated[
        Texts,
        Option(
            metavar="V1,V2,...",
            help="What each unit is worth, highest first. Repeat it for equally likely contexts.",
        ),
    ] = None,
    tick: Annotated[Texts, Option(metavar="STEP", help="Bids are its multiples.")] = None,
    alpha: Annotated[Texts, Option(metavar="A", help="The weight on payments, 0 to 1.")] = None,
    rivals: Annotated[
        Texts,
        Option(metavar="P1,P2,...", help="One round's competing prices. Repeat it for more."),
    ] = None,
    bid: Annotated[Texts, Option(metavar="P1,P2,...", help="Your prices, highest first.")] = None,
    rho: Annotated[Texts, Option(metavar="R", help="The budget for each unit and round.")] = None,
    eta: Annotated[Texts, Option(metavar="RATE", help="Hedge's learning rate.")] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the instance, not its tables: .svg, .png or .pdf."),
    ] = None,
    checks: Annotated[bool, Option(help="Run the statement's checks, and show them last.")] = True,
    list_all: Annotated[bool, Option("--list", help="List every statement.")] = False,
) -> None:
    """Explain a statement of the paper. With no id, list the lessons in reading order.

    It tells what the statement says and rests on, its verdict, evidence and code. The main results
    come with a small instance, worked the naive way and the fast way. Change that instance with
    the options, and only the working is shown.

    \b
    Example:
      paybid explain lemma-c.1
      paybid explain theorem-3.1 --values 0.6,0.3 --tick 0.2 --alpha 0
      paybid explain theorem-3.1 --values 0.9,0.7,0.5,0.2 --tick 0.1 --plot dag.svg
    """
    from paybid.harness.lessons.blocks import has_failed
    from paybid.harness.lessons.catalog import lesson_on
    from paybid.harness.lessons.instance import Choices, read
    from paybid.harness.lessons.terminal import Terminal
    from paybid.proofs_checks.engine import ledger

    typed = Choices(*(texts or () for texts in (values, tick, alpha, rivals, bid, rho, eta)))
    terminal = Terminal()
    if list_all and name:
        raise InvalidInput("--list lists every statement, so it takes no id")
    if not name:
        if any(typed) or plot:
            raise InvalidInput(f"name the lesson to change, as in: paybid explain eq-3 {typed}")
        return terminal.index(ledger.select()) if list_all else terminal.reading_order()

    if any(typed) and name[1:] and "-" in name[0]:
        raise InvalidInput(f"{name[1]} stands alone: write a list with commas, as in 0.5,0.1")
    statement = ledger.find(" ".join(name))
    lesson = lesson_on(statement.id)
    if (any(typed) or plot) and not lesson:
        raise InvalidInput(
            f"{statement.id} has no instance to change or draw; `paybid explain` lists those"
        )
    if plot and lesson:
        from paybid.experiments import plotting
        from paybid.harness.lessons.pictures import PICTURES

        check_outputs(plot=plot)
        plotting.save_figure(PICTURES[lesson.id](read(lesson.own, typed)), plot)
        return print(f"Wrote {plot}")
    if not any(typed):
        terminal.statement(statement)
    failed = False
    for block in lesson.as_worked(typed) if lesson else ():
        terminal.blocks([block])
        failed |= has_failed([block])
    if not any(typed):
        terminal.background(statement)
        if checks:
            [row] = run_with_progress([statement])
            terminal.evidence(row)
            failed |= row.verdict == "failed"
        if lesson:
            terminal.next_steps(lesson)
    raise typer.Exit(int(failed))
