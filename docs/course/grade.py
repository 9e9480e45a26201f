"""Grade the course with `paybid check`, and give a hint at the first exercise that fails."""

import argparse
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import means

# An exercise is named for the topic of checks that grades it.
HINTS = {
    "clear": """Your first unit wins if it beats the K-th highest competing bid, your second if it
        beats the (K-1)-th, and so on. Beating a rival takes one tick more if you lose ties. Where
        there is no such rival, a bid of 0 wins. The payment is in ticks, the utility in money.""",
    "count": """The limit is on the sum of the first j bids, so one bid may exceed its own value.
        Add the values before you divide by the tick, and keep them as Fractions. The paths from a
        node are the sum of the paths from the nodes that follow it: cache that by node.""",
    "best": """By Eq. (3) a unit's bid earns (value - alpha * price * tick) in each round whose
        threshold it meets, whatever the other bids are. Take the recursion of `count`, and put a
        maximum in place of the sum. The best bid for one unit alone may starve the next.""",
    "hedge": """Let Gamma(node) be the sum of exp(score) over all ways from the node to the sink.
        A move's chance is exp(its score) * Gamma(the next node) / Gamma(this node). Keep the
        logarithm of Gamma, and take out the largest term before exp, or high rates give 0/0.""",
    "budget": """Start with rho * M * horizon, as a Fraction, and stop when less than M is left.
        Only for 0 < rho < 1, add 1/rho to the divisor and move the dual by
        (payment - rho * M) / (rho * M * sqrt(t)), holding it between 0 and 1/rho.""",
    "estimators": """Each is loss * played over a chance. For `known`, add up the bid's chance under
        each value times that value's chance. For `mended`, count the rounds so far whose value
        allowed the bid, this one included, and divide also by their share of all rounds.""",
}


def check_bidder(exercise, bidder):
    """What to show, and the exit status."""
    paybid = shutil.which("paybid", path=Path(sys.executable).parent) or "paybid"
    command = [paybid, "check", "-x", "--quick", "--only", exercise]
    try:
        check = subprocess.run(
            [*command, "--", sys.executable, bidder], capture_output=True, text=True
        )
    except FileNotFoundError:
        sys.exit("the paybid command was not found: install paybid, or activate its venv")
    if gap := re.search(r"not written yet: ([\w.]+)", check.stdout):
        raise NotImplementedError(gap[1])
    return (check.stdout + check.stderr) * bool(check.returncode), check.returncode


def check_estimators(path):
    lines, done = means.grade(path)
    return "\n".join(lines) + "\n", int(not done)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Example: python grade.py clear")
    parser.add_argument("exercise", nargs="?", choices=list(HINTS), help="default: each in turn")
    parser.add_argument("--bidder", type=Path, default=Path(__file__).with_name("bidder.py"))
    arguments = parser.parse_args()

    for exercise in [arguments.exercise] if arguments.exercise else HINTS:
        estimators = exercise == "estimators"
        path = arguments.bidder.with_name("estimators.py") if estimators else arguments.bidder
        if not path.is_file():
            parser.error(f"no such file: {path}")
        try:
            shown, status = check_estimators(path) if estimators else check_bidder(exercise, path)
        except NotImplementedError as gap:
            print(f"{exercise}: not begun. Write `{gap}` in {path.name}.\n")
            shown, status = "", 1
        else:
            print(f"{exercise}: {'failed' if status else 'passed'}", flush=True)
        print(f"\n{shown}\n" if shown else "", end="")
        if status:
            print(textwrap.fill("Hint: " + " ".join(HINTS[exercise].split()), width=80))
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
