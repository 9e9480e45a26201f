"""The paths of a context's DAG are exactly the bids that do not overbid, one path for each.

Theorem 3.1, first half.

The property is in proofs_checks/properties/bijection.py.
"""

from paybid.proofs_checks.engine.registry import checks_in
from paybid.proofs_checks.engine.testing import as_test
from paybid.proofs_checks.properties import bijection

test_bijection = as_test(checks_in(bijection))
