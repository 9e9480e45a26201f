"""The report on a user's implementation. Whatever the program said is shown as text."""

import shlex
import sys
from datetime import datetime
from pathlib import Path

from paybid.harness.judge import text
from paybid.harness.judge.results import Report
from paybid.harness.judge.wire.failures import HEADINGS, printable
from paybid.harness.pages.rendering import render
from paybid.spec.statements import statements

MAX_NAME = 100


def _this_run() -> dict[str, str]:
    return {
        "command": shlex.join(["paybid", *sys.argv[1:]]),
        "folder": str(Path.cwd()),
        "date": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
    }


def html(report: Report) -> str:
    listed = report.results + report.not_chosen
    cited = dict.fromkeys(name for result in listed for name in result.statements)
    page = render(
        "implementation.html",
        report=report,
        name=report.offer.name[:MAX_NAME] if report.offer else "the program",
        statements=[statements()[name] for name in cited],
        steps=text.failure_steps,
        regret_table=text.regret_table,
        reach_table=text.reach_table,
        not_reached=text.not_reached,
        headings=HEADINGS,
        run=_this_run(),
    )
    # A control character could reorder the text around it, and a lone surrogate cannot be saved.
    return "\n".join(map(printable, page.split("\n")))
