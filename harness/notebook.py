"""paybid in Jupyter. A DAG, a distribution, a simulation and these two results display themselves.

Pictures need the `plot` extra. Without it, tables are shown.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING

from paybid.experiments import ContestResult, Simulation
from paybid.experiments.simulation.text import contest_table, table
from paybid.harness import ledger_text
from paybid.harness.judge import text, verdicts
from paybid.harness.judge.cases.checks import select
from paybid.harness.judge.results import Report
from paybid.harness.judge.wire.session import Session
from paybid.harness.lessons.blocks import show_node
from paybid.harness.pytest_plugin import _runner
from paybid.proofs_checks.engine import ledger
from paybid.reference.dag import Dag
from paybid.reference.learner import BidChances

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 20


def verify(statement: str) -> ledger.Row:
    """Run one statement's checks, as `paybid verify` does, and give its row of the ledger."""
    chosen = [ledger.find(statement)]
    [row] = ledger.rows(chosen, ledger.gather(ledger.checks_on(chosen)))
    return row


def check(program: object, only: Iterable[str] = (), seed: int = 0) -> Report:
    """Judge a program or Python code, given as to `check_tests`, and give the report."""
    with Session(_runner(program)[0], timeout=30) as session:
        return verdicts.judge(session, select(only, verdicts.ALL_CHECKS), seed=seed)


def shown(result: object) -> dict[str, str]:
    """What Jupyter displays, by its media type."""
    picture = ""
    with suppress(ModuleNotFoundError):
        if figure := _figure(result):
            figure.savefig(saved := io.StringIO(), format="svg")
            picture = saved.getvalue()[saved.getvalue().index("<svg") :]
            picture = picture.replace("<svg", '<svg style="max-width: 100%; height: auto"', 1)
    tables = "" if picture and isinstance(result, Dag) else "".join(_tables(result))
    return {"text/html": tables + picture}


def _figure(result: object) -> "Figure | None":
    from paybid.experiments import contest_figure, figures, plotting
    from paybid.harness.dag_drawing import MOST_EDGES, draw_dag

    match result:
        case Dag() if len(result.edges) <= MOST_EDGES:
            figure, [panel] = plotting.new_figure(size=(4 + 1.2 * result.market.demand, 4))
            draw_dag(panel, result, {})
            title = f"{len(result.edges):,} edges. A node is (unit, bid, total so far)."
            panel.set_title(title, size="medium")
            return figure
        case Simulation():
            return figures.plot_simulation(result)
        case ContestResult():
            return contest_figure.plot_contest(result)
    return None


def _tables(result: object) -> Iterator[str]:
    match result:
        case Dag(market=market, edges=edges):
            rows = [[show_node(market, node) for node in edge] for edge in edges[:MOST_ROWS]]
            yield _table(["from", "to"], rows, len(edges))
        case BidChances():
            rows = [[str(bid), f"{chance:.4g}"] for bid, chance in result.likeliest(MOST_ROWS)]
            yield _table(["bid, in ticks", "chance"], rows, len(result))
        case Simulation():
            yield _as_typed(table(result))
        case ContestResult():
            yield _as_typed(contest_table(result))
        case ledger.Row(statement=statement):
            says = "It claims: " * bool(statement.fails) + statement.says
            yield f"<p><b>{statement.id}: {result.verdict}.</b> {escape(says)}</p>"
            if statement.fails:
                yield f"<p><b>What fails:</b> {escape(statement.fails)}</p>"
            rows = [[each.kind, ledger_text.describe(each)] for each in result.evidence]
            yield _table(["evidence", "check"], rows)
        case Report(results=results):
            rows = [[each.check, each.status, each.reason or each.claim] for each in results]
            yield _table(["check", "result", "claim"], rows)
            yield from (_as_typed(text.describe(each)) for each in results if each.failure)
            yield _as_typed(text.summary(result))


def _as_typed(words: str) -> str:
    return f"<pre>{escape(words)}</pre>"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], of: int = 0) -> str:
    """`of` is how many rows there would be in all."""

    def line(tag: str, cells: Sequence[str]) -> str:
        style = 'style="text-align: left; white-space: pre-line"'
        return (
            "<tr>" + "".join(f"<{tag} {style}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
        )

    more = f"<p>and {of - len(rows):,} more</p>" if of > len(rows) else ""
    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>{more}"
