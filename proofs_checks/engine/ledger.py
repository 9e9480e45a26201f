"""The ledger: run the checks on some statements, and give each statement its verdict."""

import re
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from tempfile import TemporaryDirectory
from typing import Any, Literal

from hypothesis.configuration import set_hypothesis_home_dir
from joblib import cpu_count, delayed

from paybid.experiments.workers import in_workers
from paybid.proofs_checks.engine.registry import Check, Kind, Result, all_checks
from paybid.spec import InvalidInput
from paybid.spec.statements import Statement, Verdict, errata_on, statements

FORMAT = 1
# A worker spends seconds on its imports, which is the cost of about this many checks.
CHECKS_PER_WORKER = 8
PROPERTIES = ("bijection", "path-weight", "lemma-c.1", "unbiasedness", "budget-feasibility")
LEADING = ("theorem", "lemma", "proposition", "claim", "algorithm", "repair")


@dataclass(frozen=True)
class Evidence:
    """What one check did in this run. `failure` is empty if it passed."""

    check: str
    kind: Kind
    scope: str
    cases: int
    finding: str = ""
    failure: str = ""
    cpu_seconds: float = 0.0


@dataclass(frozen=True)
class Row:
    statement: Statement
    evidence: Sequence[Evidence]

    @property
    def misfit(self) -> str:
        """Why evidence of these kinds cannot support the recorded verdict; empty if it can."""
        statement, kinds = self.statement, {item.kind for item in self.evidence}
        refuting = "counterexample" in kinds
        match statement.verdict:
            case "refuted" if not refuting:
                lack = "has no counterexample"
            case "holds" if refuting:
                lack = "has a counterexample"
            case "holds" | "holds-if" if not kinds - {"counterexample"}:
                lack = "no check supports it"
            case "holds-if" if not statement.reading:
                lack = "states no reading"
            case "definition" if not statement.code:
                lack = "points to no code"
            case "holds" | "holds-if" | "refuted" | "definition":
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
    return Evidence(
        check.name, check.kind, result.scope, result.cases, result.finding, failure, spent
    )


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
        return attempt(check, deep, seed)
    finally:
        set_hypothesis_home_dir(None)


def rows(chosen: Iterable[Statement], evidence: Iterable[Evidence]) -> list[Row]:
    """`rows(chosen, gather(checks_on(chosen)))` is the ledger."""
    by_name = {item.check: item for item in evidence}
    ran = [check for check in all_checks() if check.name in by_name]
    return [
        Row(statement, [by_name[check.name] for check in ran if statement.id in check.statements])
        for statement in chosen
    ]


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
