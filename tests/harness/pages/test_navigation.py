"""Reading the two pages in a browser, on a phone and on a desktop."""

import pytest

from paybid.proofs_checks.engine import ledger
from paybid.spec.statements import errata, statements
from tests.harness.pages.writing import MARKUP

pytestmark = pytest.mark.external

OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
BRIGHTNESS = """(element, property) =>
    getComputedStyle(element)[property].match(/\\d+/g).slice(0, 3)
    .reduce((a, b) => a + +b, 0) / 765"""
SPLIT = """(elements, pattern) => elements.flatMap(element => {
    const split = [], texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let text; text = texts.nextNode(); )
        for (const found of text.data.matchAll(new RegExp(pattern, "g"))) {
            const range = new Range();
            range.setStart(text, found.index);
            range.setEnd(text, found.index + found[0].length);
            if (range.getClientRects().length > 1) split.push(found[0]);
        }
    return split;
})"""


def listed(page):
    return set(page.locator(".statement:visible").evaluate_all("rows => rows.map(row => row.id)"))


def is_below_the_bar(page, name):
    bar, top = page.locator("header").bounding_box(), page.locator(f'[id="{name}"]').bounding_box()
    return bar["y"] == 0 and bar["height"] <= top["y"] < 600


@pytest.mark.parametrize("which", ["paper_page", "program_page"])
def test_a_page_fits_the_window_with_every_row_open(visit, request, which):
    page = visit(request.getfixturevalue(which))
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_search_knows_the_papers_names(visit, paper_page):
    page = visit(paper_page)
    for typed, found in {
        "Lemma C.1": {"lemma-c.1"},
        "lemma c1": {"lemma-c.1"},
        "Equation 3": {"eq-3"},
        "Eq. (30)": {"eq-30"},
        "Thm 3.4": {name for name in statements() if name.startswith("theorem-3.4")},
        "erratum 9": set(errata()[9].statements),
        "constructor <b>": set(),
        "": set(statements()),
    }.items():
        page.fill("#search", typed)
        assert listed(page) == found, typed
        assert page.inner_text("#found") == f"{len(found)} of {len(statements())} statements."
    page.fill("#search", "bias")
    assert {"lemma-c.3", "theorem-3.4"} <= listed(page) and "eq-3" not in listed(page)
    page.fill("#search", "Algorithm 2")
    page.press("#search", "Enter")
    assert page.locator("#algorithm-2 .formula").is_visible() and is_below_the_bar(
        page, "algorithm-2"
    )


def test_the_filters_list_each_verdict_and_what_lean_checks(visit, paper_page):
    page = visit(paper_page)
    for verdict in {each.verdict for each in statements().values()}:
        page.click(f'.filters [value="{verdict}"]')
        expected = {name for name, each in statements().items() if each.verdict == verdict}
        assert listed(page) == expected
        assert page.inner_text(".filters [aria-pressed=true]") == f"{verdict} {len(expected)}"
    page.click('.filters [value=""]')
    page.check("#in-lean")
    assert listed(page) == set(filter(ledger.on_record, statements()))
    page.fill("#search", "Eq. 30")
    assert "The filters hide 1 more" in page.inner_text("#found")
    page.fill("#search", "Theorem 3.4")
    page.click('[id="theorem-3.4"] .name')
    page.locator('[id="theorem-3.4"] .formal summary').first.click()
    assert page.locator('[id="theorem-3.4"] pre:visible').text_content() in {
        item.formal for item in ledger.on_record("theorem-3.4")
    }


def test_a_link_opens_its_row_even_if_a_filter_hides_it(visit, paper_page):
    page = visit(paper_page, "#erratum-9")
    assert page.locator("#erratum-9 dl").is_visible() and is_below_the_bar(page, "erratum-9")
    assert page.inner_text("#erratum-9 .name") == f"9. {errata()[9].title}"
    page.click('.filters [value="refuted"]')
    page.locator('#erratum-9 a[href="#eq-37"]').click()
    fraction = page.locator("#eq-37 mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert 0 < above["y"] < above["y"] + above["height"] <= below["y"] < 800


def test_the_bar_stays_in_reach_and_marks_the_section(visit, paper_page):
    page = visit(paper_page)
    for section in ("ledger", "playground", "repair"):
        page.click(f'nav a[href="#{section}"]')
        page.wait_for_selector(f'nav a[href="#{section}"][aria-current]')
        assert is_below_the_bar(page, section)


def test_figures_are_whole_and_legible_and_follow_the_theme(visit, paper_page):
    page = visit(paper_page)
    sizes = page.locator(".plot text").evaluate_all(
        "texts => texts.map(text => parseFloat(getComputedStyle(text).fontSize)"
        " * text.ownerSVGElement.clientWidth / text.ownerSVGElement.viewBox.baseVal.width)"
    )
    assert min(sizes) >= 10
    assert page.locator(".plot").evaluate_all(
        "plots => plots.every(plot => plot.getBoundingClientRect().right <= innerWidth)"
    )

    def is_dark():
        paper = page.locator("body").evaluate(BRIGHTNESS, "backgroundColor")
        ink = page.locator(".plot text").first.evaluate(BRIGHTNESS, "fill")
        assert abs(paper - ink) > 0.7
        return paper < ink

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.click("#theme")
    assert not is_dark()


def test_what_rests_on_what_leads_to_the_ledger(visit, paper_page):
    page = visit(paper_page)
    box = page.locator('#plot-supports a[href="#theorem-3.4"]:visible').first
    if page.locator(".dependencies").is_visible():
        box.hover()
        assert page.locator('.traced[data-ends="lemma-c.3 theorem-3.4"]').count() == 1
    box.click()
    assert page.locator('[id="theorem-3.4"] .formula').is_visible()


def test_the_browser_shows_a_programs_markup_and_does_not_run_it(visit, program_page):
    page = visit(program_page)
    assert page.title().startswith(f"paybid check: {MARKUP}")
    assert MARKUP in page.inner_text("pre")
    assert page.locator("script, img").count() == 0


def test_the_bar_shows_every_section(visit, paper_page):
    assert visit(paper_page).locator("nav").evaluate("nav => nav.scrollWidth <= nav.clientWidth")


def test_panels_side_by_side_have_axes_of_one_height(visit, paper_page):
    page = visit(paper_page)
    for figure in "pushing", "bias", "pacing":
        heights = page.locator(f"#plot-{figure} .plot clipPath rect").evaluate_all(
            "axes => axes.map(each => each.height.baseVal.value)"
        )
        assert len(heights) > 1 and max(heights) - min(heights) < 4, figure


def test_no_line_ends_inside_an_option_a_name_or_a_lean_statement(visit, paper_page):
    page = visit(paper_page)
    page.evaluate(OPEN_ALL)
    for place, whole in (".lesson pre", r"--\w+"), ("#repair td code", r"[a-z]+"):
        assert page.locator(place).evaluate_all(SPLIT, whole) == []
    assert page.locator(".formal pre").evaluate_all(SPLIT, ".+") == []


def test_a_programs_failure_is_on_the_first_screen(visit, failing_page):
    page = visit(failing_page)
    assert page.locator("#failures").bounding_box()["y"] < 700
    assert page.locator(".checks dt:visible").all_inner_texts() == ["failed count-small"]
    assert page.locator("dd code").evaluate_all(SPLIT, r"--\w+") == []
