"""Results in words, for a terminal or a pytest report."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paybid.experiments.text_tables import table_lines
from paybid.harness.judge.cases.checks import CHECKS
from paybid.harness.judge.coverage import DIMENSIONS, Reach, furthest
from paybid.harness.judge.results import CheckResult, Report, heading
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import HEADINGS, MAX_ROWS, Failure, printable
from paybid.harness.judge.wire.protocol import Conversation, Market, Start
from paybid.spec.display import counted

MAX_STEPS, MAX_ITEMS, MAX_SENT, MAX_STDERR_LINES = 16, 12, 300, 8


def number_words(number: float) -> str:
    return str(number) if isinstance(number, int) else f"{number:.6f}".rstrip("0").rstrip(".")


def list_words(items: Sequence[Any], shown: Callable[[Any], str] = number_words) -> str:
    """A list that is cut says how long it is: that may be the fault."""
    if len(items) <= MAX_ITEMS:
        return f"[{', '.join(map(shown, items))}]"
    first, last = (", ".join(map(shown, part)) for part in (items[:5], items[-3:]))
    return f"[{first}, ..., {last}] ({len(items):,} in all)"


def ticks_words(ticks: Sequence[int]) -> str:
    return (
        f"{list_words(ticks)} ticks"
        if len(ticks) <= MAX_ITEMS
        else list_words(ticks)[:-1] + ", ticks)"
    )


def market_words(market: Market) -> str:
    return (
        f"demand {market.demand}, supply {market.supply}, tick {number_words(market.tick)}, "
        f"alpha {number_words(market.alpha)}, ties {'won' if market.ties == 'win' else 'lost'}"
    )


def _settings(start: Start) -> Iterator[tuple[str, str]]:
    words = f"{start.algorithm}, eta {number_words(start.eta)}" + "/sqrt(t)" * (
        start.decay == "sqrt"
    )
    if start.delta:
        words += f", delta {number_words(start.delta)}"
    if start.budget:
        words += (
            f", budget with rho {number_words(start.budget.rho)} and horizon {start.budget.horizon}"
        )
    yield "start", words
    for context in start.contexts or ():
        yield (
            "context",
            f"values {list_words(context.values)} with chance {number_words(context.probability)}",
        )


def steps(case: Conversation, most: int = MAX_STEPS) -> list[tuple[str, str]]:
    """The conversation as pairs of a label and a description, and its last line as it was sent."""
    said = list(_steps(case))
    if len(said) > most:
        said[most - 6 : -5] = [("...", f"{len(said) - most + 1:,} more lines")]
    line = protocol.line(case[-1], len(case) + (case[-1].op != "hello")).decode().rstrip()
    if len(line) > MAX_SENT:
        line = f"{line[: MAX_SENT - 60]} ... {line[-40:]} ({len(line):,} bytes)"
    return [*said, ("sent", line)]


def _steps(case: Conversation) -> Iterator[tuple[str, str]]:
    coming = 1
    for request in case:
        if hasattr(request, "market"):
            yield "market", market_words(request.market)
        values = f"values {list_words(getattr(request, 'values', ()))} in money"
        match request:
            case protocol.Hello():
                yield "hello", "the first request"
            case protocol.Clear(bid=bid, competing=competing):
                yield (
                    "clear",
                    f"{values}, bid {ticks_words(bid)}, competing {ticks_words(competing)}",
                )
            case protocol.Count():
                yield "count", values
            case protocol.Best(history=history):
                yield "best", f"{values}, history in ticks {list_words(history, list_words)}"
            case Start():
                coming = 1
                yield from _settings(request)
            case protocol.Observe(_, bid, rivals, won):
                feedback = (
                    f"allocation {won}" if rivals is None else f"competing {ticks_words(rivals)}"
                )
                yield f"round {coming}", f"observe {values}, bid {ticks_words(bid)}, {feedback}"
                coming += 1
            case protocol.Probabilities(bids=bids):
                yield "asked", f"probabilities of {len(bids):,} bids in round {coming}, {values}"
            case protocol.Sample(count=count):
                yield "asked", f"sample of {count} in round {coming}, {values}"


def failure_steps(failure: Failure, most: int = MAX_STEPS) -> list[tuple[str, str]]:
    return failure.steps or steps(failure.requests, most)


def _failure_lines(failure: Failure, brief: bool) -> Iterator[str]:
    if not brief:
        yield from (f"{label:<9} {words}" for label, words in failure_steps(failure))
    where = failure.requests[-1].op if failure.requests else failure.where
    yield f"{HEADINGS[failure.kind]}{f' at {where}' * bool(where)}: {failure.message}"
    if failure.rows and not brief:
        rows = ((row.label, row.yours, row.expected) for row in failure.rows[:MAX_ROWS])
        yield from table_lines(rows, ["", "yours", "expected"])
        if len(failure.rows) > MAX_ROWS:
            yield f"...       {len(failure.rows) - MAX_ROWS} more rows"
    yield from (f"Your answers match a known mistake: {mistake}." for mistake in failure.mistakes)
    if failure.stderr.strip() and not brief:
        yield "The end of standard error:"
        yield from (f"| {line}" for line in failure.stderr.splitlines()[-MAX_STDERR_LINES:])
    if failure.repeat:
        yield f"Repeat:   {failure.repeat}"


def describe(result: CheckResult, *, brief: bool = False) -> str:
    """`brief` leaves out the conversation and the numbers."""
    if result.status == "not-checked":
        return f"not checked  {result.check}: {result.reason}"
    if not result.failure:
        count = counted(result.cases, "case")
        partly = f"; {result.reason}" if result.reason else ""
        partly += f"; too slow for {len(result.too_slow)} more" * bool(result.too_slow)
        return f"passed  {result.check:<38} {count}, {result.evidence}{partly}"
    failure = result.failure
    lines = [f"found by  {result.check}, scenario {failure.scenario}"] * bool(failure.scenario)
    lines += _failure_lines(failure, brief)
    title = failure.heading or heading(result.check, result.claim, result.statements)
    return "\n  ".join([f"FAILED  {title}", *map(printable, lines)])


def reach_table(reach: Sequence[Reach]) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. A cell is `probabilities / draws` where those differ."""
    subjects = list(dict.fromkeys(each.subject for each in reach))
    reach = sorted(reach, key=lambda each: each.op)

    def cell(subject: str, name: str) -> str:
        sizes = (each.sizes.get(name) for each in reach if each.subject == subject)
        return " / ".join(dict.fromkeys(f"{size:,}" for size in sizes if size))

    rows = [[name, *(cell(subject, name) for subject in subjects)] for name in DIMENSIONS]
    return ["tested up to", *subjects], [row for row in rows if any(row[1:])]


def not_reached(results: Sequence[CheckResult]) -> Iterator[str]:
    """For each subject, the sizes that were lost with the scenarios that it was too slow for."""
    groups = defaultdict(list)
    for result in results:
        check = CHECKS.get(result.check)
        groups[(check and check.algorithm) or result.topic].append(result)
    for subject, group in groups.items():
        lost = [sizes for result in group for sizes in result.too_slow.values()]
        reached = [each.sizes for result in group for each in result.reach]
        beyond = [
            f"{name} {most:,}"
            for name in DIMENSIONS
            if (most := max((sizes.get(name, 0) for sizes in lost), default=0))
            > max((sizes.get(name, 0) for sizes in reached), default=0)
        ]
        if lost:
            yield (
                f"{subject} was too slow for {counted(len(lost), 'large scenario')}. "
                f"Not reached: {', '.join(beyond) or 'some sizes in combination'}. "
                "--deep or a longer --timeout gives it more time."
            )


LEARNING_SCOPE = "Learning is tested only in these small markets. A row adds up those of its name."


def regret_table(results: Sequence[CheckResult]) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. Markets of one name share a row, with their sums and their worst loss."""
    groups = defaultdict(list)
    for each in (each for result in results for each in result.regrets):
        groups[each.scenario].append(each)
    names = list(dict.fromkeys(name for group in groups.values() for name in group[0].regrets))
    rows = [
        [
            scenario,
            f"{sum(each.rounds for each in group):,}",
            *(f"{round(sum(each.regrets[name] for each in group)):,}" for name in names),
            f"{max(0, *(each.share_of_limit for each in group)):.0%}",
        ]
        for scenario, group in groups.items()
    ]
    return ["regret in", "rounds", *names, "your late loss, of the limit"], rows


def reach_lines(results: Sequence[CheckResult]) -> list[str]:
    lines: list[str] = []
    reach = furthest(each for result in results for each in result.reach)
    for learners in (False, True):
        headings, rows = reach_table(
            [each for each in reach if (each.subject != each.op) == learners]
        )
        if rows:
            lines += [*table_lines(rows, headings), ""]
    if any(" / " in line for line in lines):
        lines.insert(-1, "Two figures are for probabilities and for draws.")
    headings, rows = regret_table(results)
    if rows:
        lines += [*table_lines(rows, headings, numbers=True), LEARNING_SCOPE, ""]
    return lines + [_wrapped(each) for each in not_reached(results)]


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, 100, subsequent_indent="  ", break_on_hyphens=False)


def _some(checks: Sequence[str], most: int) -> str:
    return ", ".join(checks[:most]) + f" and {len(checks) - most} more" * (len(checks) > most)


def summary(report: Report) -> str:
    skipped = defaultdict(list)
    for result in report.results + report.not_chosen:
        if result.status == "not-checked":
            skipped[result.reason].append(result.check)
    paragraphs = [f"not checked, as {why}: {_some(checks, 3)}" for why, checks in skipped.items()]
    paragraphs += [f"Note: {note}" for note in report.notes]
    paragraphs += [
        f"The failure of {first.check} looks like the cause of {len(rest)} more: "
        + _some([result.check for result in rest], 12)
        for first, *rest in report.findings
        if rest
    ]
    tally, found = report.tally, len(report.findings)
    name = printable(report.offer.name[:60]) if report.offer else "the program"
    grouped = f", {counted(found, 'finding')}" * (found < tally["failed"])
    paragraphs.append(
        f"{name}: {tally['passed']} passed, {tally['failed']} failed, "
        f"{tally['not-checked']} not checked (seed {report.seed}{grouped})"
    )
    return "\n".join(["", *reach_lines(report.results), *map(_wrapped, paragraphs)])
