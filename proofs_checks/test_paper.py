"""Every check on the paper: `pytest --pyargs paybid.proofs_checks -k bijection`."""

from paybid.proofs_checks.engine.registry import all_checks
from paybid.proofs_checks.engine.testing import as_test

test_paper = as_test(all_checks())
