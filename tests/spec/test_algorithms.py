"""A new algorithm takes its two classes and one record, and nothing else."""

import subprocess
import sys

ADD_ONE = """
from paybid import spec

spec.ALGORITHMS["twin"] = spec.Algorithm(
    "twin", "competing", "__main__:Naive", "__main__:Fast", eta=lambda sizes, delta: 2
)

from paybid import optimized, reference
from paybid.optimized.pair_learners import Full as Fast
from paybid.reference.learners import Full as Naive

market, values = spec.Market(2, 2, 0.5), [1, 0.5]
naive, fast = (side.make_learner(market, "twin") for side in (reference, optimized))
for learner in (naive, fast):
    learner.record(values, [1, 1], competing=[1, 2])
optimized.save_learner(fast, "twin.json")
[saved] = optimized.load_learner("twin.json").probabilities(values, [[1, 0]])
assert abs(saved - naive.probabilities(values, [[1, 0]])[0]) < 1e-12

from paybid.experiments import simulate

summary = simulate("theorem-3.4", "twin", horizon=50, seeds=1).summary("twin")
assert summary.utility > 0 and summary.bound is None

import sys
from paybid.harness import cli

sys.argv[1:] = "check --python paybid.optimized --only full-first-round".split()
cli.main()
"""


def test_a_record_and_two_classes_are_enough(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", ADD_ONE], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "1 passed" in done.stdout
