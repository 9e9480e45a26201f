"""The named columns of CSV or xlsx files, as text, with the line that each row stands on."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import chain, compress, groupby, islice
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple
from unicodedata import normalize
from zipfile import is_zipfile

from paybid.spec import InvalidInput, TooLarge

SEPARATORS = ",;\t|"
HEADER_ROWS = 100  # The header is sought among this many rows.
MAX_BYTES = 200 * 10**6
OTHER_FORMATS = (".xls", ".xlsx", ".gz", ".bz2", ".xz", ".zst", ".7z", ".parquet", ".pdf")
UNCALCULATED = "a formula that was never calculated"

Line = tuple[int, list[str]]
"""A row's line number and cells."""


def fold(text: str) -> str:
    """Names and labels match whatever their letter case, spacing and underscores."""
    return " ".join(normalize("NFKC", text).replace("_", " ").casefold().split())


class TableFile(NamedTuple):
    path: Path
    kind: str
    """The separator of a CSV file, or "xlsx"."""
    label: str = ""
    """What messages put before a line number, where there are several files."""


@dataclass(frozen=True)
class Table:
    """Each row has a cell in each column, and comes from one line of one file."""

    columns: dict[str, list[str]]
    lines: list[int]
    files: list[TableFile]

    def place(self, row: int) -> str:
        return f"{self.files[row].label}line {self.lines[row]}"

    def fault(self, row: int, column: str, problem: str) -> InvalidInput:
        cell = self.columns[column][row]
        found = f"holds {cell if cell == UNCALCULATED else brief(cell)}" if cell else "is empty"
        return InvalidInput(f"{self.place(row)}: column {column!r} {found}, {problem}")

    def require_filled(self, column: str) -> None:
        if "" in self.columns[column]:
            raise self.fault(self.columns[column].index(""), column, "but each row needs it")

    def matches(self, column: str, label: str) -> list[bool]:
        """Which rows hold `label`. A label that no row holds is refused as a typing mistake."""
        present = dict.fromkeys(self.columns[column])
        spellings = {cell for cell in present if _label(cell) == _label(label)}
        if not spellings:
            raise InvalidInput(f"no row has {label!r} in {column!r}, only {listing(present)}")
        return [cell in spellings for cell in self.columns[column]]

    def keep(self, wanted: list[bool]) -> "Table":
        columns = {name: list(compress(cells, wanted)) for name, cells in self.columns.items()}
        lines, files = compress(self.lines, wanted), compress(self.files, wanted)
        return Table(columns, list(lines), list(files))

    def by_file(self) -> Iterator["Table"]:
        end = 0
        for _, run in groupby(self.files):
            files = list(run)
            rows = slice(end, end := end + len(files))
            columns = {name: cells[rows] for name, cells in self.columns.items()}
            yield Table(columns, self.lines[rows], files)


def read_table(
    paths: Sequence[Path], names: Collection[str], encoding: str = "utf-8", sheet: str | None = None
) -> Table:
    """The rows of all files, one file after another."""
    joined, seen = Table({name: [] for name in names}, [], []), set()
    for path in paths:
        if path.resolve() in seen:
            raise InvalidInput(f"{path} is named twice")
        seen.add(path.resolve())
        label = f"{path}, " if len(paths) > 1 else ""
        try:
            table = _read_file(path, names, encoding, sheet)
        except InvalidInput as error:
            raise type(error)(f"{'' if str(path) in str(error) else label}{error}") from None
        for name, cells in table.columns.items():
            joined.columns[name] += cells
        joined.lines.extend(table.lines)
        joined.files.extend([table.files[0]._replace(label=label)] * len(table.lines))
    return joined


def _read_file(path: Path, names: Collection[str], encoding: str, sheet: str | None) -> Table:
    if path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"{path} is larger than {MAX_BYTES // 10**6} MB")
    data = path.read_bytes()
    # Some websites give a text table the suffix .xls, so the suffix alone does not decide.
    if is_zipfile(BytesIO(data)) or (path.suffix.lower() in OTHER_FORMATS and b"\0\0" in data):
        from paybid.experiments.replay.workbook import read_sheet

        kind, rows = "xlsx", iter(read_sheet(path, data, names, sheet))
    else:
        kind, rows = _read_csv(path, data, names, encoding)
    head = list(islice((row for row in rows if "".join(row[1]).strip()), HEADER_ROWS))
    if not head:
        raise InvalidInput(f"{path} is empty")
    # The header is the first row with the most of the names, and then with the most cells.
    top = max(head, key=lambda row: (hits(row[1], names), sum(map(bool, row[1]))))
    header, body = [cell.strip() for cell in top[1]], chain(head[head.index(top) + 1 :], rows)
    places = {name: _places(header, name) for name in names}
    table = _select(
        body if kind == "xlsx" else _of_full_width(body, header), places, TableFile(path, kind)
    )
    if not table.lines:
        raise InvalidInput(f"{path} has a header but no bids")
    for name, cells in table.columns.items():
        if UNCALCULATED in cells:
            fix = "so its value is unknown: recalculate the workbook in a spreadsheet, and save it"
            raise table.fault(cells.index(UNCALCULATED), name, fix)
    return table


def _read_csv(
    path: Path, data: bytes, names: Collection[str], encoding: str
) -> tuple[str, Iterator[Line]]:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InvalidInput(
            f"{path} cannot be read as {encoding} text ({error}): "
            "give its --encoding, such as cp1252 or utf-16, or save it as CSV UTF-8 or xlsx"
        ) from None
    lines = StringIO(text, newline=None)
    head = list(islice(lines, HEADER_ROWS))

    def fit(separator: str) -> tuple[int, int]:
        rows = [line.replace('"', "").split(separator) for line in head]
        return max((hits(row, names) for row in rows), default=0), sum(map(len, rows))

    separator = max(SEPARATORS, key=fit)
    return separator, _parse(chain(head, lines), separator)


def _parse(lines: Iterable[str], separator: str) -> Iterator[Line]:
    # Without `strict`, a quotation mark that is never closed would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = "a quotation mark opens a cell, but none closes it at the cell's end"
        raise InvalidInput(f"line {line}: {problem} ({error})") from None


def hits(row: Iterable[str], names: Collection[str]) -> int:
    cells = set(map(fold, row))
    return sum(fold(name) in cells for name in names)


def _places(header: list[str], name: str) -> list[int]:
    places = [place for place, cell in enumerate(header) if cell == name] or [
        place for place, cell in enumerate(header) if fold(cell) == fold(name)
    ]
    if not places or not name:
        present = listing(dict.fromkeys(filter(None, header)), most=100)
        raise InvalidInput(f"no column is named {name!r}; the columns are {present}")
    return places


def _of_full_width(body: Iterable[Line], header: list[str]) -> Iterator[Line]:
    named = max(place for place, cell in enumerate(header, start=1) if cell)
    padded = None
    for line, cells in body:
        if not "".join(cells).strip():
            continue
        # Some programs end every row, but not the header, with a separator.
        extra = len(cells) == len(header) + 1 and not cells[-1].strip()
        padded = extra if padded is None else padded
        if not (extra if padded else named <= len(cells) <= len(header)):
            short = len(cells) < named + padded
            cause = (
                "is cut off: it has fewer" if short else "has an unquoted separator: it has more"
            )
            raise InvalidInput(f"line {line} {cause} cells than the rows above it")
        yield line, cells


def _select(body: Iterable[Line], places: dict[str, list[int]], file: TableFile) -> Table:
    """The named columns, without the rows that are blank in all of them."""
    lines, found = [], {place: list[str]() for place in chain(*places.values())}
    for line, cells in body:
        lines.append(line)
        for place, column in found.items():
            column.append(cells[place].strip() if place < len(cells) else "")
    for name, (first, *others) in places.items():
        if any(found[other] != found[first] for other in others):
            raise InvalidInput(
                f"{1 + len(others)} different columns are named {name!r}: "
                "rename the one that you mean"
            )
    table = Table(
        {name: found[first] for name, (first, *_) in places.items()}, lines, [file] * len(lines)
    )
    return table.keep(list(map(any, zip(*found.values(), strict=True))))


def _label(cell: str) -> str:
    """A spreadsheet may have saved bidder 12 as 12.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", fold(cell))


def listing(texts: Collection[str], most: int = 20) -> str:
    shown = [repr(text[:60]) for text in islice(texts, most)]
    return ", ".join(shown) + (", ..." if len(texts) > most else "")
