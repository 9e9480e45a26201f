"""The report on the paper: figures, errata, lessons and the ledger."""

from collections import Counter
from collections.abc import Sequence

from paybid.harness.lessons import notation, relations
from paybid.harness.lessons.blocks import Block, has_failed
from paybid.harness.lessons.catalog import LESSONS, lesson_on
from paybid.harness.pages import dependencies, figures
from paybid.harness.pages.rendering import render
from paybid.proofs_checks.engine.ledger import Row
from paybid.proofs_checks.pages import ERRATUM_KINDS, KINDS, VERDICTS
from paybid.spec.statements import errata, errata_on

FAILED = "Its checks did not come out as recorded, in this run."


class PaperPage:
    """`rows` is the whole ledger. `failures` names the statements and lessons that failed."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.lessons: dict[str, list[Block]] = {lesson.id: lesson.blocks() for lesson in LESSONS}
        self.failures = [row.statement.id for row in rows if row.verdict == "failed"] + [
            f"the lesson on {name}" for name, blocks in self.lessons.items() if has_failed(blocks)
        ]

    def html(self) -> str:
        verdicts = {row.statement.id: row.verdict for row in self.rows}
        return render(
            "paper.html",
            rows=self.rows,
            failures=self.failures,
            verdicts=verdicts,
            tally=Counter(verdicts.values()),
            meanings=VERDICTS | ({"failed": FAILED} if "failed" in verdicts.values() else {}),
            kinds=KINDS,
            checks=Counter(item.kind for item in {e for row in self.rows for e in row.evidence}),
            errata=errata().values(),
            errata_on=errata_on,
            erratum_kinds=ERRATUM_KINDS,
            lessons=[(lesson, self.lessons[lesson.id]) for lesson in LESSONS],
            lesson_on=lesson_on,
            plots=figures.plots(),
            drawing=dependencies.draw(verdicts),
            symbols=notation.SYMBOLS,
            relations=relations,
        )
