"""Carrying lines to a program and back, within a time limit."""

import os
import selectors
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Protocol

import msgspec

from paybid.harness.judge.wire import serving
from paybid.harness.judge.wire.failures import Failed
from paybid.spec import InvalidInput

MAX_REPLY_BYTES = 16 * 2**20
STDERR_BYTES = 2000
GRACE_SECONDS = 1.0


class Program(Protocol):
    stderr: bytes
    """The end of its standard error."""

    def exchange(self, lines: bytes, seconds: float) -> bytes:
        """Send any number of lines and wait for one, starting the program. Raises `Failed`."""

    def stop(self) -> None:
        """The next exchange starts afresh."""


def _timed_out(seconds: float) -> Failed:
    return Failed(
        "timeout",
        f"no reply within {seconds:g} s. Is each reply flushed? If the program is only slow, "
        "raise the timeout, or declare max_demand and max_ticks in hello",
    )


class Command:
    """A child in a process group of its own, so that its descendants end with it."""

    def __init__(self, words: Sequence[str], folder: Path | None = None) -> None:
        if not hasattr(os, "killpg"):
            raise InvalidInput(
                "running a program under the judge needs Linux or macOS: on Windows use WSL, "
                "or give check_tests a Python object"
            )
        self.words, self.folder = list(words), folder
        self.arguments = ["--", *words]
        """What names this program to `paybid check`."""
        self.stderr = b""
        self.process: subprocess.Popen[bytes] | None = None

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                self.words,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=self.folder,
                start_new_session=True,
            )
        except OSError as error:
            name = self.words[0]
            hint = f" (for a file here, write ./{Path(name).name}, or name its interpreter)"
            hint *= Path(name).is_file() and Path(name).parent == Path()
            raise InvalidInput(f"cannot run {name}: {error.strerror}{hint}") from None
        assert process.stdin and process.stdout and process.stderr
        self.pipes: tuple[IO[bytes], ...] = process.stdin, process.stdout, process.stderr
        self.selector = selectors.DefaultSelector()
        for stream in self.pipes:
            os.set_blocking(stream.fileno(), False)
        for stream in self.pipes[1:]:
            self.selector.register(stream, selectors.EVENT_READ)
        self.stderr, self.unread, self.unsent = b"", bytearray(), bytearray()
        return process

    def exchange(self, lines: bytes, seconds: float) -> bytes:
        process = self.process = self.process or self._start()
        deadline = time.monotonic() + seconds
        self.unsent += lines
        while (end := self.unread.find(b"\n")) < 0:
            if len(self.unread) > MAX_REPLY_BYTES:
                raise Failed("oversized", f"the reply is longer than {MAX_REPLY_BYTES} bytes")
            if time.monotonic() > deadline:
                raise _timed_out(seconds)
            with suppress(BrokenPipeError):  # Its exit status will say why.
                del self.unsent[: (self.unsent and self.pipes[0].write(self.unsent)) or 0]
            # Polled, because a descendant may keep the pipes of a dead program open.
            status = process.poll()
            if not self._read(0.001 if self.unsent else 0.05) and status is not None:
                raise Failed("crash", f"the program ended without a reply ({_ending(status)})")
        reply = bytes(self.unread[:end])
        del self.unread[: end + 1]
        return reply

    def _read(self, seconds: float) -> bool:
        """Take in what has been written. Returns whether any of it was standard output."""
        before = len(self.unread)
        for key, _ in self.selector.select(seconds):
            chunk = os.read(key.fd, 2**20)
            if not chunk:
                self.selector.unregister(key.fileobj)
            elif key.fileobj is self.pipes[1]:
                self.unread += chunk
            else:
                self.stderr = (self.stderr + chunk)[-STDERR_BYTES:]
        return len(self.unread) > before

    def stop(self) -> None:
        process, self.process = self.process, None
        if process is None:
            return
        try:
            self.pipes[0].close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):  # The group is gone already.
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self._read(0)
        self.selector.close()
        for stream in self.pipes:
            stream.close()


def _ending(status: int) -> str:
    return (
        f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
    )


class PythonCommand(Command):
    """`module:object`, in an interpreter of its own, with the current folder importable."""

    def __init__(self, name: str, option: str = "--python", server: str = serving.__name__) -> None:
        super().__init__([sys.executable, "-P", "-m", server, name])
        self.arguments = [option, name]

    def exchange(self, lines: bytes, seconds: float) -> bytes:
        try:
            return super().exchange(lines, seconds)
        except Failed:
            _, found, reason = self.stderr.decode(errors="replace").partition(serving.CANNOT_LOAD)
            if found:
                raise InvalidInput(f"cannot load{reason.rstrip()}") from None
            raise


class _Alarm(BaseException):
    """Not an `Exception`, which the handler under test might catch."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """There is none on Windows, off the main thread, or while somebody else's alarm is set."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
        or any(signal.getitimer(signal.ITIMER_REAL))
    ):
        yield
        return

    def ring(*_: object) -> None:
        raise _Alarm

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


class InProcess:
    """A Python object in this process. `factory` makes it, again after each `stop`."""

    def __init__(self, factory: Callable[[], object]) -> None:
        self.factory = factory
        self.stderr = b""
        self.handler: serving.Handler | None = None

    def exchange(self, lines: bytes, seconds: float) -> bytes:
        if self.handler is None:
            self.handler, self.stderr = serving.handler_for(self.factory()), b""
            self.unsent: deque[bytes] = deque()
        self.unsent += lines.splitlines()
        try:
            with _time_limit(seconds):
                reply = self.handler(msgspec.json.decode(self.unsent.popleft()))
        except _Alarm:
            raise _timed_out(seconds) from None
        except (Exception, SystemExit) as error:
            self.stderr = traceback.format_exc().encode(errors="replace")[-STDERR_BYTES:]
            raise Failed("crash", f"it raised {type(error).__name__}") from None
        try:
            return serving.encode(reply)
        except (TypeError, ValueError) as error:
            raise Failed("malformed", f"the reply cannot be written as JSON: {error}") from None

    def stop(self) -> None:
        self.handler = None
