"""The table of docs/replay.md: `paybid replay` on real series of reserve-power prices.

python -m tests.benchmarks.replayed_series FOLDER [SEEDS]

FOLDER holds margins.csv and margins-terms.csv, which the project does not ship. A run is a series
with one pair of costs. `real_series` gives the same series to the learners without replay.
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from typer.testing import CliRunner

from paybid.harness.cli import app

COLUMNS = "--auction auction --price price --quantity quantity --supply 10 --lot 5 --sell"


def shares(folder, terms, width, seeds):
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "out.json")
        options = (
            f"{COLUMNS} --where series={terms['series']} --cap {width * float(terms['cap']):.2f} "
            f"--step {terms['step']} --values {terms['cost1']},{terms['cost2']} --seeds {seeds}"
        )
        arguments = ["replay", str(folder / "margins.csv"), *options.split(), "--json", str(out)]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        return {row["name"]: row["share_of_best"] for row in json.loads(out.read_text())["bidders"]}


def main(folder, seeds=5):
    runs = list(csv.DictReader(Path(folder, "margins-terms.csv").read_text().splitlines()))
    for width in (1, 10):
        by_bidder = defaultdict(lambda: defaultdict(list))
        for terms in runs:
            for name, share in shares(Path(folder), terms, width, seeds).items():
                by_bidder[name][terms["series"]].append(share)
        print(f"The cap times {width}: mean share of the best fixed bid, and by series")
        for name, by_series in by_bidder.items():
            means = {series: fmean(each) for series, each in by_series.items()}
            listed = " ".join(f"{mean:4.0%}" for mean in means.values())
            print(f"{name:20} {fmean(means.values()):6.1%}  {listed}")
    print("The series:", *dict.fromkeys(terms["series"] for terms in runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
