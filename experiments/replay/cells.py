"""What the text of a cell means: an exact number, or a place in the order of auctions.

A column is read in every way that fits all its cells. If two ways disagree, the user is asked.
"""

import re
from calendar import month_name
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Context, Decimal
from functools import partial
from itertools import chain, pairwise, product
from typing import Any

from paybid.experiments.replay.table import Table, fold
from paybid.experiments.replay.terms import RESIDUE

THOUSANDS = "'’ \u00a0\u202f"
# The lengths are bounded, so that sums and products fit the precision of `terms.EXACT`.
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?=[{mark}]?\d)(\d{{0,30}}|[1-9]\d?\d?([{other}{THOUSANDS}]\d{{3}}){{1,9}})"
        rf"([{mark}]\d{{0,30}})?([eE][-+]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
PLAIN = {mark: str.maketrans(f"{mark}−", ".-", other + THOUSANDS) for mark, other in (".,", ",.")}
UNITS = "%$€£¥"
BESIDE_A_NUMBER = UNITS + " \u00a0\u202f"
FLOAT_DIGITS, TYPED_DIGITS = 15, Context(prec=9)

DATE = re.compile(r"(\w+(?:[-./, ]+\w+){0,2}?)(?:[t, ]+(\d\d?:\d\d.*))?", re.IGNORECASE)
DAYS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%m %Y"),
    *("%d %b %Y", "%b %d %Y", "%d %b %y", "%Y %b %d", "%b %Y", "%b %y", "%b"),
)
MONTHS = {name.lower(): name[:3] for name in [*month_name, "Sept"]}
NO_YEAR = re.compile(r"[a-z]+( \d\d?)?", re.IGNORECASE)  # Jan may come before or after Dec.
TOTAL = re.compile(r"(.* |sub)?(total[es]?|sum|summe|gesamt|(gesamt)?ergebnis):?", re.IGNORECASE)
SAMPLE = 20
TIMES = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")


def number(text: str, mark: str = ".") -> Decimal | None:
    """`text` as a number with the decimal mark `mark`, if it is one."""
    if not NUMBER[mark].fullmatch(text):
        return None
    read = Decimal(text.translate(PLAIN[mark]))
    return _without_residue(read) if len(text) > FLOAT_DIGITS and mark in text else read


def _without_residue(read: Decimal) -> Decimal:
    """5.000000000000001 is what floating-point arithmetic leaves of 5, and 1.8e-15 of 0."""
    short = TYPED_DIGITS.normalize(Decimal(f"{read:.9f}"))
    near = abs(read - short) <= RESIDUE * (1 + abs(read))
    return short if near and len(read.as_tuple().digits) >= FLOAT_DIGITS else read


def typed_number(text: str) -> Decimal | None:
    """A number in an option, where a comma could mean two things."""
    return None if "," in text else number(text.removesuffix("%"))


def read_numbers(table: Table, names: Iterable[str], mark: str | None) -> dict[str, list[Decimal]]:
    """The columns `names`. Within one file they share a decimal mark."""
    bare = Table({name: _without_unit(table, name) for name in names}, table.lines, table.files)
    parts = [_numbers_of_file(part, mark) for part in bare.by_file()]
    return {name: list(chain(*(part[name] for part in parts))) for name in bare.columns}


def _numbers_of_file(table: Table, mark: str | None) -> dict[str, list[Decimal]]:
    columns = table.columns
    texts = set[str]().union(*columns.values())
    marked = {text for text in texts if "." in text or "," in text}
    if mark is None:
        mark = _decimal_mark(table, columns, marked)
    numbers = {text: number(text, mark) for text in texts}
    unread = {text for text, read in numbers.items() if read is None}
    if unread:
        either = all(number(text, ".") or number(text, ",") for text in unread)
        hint = f" with the decimal mark {mark!r}" if either else ""
        raise table.fault(*_first(columns, unread), f"where a number{hint} is needed")
    return {name: [numbers[text] for text in cells] for name, cells in columns.items()}  # type: ignore[misc]


def _without_unit(table: Table, name: str) -> list[str]:
    """A column's cells without the % or currency sign, which all but its zeros must share."""
    cells = table.columns[name]
    if not any(map("".join(cells).__contains__, UNITS)):
        return cells
    bare = [cell.strip(BESIDE_A_NUMBER) for cell in cells]
    rows = [row for row, text in enumerate(bare) if number(text) or number(text, ",")]
    for earlier, row in pairwise(rows):
        if set(UNITS).intersection(cells[row]) != set(UNITS).intersection(cells[earlier]):
            problem = f"whose unit is unlike {table.place(earlier)}: write all in one unit"
            raise table.fault(row, name, problem)
    return bare


def _decimal_mark(table: Table, columns: dict[str, list[str]], marked: set[str]) -> str:
    if not marked or (table.files[0].kind == "," and not any("," in text for text in marked)):
        return "."
    point, comma = ({text for text in marked if NUMBER[mark].fullmatch(text)} for mark in ".,")
    if point and point == comma:
        raise table.fault(
            *_first(columns, point),
            "whose mark may start decimals or group thousands: give --decimal . or --decimal ,",
        )
    return "." if len(point) >= len(comma) else ","


def _first(columns: dict[str, list[str]], texts: set[str]) -> tuple[int, str]:
    """The row and column of the first cell that holds one of `texts`."""
    cells = ((row, name) for name in columns for row, x in enumerate(columns[name]) if x in texts)
    return min(cells)


def read_order(
    table: Table, name: str, date_format: str | None, *, decisive: bool = True
) -> tuple[list[int], str]:
    """Each row's rank in a column, and whether that was read as dates, numbers or text.

    A column that is not `decisive` only names auctions, so an ambiguous order is accepted.
    """
    table.require_filled(name)
    cells = table.columns[name]
    texts = list(dict.fromkeys(cells))
    for text in filter(TOTAL.fullmatch, texts):
        raise table.fault(cells.index(text), name, "but a row of totals is not a bid: delete it")
    kind, readings = _readings(texts, date_format)
    orders = list(dict.fromkeys(_ranks(keys) for keys in readings if None not in keys))
    fix = "give --date-format, such as %d/%m/%Y" if kind == "dates" else "give --order"
    if decisive and len(orders) > 1:
        text = next(text for text, a, b in zip(texts, *orders[:2], strict=True) if a != b)
        raise table.fault(cells.index(text), name, f"whose place in the order is ambiguous: {fix}")
    if decisive and readings and not orders:
        closest = min(readings, key=lambda keys: keys.count(None))
        misfits = [text for text, key in zip(texts, closest, strict=True) if key is None]
        # Auction 3a may follow auction 3, but "n/a" is a mistake.
        for text in (text for text in misfits if kind == "dates" or not text[0].isdigit()):
            raise table.fault(cells.index(text), name, f"among {kind}: correct it, or {fix}")
    if not date_format and all(map(NO_YEAR.fullmatch, texts)):
        kind = "text"
    if len(orders) != 1:
        kind, orders = "text", [_ranks([_natural(text) for text in texts])]
    rank = dict(zip(texts, orders[0], strict=True))
    return [rank[cell] for cell in cells], kind


def _readings(texts: list[str], date_format: str | None) -> tuple[str, list[list[Any]]]:
    """The kind of a column, and its cells in each reading that fits most of the first few."""
    head = texts[:SAMPLE]

    def fitting(readers: Iterable[Callable[[str], Any]]) -> list[list[Any]]:
        return [
            list(map(read, texts))
            for read in readers
            if 2 * sum(read(text) is not None for text in head) >= len(head)
        ]

    # Every country that writes dates with points puts the day first.
    dotted = all(re.match(r"\d\d?\.\d\d?\.", text) for text in head)
    days = [day for day in DAYS if day.startswith("%d") or not dotted]
    dates = fitting([partial(_date_as_given, layout=date_format)] if date_format else [])
    if dates := dates or fitting(partial(_date, layout=day) for day in days):
        return "dates", dates
    # 12 and 12.0 are one auction, but rounds 24.1 and 24.10 are two.
    return "numbers", [
        keys
        for keys in fitting(partial(number, mark=mark) for mark in ".,")
        if len(set(keys)) == len(keys) or all(key is None or key == int(key) for key in keys)
    ]


def _date(text: str, layout: str) -> datetime | None:
    if layout == DAYS[0] and text[4:5] == "-":
        with suppress(ValueError):
            return _with_zone(datetime.fromisoformat(text))
    match = DATE.fullmatch(text)
    if not match:
        return None
    day = " ".join(MONTHS.get(part, part) for part in re.split("[-./, ]+", match[1].lower()))
    if not match[2]:
        return _parsed(day, [layout])
    return _parsed(f"{day} {match[2]}", map(" ".join, product([layout], TIMES)))


def _date_as_given(text: str, layout: str) -> datetime | None:
    """A workbook's dates come year first, beside whatever form the other files use."""
    return _parsed(text, [layout]) or _date(text, DAYS[0])


def _parsed(text: str, layouts: Iterable[str]) -> datetime | None:
    for layout in layouts:
        with suppress(ValueError, re.error):
            return _with_zone(datetime.strptime(text, layout))
    return None


def _with_zone(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _natural(text: str) -> tuple[str, str]:
    """Week 9 comes before week 10."""
    folded = fold(text)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), folded), folded


def _ranks(keys: list[Any]) -> tuple[int, ...]:
    rank = {key: place for place, key in enumerate(sorted(set(keys)))}
    return tuple(rank[key] for key in keys)
