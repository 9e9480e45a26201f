"""The sheet of an xlsx workbook that holds the bids, as the text that a CSV file would have."""

import re
import warnings
from collections.abc import Collection, Iterator
from datetime import datetime
from decimal import Decimal
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from paybid.experiments.replay.table import HEADER_ROWS, UNCALCULATED, Line, fold, hits, listing
from paybid.spec import InvalidInput

# A library that cannot calculate stores 0 for each formula, and marks the workbook like this.
NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"|calcOnSave="(0|false)"')
PER_CENT = re.compile(r'([^"\\%]|"[^"]*"|\\.)*%')  # A number format with a % outside quotes.


def read_sheet(path: Path, data: bytes, names: Collection[str], sheet: str | None) -> list[Line]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and charts.
            formulas, results = (
                load_workbook(BytesIO(data), read_only=True, data_only=only)
                for only in (False, True)
            )
            name = _choose({each.title: each for each in results.worksheets}, names, sheet)
            stale = bool(NOT_CALCULATED.search(ZipFile(BytesIO(data)).read("xl/workbook.xml")))
            return list(_lines(formulas[name], results[name], stale))
    except InvalidInput:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InvalidInput(
            f"{path} is neither a CSV file nor a readable xlsx workbook ({str(error)[:100]}): "
            "unpack it if it is an archive, or open it and save it as CSV UTF-8 or xlsx"
        ) from None


def _choose(sheets: dict[str, Any], names: Collection[str], asked: str | None) -> str:
    if asked is not None:
        for name in sheets:
            if fold(name) == fold(asked):
                return name
        raise InvalidInput(f"no sheet is named {asked!r}; the sheets are {listing(sheets)}")
    found = {}
    for name, sheet in sheets.items():
        head = islice(_rows(sheet), HEADER_ROWS)
        found[name] = max((hits(map(_text, row), names) for _, row in head), default=-1)
    complete = [name for name in sheets if found[name] == len(names)]
    if len(complete) > 1:
        raise InvalidInput(f"the sheets {listing(complete)} all hold bids: pick one with --sheet")
    return max(found, key=found.__getitem__)


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Otherwise one stray cell pads every row to its width.
    return ((line, row) for line, row in enumerate(sheet.rows, start=1) if row)


def _lines(formulas: Any, results: Any, stale: bool) -> Iterator[Line]:
    """openpyxl gives either formulas or their results, so those are read only where needed."""
    calculated = _rows(results)
    for line, row in _rows(formulas):
        cells = list(map(_text, row))
        if places := [place for place, cell in enumerate(row) if cell.data_type == "f"]:
            stored = next(cells for number, cells in calculated if number == line)
            for place in places:
                cell = stored[place]
                missing = cell.data_type == "n" and (
                    cell.value is None or (stale and not cell.value)
                )
                cells[place] = UNCALCULATED if missing else _text(cell)
        yield line, cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    text, unit = repr(value), ""
    if PER_CENT.match(cell.number_format):
        text, unit = f"{Decimal(text).scaleb(2):f}", "%"
    # In typed text such as 1.234 the point may group thousands. A fourth decimal rules that out.
    return text + "0" * (text[-4:-3] == "." and "e" not in text) + unit
