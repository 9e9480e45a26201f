"""paybid works once installed, outside the checkout and beside a user's own `spec.py`."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
USERS_TEST = """\
from paybid.harness.pytest_plugin import check_tests
import bidder
test_bidder = check_tests(bidder, only=["count-small", "full-law"])
"""
USERS_BIDDER = """\
from paybid.reference import count_strategies, make_learner
HELLO = {"algorithms": ["full"], "budget": False, "max_demand": 2, "max_ticks": 3}
"""
REPORTS_FILES = """\
from paybid.harness.pages import paper
print(paper.REPAIR, *paper.SCRIPTS, sep="\\n")
"""


def run(*command, cwd):
    """Nothing of this run's own pytest or import path may reach the user's."""
    clean = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("PYTEST", "PYTHONPATH"))
    }
    done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def test_every_package_is_listed_for_the_wheel():
    found = {
        ".".join(("paybid", *path.parent.relative_to(ROOT).parts))
        for folder in SETUP["package-dir"].values()
        for path in (ROOT / folder).rglob("__init__.py")
    }
    assert found == set(SETUP["packages"]) - {"paybid.docs"}


def test_no_shipped_file_is_a_symbolic_link():
    """On Windows, git writes a link as a text file that holds the target's name."""
    files = (
        path for folder in SETUP["package-dir"].values() for path in (ROOT / folder).rglob("*")
    )
    assert [path for path in files if path.is_symlink() and ".lake" not in path.parts] == []


def copy_of_the_tree(folder):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info")
    return shutil.copytree(ROOT, folder / "tree", ignore=ignored)


def test_pytest_stops_if_the_install_is_not_the_tree(tmp_path):
    tree = copy_of_the_tree(tmp_path)
    command = [sys.executable, "-m", "pytest", "--collect-only", "tests/docs/test_repair_page.py"]
    run(*command, cwd=tree)
    with (tree / "spec/formulas.py").open("a") as formulas:
        formulas.write("utility = None\n")
    done = subprocess.run(command, cwd=tree, capture_output=True, text=True)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "spec/formulas.py in this tree is not what is installed" in done.stderr


@pytest.mark.external
def test_the_sdist_has_all_that_its_tests_and_its_wheel_need(tmp_path):
    tree = copy_of_the_tree(tmp_path)
    run(sys.executable, "-m", "build", cwd=tree)
    [archive] = tree.glob("dist/*.tar.gz")
    shutil.unpack_archive(archive, tmp_path)
    [unpacked] = tmp_path.glob("paybid-*")
    run(sys.executable, "-m", "pytest", "--collect-only", cwd=unpacked)
    needed = [path for name in ("tests", "docs") for path in (tree / name).rglob("*.*")]
    assert [path for path in needed if not (unpacked / path.relative_to(tree)).exists()] == []

    [wheel] = tree.glob("dist/*.whl")
    shutil.unpack_archive(wheel, tmp_path / "wheel", "zip")
    (tmp_path / "wheel/paybid/__init__.py").touch()  # Or the installed paybid is merged with it.
    shown = run(sys.executable, "-c", REPORTS_FILES, cwd=tmp_path / "wheel").splitlines()
    assert shown and all(Path(file).is_relative_to(tmp_path / "wheel") for file in shown)
    assert all(Path(file).is_file() for file in shown)


@pytest.mark.external
def test_from_a_wheel_and_from_a_git_url(tmp_path):
    source, project, tools = tmp_path / "source", tmp_path / "project", tmp_path / "venv/bin"
    for folder in SETUP["package-dir"].values():
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".lake")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    author = "-c", "user.name=test", "-c", "user.email=test@example.com"
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "paybid"]):
        run("git", *step, cwd=source)
    project.mkdir()
    for name in ("spec", "reference"):
        (project / f"{name}.py").write_text("raise SystemExit('the user\\'s own module was run')")
    (project / "bidder.py").write_text(USERS_BIDDER)
    (project / "test_bidder.py").write_text(USERS_TEST)

    def verify(*ids):
        run(tools / "paybid", "verify", *ids, "--json", "ledger.json", cwd=project)
        rows = json.loads((project / "ledger.json").read_text("utf-8"))["statements"]
        return {row["id"]: row["verdict"] for row in rows}

    run(sys.executable, "-m", "venv", tools.parent, cwd=tmp_path)
    run(tools / "pip", "wheel", "--no-deps", source, cwd=tmp_path)
    [wheel] = tmp_path.glob("paybid-*.whl")
    run(tools / "pip", "install", wheel, "pytest-xdist", cwd=project)
    assert verify()["theorem-3.4"] == "refuted"
    assert not [*tools.parent.glob("lib/*/site-packages/spec")]
    run(tools / "paybid", "check", "--only", "count-small", "--python", "bidder", cwd=project)
    assert "2 passed" in run(tools / "pytest", "-n", "2", cwd=project)
    five = "bijection or path_weight or lemma_c1 or unbiasedness or budget_feasibility"
    passed = run(
        tools / "pytest", "-v", "--pyargs", "paybid.proofs_checks", "-k", five, cwd=project
    )
    assert all(f"[{name}." in passed for name in five.split(" or "))
    assert verify("bijection") == {"bijection": "holds"}
    assert "overbid" in run(tools / "paybid", "explain", "definition-1", cwd=project)

    run(tools / "pip", "uninstall", "--yes", "paybid", cwd=project)
    run(tools / "pip", "install", f"git+{source.as_uri()}", cwd=project)
    assert verify("example-1") == {"example-1": "holds"}
