"""Replacing a file safely: whole or not at all, for good, and never over another's change."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from paybid.spec import InvalidInput

Known = dict[Path, tuple[bytes, ...]]
"""For each file that its owner read or wrote, the digests that the owner may find there."""


def note_content(known: Known, target: Path, content: bytes) -> None:
    known[target] = (_digest(content),)


def replace_file(known: Known, target: Path, content: bytes) -> None:
    from filelock import FileLock  # It is slow to import, and most processes never save.

    # The names are fixed, so the next save clears up after one that was killed.
    lock, draft = (target.with_name(f".{target.name}.{ending}") for ending in ("lock", "draft"))
    with FileLock(lock):
        try:
            if target in known and target.exists():
                _check_unchanged(known, target)
            _write_private(draft, content)
            # Ctrl-C may come just before or just after the rename, so for now both are expected.
            if target in known:
                known[target] += (_digest(content),)
            draft.replace(target)
            note_content(known, target, content)
            _sync_folder(target.parent)
        finally:
            draft.unlink(missing_ok=True)
            # A waiting process sees that its lock is gone, and takes a new one.
            with suppress(PermissionError):  # On Windows filelock removes it.
                lock.unlink()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _check_unchanged(known: Known, target: Path) -> None:
    if _digest(target.read_bytes()) not in known[target]:
        raise InvalidInput(
            f"{target} has changed since this learner read or wrote it, so another learner may be "
            "spending the same budget: send no bid from this one, and load the file again"
        )


def _write_private(path: Path, content: bytes) -> None:
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Or a power cut could undo the rename. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
