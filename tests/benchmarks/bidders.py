"""How surely the judge tells right bidders from faulty ones. The arguments are seeds."""

import sys

from paybid.harness.judge import verdicts
from paybid.harness.judge.bidders import checks
from paybid.harness.judge.bidders.serving import BidderAdapter
from paybid.harness.judge.wire.programs import InProcess
from paybid.harness.judge.wire.session import Session
from paybid.spec import ALGORITHMS
from tests.gallery.bidders import FAULTY, RIGHT

PRINTED = "bandit-unknown-printed"


def failed_checks(bidder, seed, names=checks.CHECKS, **options):
    session = Session(InProcess(lambda: BidderAdapter(bidder, survive=False)))
    chosen = [checks.CHECKS[name] for name in names]
    report = verdicts.judge(session, chosen, seed=seed, explain=False, **options)
    return [result.check for result in report.results if result.failure]


def main(seeds):
    right = RIGHT | {name: name for name in ALGORITHMS if name != PRINTED}
    faulty = {name: (bidder, bidder.check) for name, bidder in FAULTY.items()}
    faulty[PRINTED] = PRINTED, "bidder-learns-dags"
    for seed in seeds:
        missed = [
            name
            for name, (bidder, check) in faulty.items()
            if not failed_checks(bidder, seed, [check])
            and not failed_checks(bidder, seed, stop_at_first=True)
        ]
        print(f"seed {seed}: of {len(faulty)} faults, missed {missed}", flush=True)
        alarms = {
            name: found for name, each in right.items() if (found := failed_checks(each, seed))
        }
        print(f"seed {seed}: of {len(right)} right bidders, failed {alarms}", flush=True)


if __name__ == "__main__":
    main(map(int, sys.argv[1:]))
