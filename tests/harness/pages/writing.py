"""Writing the report quickly, for tests."""

from paybid.harness.lessons import linear_regret
from paybid.harness.pages import figures
from paybid.proofs_checks.engine import ledger
from tests.command import exit_status

MARKUP = '</pre></title><script>document.title = "ran"</script><img src=x> {{ 7*7 }} &amp;'


def write_report(patch, path, failing=""):
    """The command with short runs, and stand-in evidence: the checks have tests of their own."""

    def stand_in(checks, deep, seed):
        for place, each in enumerate(checks):
            yield ledger.Evidence(each.name, each.kind, "a < b", 1, failure=failing * (place == 0))

    patch.setattr(ledger, "gather", stand_in)
    patch.setattr(figures, "HORIZON", 200)
    patch.setattr(linear_regret, "HORIZONS", (100, 1000))
    return exit_status("report", "--out", str(path))
