"""Put one fault at a time into the Lean definitions, and report what catches it.

`python -m tests.mutation.lean_model [NAME...]` needs `lake` on the path. It works on a copy.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from paybid.proofs_checks.lean.record import FOLDER

# Each fault's file in Paybid/Model, the right text, and the wrong text.
FAULTS = {
    "utility-adds-the-payment": ("Auction", "- m.alpha * payment", "+ m.alpha * payment"),
    "threshold-of-the-next-unit": ("Auction", "(m.supply - 1 - unit)", "(m.supply - unit)"),
    "totals-meet-the-wrong-layer": ("Dag", "worth v e.head.layer", "worth v e.tail.layer"),
    "cover-takes-the-last-path": ("Dag", "(all.find? fun", "(all.reverse.find? fun"),
    "hedge-favours-losses": ("Hedge", "exp (-(rate * loss x))", "exp (rate * loss x)"),
    "pushing-uses-this-rounds-loss": ("Hedge", "else loss t e", "else loss (t + 1) e"),
    "coefficients-are-added": ("Hedge", "coefficient t - rate", "coefficient t + rate"),
    "rate-is-a-round-late": ("Learners", "(c.rate (s.rounds + 1))", "(c.rate s.rounds)"),
    "printed-gains-are-losses": ("Learners", ":= -printedEstimate", ":= printedEstimate"),
    "repair-counts-one-more": ("Learners", "e.unit e.bid + 1 :", "e.unit e.bid + 2 :"),
    "budget-stops-a-unit-late": (
        "Learners",
        "(c.market.demand : R) ≤",
        "(c.market.demand : R) - 1 ≤",
    ),
    "dual-moves-the-wrong-way": ("Learners", "<| s.dual +", "<| s.dual -"),
}


def run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def broken_proof(folder):
    built = run(folder, "lake", "build", "Paybid")
    places = re.findall(r"^error: Paybid/(\S+\.lean):", built.stdout, re.M)
    if built.returncode and (not places or places[0].startswith("Model/")):
        sys.exit(f"The definitions themselves do not build:\n{built.stdout}{built.stderr}")
    return places[0] if places else None


def failed_check(folder):
    run(folder, "lake", "build", "model").check_returncode()
    paybid = Path(sys.executable).with_name("paybid")
    judged = run(folder, paybid, "check", "-x", "--no-shrink", "--", ".lake/build/bin/model")
    failed = re.search(r"^FAILED\s+([\w-]+)", judged.stdout, re.M)
    if not failed:
        judged.check_returncode()
    return failed[1] if failed else None


def caught_by(file, right, wrong):
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(FOLDER, Path(scratch, "lean"))
        path = folder / f"Paybid/Model/{file}.lean"
        path.write_text(path.read_text("utf-8").replace(right, wrong), "utf-8")
        return broken_proof(folder), failed_check(folder)


def main(names):
    if unknown := set(names) - set(FAULTS):
        sys.exit(f"No fault is named {min(unknown)}. The names are: {', '.join(FAULTS)}")
    if not shutil.which("lake"):
        sys.exit("lake is not on the path. After make proofs it may be in .lean/bin.")
    if broken_proof(FOLDER):
        sys.exit("The proofs fail without a fault: run make proofs.")
    missed = 0
    print(f"{'fault':32}{'first proof to break':32}first check to fail")
    for name in names or FAULTS:
        proof, check = caught_by(*FAULTS[name])
        missed += not (proof or check)
        print(f"{name:32}{proof or 'none':32}{check or 'none'}", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main(sys.argv[1:])
