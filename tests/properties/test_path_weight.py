"""A path weighs (M·T − utility) / (1 + α), so the shortest path is the best bid in hindsight.

Theorem 3.1, second half.

The property is in proofs_checks/properties/path_weight.py.
"""

from paybid.proofs_checks.engine.registry import checks_in
from paybid.proofs_checks.engine.testing import as_test
from paybid.proofs_checks.properties import path_weight

test_path_weight = as_test(checks_in(path_weight))
