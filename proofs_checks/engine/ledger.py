"""The ledger: run the checks on some statements, and give each statement its verdict."""

import gc
import re
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from functools import cache
from multiprocessing import parent_process
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args

from hypothesis.configuration import set_hypothesis_home_dir
from joblib import cpu_count, delayed

from paybid.experiments.workers import in_workers
from paybid.proofs_checks.engine.registry import Check, Kind, Prover, Result, all_checks
from paybid.proofs_checks.lean import record
from paybid.spec import InvalidInput
from paybid.spec.display import Displayed
from paybid.spec.statements import Statement, Verdict, errata_on, statements

FORMAT = 2
# A worker spends seconds on its imports, which is the cost of about this many checks.
CHECKS_PER_WORKER = 8
PROPERTIES = ("bijection", "path-weight", "lemma-c.1", "unbiasedness", "budget-feasibility")
LEADING = ("theorem", "lemma", "proposition", "claim", "algorithm", "repair")


@dataclass(frozen=True)
class Evidence:
    """A check that ran, or a Lean theorem on record. `failure` is empty if it passed."""

    check: str
    kind: Kind
    scope: str
    cases: int
    finding: str = ""
    failure: str = ""
    cpu_seconds: float = 0.0
    prover: Prover | None = None
    formal: str = ""
    """A Lean theorem's statement. `scope` then says the same in a sentence."""


@dataclass(frozen=True, repr=False)
class Row(Displayed):
    statement: Statement
    evidence: Sequence[Evidence]

    def __repr__(self) -> str:
        return f"<{self.statement.id}: {self.verdict}, on {len(self.evidence)} pieces of evidence>"

    @property
    def misfit(self) -> str:
        """Why evidence of these kinds cannot support the recorded verdict; empty if it can."""
        statement, kinds = self.statement, {item.kind for item in self.evidence}
        refuting, supported = "counterexample" in kinds, kinds - {"counterexample"}
        match statement.verdict:
            case "refuted" | "corrected" if not refuting:
                lack = "has no counterexample"
            case "refuted" | "corrected" if not statement.fails:
                lack = "does not say what fails"
            case "corrected" if not statement.correction:
                lack = "states no correction"
            case "corrected" if not (supported or statement.survives_as):
                lack = "nothing supports its correction"
            case "holds" if refuting:
                lack = "has a counterexample"
            case "holds" | "holds-if" if not supported:
                lack = "no check supports it"
            case "holds-if" if not statement.reading:
                lack = "states no reading"
            case "definition" if not statement.code:
                lack = "points to no code"
            case "holds" | "holds-if" | "corrected" | "refuted" | "definition":
                return ""
            case _:
                lack = "that is no verdict"
        return f"it is recorded as `{statement.verdict}`, but {lack}"

    @property
    def verdict(self) -> Verdict | Literal["failed"]:
        failed = self.misfit or any(item.failure for item in self.evidence)
        return "failed" if failed else self.statement.verdict

    @property
    def errata(self) -> list[int]:
        return [erratum.number for erratum in errata_on(self.statement.id)]


def select(ids: Sequence[str] = ()) -> list[Statement]:
    """The statements with these ids, or all: the properties first, and the equations last."""
    names = [name for word in ids for name in word.split(",")]
    if _bare(" ".join(ids)) in map(_bare, statements()):  # The shell splits `Lemma 3.1`.
        names = [" ".join(ids)]
    chosen = {statement.id: statement for statement in map(find, names)}
    return list(chosen.values()) or sorted(statements().values(), key=_place)


def find(name: str) -> Statement:
    """A statement by its id, which may be typed as the paper does: "Lemma C.1", "Eq. (3)"."""
    known, typed = {_bare(key): each for key, each in statements().items()}, _bare(name)
    if typed not in known:
        nearest = [known[key].id for key in get_close_matches(typed, known, n=3, cutoff=0.4)]
        hint = (
            f"the nearest: {', '.join(nearest)}" if nearest else "`paybid explain --list` has all"
        )
        raise InvalidInput(f"no statement has the id {name!r}; {hint}")
    return known[typed]


def _bare(name: str) -> str:
    """Without case or punctuation, but for the dot between two digits."""
    return re.sub(r"(?!(?<=\d)\.\d)[\W_]", "", name.lower())


def _place(statement: Statement) -> tuple[int, str]:
    if statement.id in PROPERTIES:
        return -1, str(PROPERTIES.index(statement.id))
    family = statement.id.partition("-")[0]
    rank = LEADING.index(family) if family in LEADING else len(LEADING) + (family == "eq")
    return rank, re.sub(r"\d+", lambda digits: digits[0].zfill(3), statement.id)


def checks_on(chosen: Iterable[Statement]) -> list[Check]:
    ids = {statement.id for statement in chosen}
    return [check for check in all_checks() if ids.intersection(check.statements)]


def attempt(check: Check, deep: bool = False, seed: int = 0) -> Evidence:
    """Run one check. Whatever it raises is its failure."""
    started, failure = time.process_time(), ""
    try:
        result = check.run(deep, seed)
    except Exception as error:
        result, failure = Result(0, ""), _explain(error)
    spent = round(time.process_time() - started, 2)
    outcome = result.scope, result.cases, result.finding, failure, spent
    return Evidence(check.name, check.kind, *outcome, check.prover)


def _explain(error: Exception) -> str:
    """The error with its notes, which hold the failing case, and the statement that raised it."""
    place = traceback.extract_tb(error.__traceback__)[-1:]
    return "".join([*traceback.format_exception_only(error), *traceback.format_list(place)]).strip()


def gather(checks: Sequence[Check], deep: bool = False, seed: int = 0) -> Iterator[Evidence]:
    """Run registered checks on all cores, and yield each one's evidence as it ends."""
    worthwhile = len(checks) if deep else len(checks) // CHECKS_PER_WORKER
    workers = max(1, min(cpu_count(), worthwhile))
    with TemporaryDirectory() as scratch:
        jobs = (delayed(_attempt_named)(check.name, deep, seed, scratch) for check in checks)
        yield from in_workers(jobs, workers, order="any")


def _attempt_named(name: str, deep: bool, seed: int, scratch: str) -> Evidence:
    set_hypothesis_home_dir(scratch)  # Or it leaves a .hypothesis in the user's folder.
    try:
        [check] = [check for check in all_checks() if check.name == name]
        if parent_process() and not gc.get_freeze_count():
            gc.freeze()  # joblib collects garbage each second, and would go through every module.
        return attempt(check, deep, seed)
    finally:
        set_hypothesis_home_dir(None)


@cache
def _lean_evidence() -> list[tuple[str, Evidence]]:
    recorded, evidence = record.read_record(), []
    stale = recorded.sources_sha256 != record.sources_sha256()
    failure = "The Lean sources have changed since they were checked. Run: make proofs" * stale
    for theorem in recorded.theorems:
        item = Evidence(
            theorem.name.removeprefix("Paybid."),
            theorem.kind,
            theorem.claim,
            cases=1,
            failure=failure,
            prover="lean",
            formal=theorem.statement,
        )
        evidence.append((theorem.statement_id, item))
    return evidence


def on_record(statement: str) -> list[Evidence]:
    """The Lean theorems on a statement. They are read from the record, not checked again."""
    return [item for name, item in _lean_evidence() if name == statement]


def rows(chosen: Iterable[Statement], evidence: Iterable[Evidence]) -> list[Row]:
    """`rows(chosen, gather(checks_on(chosen)))` is the ledger. Strong evidence comes first."""
    by_name = {item.check: item for item in evidence}
    ran = [check for check in all_checks() if check.name in by_name]

    def row(statement: Statement) -> Row:
        found = on_record(statement.id) + [
            replace(by_name[check.name], kind=check.kind_for(statement.id))
            for check in ran
            if statement.id in check.statements
        ]
        return Row(statement, sorted(found, key=lambda item: get_args(Kind).index(item.kind)))

    return list(map(row, chosen))


def as_json(ledger: Iterable[Row], deep: bool, seed: int) -> dict[str, Any]:
    entries = [
        asdict(row.statement)
        | {
            "verdict": row.verdict,
            "recorded_verdict": row.statement.verdict,
            "misfit": row.misfit,
            "errata": row.errata,
            "evidence": [asdict(item) for item in row.evidence],
        }
        for row in ledger
    ]
    return {"format": FORMAT, "deep": deep, "seed": seed, "statements": entries}
