"""From the options of `paybid replay`, as typed or as Python's own types, to a replay."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from os import PathLike
from pathlib import Path

from paybid.experiments.bidders import Named
from paybid.experiments.replay.auctions import TEXT_ORDERS, Layout, read_auctions
from paybid.experiments.replay.cells import typed_number
from paybid.experiments.replay.report import Replay
from paybid.experiments.replay.terms import Terms
from paybid.spec.numbers import one_of, refusal

Setting = str | float | Decimal
File = str | PathLike[str]


def replay_tables(
    tables: File | Sequence[File],
    learners: Iterable[Named] | Named = (),
    *,
    auction: str | Sequence[str],
    price: str,
    quantity: str,
    lot: Setting,
    values: Setting | Sequence[Setting],
    step: Setting,
    supply: Setting | None = None,
    awarded: str | None = None,
    reserve: Setting | None = None,
    where: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    order: str | None = None,
    text_order: str | None = None,
    ties: str = "lose",
    cap: Setting | None = None,
    budget: Setting | None = None,
    alpha: Setting | None = None,
    shade: Setting = "0.2",
    seed: int = 0,
    seeds: int | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Replay:
    """Replay past auctions. The keywords are `paybid replay`'s options; a `cap` means `--sell`.

    `learners` run beside the usual bidders: algorithms, `module:object`, or your bidder's class.
    """
    terms = Terms(
        lot=_number(lot, "--lot"),
        step=_number(step, "--step"),
        ties=ties,
        cap=None if cap is None else _number(cap, "--cap"),
        budget=None if budget is None else _number(budget, "--budget"),
        alpha=None if alpha is None else _number(alpha, "--alpha"),
        shade=_number(shade, "--shade"),
    )
    layout = Layout(
        auction=[name for names in _texts(auction) for name in names.split(",")],
        price=price,
        quantity=quantity,
        values=[value.strip() for several in _texts(values) for value in several.split(",")],
        supply=None if supply is None else str(supply),
        awarded=awarded,
        reserve=None if reserve is None else str(reserve),
        order=order,
        text_order=text_order and one_of(text_order, "--text-order", tuple(TEXT_ORDERS)),
        where=[_pair(text, "--where") for text in _texts(where or ())],
        exclude=[_pair(text, "--exclude") for text in _texts(exclude or ())],
        decimal=None if decimal is None else one_of(decimal, "--decimal", (".", ",")),
        date_format=date_format,
        encoding=encoding,
        sheet=sheet,
    )
    paths = [tables] if isinstance(tables, str | PathLike) else tables
    auctions, ordering = read_auctions([Path(each) for each in paths], layout)
    return Replay(auctions, terms, seed, seeds, learners, ordering)


def _texts(given: Setting | Sequence[Setting]) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [str(given)]
    return [str(each) for each in given]


def _number(given: Setting, option: str) -> Decimal:
    number = typed_number(str(given))
    if number is None:
        raise refusal(option, "a number such as 2500 or 0.5, with no comma", given)
    return number


def _pair(text: str, option: str) -> tuple[str, str]:
    column, equals, label = text.partition("=")
    if not equals:
        raise refusal(option, "COLUMN=TEXT", text)
    return column, label
