"""`paybid report`: the paper's ledger, errata, lessons and figures as one page."""

from pathlib import Path
from typing import Annotated

import typer

from paybid.harness.commands.verify import run_with_progress
from paybid.harness.outputs import check_outputs


def command(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
) -> None:
    """Write the ledger, the errata, the lessons and their figures as one page that works offline.

    It runs every check on the paper and some long simulations, which takes a minute or two. The
    exit status is 1 if anything did not come out as recorded; the page then says what.

    \b
    Example:
      paybid report --out report.html
    """
    from paybid.harness.pages.paper import PaperPage
    from paybid.proofs_checks.engine import ledger

    check_outputs(out)
    rows = run_with_progress(ledger.select())
    typer.echo("Working the lessons, and drawing the figures", err=True)
    page = PaperPage(rows)
    out.write_text(page.html(), encoding="utf-8")
    print(f"Wrote {out}")
    if page.failures:
        print(f"FAILED: {', '.join(page.failures)}")
        raise typer.Exit(1)
