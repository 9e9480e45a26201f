"""The one renderer of tables for a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Cell = str | Text
UNLIMITED = 10_000
LONG_HEADING = 14


def table_lines(
    rows: Iterable[Sequence[Cell]],
    headings: Sequence[str] = (),
    *,
    numbers: bool = False,
    console: Console | None = None,
    indent: int = 0,
) -> list[str]:
    """With `numbers`, all columns but the first are set to the right.

    With a `console`, the table takes its colours, and long cells wrap at its width.
    """
    cells = [[Text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    ruled = bool(headings and console)
    table = Table(
        box=box.SIMPLE_HEAD if ruled else None,
        show_header=bool(headings),
        show_edge=False,
        pad_edge=False,
        padding=(0, 0, 0, 1 if ruled else 2),
    )
    for place, column in enumerate(zip(*cells, strict=True)):
        heading = headings[place] if headings else ""
        words = [heading[:LONG_HEADING], *heading.split()] if console else [heading]
        table.add_column(
            Text(heading),
            justify="right" if numbers and place else "left",
            overflow="fold",
            no_wrap=not (headings or place),
            max_width=max(*map(len, words), *(cell.cell_len for cell in column)),
        )
    for row in cells:
        table.add_row(*row)
    screen = console or Console(width=UNLIMITED, color_system=None, force_jupyter=False)
    with screen.capture() as drawn:
        screen.print(table, width=screen.width - indent)
    return [(" " * indent + line).rstrip() for line in drawn.get().splitlines()]
