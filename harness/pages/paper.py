"""The report on the paper: an opening, a playground, figures, lessons, errata and the ledger."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from markupsafe import Markup

from paybid.harness import ledger_text
from paybid.harness.lessons import notation, relations
from paybid.harness.lessons.blocks import Block, has_failed
from paybid.harness.lessons.catalog import LESSONS, lesson_on
from paybid.harness.pages import auction, dependencies, figures, prose
from paybid.harness.pages.rendering import FOLDER, render
from paybid.proofs_checks.engine.ledger import Row
from paybid.proofs_checks.pages import ERRATUM_KINDS, KINDS, VERDICTS
from paybid.spec.statements import errata, errata_on

FAILED = "Its checks did not come out as recorded, in this run."
DOCS = FOLDER.resolve().parents[1] / "docs"  # Beside `harness`, in a clone and in a wheel alike.
REPAIR, BIDDER = DOCS / "repair.md", DOCS / "examples/bidder.js"
SCRIPTS = [BIDDER, *(FOLDER / f"{n}.js" for n in ("navigation", "display", "playground", "bias"))]


def _main_results(rows: Mapping[str, Row]) -> Iterator[Row]:
    """The paper's theorems, each followed by what we put in its place."""
    for row in rows.values():
        if row.statement.gist and not row.statement.ours:
            yield row
            yield from (
                rows[name] for name in row.statement.survives_as if rows[name].statement.gist
            )


class PaperPage:
    """Exhaust `prepare()` first. Then give the other methods the whole ledger."""

    def __init__(self) -> None:
        self.lessons: dict[str, list[Block]] = {}
        self.plots: list[figures.Plot] = []

    def prepare(self) -> Iterator[None]:
        """Work one lesson or draw one figure at each step. None of them needs the checks."""
        for lesson in LESSONS:
            self.lessons[lesson.id] = lesson.blocks()
            yield
        for plot in figures.plots():
            self.plots.append(plot)
            yield

    def failures(self, rows: Sequence[Row]) -> list[str]:
        return [row.statement.id for row in rows if row.verdict == "failed"] + [
            f"the lesson on {name}" for name, blocks in self.lessons.items() if has_failed(blocks)
        ]

    def html(self, rows: Sequence[Row]) -> str:
        by_id = {row.statement.id: row for row in rows}
        verdicts = {name: row.verdict for name, row in by_id.items()}
        checks, theorems = ledger_text.distinct_evidence(rows)
        script = "\n".join(file.read_text("utf-8") for file in SCRIPTS)
        return render(
            "paper.html",
            rows=rows,
            results=_main_results(by_id),
            failures=self.failures(rows),
            verdicts=verdicts,
            tally=Counter(verdicts.values()),
            meanings=VERDICTS | ({"failed": FAILED} if "failed" in verdicts.values() else {}),
            kinds=KINDS,
            provers=ledger_text.PROVERS,
            strongest=partial(ledger_text.strongest, by_id=by_id),
            checks=len(checks),
            theorems=len(theorems),
            auction=auction.example_1(),
            errata=errata().values(),
            errata_on=errata_on,
            erratum_kinds=ERRATUM_KINDS,
            lessons=[(lesson, self.lessons[lesson.id]) for lesson in LESSONS],
            lesson_on=lesson_on,
            plots=self.plots,
            regret_panel=figures.opening_regret(),
            drawing=dependencies.draw(verdicts),
            repair=prose.from_markdown(REPAIR.read_text("utf-8")),
            all_symbols=notation.SYMBOLS,
            relations=relations,
            script=Markup(script),
            script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )
