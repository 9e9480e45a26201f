"""Mutation testing of spec, reference and optimized: `python -m tests.mutation --help`.

docs/mutation.md has the method. It needs coverage and `fork`.
"""

import argparse
import json
import os
import pickle
import shutil
import sys
from collections import Counter
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from random import Random

import hypothesis

from tests.mutation.mutants import FOLDERS, all_mutants
from tests.mutation.running import first_failure, survey

HERE = Path(__file__).resolve().parent
PACKAGES = (*FOLDERS, "experiments", "proofs_checks", "harness")
LIBRARIES = ("numba", "numpy", "mpmath", "scipy.optimize", "scipy.stats", "sympy", "z3")
NO_CACHES = shutil.ignore_patterns("__pycache__", ".lake")
TARGET = 0.95

kills = Counter()  # By file and test, so that a test that has killed there goes first.


def options():
    parser = argparse.ArgumentParser("python -m tests.mutation", description=__doc__)
    add = parser.add_argument
    add("--sample", type=int, help="how many mutants to draw uniformly (default: all)")
    add("--seed", type=int, default=0, help="of the sample")
    add("--only", default="", help="mutate only the files whose path has this text")
    add("--jobs", type=int, default=os.cpu_count())
    add("--seconds", type=float, default=float("inf"), help="of tests for each mutant, at most")
    add("--folder", type=Path, default=Path("build/mutants"), help="its `copy` is made anew")
    add("--resume", action="store_true", help="keep the copy and its verdicts; retry survivors")
    return parser.parse_args()


def copy_project(copy):
    shutil.rmtree(copy, ignore_errors=True)
    project = HERE.parents[1]
    for package in PACKAGES:
        shutil.copytree(project / package, copy / "paybid" / package, ignore=NO_CACHES)
    shutil.copytree(project / "tests", copy / "tests", ignore=NO_CACHES)
    shutil.copy(project / "pyproject.toml", copy)
    (copy / "paybid/__init__.py").touch()  # Or an installed paybid would be merged with the copy.
    (copy / "temp").mkdir()


def warm_up(copy):
    os.chdir(copy)
    sys.path.insert(0, str(copy))
    sys.dont_write_bytecode = False  # Each fork imports the copy anew.
    os.environ.update(
        PYTHONPATH=str(copy),
        NUMBA_DISABLE_JIT="1",
        OPENBLAS_NUM_THREADS="1",
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
    )
    for library in LIBRARIES:
        import_module(library)
    all_but_shrinking = ["explicit", "generate", "target"]
    hypothesis.settings.register_profile("mutants", phases=all_but_shrinking, database=None)
    hypothesis.settings.load_profile("mutants")


def harmless_names():
    lines = (HERE / "harmless.txt").read_text("utf-8").splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def try_mutant(root, limit, mutant):
    file, name = mutant.file, mutant.name(root)
    verdict = {"mutant": repr(mutant), "name": name, "line": mutant.line}
    if name in harmless:
        limit = min(limit, 0.3)  # A brief run still, which may show the label wrong.
    # No test is seen to reach a constant or a default, which are read on import.
    reaching = (
        [test for test in tests if mutant.line in test.lines.get(file, ())]
        or [test for test in tests if test.lines.get(file)]
        or tests
    )
    reaching = sorted(reaching, key=lambda t: (t.seconds + 0.02) / (kills[file, t.name] + 0.1))
    chosen = [test for test in reaching if (limit := limit - test.seconds) > 0]
    test, how = first_failure(root / file, mutant.source(root), chosen)
    kills[file, test] += 1
    return verdict | {"test": test, "how": how}


def report(verdicts):
    from scipy.stats import binomtest  # After `warm_up`, which sets its threads.

    classes = Counter()
    for verdict in verdicts:
        labelled = verdict["name"] in harmless
        kind = "died" if verdict["how"] else "harmless" if labelled else "survived"
        classes[kind] += 1
        if kind == "survived":
            print(f"survived, line {verdict['line']}: {verdict['name']}")
        if kind == "died" and labelled:
            print(f"listed as harmless, but died: {verdict['name']}")
    share = binomtest(classes["died"], classes["died"] + classes["survived"])
    low, high = share.proportion_ci()
    print(dict(classes), "died by", dict(Counter(v["how"] for v in verdicts if v["how"])))
    print(f"{share.statistic:.1%} of the mutants that change behaviour died", end=" ")
    print(f"(95% interval, if they are a sample: {low:.1%} to {high:.1%})")
    return share.statistic


if __name__ == "__main__":
    given = options()
    copy, harmless = given.folder.resolve() / "copy", harmless_names()
    root, surveyed, log = copy / "paybid", copy / "survey.pickle", copy / "verdicts.jsonl"
    if not given.resume:
        copy_project(copy)
    warm_up(copy)
    if not surveyed.exists():
        surveyed.write_bytes(pickle.dumps(survey(root)))
    suite = pickle.loads(surveyed.read_bytes())
    tests = [test for test in suite.values() if not isinstance(test, str)]
    left_out = Counter(why for why in suite.values() if isinstance(why, str))
    print(f"{len(tests)} tests are used; left out: {dict(left_out)}")
    unchanged = root / "spec/model.py"
    if any(failure := first_failure(unchanged, unchanged.read_text("utf-8"), tests)):
        sys.exit(f"A test fails with no mutant, so its kills would mean nothing: {failure}")

    mutants = [mutant for mutant in all_mutants(root) if given.only in mutant.file]
    Random(given.seed).shuffle(mutants)
    drawn = mutants[: given.sample]
    print(f"{len(drawn)} of {len(mutants)} mutants; verdicts go to {log}", flush=True)
    log.touch()
    known = {v["mutant"]: v for v in map(json.loads, log.read_text("utf-8").splitlines())}
    settled = {key for key, v in known.items() if v["how"] or v["name"] in harmless}
    to_try = [mutant for mutant in drawn if repr(mutant) not in settled]
    with get_context("fork").Pool(given.jobs) as pool, log.open("a", encoding="utf-8") as file:
        for verdict in pool.imap_unordered(partial(try_mutant, root, given.seconds), to_try):
            known[verdict["mutant"]] = verdict
            print(json.dumps(verdict), file=file, flush=True)
    sys.exit(int(report([known[repr(mutant)] for mutant in drawn]) < TARGET))
