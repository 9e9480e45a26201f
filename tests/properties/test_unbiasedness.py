"""With known contexts, the mean of an edge's estimated loss is its true loss.

Lemma C.2. With unknown contexts the paper's Lemma C.3 is false: the mean is the true gain times
the chance that the drawn context's DAG has the edge.

The property is in proofs_checks/properties/unbiasedness.py.
"""

from paybid.proofs_checks.engine.registry import checks_in
from paybid.proofs_checks.engine.testing import as_test
from paybid.proofs_checks.properties import unbiasedness

test_unbiasedness = as_test(checks_in(unbiasedness))
