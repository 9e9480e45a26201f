"""The table of docs/replay.md: `paybid replay` on real series of reserve-power prices.

python -m tests.benchmarks.replayed_series FOLDER [SEEDS]

FOLDER holds margins.csv and margins-terms.csv, which the project does not ship. A run is a series
with one pair of costs. `real_series` gives the same series to the learners without replay.
"""

import csv
import json
import sys
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from typer.testing import CliRunner

from paybid.experiments.replay.advice import next_bid
from paybid.experiments.replay.auctions import Layout, read_auctions
from paybid.experiments.replay.history import History
from paybid.experiments.replay.model import Model
from paybid.experiments.replay.terms import Terms
from paybid.harness.cli import app
from tests.benchmarks.real_series import TUNING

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


def advice_against_outcomes(folder, terms):
    """From the 20th auction on, each lot's advised chance and profit, and what then happened."""
    layout = Layout(["auction"], "price", "quantity", [terms["cost1"], terms["cost2"]], "10")
    layout = replace(layout, where=[("series", terms["series"])])
    auctions, _ = read_auctions([Path(folder, "margins.csv")], layout)
    rules = Terms(Decimal(5), Decimal(terms["step"]), cap=Decimal(terms["cap"]))
    whole = History(auctions, rules)
    for seen in range(20, len(auctions)):
        past = History(auctions[:seen], rules)
        advice = next_bid(past, Model(past), dual=0)
        won = advice.steps >= whole.thresholds[seen]
        earned = won * (np.array(whole.contexts[0], float) - advice.steps) * float(whole.money)
        yield from zip(advice.chances, won, advice.profits, earned, strict=True)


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
            for learner in [name] if name in TUNING else TUNING:
                unseen = [means[each] for each in means.keys() - TUNING[learner].split()]
                print(f"{'':20} {fmean(unseen):6.1%}  on those that {learner} was not tuned on")
    print("The series:", *dict.fromkeys(terms["series"] for terms in runs))
    means = [np.mean(list(advice_against_outcomes(folder, terms)), axis=0) for terms in runs]
    chance, won, expected, earned = np.transpose(means)
    print(
        f"Advice, mean over runs: chance {chance.mean():.1%}, won {won.mean():.1%}, "
        f"earned {(earned / expected).mean():.1%} of the expected profit"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
