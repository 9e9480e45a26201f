"""LaTeX as MathML, which browsers lay out by themselves."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert
from markupsafe import Markup

from paybid.harness.lessons.notation import with_letters

BREAKS = set("=≤≥≲∝→+−")
DEPTH = dict.fromkeys("([⟨", 1) | dict.fromkeys(")]⟩", -1)


def typeset(latex: str) -> Markup:
    """For our own formulas alone. Browsers do not wrap one, so it comes in pieces that can."""
    known = with_letters(latex).replace(r"\arg", r"\operatorname{arg}")  # latex2mathml lacks it.
    known = re.sub(r"\\mathrm\{(\w{3,})\}", r"\\text{\1}", known)  # Or OPT is three symbols.
    known = re.sub(r"\\(epsilon|phi)(?![a-z])", r"\\var\1", known)  # As the prose writes them.
    [row] = ElementTree.fromstring(convert(known, xmlns="", display="block"))
    for part in row.iter():
        if part.text in ("/", "|"):
            part.attrib |= {"lspace": "0", "rspace": "0"}
        elif part.text in ("log", "exp"):
            part.set("style", "padding-inline: 0.15em")
    pieces = (ElementTree.tostring(piece, "unicode", method="html") for piece in _pieces(row))
    return Markup(f'<div class="formula scrolls">{"<wbr>".join(pieces)}</div>')


def _pieces(row: Element) -> Iterator[Element]:
    """A piece starts at a relation or a sign outside all brackets, or after a wide space."""
    piece, depth = Element("math", displaystyle="true"), 0
    for part in row:
        is_sign = part.tag == "mo" and part.text in BREAKS
        if len(piece) and not depth and (is_sign or piece[-1].get("width") in ("1em", "2em")):
            yield piece
            piece = Element("math", displaystyle="true")
            if is_sign:
                part.set("form", "infix")
        piece.append(part)
        # A closing bracket may carry a power.
        depth += DEPTH.get(part.text or (part.tag.startswith("msu") and part[0].text) or "", 0)
    yield piece
