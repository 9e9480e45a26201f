"""Every check on the paper, as an installed package offers them too."""

from paybid.proofs_checks.test_paper import test_paper  # noqa: F401
