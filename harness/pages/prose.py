"""Our own text as HTML: scripts raised and lowered, and each name a link."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from paybid.harness.pages.mathml import typeset
from paybid.spec.statements import errata, statements

NUMBER = r"\(\d+\)|(?:[A-Z]\.)?\d+(?:\.\d+)?"
FAMILY = "Eq|Theorem|Lemma|Algorithm|Claim|Proposition|Definition|Assumption|Appendix|Example|"
FAMILY += "Figure|Table|Footnote|[Ee]rratum"
CITED = (
    rf"(?P<family>{FAMILY})(?:\.? (?:{NUMBER})|s\.? (?:{NUMBER})(?:(?:,| and| to) (?:{NUMBER}))*)"
)
REPAIR_PAGE = "docs/repair.md"


def scripts(text: str) -> Markup:
    """The statements write η_t, N_{t−1} and T^(2/3) in their prose."""
    html = str(escape(text))
    html = re.sub(r"(?<=\w)_(?:(\w{1,2})\b|\{([^{}]*)\})", r"<sub>\1\2</sub>", html)
    return Markup(re.sub(r"\^(?:\(([^()]*)\)|(\w)\b)", r"<sup>\1\2</sup>", html))


def linked(text: str) -> Markup:
    """`scripts`, with a link on each statement and erratum that the text names."""
    return Markup(_names().sub(_links, str(scripts(text))))


@cache
def _names() -> re.Pattern[str]:
    ids = sorted((name for name in statements() if "-" in name), key=len, reverse=True)
    return re.compile(rf"\b(?:{CITED}|(?:{'|'.join(map(re.escape, [REPAIR_PAGE, *ids]))})\b)")


def _links(found: re.Match[str]) -> str:
    if found[0] == REPAIR_PAGE:
        return '<a href="#repair">The section on the repair</a>'
    if not found["family"]:
        return f'<a href="#{found[0]}">{found[0]}</a>'
    targets = {*statements(), *(f"erratum-{number}" for number in errata())}

    def link(cited: re.Match[str]) -> str:
        target = f"{found['family']}-{cited[1].strip('()')}".lower()
        unbroken = cited[0].replace(" ", "&nbsp;")
        return f'<a href="#{target}">{unbroken}</a>' if target in targets else cited[0]

    return re.sub(rf"(?:^\S+ )?({NUMBER})", link, found[0])


def from_markdown(page: str) -> Markup:
    """A page of docs/ as a section of the report: its title becomes a second-level heading."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    for rule in ("heading_open", "heading_close"):
        parser.add_render_rule(rule, _heading)
    parser.add_render_rule("fence", _fence)
    tokens = parser.parse(page)
    for token in tokens:
        if token.type == "inline":
            token.children = [Token("html_inline", "", 0, content=_inline(token.children or []))]
    html = parser.renderer.render(tokens, parser.options, {})
    html = html.replace("<table>", '<div class="scrolls"><table>')
    return Markup(html.replace("</table>", "</table></div>"))


def _heading(_: object, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return f"<{'/' * (tokens[at].nesting < 0)}h{int(tokens[at].tag[1]) + 1}>"


def _fence(_: object, tokens: Sequence[Token], at: int, *__: Any) -> str:
    if tokens[at].info == "math":
        return typeset(tokens[at].content)
    return f"<pre>{escape(tokens[at].content)}</pre>"


def _inline(tokens: Sequence[Token]) -> str:
    """The report is one file, so a link is kept only if the report holds what it leads to."""
    html = []
    for token in tokens:
        if token.type == "code_inline":
            name = escape(token.content)
            code = f"<code>{str(name).replace('_', '_<wbr>')}</code>"
            html.append(f'<a href="#{name}">{code}</a>' if name in statements() else code)
        elif token.tag in ("em", "strong"):
            html.append(f"<{'/' * (token.nesting < 0)}{token.tag}>")
        else:
            html.append(" " if token.type == "softbreak" else linked(token.content))
    return "".join(html)
