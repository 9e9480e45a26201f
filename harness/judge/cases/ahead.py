"""Making the heavy cases on a second core, while the judge is still busy with the light ones.

The judge never waits for this process: a case that is not ready, it makes itself.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from paybid.harness.judge.cases.checks import CHECKS, ProgramCheck, conversation, missing, scenarios
from paybid.harness.judge.cases.scenarios import Depth, Scenario
from paybid.harness.judge.oracle.expected import expect, parts, remember
from paybid.harness.judge.wire.protocol import Conversation, Offer


class Ahead(ExitStack):
    """Until `start` is called, it is `conversation` and no more."""

    folder: Path | None = None

    def start(self, checks: Iterable[ProgramCheck], seed: int, offer: Offer, depth: Depth) -> None:
        heavy = [check.id for check in checks if check.heavy and not missing(check, offer)]
        if depth == "quick" or len(heavy) < 2 or os.cpu_count() == 1:
            return
        with suppress(OSError):
            folder = Path(self.enter_context(TemporaryDirectory(prefix="paybid-")))
            (folder / "job").write_bytes(pickle.dumps((heavy, seed, offer, depth, os.getpid())))
            words = [sys.executable, "-P", "-m", __name__, str(folder)]
            quiet = subprocess.DEVNULL
            self.helper = self.enter_context(subprocess.Popen(words, stdout=quiet, stderr=quiet))
            self.callback(self.helper.kill)
            self.folder = folder

    def conversation(
        self, check: ProgramCheck, scenario: Scenario, seed: int, offer: Offer
    ) -> Conversation:
        if self.folder and scenario.work:
            with (
                suppress(OSError, EOFError),
                _file(self.folder, check, scenario).open("a+b") as file,
            ):
                file.seek(0)
                case, answers = pickle.load(file)
                for part, expected in zip(parts(case), answers, strict=True):
                    remember(part, expected)
                return tuple(case)
        return conversation(check, scenario, seed, offer)


def _file(folder: Path, check: ProgramCheck, scenario: Scenario) -> Path:
    """It is empty if the judge came first."""
    return folder / f"{check.id} {scenario.name.replace('/', ' ')}"


def _work(folder: Path) -> None:
    gc.disable()  # The cases are millions of objects, and have no cycles.
    names, seed, offer, depth, judge = pickle.loads((folder / "job").read_bytes())
    for check in map(CHECKS.__getitem__, names):
        for scenario in scenarios(check, offer, depth):
            if os.getppid() != judge:
                return
            if scenario.work and not (file := _file(folder, check, scenario)).exists():
                case = conversation(check, scenario, seed, offer)
                (folder / "part").write_bytes(pickle.dumps((case, list(map(expect, parts(case))))))
                (folder / "part").replace(file)


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
