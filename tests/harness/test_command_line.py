"""What every command owes its user, whatever the terminal and the current folder."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.command import MAIN, PAYBID, exit_status

ROOT = Path(__file__).parents[2]


def test_version(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert exit_status("--version") == 0
    assert capsys.readouterr().out == f"paybid {project['version']}\n"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1252", ["verify", "eq-10"]), ("ascii", ["explain", "eq-3", "--no-checks"])],
)
def test_output_that_is_not_utf_8(encoding, words):
    done = subprocess.run(
        [*PAYBID, *words], env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert words[1] in done.stdout.decode(encoding)


@pytest.mark.parametrize(
    "words", [["verify", "figure-1"], ["simulate", "--horizon", "9", "-l", "full"]]
)
def test_a_reader_that_has_gone_costs_no_file(words, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PAYBID, *words, "--json", tmp_path / "out.json"]
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    assert json.loads((tmp_path / "out.json").read_text())


def test_workers_of_simulate_import_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('a module of the user was imported')")
    words = ["simulate", "--horizon", "9", "-l", "full", "--workers", "2"]
    done = subprocess.run(
        [sys.executable, "-P", "-c", MAIN, *words], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
