"""The judge on the gallery at length, outside CI: `python -m tests.soak --help`."""

import io
import re
import time
from collections import defaultdict
from contextlib import redirect_stderr
from pathlib import Path
from typing import Annotated

import typer

from paybid.harness.judge import text
from paybid.harness.judge.cases.checks import CHECKS
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire.programs import InProcess
from paybid.harness.judge.wire.session import TIMEOUT_SECONDS, Session
from tests.gallery import FAULTY, RIGHT

TABLE = Path(__file__).parents[1] / "docs/gallery.md"
HEADING = """\
# Which check catches what

`tests/gallery` holds {faults} implementations with one defect each, and {right} that are right in
different ways. They share no code with paybid. Each fault is listed under one check that fails on
it with seed 0; others may fail too. `python -m tests.soak --table` writes this page, and the tests
hold it to the gallery.

| check | scenario | fault | the defect |
|---|---|---|---|
"""


def recorded():
    """The table: for each fault, the check and the scenario that catch it."""
    row = r"^\| `(\S+)` \| `(\S+)` \| `(\S+)` \|"
    rows = re.findall(row, TABLE.read_text("utf-8"), re.MULTILINE)
    return {fault: (check, scenario) for check, scenario, fault in rows}


def run(factory, seed, checks, depth="default", timeout=TIMEOUT_SECONDS):
    # One right program chatters on standard error.
    with redirect_stderr(io.StringIO()), Session(InProcess(factory), timeout) as session:
        return judge(session, checks, seed=seed, depth=depth, stop_at_first=True, explain=False)


def first_failed(report):
    return next((result for result in report.results if result.failure), None)


def catching(name, seed):
    """The first check that fails. The order saves time, and cannot change whether one does."""
    likely = CHECKS.get(recorded().get(name, ("",))[0])
    topic = likely and likely.topic
    order = sorted(CHECKS.values(), key=lambda it: (it is not likely, it.heavy, it.topic != topic))
    return first_failed(run(FAULTY[name], seed, order, timeout=300))


def write_table():
    caught = defaultdict(list)
    for name, factory in FAULTY.items():
        if not (failed := catching(name, 0)):
            raise SystemExit(f"no check catches {name}")
        defect = " ".join(factory.__doc__.split()).replace("|", r"\|")
        row = f"| `{failed.check}` | `{failed.failure.scenario}` | `{name}` | {defect} |\n"
        caught[failed.check].append(row)
    rows = "".join(row for check in CHECKS for row in caught[check])
    TABLE.write_text(HEADING.format(faults=len(FAULTY), right=len(RIGHT)) + rows, "utf-8")


def main(
    seeds: Annotated[int, typer.Option(help="For each fault.")] = 3,
    right_runs: Annotated[int, typer.Option(help="At least so many, shared out evenly.")] = 20,
    first_seed: Annotated[int, typer.Option(help="The tests use seed 0.")] = 1,
    table: Annotated[bool, typer.Option("--table", help="Write docs/gallery.md instead.")] = False,
):
    """Every fault must be caught on every seed, and no right program on any."""
    if table:
        return write_table()
    missed = alarms = 0
    right_seeds = -(-right_runs // len(RIGHT))
    for turn in range(max(seeds, right_seeds)):
        seed = first_seed + turn
        for name, factory in RIGHT.items() if turn < right_seeds else ():
            if failed := first_failed(run(factory, seed, CHECKS.values())):
                alarms += 1
                print(
                    f"FALSE ALARM on {name} with seed {seed}\n{text.describe(failed)}", flush=True
                )
        for name in FAULTY if turn < seeds else ():
            if not catching(name, seed):
                missed += 1
                print(f"MISSED {name} with seed {seed}", flush=True)
        print(f"seed {seed} done, {time.process_time():.0f} s of CPU so far", flush=True)
    print(f"{len(FAULTY)} faults on {seeds} seeds: {missed} missed")
    print(f"{len(RIGHT)} right programs on {right_seeds} seeds: {alarms} false alarms")
    raise typer.Exit(bool(missed or alarms))


if __name__ == "__main__":
    typer.run(main)
