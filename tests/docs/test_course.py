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
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [sys.executable, DOCS / "course" / "grade.py", *arguments],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )


def test_the_solution_passes(tmp_path):
    run = grade(tmp_path, "--bidder", SOLUTION)
    assert run.stdout.splitlines() == [f"{exercise}: passed" for exercise in EXERCISES]
    assert run.returncode == 0


def test_the_skeleton_fails_at_the_first_exercise(tmp_path):
    run = grade(tmp_path)
    assert run.returncode == 1
    assert run.stdout.startswith("clear: failed")
    assert "not written yet: clear" in run.stdout
    assert "Hint: Your first unit" in run.stdout


@pytest.mark.parametrize("exercise", EXERCISES[1:])
def test_an_exercise_fails_when_only_those_before_it_are_done(exercise, tmp_path):
    gap = 1 + EXERCISES.index(exercise)
    attempt = tmp_path / "attempt.py"
    attempt.write_text("".join(sections(SOLUTION)[:gap] + sections(SKELETON)[gap:]), "utf-8")
    run = grade(tmp_path, exercise, "--bidder", attempt)
    assert run.returncode == 1
    assert "not written yet" in run.stdout
    assert "Hint: " in run.stdout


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
