"""The record of the Lean proofs. Reading it needs no Lean; `make proofs` writes it again."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal

import msgspec

FOLDER = Path(__file__).resolve().parent
INDEX_HEADING = "## Index\n"

# The tag of a final theorem checks its axioms. An `example` has no name, and is checked here.
ESCAPES = re.compile(r"\b(sorry|admit|native_decide|skipKernelTC)\b|\+native|^\s*axiom\b", re.M)


class Theorem(msgspec.Struct, frozen=True):
    """`claim` is one plain sentence, and `statement` is the Lean text, without the proof."""

    name: str
    statement_id: str
    kind: Literal["proved", "step", "counterexample"]
    claim: str
    statement: str
    axioms: tuple[str, ...]


class Record(msgspec.Struct, frozen=True):
    sources_sha256: str
    theorems: tuple[Theorem, ...]


def read_record(folder: Path = FOLDER) -> Record:
    return msgspec.json.decode((folder / "record.json").read_bytes(), type=Record)


def sources(folder: Path = FOLDER) -> dict[str, str]:
    """The text of each file that the record depends on."""
    patterns = "Paybid/**/*.lean", "Record.lean", "lakefile.toml", "lean-toolchain"
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8")
        for pattern in patterns
        for path in folder.glob(pattern)
    }


def sources_sha256(folder: Path = FOLDER) -> str:
    return hashlib.sha256(msgspec.json.encode(sources(folder), order="sorted")).hexdigest()


def write_record(folder: Path = FOLDER) -> Record:
    """Check every proof with `lake`, and only then record the final theorems."""
    for name, text in sources(folder).items():
        if escape := ESCAPES.search(text):
            sys.exit(f"{name} has `{escape[0].strip()}`, which a proof may not use")
    sha256 = sources_sha256(folder)
    if subprocess.run(["lake", "build", "--wfail", "Paybid"], cwd=folder).returncode:
        sys.exit("The proofs do not build, so the record is left as it was.")
    listing = subprocess.run(["lake", "lean", "Record.lean"], cwd=folder, stdout=subprocess.PIPE)
    if listing.returncode:
        sys.exit(listing.stdout.decode())
    theorems = tuple(
        msgspec.structs.replace(theorem, claim=" ".join(theorem.claim.split()))
        for theorem in msgspec.json.decode(listing.stdout, type=list[Theorem])
    )
    record = Record(sha256, theorems)
    (folder / "record.json").write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    return record


def with_index(page: str, record: Record) -> str:
    """docs/proofs.md, with its last section written from the record."""
    rows = [
        f"| `{each.statement_id}` | {each.kind} | `{each.name.removeprefix('Paybid.')}` "
        f"| {each.claim} |\n"
        for each in record.theorems
    ]
    head = "\n| statement | evidence | theorem | claim |\n|---|---|---|---|\n"
    return "".join([page[: page.index(INDEX_HEADING)], INDEX_HEADING, head, *rows])


def main() -> None:
    record, page = write_record(), FOLDER.parents[1] / "docs/proofs.md"
    page.write_text(with_index(page.read_text("utf-8"), record), "utf-8")
    print(f"Recorded {len({each.name for each in record.theorems})} theorems.")


if __name__ == "__main__":
    main()
