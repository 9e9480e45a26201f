"""A table's rows as auctions, in the order in which they ran."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from paybid.experiments.replay.cells import read_numbers, read_order, typed_number
from paybid.experiments.replay.table import Table, read_table
from paybid.experiments.replay.terms import EXACT, Offer
from paybid.spec import InvalidInput

TEXT_ORDERS = {
    "file": "in the file's order",
    "reversed": "in the reverse of the file's order",
    "sorted": "as text",
}


@dataclass(frozen=True)
class Layout:
    """Which columns hold what. `supply`, `reserve` and `values` may be numbers instead."""

    auction: Sequence[str]
    price: str
    quantity: str
    values: Sequence[str]
    supply: str | None = None
    awarded: str | None = None
    reserve: str | None = None
    order: str | None = None
    text_order: str | None = None
    where: Sequence[tuple[str, str]] = ()
    exclude: Sequence[tuple[str, str]] = ()
    decimal: str | None = None
    date_format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


class Auction(NamedTuple):
    name: str
    supply: Decimal
    values: tuple[Decimal, ...]
    rivals: list[Offer]
    awards: list[tuple[Offer, Decimal]]
    """Each bid, the user's own too, with what it received; empty if that is not recorded."""
    reserve: Decimal | None = None
    own: Sequence[tuple[Offer, Decimal]] = ()
    """The user's own bids, with what each received; 0 if that is not recorded."""


def read_auctions(paths: Sequence[Path], layout: Layout) -> tuple[list[Auction], str]:
    """The auctions, and a phrase that says how they were ordered."""
    if not layout.supply and not layout.awarded:
        raise InvalidInput("give --supply (a column or a number), or --awarded to sum a column")
    settings = [*layout.values, *filter(None, [layout.supply, layout.reserve])]
    constants = {text: read for text in settings if (read := typed_number(text)) is not None}
    if constants.get(layout.supply or "", 0) < 0:
        raise InvalidInput(f"--supply must be at least 0, got {layout.supply}")
    numeric = [layout.price, layout.quantity, *filter(None, [layout.awarded])]
    numeric += [text for text in settings if text not in constants]
    table = _read_rows(paths, layout, numeric)
    numbers = read_numbers(table, numeric, layout.decimal)
    for name in filter(None, (layout.quantity, layout.awarded, layout.supply)):
        if name in numbers and (least := min(numbers[name])) < 0:
            raise table.fault(numbers[name].index(least), name, "but a quantity cannot be negative")

    offers = list(zip(numbers[layout.price], numbers[layout.quantity], strict=True))
    awarded = numbers[layout.awarded] if layout.awarded else []
    own = {
        row
        for column, label in layout.exclude
        for row, found in enumerate(table.matches(column, label))
        if found
    }

    def setting(text: str, rows: list[int]) -> Decimal:
        if text in constants:
            return constants[text]
        _check_shared(table, text, numbers[text], rows)
        return numbers[text][rows[0]]

    def auction(rows: list[int]) -> Auction:
        awards = [(offers[row], awarded[row]) for row in rows] if awarded else []
        total = sum((got for _, got in awards), Decimal(0))
        return Auction(
            " / ".join(table.columns[name][rows[0]] for name in layout.auction),
            setting(layout.supply, rows) if layout.supply else total,
            tuple(setting(text, rows) for text in layout.values),
            [offers[row] for row in rows if row not in own],
            awards,
            setting(layout.reserve, rows) if layout.reserve else None,
            [(offers[row], awarded[row] if awarded else Decimal(0)) for row in rows if row in own],
        )

    groups, ordering = _group(table, layout)
    with localcontext(EXACT):
        return list(map(auction, groups)), ordering


def _read_rows(paths: Sequence[Path], layout: Layout, numeric: list[str]) -> Table:
    filters = [column for column, _ in (*layout.where, *layout.exclude)]
    names = dict.fromkeys([*layout.auction, *numeric, *filters, *filter(None, [layout.order])])
    table = read_table(paths, names, layout.encoding, layout.sheet)
    for column, label in layout.where:
        table.require_filled(column)
        table = table.keep(table.matches(column, label))
    return table


def _group(table: Table, layout: Layout) -> tuple[list[list[int]], str]:
    """The rows of each auction, earliest auction first."""
    keys = {
        name: read_order(table, name, layout.date_format, decisive=not layout.order)
        for name in layout.auction
    }
    rows_by_key = defaultdict(list)
    for row, key in enumerate(zip(*(ranks for ranks, _ in keys.values()), strict=True)):
        rows_by_key[key].append(row)
    groups = [rows_by_key[key] for key in sorted(rows_by_key)]
    for first, last in ((rows[0], rows[-1]) for rows in groups):
        if table.files[first] is not table.files[last]:
            raise table.fault(
                last,
                layout.auction[0],
                f"an auction that is also at {table.place(first)}. If the files overlap, delete "
                "one copy; if they hold different auctions, add a column to --auction; if they "
                "hold parts of one auction, join them into one file",
            )
    if layout.order:
        keys = {layout.order: read_order(table, layout.order, layout.date_format)}
        for rows in groups:
            _check_shared(table, layout.order, keys[layout.order][0], rows)
    in_order = _sorted(groups, keys, layout.text_order or "file")
    texts = [name for name, (_, kind) in keys.items() if kind == "text"]
    if texts and not layout.text_order:
        for filed, by_text in zip(in_order, _sorted(groups, keys, "sorted"), strict=True):
            if filed != by_text:
                name = next(n for n in texts if keys[n][0][filed[0]] != keys[n][0][by_text[0]])
                raise table.fault(
                    by_text[0],
                    name,
                    f"which sorts before {table.columns[name][filed[0]]!r} but comes later in "
                    "the file. Give --text-order file if the file starts with the earliest "
                    "auction, reversed if it ends with it, or sorted; or give --order COLUMN",
                )
    how = {"text": TEXT_ORDERS[layout.text_order or "sorted"]}
    phrases = (f"{name!r} {how.get(kind, f'as {kind}')}" for name, (_, kind) in keys.items())
    return in_order, ", then ".join(phrases)


def _sorted(
    groups: list[list[int]], keys: dict[str, tuple[list[int], str]], text_order: str
) -> list[list[int]]:
    """Sort by each key in turn. Text may rank by where it first stands in the file instead."""
    places: list[tuple[int, ...]] = [()] * len(groups)
    for ranks, kind in keys.values():
        places = [(*place, ranks[rows[0]]) for place, rows in zip(places, groups, strict=True)]
        if kind == "text" and text_order != "sorted":
            first = {
                place: rows[0] for rows, place in sorted(zip(groups, places, strict=True))[::-1]
            }
            sign = 1 if text_order == "file" else -1
            places = [(*place[:-1], sign * first[place]) for place in places]
    return [groups[index] for index in sorted(range(len(groups)), key=places.__getitem__)]


def _check_shared(table: Table, name: str, column: Sequence[object], rows: list[int]) -> None:
    for earlier, row in pairwise(rows):
        if column[row] != column[earlier]:
            problem = f"unlike {table.place(earlier)} of the same auction"
            raise table.fault(row, name, f"{problem}: do --auction and --where tell them apart?")
