"""`paybid replay`: what the learners would have earned on a table of past bids."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from paybid.harness.outputs import check_outputs, exit_on_signals
from paybid.spec import InvalidInput


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


Text = str | None
Texts = list[str] | None


def command(
    tables: Annotated[list[Path], typer.Argument(help="CSV or xlsx files with one bid a row.")],
    auction: Annotated[list[str], _option("COLUMN,...", "The columns that identify an auction.")],
    price: Annotated[str, _option("COLUMN", "The price of a bid, for one unit of quantity.")],
    quantity: Annotated[str, _option("COLUMN", "The quantity of a bid.")],
    lot: Annotated[str, _option("NUMBER", "The quantity in each of our lots.")],
    values: Annotated[
        str, _option("V1,V2,...", "Each lot's value (or cost) as a price: numbers or columns.")
    ],
    step: Annotated[str, _option("NUMBER", "The price step of our bids.")],
    supply: Annotated[
        Text, _option("COLUMN|NUMBER", "The quantity on offer. Default: the sum of --awarded.")
    ] = None,
    awarded: Annotated[Text, _option("COLUMN", "The quantity that a bid received.")] = None,
    reserve: Annotated[Text, _option("COLUMN|NUMBER", "The worst price that can win.")] = None,
    where: Annotated[Texts, _option("COLUMN=TEXT", "Keep only these rows.")] = None,
    exclude: Annotated[
        Texts, _option("COLUMN=TEXT", "The rows that are our own past bids.")
    ] = None,
    order: Annotated[
        Text, _option("COLUMN", "Sort the auctions by this. Default: --auction.")
    ] = None,
    text_order: Annotated[
        Text, _option("file|reversed|sorted", "The order of keys such as 'Q3 2023', if in doubt.")
    ] = None,
    ties: Annotated[str, _option("win|lose", "Whether we win against an equal price.")] = "lose",
    sell: Annotated[
        bool, typer.Option("--sell", help="Bidders sell: the lowest prices win. Needs --cap.")
    ] = False,
    cap: Annotated[Text, _option("NUMBER", "The highest price that a seller may ask.")] = None,
    budget: Annotated[Text, _option("NUMBER", "A buyer's money for all auctions together.")] = None,
    alpha: Annotated[Text, _option("NUMBER", "A buyer's cost of capital. Default: 1.")] = None,
    shade: Annotated[
        str, _option("NUMBER", "The share of its value that shaded-value holds back.")
    ] = "0.2",
    learner: Annotated[
        Texts,
        _option(
            "NAME", "Add a bidder: an algorithm, module:object or a program.", "--learner", "-l"
        ),
    ] = None,
    seed: Annotated[int, _option("N", "The first seed.")] = 0,
    seeds: Annotated[
        int | None, _option("N", "How many seeds. Default: 20, fewer past 250 auctions.")
    ] = None,
    decimal: Annotated[Text, _option(".|,", "The table's decimal mark, if in doubt.")] = None,
    date_format: Annotated[Text, _option("FORMAT", "Such as %d/%m/%Y, if in doubt.")] = None,
    encoding: Annotated[str, _option("NAME", "The encoding of a CSV file.")] = "utf-8",
    sheet: Annotated[Text, _option("NAME", "The sheet, if several hold bids.")] = None,
    json_file: Annotated[
        Path | None, _option("FILE", "Write the result as JSON.", "--json")
    ] = None,
    plot: Annotated[Path | None, _option("FILE", "Plot the result, as .png, .svg or .pdf.")] = None,
) -> None:
    """Try the learners and two simple rules on past auctions, and advise the next bid.

    \b
    Example:
      paybid replay docs/replay-bids.csv --auction day --price price --quantity tonnes \\
          --supply offered --lot 10 --values 62,58,55 --step 0.5 --plot replay.png
    """
    from paybid.experiments.replay.running import replay_tables
    from paybid.experiments.replay.text import as_text
    from paybid.harness.judge.bidders.programs import named

    if sell != (cap is not None):
        raise InvalidInput("--sell and --cap go together: --cap is the most that a seller may ask")
    for table in tables:
        check_outputs(json_file, plot=plot, reads=table)
    exit_on_signals()
    replay = replay_tables(
        tables,
        list(map(named, learner or ())),
        auction=auction,
        price=price,
        quantity=quantity,
        lot=lot,
        values=values,
        step=step,
        supply=supply,
        awarded=awarded,
        reserve=reserve,
        where=where,
        exclude=exclude,
        order=order,
        text_order=text_order,
        ties=ties,
        cap=cap,
        budget=budget,
        alpha=alpha,
        shade=shade,
        seed=seed,
        seeds=seeds,
        decimal=decimal,
        date_format=date_format,
        encoding=encoding,
        sheet=sheet,
    )
    print(as_text(replay))
    if json_file:
        json_file.write_text(json.dumps(replay.summary, indent=2) + "\n", encoding="utf-8")
    if plot:
        from paybid.experiments.replay.plot import save_plot

        save_plot(replay, plot)
