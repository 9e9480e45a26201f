"""A command's outputs: no slip in them may waste a run or destroy an input."""

import errno
import io
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from paybid.spec import InvalidInput


def check_outputs(
    *outputs: Path | None, plot: Path | None = None, reads: Path | None = None
) -> None:
    """Call this before the work. A `plot` also needs matplotlib, and an ending that it knows."""
    taken = [reads] if reads and reads.is_file() else []
    for path in filter(None, (*outputs, plot)):
        if path.is_dir() or not path.parent.is_dir():
            raise InvalidInput(f"cannot write {path}: name a file in a folder that exists")
        if any(_same_file(path, other) for other in taken):
            raise InvalidInput(f"{path} is named twice, and writing it would overwrite the other")
        taken.append(path)
    if plot:
        from paybid.experiments.plotting import check_plot_path

        check_plot_path(plot)


def exit_on_signals() -> None:
    """A user's program is in a process group of its own, so it must be stopped on the way out."""
    for name in "SIGTERM", "SIGHUP":
        ending = getattr(signal, name, None)
        if ending and signal.getsignal(ending) != signal.SIG_IGN:  # As under nohup.
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


class Tolerant:
    """A stream that escapes what its encoding lacks, and outlives its reader.

    After `| head -1`, a command still writes its files and gives its exit status.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        self._unless_unread(self.stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._unless_unread(self.stream.flush)

    def _unless_unread(self, output: Callable[..., object], *text: str) -> None:
        try:
            output(*text)
        except OSError as error:
            # A closed pipe, the same on Windows, and a terminal that has hung up.
            if error.errno not in (errno.EPIPE, errno.EINVAL, errno.EIO):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
