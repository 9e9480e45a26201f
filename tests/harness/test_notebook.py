"""Results show in Jupyter as pictures or tables of their own numbers, and briefly as text."""

import sys
from pathlib import Path

import pytest

from paybid import reference
from paybid.experiments import simulate, simulate_contest
from paybid.harness import notebook
from paybid.reference.dag import Dag
from paybid.spec import Market

FIGURE_1 = Market(2, 2, 0.2), [0.5, 0.05]


def html(result):
    assert len(repr(result)) < 200
    return result._repr_mimebundle_()["text/html"]


def test_a_dag_is_a_picture_or_without_matplotlib_a_table(monkeypatch):
    assert "<svg" in (drawn := html(Dag(*FIGURE_1))) and "(2, 0.2, 0.4)" in drawn
    monkeypatch.setitem(sys.modules, "paybid.harness.dag_drawing", None)
    assert html(Dag(*FIGURE_1)).count("<tr>") == 1 + 11


def test_a_distribution_lists_its_likeliest_bids():
    learner = reference.make_learner(Market(2, 2, 0.1), "full", eta=20)
    learner.record([1, 1], [0, 0], competing=[3, 3])
    chances = learner.distribution([1, 1])
    first = html(chances).split("<tr>")[2]
    assert ">(3, 3)<" in first and f">{float(chances[3, 3]):.4g}<" in first
    assert "and 46 more" in html(chances) and repr(chances).startswith("{(3, 3): ")
    assert repr(chances).endswith(", and 60 more}")


def test_simulations_show_their_table_and_their_plot():
    alone = simulate("steady", "full", horizon=20, seeds=1)
    assert f"{alone.summary('full').utility:.1f}" in html(alone) and "<svg" in html(alone)
    assert "on-a-budget" in html(simulate_contest(horizon=5, seeds=1))


def test_a_ledger_row_shows_its_verdict_and_findings():
    shown = html(notebook.verify("Figure 1"))
    assert "figure-1: holds" in shown and "4 strategies and 11 edges" in shown
    assert "What fails:</b> The estimate is biased" in html(notebook.verify("lemma-c.3"))


def test_a_report_shows_a_failure_and_keeps_the_programs_text_as_text():
    def wrong(request):
        hello = {"protocol": 1, "name": "<b>", "ops": ["count"]}
        return {"id": request["id"], **(hello if request["op"] == "hello" else {"count": "0"})}

    report = notebook.check(wrong, only=["count-small"])
    assert "1 failed" in repr(report)
    assert "FAILED" in html(report) and "&lt;b&gt;" in html(report) and "<b>" not in html(report)


@pytest.mark.external
def test_the_tutorials_notebook_runs(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    book = nbformat.read(Path(__file__).parents[2] / "docs/tutorial.ipynb", as_version=4)
    nbclient.execute(book, cwd=str(tmp_path))
    shown = [out.get("data", {}) for cell in book.cells for out in cell.get("outputs", [])]
    assert sum("<svg" in data.get("text/html", "") for data in shown) == 3
    assert sum("<table" in data.get("text/html", "") for data in shown) == 3
    assert "2 passed" in shown[-1]["text/plain"]
