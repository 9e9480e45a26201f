"""Results in words, for a terminal or a pytest report."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

from paybid.experiments.text_tables import table_lines
from paybid.harness.judge.results import CheckResult, Report
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.failures import HEADINGS, MAX_ROWS, Failure
from paybid.harness.judge.wire.protocol import Conversation, Market, Start

MAX_STEPS, MAX_STEP_LENGTH, MAX_STDERR_LINES = 16, 400, 8


def printable(text: str) -> str:
    """A program's words, with nothing left that a terminal would act on."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _number(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _list(numbers: Sequence[float]) -> str:
    return f"[{', '.join(map(_number, numbers))}]"


def _market(market: Market) -> str:
    return (
        f"demand {market.demand}, supply {market.supply}, tick {_number(market.tick)}, "
        f"alpha {_number(market.alpha)}, ties {'won' if market.ties == 'win' else 'lost'}"
    )


def _settings(start: Start) -> Iterator[tuple[str, str]]:
    words = f"{start.algorithm}, eta {_number(start.eta)}" + "/sqrt(t)" * (start.decay == "sqrt")
    if start.delta:
        words += f", delta {_number(start.delta)}"
    if start.budget:
        words += f", budget with rho {_number(start.budget.rho)} and horizon {start.budget.horizon}"
    yield "start", words
    for context in start.contexts or ():
        yield (
            "context",
            f"values {_list(context.values)} with chance {_number(context.probability)}",
        )


def steps(case: Conversation) -> Iterator[tuple[str, str]]:
    """The conversation as pairs of a label and a description."""
    coming = 1
    for request in case:
        if hasattr(request, "market"):
            yield "market", _market(request.market)
        values = f"values {_list(getattr(request, 'values', ()))}"
        match request:
            case protocol.Hello():
                yield "hello", "the first request"
            case protocol.Clear(bid=bid, competing=competing):
                yield "clear", f"{values}, bid {_list(bid)}, competing {_list(competing)}"
            case protocol.Count():
                yield "count", values
            case protocol.Best(history=history):
                rounds = ", ".join(map(_list, history[:MAX_ROWS]))
                more = f", ... ({len(history)} rounds)" * (len(history) > MAX_ROWS)
                yield "best", f"{values}, history [{rounds}{more}]"
            case Start():
                coming = 1
                yield from _settings(request)
            case protocol.Observe(_, bid, rivals, won):
                feedback = f"allocation {won}" if rivals is None else f"competing {_list(rivals)}"
                yield f"round {coming}", f"observe {values}, bid {_list(bid)}, {feedback}"
                coming += 1
            case protocol.Probabilities():
                yield "asked", f"probabilities in round {coming}, {values}"
            case protocol.Sample(count=count):
                yield "asked", f"sample of {count} in round {coming}, {values}"


def _failure_lines(failure: Failure, brief: bool) -> Iterator[str]:
    said = [
        f"{label:<9} {textwrap.shorten(words, MAX_STEP_LENGTH, placeholder=' ...')}"
        for label, words in steps(failure.requests)
    ]
    if len(said) > MAX_STEPS:
        said[MAX_STEPS - 6 : -5] = [f"...       {len(said) - MAX_STEPS + 1} more lines"]
    if not brief:
        yield from said
    yield f"{HEADINGS[failure.kind]} at {failure.requests[-1].op}: {failure.message}"
    if failure.rows and not brief:
        rows = ((row.label, row.yours, row.expected) for row in failure.rows[:MAX_ROWS])
        yield from table_lines(rows, ["", "yours", "expected"])
        if len(failure.rows) > MAX_ROWS:
            yield f"...       {len(failure.rows) - MAX_ROWS} more rows"
    for number, mistake in enumerate(failure.mistakes):
        yield f"{'They also' if number else 'Your answers'} match a known mistake: {mistake}."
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
        count = f"{result.cases} case" + "s" * (result.cases != 1)
        partly = f"; {result.reason}" if result.reason else ""
        return f"passed  {result.check:<38} {count}, {result.evidence}{partly}"
    cited = f" ({', '.join(result.statements)})" if result.statements else ""
    heading = f"FAILED  {result.check}: {result.claim}{cited}"
    return "\n  ".join([heading, *map(printable, _failure_lines(result.failure, brief))])


def summary(report: Report) -> str:
    skipped = defaultdict(list)
    for result in report.results + report.not_chosen:
        if result.status == "not-checked":
            skipped[result.reason].append(result.check)
    paragraphs = [
        f"not checked, as {reason}: {', '.join(checks[:3])}"
        + f" and {len(checks) - 3} more" * (len(checks) > 3)
        for reason, checks in skipped.items()
    ]
    paragraphs += [f"Note: {note}" for note in report.notes]
    tally, offer = report.tally, report.offer
    name = printable(offer.name[:60]) if offer else "the program"
    limits = [("demand", offer.max_demand), ("ticks", offer.max_ticks)] if offer else []
    scope = "".join(f", {what} up to {most}" for what, most in limits if most)
    paragraphs.append(
        f"{name}: {tally['passed']} passed, {tally['failed']} failed, "
        f"{tally['not-checked']} not checked (seed {report.seed}{scope})"
    )
    return "\n".join(
        textwrap.fill(each, 100, subsequent_indent="  ", break_on_hyphens=False)
        for each in paragraphs
    )
