"""The tests import `paybid` from the install, so make sure that it is the code in this tree."""

import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent


def sources(folder, patterns):
    files = (file for pattern in patterns for file in folder.glob(pattern))
    return {file.name: file.read_bytes() for file in files if file.exists()}


def pytest_configure():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    patterns = ["*.py", *setup["package-data"]["*"]]
    for package in sorted(set(setup["packages"]) - {"paybid.docs"}):
        _, top, *inner = package.split(".")
        found = find_spec("paybid") and find_spec(f"paybid.{top}")
        ours = sources(ROOT.joinpath(top, *inner), patterns)
        theirs = sources(Path(found.origin).parent.joinpath(*inner), patterns) if found else {}
        for name, _ in sorted(ours.items() ^ theirs.items()):
            raise pytest.UsageError(
                f"{Path(top, *inner, name)} in this tree is not what is installed, so the tests "
                'would check other code. Run `make test`, or `pip install ".[dev]"` again.'
            )


def pytest_collection_modifyitems(config, items):
    """tests/test_checks.py has the five properties too, and a run needs each only once."""
    once = {}
    for item in items:
        is_check = item.path.name == "test_checks.py" or item.path.parent.name == "properties"
        once.setdefault(item.callspec.id if is_check else item.nodeid, item)
    config.hook.pytest_deselected(items=list(set(items) - set(once.values())))
    items[:] = once.values()
