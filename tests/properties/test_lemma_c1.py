"""Weight pushing gives every bid the chance that Hedge over the list of all bids gives it.

Lemma C.1, and Theorem D.1 for the coefficients that all contexts share.

The property is in proofs_checks/properties/lemma_c1.py.
"""

from paybid.proofs_checks.engine.registry import checks_in
from paybid.proofs_checks.engine.testing import as_test
from paybid.proofs_checks.properties import lemma_c1

test_lemma_c1 = as_test(checks_in(lemma_c1))
