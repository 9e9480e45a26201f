"""docs/repair.md ties each step of its proof to checks, by name."""

import re
from pathlib import Path

from paybid.proofs_checks.engine.registry import all_checks

PAGE = (Path(__file__).parents[2] / "docs" / "repair.md").read_text("utf-8")


def test_every_check_that_the_page_names_exists():
    named = set(re.findall(r"`([a-z0-9]+(?:_[a-z0-9]+)+)`", PAGE))
    assert named
    assert named - {check.name for check in all_checks()} == set()
