"""Running `paybid replay` in this process."""

import json
import shlex
from pathlib import Path

from typer.testing import CliRunner

from paybid.harness.cli import app

CHECKOUT = Path(__file__).parents[3]


def replay(table, options, folder):
    """The JSON document, with the printed text under "text". A refusal is raised."""
    out = folder / "out.json"
    tables = table if isinstance(table, list) else [table]
    arguments = ["replay", *map(str, tables), *shlex.split(options), "--json", str(out)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(out.read_text()) | {"text": result.output}


def rows_by_name(result):
    return {row["name"]: row for row in result["bidders"]}
