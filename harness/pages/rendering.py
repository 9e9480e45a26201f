"""The templates beside this file. Whatever they are given is text, unless it is `Markup`."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from paybid.harness.lessons import notation
from paybid.harness.pages import mathml, prose

FOLDER = Path(__file__).parent


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "typeset": mathml.typeset,
        "scripts": prose.scripts,
        "linked": prose.linked,
        "paper_name": notation.paper_name,
        "symbols": notation.symbols_in,
    }
    return environment


def render(template: str, **names: object) -> str:
    return _environment().get_template(template).render(names)
