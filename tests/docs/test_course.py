"""The course's solution passes, and each exercise fails until its own gap is filled."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
SKELETON, SOLUTION = DOCS / "course" / "bidder.py", DOCS / "examples" / "bidder.py"
EXERCISES = ["clear", "count", "best", "hedge", "budget"]


def sections(path):
    """The preamble, the five exercises, and the code that is given."""
    return re.split(r"^(?=# \d\. |# The learner)", path.read_text(encoding="utf-8"), flags=re.M)


def grade(folder, *arguments):
    """With no paybid on the path, as when the venv that make set up is not activated."""
    return subprocess.run(
        [sys.executable, DOCS / "course" / "grade.py", *arguments],
        cwd=folder,
        env={**os.environ, "PATH": os.defpath},
        capture_output=True,
        text=True,
    )


def test_the_solution_passes(tmp_path):
    run = grade(tmp_path, "--bidder", SOLUTION)
    assert run.stdout.splitlines()[:6] == [f"{name}: passed" for name in [*EXERCISES, "estimators"]]
    assert re.search(r"printed +0\.5 +0\.125 +0\.25\n", run.stdout)
    assert run.returncode == 0


def test_the_skeleton_fails_at_the_first_exercise(tmp_path):
    run = grade(tmp_path)
    assert run.returncode == 1
    assert run.stdout.startswith("clear: not begun. Write `clear` in bidder.py.")
    assert "refused" not in run.stdout
    assert "Hint: Your first unit" in run.stdout


@pytest.mark.parametrize("exercise", EXERCISES[1:])
def test_an_exercise_fails_when_only_those_before_it_are_done(exercise, tmp_path):
    gap = 1 + EXERCISES.index(exercise)
    attempt = tmp_path / "attempt.py"
    attempt.write_text("".join(sections(SOLUTION)[:gap] + sections(SKELETON)[gap:]), "utf-8")
    run = grade(tmp_path, exercise, "--bidder", attempt)
    assert run.returncode == 1
    assert f"{exercise}: not begun" in run.stdout
    assert "Hint: " in run.stdout


def test_a_wrong_answer_is_a_failure_and_not_a_gap(tmp_path):
    attempt = tmp_path / "attempt.py"
    attempt.write_text(
        SOLUTION.read_text("utf-8").replace("price >= need", "price > need"), "utf-8"
    )
    run = grade(tmp_path, "clear", "--bidder", attempt)
    assert (run.returncode, run.stdout.splitlines()[0]) == (1, "clear: failed")


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("each * policy", "policy", "the mean of `known` should be 0.5"),
        ("loss / policy[value][bid]", "loss", "the mean of `printed` should be 0.5"),
        (" * len(values_so_far) / allowed", "", "the mean of `mended, t=2` should be 0.188"),
        ("loss / policy[value][bid]", "None", "`printed` should return a number, and gave None"),
        ("policy[value][bid]", "policy[0][bid]", "`printed` raised KeyError(1) in line"),
        ("    if not played:", "    raise NotImplementedError('mended')\n    if 0:", "not begun"),
    ],
)
def test_each_estimator_is_graded(tmp_path, right, wrong, told):
    solution = SOLUTION.with_name("estimators.py").read_text("utf-8")
    (tmp_path / "estimators.py").write_text(solution.replace(right, wrong), "utf-8")
    run = grade(tmp_path, "estimators", "--bidder", tmp_path / "bidder.py")
    assert (run.returncode, told in run.stdout, run.stderr) == (1, True, ""), run.stdout


def test_the_skeleton_is_the_solution_with_gaps():
    def outline(path):
        return [
            (node.name, ast.dump(node.args), ast.get_docstring(node))
            for top in ast.parse("".join(sections(path)[1:-1])).body
            for node in (top.body if isinstance(top, ast.ClassDef) else [top])
            if isinstance(node, ast.FunctionDef)
        ]

    assert outline(SKELETON) == outline(SOLUTION)
    assert sections(SKELETON)[-1] == sections(SOLUTION)[-1]
