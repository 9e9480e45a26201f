"""No run spends more than its budget, whatever the rivals do.

Algorithm 2.

The property is in proofs_checks/properties/budget_feasibility.py.
"""

from paybid.proofs_checks.engine.registry import checks_in
from paybid.proofs_checks.engine.testing import as_test
from paybid.proofs_checks.properties import budget_feasibility

test_budget_feasibility = as_test(checks_in(budget_feasibility))
