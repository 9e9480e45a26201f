"""What a lesson is made of, and how its numbers are written. A plain string is a paragraph."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from paybid.reference.dag import SINK, SOURCE, Node
from paybid.spec import Market
from paybid.spec.numbers import Number

# The fast side works in floats, on a few dozen terms of size about 1.
FLOAT_ROUNDING = 1e-12


class Heading(NamedTuple):
    text: str


class Table:
    """Each row maps the same headings to its cells."""

    def __init__(self, rows: Iterable[Mapping[str, object]]) -> None:
        listed = list(rows)
        self.headings = list(listed[0])
        self.rows = [[show(cell) for cell in row.values()] for row in listed]


class Finding(NamedTuple):
    """A claim about the instance, and whether it came out true. A false one fails the command."""

    claim: str
    holds: bool
    instead: str = ""
    """What was found, in numbers, if the claim is false."""

    @classmethod
    def equal(cls, claim: str, *columns: Iterable[Number]) -> "Finding":
        """The claim that these columns of numbers are the same."""
        differing = (row for row in zip(*columns, strict=True) if not agree(*([x] for x in row)))
        row = next(differing, ())
        return cls(claim, not row, f"They differ: {' against '.join(map(show, row))}.")

    @property
    def text(self) -> str:
        if self.holds:
            return self.claim
        return f'This should be true, and is not: "{self.claim}" {self.instead}'.rstrip()


Block = str | Heading | Table | Finding
Blocks = Iterator[Block]


def has_failed(blocks: Iterable[Block]) -> bool:
    return any(isinstance(block, Finding) and not block.holds for block in blocks)


def agree(*columns: Iterable[Number]) -> bool:
    """Whether columns of numbers are equal, to the rounding of floats."""
    rows = ([float(number) for number in row] for row in zip(*columns, strict=True))
    return all(max(row) - min(row) <= FLOAT_ROUNDING * (1 + abs(row[0])) for row in rows)


def show(cell: Number) -> str:
    """A short decimal or a small fraction if the number is one, and otherwise four decimals."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, tuple | list):
        return show(cell[0]) if len(cell) == 1 else f"({', '.join(map(show, cell))})"
    number = float(cell)
    if agree([number], [round(number, 6)]):
        return f"{Decimal(f'{number:.6f}').normalize():z,f}"
    fraction = Fraction(number).limit_denominator(99)
    return str(fraction) if agree([number], [fraction]) else f"{number:z,.4f}"


def show_node(market: Market, node: Node) -> str:
    """As (unit, bid, total so far), in prices."""
    if node in (SOURCE, SINK):
        return "source" if node == SOURCE else "sink"
    return show((node.layer, node.bid * market.tick, node.total * market.tick))
