"""A matplotlib figure as SVG inside a page, where text stays text and CSS recolours it."""

import io
import re

from markupsafe import Markup, escape
from matplotlib import rc_context
from matplotlib.figure import Figure


def inline(figure: Figure, name: str, label: str) -> Markup:
    """`name` keeps the ids of this figure's parts apart from any other's on the page."""
    saved = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
        figure.savefig(saved, format="svg", transparent=True)
    text = saved.getvalue()
    [box] = re.findall(r'viewBox="[^"]*"', text)
    body = text[text.index("</defs>") + len("</defs>") :]  # After its metadata and its style sheet.
    body = re.sub(r'<g id="[^"]*"', "<g", body).replace("xlink:href", "href")
    body = re.sub(r"font-family: [^;\"]*;?", "", body)
    body = re.sub(r"(?<=: )#([0-9a-f]{6})", r"var(--plot-\1, #\1)", body)
    body = re.sub(r"\s+", " ", body)
    return Markup(f'<svg class="plot" {box} role="img" aria-label="{escape(label)}">{body}')
