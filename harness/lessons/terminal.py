"""A statement and its lesson as text for a terminal."""

from collections.abc import Iterable, Sequence
from textwrap import indent

from rich.console import Console
from rich.text import Text

from paybid.experiments.text_tables import Cell, table_lines
from paybid.harness import ledger_text
from paybid.harness.lessons import notation, relations
from paybid.harness.lessons.blocks import Block, Finding, Heading, Table
from paybid.harness.lessons.catalog import LESSONS, Lesson
from paybid.proofs_checks.engine.ledger import Row, checks_on
from paybid.proofs_checks.pages import ERRATUM_KINDS, VERDICTS
from paybid.spec.statements import Statement, errata_on, statements

MAX_WIDTH = 100


class Terminal:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)
        self.console.width = min(self.console.width, MAX_WIDTH)

    def blocks(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            match block:
                case Heading(text):
                    self.console.print(f"\n{text}", style="bold underline")
                case Finding(holds=holds, text=text):
                    mark = ("✓", "green") if holds else ("FAILED", "bold red")
                    self._facts([(Text(*mark), text)])
                case Table():
                    self._table(block.rows, block.headings)
                case _:
                    self._indented(block)

    def reading_order(self) -> None:
        self.blocks([Heading("Reading order")])
        self._facts(
            (f"{number:2}  {lesson.id}", lesson.question)
            for number, lesson in enumerate(LESSONS, start=1)
        )
        self._indented(
            f"Each lesson works through a small instance, which you can change. Start with:\n\n"
            f"  paybid explain {LESSONS[0].id}\n\n"
            f"Any of the {len(statements())} statements can be explained, by its id or as the "
            'paper names it: "Lemma C.1". `paybid explain --list` names them all.'
        )

    def index(self, chosen: Iterable[Statement]) -> None:
        self._facts(
            (each.id, Text.assemble(_verdict(each.verdict), f" {each.says}")) for each in chosen
        )

    def statement(self, statement: Statement) -> None:
        self.console.print(Text.assemble((statement.id, "bold"), "  ", _verdict(statement.verdict)))
        symbols = notation.symbols_in(statement).items()
        unsettled = statement.verdict in ("refuted", "corrected", "holds-if")
        self._facts(
            [
                ("claims" if statement.fails else "says", statement.says),
                ("formula", notation.as_text(statement.formula)),
                ("where", "\n".join(f"{symbol}: {meaning}" for symbol, meaning in symbols)),
                ("given", "; ".join(statement.hypotheses)),
                ("verdict", VERDICTS[statement.verdict] if unsettled else ""),
                ("reading", statement.reading),
                ("what fails", statement.fails),
                ("correction", statement.correction),
                ("survives as", ", ".join(statement.survives_as)),
            ]
        )

    def background(self, statement: Statement) -> None:
        """A false statement's errata are given in full, and other errata by their titles."""
        titles = []
        for erratum in errata_on(statement.id):
            title = f"Erratum {erratum.number} ({ERRATUM_KINDS[erratum.kind]}): {erratum.title}"
            if not statement.fails or erratum.kind == "slip":
                titles.append(title)
                continue
            self.blocks([Heading(title)])
            self._facts(
                [
                    ("what fails", erratum.fails),
                    ("example", erratum.counterexample),
                    ("repair", erratum.repair),
                    ("what stands", erratum.stands),
                ]
            )
        if statement.rests_on:
            self.blocks([Heading("What it rests on")])
            self.index(statements()[name] for name in statement.rests_on)
        facts = [
            ("code", "\n".join(map(relations.place_of, statement.code))),
            ("used by", ", ".join(relations.users(statement.id))),
            ("docs/errata.md", "\n".join(titles)),
        ]
        if any(text for _, text in facts):
            self.blocks([Heading("Where to look")])
            self._facts(facts)

    def evidence(self, row: Row) -> None:
        if row.evidence:
            self.blocks([Heading("Evidence, from checks run just now")])
            found = [(item.kind, ledger_text.describe(item)) for item in row.evidence]
            files = {relations.file_of(check.function) for check in checks_on([row.statement])}
            self._facts([*found, ("their code", "\n".join(sorted(files)))])
        for item in row.evidence:
            if item.formal:
                self.blocks([Heading("The formal statement, in Lean")])
                print("", indent(item.formal, "  "), sep="\n")
        ledger_text.print_failures(self.console, [row], "")

    def next_steps(self, lesson: Lesson) -> None:
        following = LESSONS[LESSONS.index(lesson) + 1 :]
        then = f"paybid explain {following[0].id}" if following else "the course, docs/course.md"
        self.console.print("\nThis lesson's own instance, to copy and change:")
        self.console.print(f"  paybid explain {lesson.id} {lesson.own}", soft_wrap=True)
        self.console.print(f"Next: {then}")

    def _facts(self, facts: Iterable[tuple[Cell, Cell]]) -> None:
        self._table(fact for fact in facts if fact[1])

    def _table(self, rows: Iterable[Sequence[Cell]], headings: Sequence[str] = ()) -> None:
        print(
            "", *table_lines(rows, headings, console=self.console, indent=2), sep="\n", flush=True
        )

    def _indented(self, text: str) -> None:
        lines = Text(text).wrap(self.console, self.console.width - 2)
        print("", *(f"  {line}".rstrip() for line in lines), sep="\n", flush=True)


def _verdict(verdict: str) -> Text:
    return Text(f"[{verdict}]", ledger_text.COLOURS[verdict])
