"""`paybid report`: the paper, checked and explained, as one page."""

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
    """Write the paper as one page that works offline: a playground, lessons, errata and the ledger.

    It runs every check on the paper, which takes about half a minute. The exit status is 1 if
    anything did not come out as recorded; the page then says what.

    \b
    Example:
      paybid report --out report.html
    """
    from paybid.harness.pages.paper import PaperPage
    from paybid.proofs_checks.engine import ledger

    check_outputs(out)
    page = PaperPage()
    rows = run_with_progress(ledger.select(), meanwhile=page.prepare())
    out.write_text(page.html(rows), encoding="utf-8")
    print(f"Wrote {out}")
    if failures := page.failures(rows):
        print(f"FAILED: {', '.join(failures)}")
        raise typer.Exit(1)
