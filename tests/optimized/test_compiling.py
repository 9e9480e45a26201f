"""The cache of compiled kernels never serves old code, and is not needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COUNT = """
from paybid.optimized import count_strategies
from paybid.spec import Market
print(count_strategies(Market(1, 1, 0.5), [1]))
"""

pytestmark = pytest.mark.external


@pytest.fixture
def copy(tmp_path):
    for folder in ("spec", "optimized"):
        shutil.copytree(
            ROOT / folder, tmp_path / "paybid" / folder, ignore=lambda *_: ["__pycache__"]
        )
    return tmp_path


def count(copy, first="", **environment):
    command = [sys.executable, "-c", first + COUNT]
    return int(subprocess.check_output(command, cwd=copy, env=os.environ | environment))


def test_a_change_to_a_called_kernel_is_compiled(copy):
    assert count(copy) == 3
    semiring = copy / "paybid/optimized/semiring.py"
    semiring.write_text(semiring.read_text("utf-8").replace("right) % ring", "right) % 2"), "utf-8")
    assert count(copy) == 1


def test_no_folder_can_be_written(copy):
    """A file stands where each cache folder would be, which stops even root."""
    blocked = copy / "paybid/optimized/__pycache__"
    blocked.touch()
    assert count(copy, HOME=str(blocked), XDG_CACHE_HOME=str(blocked), NUMBA_CACHE_DIR="") == 3


def test_a_change_to_a_constant_from_spec_is_compiled(copy):
    count(copy)
    validation, cache = copy / "paybid/spec/validation.py", copy / "paybid/optimized/__pycache__"
    before = set(cache.glob("*.nbc"))
    validation.write_text(validation.read_text("utf-8").replace("1e-14", "1e-13"), "utf-8")
    count(copy)
    assert set(cache.glob("*.nbc")) > before


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_cut_file_in_the_cache_is_written_again(copy, damaged):
    count(copy)
    files = list((copy / "paybid/optimized/__pycache__").glob(damaged))
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    assert files and count(copy) == 3
    assert max(file.stat().st_size for file in files) > 40


def test_a_full_disk_only_costs_the_cache(copy):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert count(copy, first=full) == count(copy) == 3
