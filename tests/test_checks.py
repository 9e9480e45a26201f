"""One test for each check on the paper. PAYBID_DEEP=1 widens every scope, with fresh seeds."""

import os
import secrets

import pytest

from paybid.proofs_checks.engine.registry import all_checks

DEEP = os.environ.get("PAYBID_DEEP", "") not in ("", "0")


@pytest.mark.parametrize("check", all_checks(), ids=lambda check: check.name)
def test_check(check):
    seed = secrets.randbits(31) if DEEP else 0
    options = f" --deep --seed {seed}" if DEEP else ""
    print(f"Repeat: paybid verify {check.statements[0]}{options}")
    assert check.run(DEEP, seed).cases > 0
