"""Running tests in forks of a process that has the libraries loaded, and none of paybid."""

import os
import pickle
import resource
import signal
import sys
import tempfile
import time
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NamedTuple

import coverage
import pytest
from _pytest.runner import runtestprotocol

from tests.mutation.mutants import FOLDERS

SUITE = [
    "tests/spec",
    "tests/optimized",
    "tests/test_checks.py",
    # These alone reach the generators, the bound under a budget, and how results print.
    "tests/proofs_checks/test_generators.py",
    "tests/experiments/test_simulate.py::test_bounds_worked_by_hand",
    "tests/harness/test_notebook.py::test_a_distribution_lists_its_likeliest_bids",
]
# Its second process would run the unchanged code, so that any difference counted as a kill.
IN_ANOTHER_PROCESS = "tests/optimized/test_storage.py::test_another_process"
SLOWEST_TEST = 2.5  # CPU seconds, uncompiled and traced. Slower tests are left out.
MEMORY = 4 * 2**30


class Surveyed(NamedTuple):
    """A test that passes on the unchanged code."""

    name: str
    seconds: float
    lines: dict[str, set[int]]


def in_fork(job):
    """What `job` passes to the function that it is given, or None if it ran out of time."""
    with tempfile.TemporaryFile() as file:

        def finish(result):
            pickle.dump(result, file)
            file.flush()
            os._exit(0)

        if not (child := os.fork()):
            try:
                resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
                job(finish)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGPROF:
            return None
        if status:
            raise RuntimeError(f"a fork ended with status {status} and no verdict")
        file.seek(0)
        return pickle.load(file)


def allow(seconds):
    """The process ends after this much CPU time, so a busy machine gives the same verdict."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def run_pytest(paths, plugin):
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    with_less_overhead = ["--assert=plain", "--tb=no", "-s", "-p", "no:cacheprovider"]
    pytest.main([*with_less_overhead, "--basetemp", f"temp/{os.getpid()}", *paths], [plugin])


def survey(root: Path) -> dict[str, Surveyed | str]:
    """Run each test alone on the unchanged code. One that cannot be used gets the reason."""

    def trace(item, finish):
        tracer = coverage.Coverage(None, include=[f"{root}/{folder}/*" for folder in FOLDERS])
        allow(SLOWEST_TEST)
        with tracer.collect():
            start = time.process_time()
            reports = runtestprotocol(item, log=False)
            seconds = time.process_time() - start
        allow(0)
        if not all(report.passed for report in reports):
            finish("fails")
        data = tracer.get_data()
        lines = {
            os.path.relpath(file, root): set(data.lines(file)) for file in data.measured_files()
        }
        finish(Surveyed(item.nodeid, seconds, lines))

    def job(finish):
        class Plugin:
            def pytest_runtestloop(self, session):
                found = {
                    item.nodeid: in_fork(partial(trace, item)) or "slow" for item in session.items
                }
                if not session.testsfailed:  # In collecting.
                    finish(found)

        run_pytest([*SUITE, "--deselect", IN_ANOTHER_PROCESS], Plugin())

    return in_fork(job)


def first_failure(path: Path, source: str, tests: list[Surveyed]) -> tuple[str, str]:
    """The first test to fail with `source` in the place of `path`, and how. Both may be empty."""
    seconds = {test.name: test.seconds for test in tests}

    def job(finish):
        class Plugin:
            def pytest_collection_modifyitems(self, items):
                by_name = {item.nodeid: item for item in items}
                # A case's name may hold a number that the mutant has changed.
                items[:] = [by_name[name] for name in batch if name in by_name]

            def pytest_runtest_setup(self, item):
                allow(2 + 5 * seconds[item.nodeid])
                if registry := sys.modules.get("paybid.proofs_checks.engine.registry"):
                    registry.PHASES[:] = ["explicit", "generate", "target"]  # No shrinking.

            def pytest_exception_interact(self, node, call):
                finish((node.nodeid, call.excinfo.typename))

        def get_code(loader, name, unchanged=SourceFileLoader.get_code):
            mutated = os.path.realpath(loader.path) == str(path)
            return compile(source, loader.path, "exec") if mutated else unchanged(loader, name)

        SourceFileLoader.get_code = get_code
        # Most mutants die in the first few tests, before the other files need be collected.
        for batch in filter(None, (list(seconds)[:3], list(seconds)[3:])):
            allow(20)
            run_pytest(dict.fromkeys(name.split("::")[0] for name in batch), Plugin())
        finish(("", ""))

    return in_fork(job) or ("", "time limit")
