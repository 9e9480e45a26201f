"""The paper's statements and errata as data, in our own words.

Each TOML file here covers one part of the paper, with `[[statement]]` and `[[erratum]]` tables.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

Verdict = Literal["holds", "holds-if", "corrected", "refuted", "definition"]


@dataclass(frozen=True)
class Statement:
    id: str
    says: str
    verdict: Verdict
    """The verdict on record. The ledger shows it only if the checks come out that way."""
    hypotheses: Sequence[str] = ()
    reading: str = ""
    """How we read the paper where it is ambiguous. `holds-if` needs one."""
    fails: str = ""
    """For `corrected` and `refuted`: what is false."""
    only: str = ""
    """If just one case of it fails, that case in a few words."""
    correction: str = ""
    """For `corrected`: the change that mends it."""
    survives_as: Sequence[str] = ()
    """Our restatements of it that hold."""
    ours: bool = False
    """It is our restatement or repair, and not in the paper."""
    gist: str = ""
    """For the properties and the main theorems: the claim in a few words."""
    formula: str = ""
    """In LaTeX."""
    rests_on: Sequence[str] = ()
    code: Sequence[str] = ()
    """Where it is implemented, as `module:name`."""


@dataclass(frozen=True)
class Erratum:
    number: int
    title: str
    kind: Literal["false", "open", "slip"]
    statements: Sequence[str]
    fails: str
    counterexample: str
    repair: str
    stands: str
    """What is still true."""


@cache
def _parts() -> list[dict[str, Any]]:
    paths = sorted(files(__name__).iterdir(), key=lambda path: path.name)
    return [tomllib.loads(path.read_text("utf-8")) for path in paths if path.name.endswith(".toml")]


@cache
def statements() -> dict[str, Statement]:
    return {row["id"]: Statement(**row) for part in _parts() for row in part["statement"]}


@cache
def errata() -> dict[int, Erratum]:
    rows = (Erratum(**row) for part in _parts() for row in part.get("erratum", ()))
    return {erratum.number: erratum for erratum in sorted(rows, key=lambda row: row.number)}


def errata_on(statement: str) -> list[Erratum]:
    return [erratum for erratum in errata().values() if statement in erratum.statements]
