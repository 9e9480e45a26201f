"""The playground in a browser: each control is used, and each number shown is the reference's."""

import math
from fractions import Fraction
from itertools import cycle, islice

import pytest

from paybid import reference
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire.programs import Command
from paybid.harness.judge.wire.session import Session
from paybid.harness.lessons.blocks import show
from paybid.harness.lessons.instance import Choices, read
from paybid.harness.pages.paper import BIDDER
from paybid.proofs_checks.instances.bandit_runs import given_rates
from paybid.proofs_checks.instances.estimates import edge_moments
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED
from paybid.reference import dag_learner
from paybid.reference.auction import allocate
from paybid.reference.dag import Dag, path_of
from paybid.spec import Market

pytestmark = pytest.mark.external


def example(**options):
    """The rivals are taken as typed, however many they are."""
    return read(Choices.of(**options), Choices.of(rivals=options["rivals"]))


OPENING = example(values="0.55,0.3", tick="0.2", alpha="1", rivals="0.2,0.2 0.4,0 0.6,0.2")
# The judge checks the rest of bidder.js as the example program. This makes it check the naive side.
NAIVE = """
const hello = answers.hello();
let start, history;
Object.assign(answers, {
  hello: () => ({ ...hello, ops: ["count", "start", "probabilities", "observe"],
                  algorithms: ["full"], budget: false, max_demand: 3, max_ticks: 10 }),
  count: ({ market, values }) => ({ count: String(strategies(market, values).length) }),
  start(request) { [start, history] = [request, []]; },
  observe({ competing }) { history.push(competing); },
  probabilities({ values, bids }) {
    const rate = start.eta / (start.decay === "sqrt" ? Math.sqrt(history.length + 1) : 1);
    const chances = listedHedge({ market: start.market, values, history, rate });
    const listed = strategies(start.market, values).map(String);
    return { probabilities: bids.map((bid) => chances[listed.indexOf(String(bid))] ?? 0) };
  },
});
"""
IN_SIGHT = """part => {
    const [inner, outer] = [part, part.closest(".listing")].map(e => e.getBoundingClientRect());
    return inner.right <= outer.right + 1 && inner.bottom <= outer.bottom;
}"""
COVERED_PRICES = """svg => {
    const boxes = kind => [...svg.querySelectorAll(kind)].map(each => each.getBBox());
    const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width
        && a.y < b.y + b.height && b.y < a.y + a.height;
    return boxes(".lit circle").filter(a => boxes("rect").some(b => meet(a, b))).length;
}"""


def test_the_judge_passes_the_playgrounds_naive_hedge(tmp_path):
    (tmp_path / "naive.js").write_text(BIDDER.read_text("utf-8") + NAIVE)
    with Session(Command(["node", str(tmp_path / "naive.js")]), timeout=300) as session:
        report = judge(session, stop_at_first=True, depth="quick")
    assert report.exit_status == 0 and report.tally["passed"] > 3


def rounded(numbers, places=3):
    return pytest.approx(list(map(float, numbers)), abs=0.5001 * 10**-places)


def table(page, name):
    """The numbers of each row, by its bid."""
    rows = page.locator(f"#{name} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent).filter(Boolean))"
    )
    return {
        bid: [cell if cell.isalpha() else float(cell) for cell in cells] for bid, *cells in rows
    }


def edge_labels(page, name):
    labels = page.locator(f"#{name} .on-edge").evaluate_all(
        "labels => labels.map(label => [label.dataset.bids, label.textContent])"
    )
    return {path_of(tuple(map(int, bids.split(","))))[-2]: float(text) for bids, text in labels}


def set_instance(page, case):
    page.select_option("#units", str(case.market.demand))
    page.select_option("#tick", show(case.market.tick))
    for unit, value in enumerate(case.values, 1):
        page.fill(f"#value-{unit}", show(value))
    page.fill("#alpha", show(case.market.alpha))
    page.fill("#rivals", "; ".join(map(case.priced, case.books)))


def assert_paths(page, case):
    shown, weights = table(page, "paths"), Dag(case.market, case.values).total_losses(case.books)
    most = max(map(case.total_utility, case.strategies))
    assert sorted(shown) == sorted(map(case.priced, case.strategies))
    for bid in case.strategies:
        utility, row = case.total_utility(bid), shown[case.priced(bid)]
        assert row[:2] == rounded([utility, sum(weights[edge] for edge in path_of(bid))])
        assert row[2:] == ["shortest"] * (utility == most)
    labels = edge_labels(page, "dag-picture")
    assert list(labels.values()) == rounded(weights[edge] for edge in labels)
    assert page.locator('#dag-picture line[class=""]').count() == len(weights)
    finding = page.inner_text("#dag-finding")
    assert f"has {len(shown):,} path" in finding and f"earns {show(round(most, 3))} over" in finding
    return labels


def assert_pushing(page, case, round_number, eta):
    listed = reference.make_learner(case.market, "full", eta=eta)
    pushing = dag_learner.make_learner(case.market, eta=eta)
    for book in islice(cycle(case.books), round_number - 1):
        for learner in (listed, pushing):
            learner.record(case.values, case.strategies[0], competing=book)
    chances = {case.priced(bid): p for bid, p in listed.distribution(case.values).items()}
    shown = table(page, "chances")
    assert len(shown) == min(30, len(chances))
    assert all(row == rounded([chances[bid]] * 2, 6) for bid, row in shown.items())
    assert all(
        p <= min(map(chances.get, shown)) + 1e-12 for b, p in chances.items() if b not in shown
    )
    labels, pushed = edge_labels(page, "pushing-picture"), pushing.pushing(case.values).chances
    assert list(labels.values()) == rounded((pushed[edge] for edge in labels), 2)
    assert page.inner_text("output[for=round]") == str(round_number)
    return labels


def test_the_graph_and_the_chances_follow_every_control(visit, paper_page):
    page = visit(paper_page)
    assert assert_paths(page, OPENING) and assert_pushing(page, OPENING, 1, 4)
    page.select_option("#units", "1")
    assert_paths(page, example(values="0.55", tick="0.2", alpha="1", rivals="0.2 0.4 0.2"))
    page.fill("#round", "7")
    for case in (
        example(values="0.6,0.3,0.3", tick="0.1", alpha="0.35", rivals="0.3,0.1 0.5,0.4,0.4,0.2"),
        example(values="1,1,0.85,0.4", tick="0.1", alpha="0", rivals="0.9,0.7,0.3,0.3 1"),
        example(values="0", tick="0.25", alpha="1", rivals="0.5"),
    ):
        set_instance(page, case)
        assert_paths(page, case)
        assert_pushing(page, case, 7, 4)


def test_each_strategy_lights_its_path(visit, paper_page):
    page = visit(paper_page)

    def ends(kind):
        return page.locator(f"#dag-picture line.{kind}").evaluate_all(
            "lines => lines.map(line => line.y2.baseVal.value)"
        )

    for bid in OPENING.strategies:
        page.get_by_label(OPENING.priced(bid), exact=True).check()
        lit = page.locator("#dag-picture .lit .price").all_text_contents()
        assert lit == [OPENING.priced([ticks]) for ticks in bid]
        assert (ends("lit") == ends("shortest")) == (bid == OPENING.game.best(OPENING.values))
    page.keyboard.press("ArrowUp")
    assert page.locator("#dag-picture .lit .price").all_text_contents() == ["0.4", "0.2"]


def test_stepping_through_the_rounds(visit, paper_page):
    page = visit(paper_page)
    assert page.is_disabled("#back")
    for button, round_number in ("next", 2), ("next", 3), ("back", 2):
        page.click(f"#{button}")
        assert_pushing(page, OPENING, round_number, 4)
    page.fill("#round", "60")
    page.fill("#eta", "9.5")
    assert_pushing(page, OPENING, 60, 9.5)
    assert page.is_disabled("#next")


def test_values_stay_in_order_and_bad_rivals_are_explained(visit, paper_page):
    page = visit(paper_page)
    page.fill("#value-2", "0.7")
    assert page.inner_text("output[for=value-1]") == "0.7"
    for typed, reason in ("0.2, <b>", "“<b>”"), ("0,4", "“4”"), ("-0.2", "“-0.2”"), (" ; ", "1 to"):
        page.fill("#rivals", typed)
        assert reason in page.inner_text("#refusal")
    page.fill("#rivals", " (0.21 .6)\n0.4;")  # Off the grid, 0.21 beats the same bids as 0.4.
    assert page.is_hidden("#refusal")
    assert_paths(page, example(values="0.7,0.7", tick="0.2", alpha="1", rivals="0.4,0.6 0.4"))


def test_the_rivals_are_quoted_as_typed(visit, paper_page):
    page = visit(paper_page)
    page.fill("#rivals", "0.33, 0.1")
    page.click("#next")
    assert "the rivals bid (0.33, 0.1)" in page.inner_text("#pushing-finding")


def test_no_path_is_called_likeliest_before_a_round(visit, paper_page):
    page = visit(paper_page)
    assert page.locator("#pushing-picture g.lit").count() == 0
    page.click("#next")
    assert page.locator("#pushing-picture g.lit").count() == 4


@pytest.mark.parametrize("tick", ["0.25", "0.1"])
def test_a_large_graph_keeps_what_matters_in_sight(visit, paper_page, tick):
    page = visit(paper_page)
    set_instance(page, example(values="1,1,1,1", tick=tick, alpha="1", rivals="0.5,0.5,0.5,0.5"))
    page.fill("#round", "60")
    page.fill("#eta", "10")
    for part in (
        page.locator("#paths .shortest"),
        page.locator("#paths :checked"),
        page.locator("#chances tr", has_text="(0.5, 0.5, 0.5, 0.5)"),
    ):
        assert part.evaluate(IN_SIGHT)
    heights = page.locator(".listing tbody tr").evaluate_all("rs => rs.map(r => r.offsetHeight)")
    assert max(heights) < 45, "a bid is on two lines"
    for name in "dag", "pushing":
        assert page.locator(f"#{name}-picture").evaluate(COVERED_PRICES) == 0


def exact_means(algorithm, contexts, book, past=()):
    market = Market(1, 1, "1/4")
    learner = reference.make_learner(market, algorithm, **given_rates(algorithm, contexts))
    for values in past:
        learner.record(values, (0,), allocation=allocate(market, (0,), book))
    return [each for each in edge_moments(learner, contexts, book) if each.values == (1,)]


def assert_means(page, low, chance, rival, round_number):
    high, low, chance = (Fraction(1),), (Fraction(low),), Fraction(chance)
    contexts = [(high, 1 - chance), (low, chance)] if low != high else [(high, Fraction(1))]
    book, past = (int(Fraction(rival) * 4),), round_number - 1
    for name, algorithm in ("known", KNOWN), ("printed", PRINTED), ("repaired", REPAIRED):
        edges = exact_means(algorithm, contexts, book)
        means = [edge.mean for edge in edges]
        if algorithm == REPAIRED:
            means = [0] * len(edges)
            for lows in range(past + 1):
                weight = math.comb(past, lows) * chance**lows * (1 - chance) ** (past - lows)
                after = exact_means(
                    algorithm, contexts, book, [low] * lows + [high] * (past - lows)
                )
                means = [m + float(weight) * e.mean for m, e in zip(means, after, strict=True)]
        expected = [rounded([mean, edge.weight]) for mean, edge in zip(means, edges, strict=True)]
        assert list(table(page, f"means-{name}").values()) == expected, name


def test_the_bias_appears_and_the_repair_removes_it(visit, paper_page):
    page = visit(paper_page)
    assert_means(page, "0.25", "0.5", "0.5", 12)
    assert "0 or 0.25 looks best, but 0.5 is best" in page.inner_text("#means-printed p")
    assert "0.5 looks best, and it is" in page.inner_text("#means-repaired p")
    for setting in ("0.6", "0.85", "0.75", 1), ("0", "0.95", "0", 5), ("1", "0.3", "0.25", 2):
        for control, value in zip(("low", "chance", "rival", "seen"), setting, strict=True):
            page.fill(f"#{control}", str(value))
        assert_means(page, *setting)
    assert page.inner_text("#means-printed p").startswith("No bias")
