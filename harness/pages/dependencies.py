"""Which results rest on which, laid out in columns from the foundations to the theorems.

A link that skips columns gets a slot in each, so that it never passes behind a box.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from paybid.harness.lessons.notation import paper_name
from paybid.harness.lessons.relations import foundations
from paybid.proofs_checks.engine.ledger import LEADING

BOX_HEIGHT, GAP, COLUMN_GAP, LETTER_WIDTH = 22, 20, 42, 5.9
SWEEPS = 12
UNSOUND = ("refuted", "failed")
Slot = str | tuple[str, int]
"""A statement's box, or where its links cross a later column."""


class Box(NamedTuple):
    id: str
    verdict: str
    undermined: bool
    """Whether it rests on a refuted statement, directly or not."""
    x: float
    y: float
    width: float


class Link(NamedTuple):
    below: str
    above: str
    unsound: bool
    outline: str
    """As an SVG path."""


class Drawing(NamedTuple):
    boxes: list[Box]
    links: list[Link]
    width: float
    height: float
    box_height: float = BOX_HEIGHT


def supports(verdicts: Mapping[str, str]) -> dict[str, list[str]]:
    """Each result's nearest supports among the results. Sound equations are passed through."""
    marked = {name for name in verdicts if _undermined(name, verdicts) or verdicts[name] in UNSOUND}
    shown = marked | {name for name in verdicts if name.startswith(LEADING)}
    nearest = {}
    for name in sorted(shown):
        below = foundations(name) & shown
        nearest[name] = sorted(below.difference(*map(foundations, below)))
    return nearest


def _undermined(name: str, verdicts: Mapping[str, str]) -> bool:
    return any(verdicts[below] in UNSOUND for below in foundations(name))


def draw(verdicts: Mapping[str, str]) -> Drawing:
    rests_on = supports(verdicts)

    @cache
    def depth(name: str) -> int:
        return max((depth(below) + 1 for below in rests_on[name]), default=0)

    # Each result moves up to the first that uses it, which shortens the links.
    column: dict[str, int] = {}
    for name in sorted(rests_on, key=depth, reverse=True):
        uses = [column[above] for above in column if name in rests_on[above]]
        column[name] = min(uses) - 1 if uses else depth(name)
    routes: dict[tuple[str, str], list[Slot]] = {
        (below, above): [
            below,
            *((below, c) for c in range(column[below] + 1, column[above])),
            above,
        ]
        for above in rests_on
        for below in rests_on[above]
    }
    columns: list[list[Slot]] = [[] for _ in range(max(column.values()) + 1)]
    for slot in dict.fromkeys([*rests_on, *(slot for route in routes.values() for slot in route)]):
        columns[column[slot] if isinstance(slot, str) else slot[1]].append(slot)
    # Results start with those that are refuted, or rest on one, at the bottom.
    start = {name: float(verdicts[name] in UNSOUND) for name in rests_on}
    y = _untangled(columns, list(routes.values()), start)

    spans: dict[Slot, tuple[float, float]] = {}
    left = 2.0
    for slots in columns:
        width = 14 + LETTER_WIDTH * max(len(paper_name(s)) for s in slots if isinstance(s, str))
        spans |= dict.fromkeys(slots, (left, left + width))
        left += width + COLUMN_GAP
    boxes = [
        Box(name, verdicts[name], _undermined(name, verdicts), x, y[name], right - x)
        for name in rests_on
        for x, right in [spans[name]]
    ]
    links = [
        Link(below, above, verdicts[below] in UNSOUND, _outline(route, spans, y))
        for (below, above), route in routes.items()
    ]
    return Drawing(boxes, links, left - COLUMN_GAP + 2, max(y.values()) + BOX_HEIGHT)


def _untangled(
    columns: list[list[Slot]], routes: list[list[Slot]], start: Mapping[str, float]
) -> dict[Slot, float]:
    """Each slot's height on the page. Sweeps sort each column by the mean of its neighbours."""
    neighbours: dict[Slot, list[Slot]] = defaultdict(list)
    for one, other in (step for route in routes for step in pairwise(route)):
        neighbours[one].append(other)
        neighbours[other].append(one)
    height = max(sum(map(_room, slots)) for slots in columns)
    y = {
        slot: height * start[slot if isinstance(slot, str) else slot[0]]
        for slots in columns
        for slot in slots
    }
    for slots in [*columns, *reversed(columns)] * SWEEPS:
        wanted = {slot: fmean(y[near] for near in neighbours[slot] or [slot]) for slot in slots}
        slots.sort(key=wanted.__getitem__)
        top, needed = 0.0, sum(map(_room, slots))
        for slot in slots:
            top = min(max(top, wanted[slot] - _room(slot) / 2), 1.3 * height - needed)
            y[slot] = top + _room(slot) / 2
            top, needed = top + _room(slot), needed - _room(slot)
    highest = min(y.values()) - BOX_HEIGHT
    return {slot: round(place - highest, 1) for slot, place in y.items()}


def _room(slot: Slot) -> float:
    return GAP + (BOX_HEIGHT if isinstance(slot, str) else 0)


def _outline(
    route: list[Slot], spans: Mapping[Slot, tuple[float, float]], y: Mapping[Slot, float]
) -> str:
    steps = []
    for one, other in pairwise(route):
        start, end = spans[one][1], spans[other][0]
        bend = (start + end) / 2
        steps.append(
            f"{start:g} {y[one]} C{bend:g} {y[one]} {bend:g} {y[other]} {end:g} {y[other]}"
        )
    return "M" + " L".join(steps)
