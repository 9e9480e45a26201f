"""`paybid check`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from paybid.harness.outputs import check_outputs, exit_on_signals
from paybid.spec import InvalidInput

if TYPE_CHECKING:
    from paybid.harness.judge.results import CheckResult

FAILURES_IN_FULL = 3
BIDDER_SERVER = "paybid.harness.judge.bidders.serving"


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND...]", help="The program, with its arguments."),
    ] = None,
    python: Annotated[
        str | None,
        Option(metavar="MODULE[:OBJECT]", help="Judge a Python handler or module instead."),
    ] = None,
    bidder: Annotated[
        str | None,
        Option(
            metavar="MODULE:OBJECT",
            help="Judge a bidder of any design, or one of our learners, by the paper's guarantees.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Run only these: a check's id, a pattern, an algorithm or a topic "
            "(clear, count, best, hedge, bandit, budget, mixed, bidder). Repeat it, or use commas.",
        ),
    ] = None,
    stop_at_first: Annotated[
        bool, Option("-x", "--exit-first", help="Stop at the first failure.")
    ] = False,
    deep: Annotated[
        bool, Option("--deep", help="Try more and larger cases, for some minutes.")
    ] = False,
    quick: Annotated[
        bool, Option("--quick", help="Leave out the cases at production size.")
    ] = False,
    seed: Annotated[int, Option(help="Other seeds give other cases.")] = 0,
    timeout: Annotated[
        float,
        Option(
            metavar="SECONDS",
            help="For each reply, and four times that in large cases. "
            "Above 30, a slow program also gets more of those.",
        ),
    ] = 30,
    case: Annotated[Path | None, Option(metavar="FILE", help="Repeat one saved failure.")] = None,
    save: Annotated[Path, Option(metavar="FOLDER", help="Where failing cases go.")] = Path(
        "failures"
    ),
    shrink: Annotated[bool, Option(help="Shrink failures, and look for known mistakes.")] = True,
    json: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the results as JSON.")
    ] = None,
    page: Annotated[
        Path | None, Option("--report", metavar="FILE", help="Also write them as an HTML page.")
    ] = None,
    list_checks: Annotated[bool, Option("--list", help="List the checks, and run none.")] = False,
) -> None:
    """Judge an implementation: a program that speaks the protocol, or Python code.

    Exit status: 0 all that was offered passed, 1 a check failed, 2 nothing could be checked, or
    something that the program declares could not.

    \b
    Example:
      paybid check --only clear,count -- paybid serve
      paybid check --python my_bidder:handle
      paybid check --bidder my_module:MyBidder
    """
    import msgspec

    from paybid.harness.judge import saved, text, verdicts
    from paybid.harness.judge.cases import checks
    from paybid.harness.judge.cases.ahead import Ahead
    from paybid.harness.judge.wire import programs
    from paybid.harness.judge.wire.session import Session

    chosen = checks.select(only or (), verdicts.ALL_CHECKS)
    if list_checks:
        for check in chosen:
            print(f"{check.id:<38} {check.topic:<7} {check.claim} ({', '.join(check.statements)})")
        return
    if sum(map(bool, (words, python, bidder))) != 1:
        raise InvalidInput(
            "name one program: paybid check -- COMMAND, or --python or --bidder module:object"
        )
    if case and only:
        raise InvalidInput("--case repeats one case, so it cannot go with --only")
    depth = checks.depth_of(quick=quick, deep=deep)
    check_outputs(json, page, reads=case)
    if page:  # Before the run, so that a missing extra does not waste it.
        from paybid.harness.pages import implementation
    program = programs.PythonCommand(python) if python else programs.Command(words or ())
    if bidder:
        program = programs.PythonCommand(bidder, "--bidder", BIDDER_SERVER)
    findings: list[CheckResult] = []

    def show(result: "CheckResult") -> None:
        if result.failure and not case:
            saved.keep(result, save, program.arguments, timeout)
        if result.status == "not-checked" or (result.failure and result.failure.same_cause_as):
            return  # The summary lists it.
        findings.extend([result] * bool(result.failure))
        print(text.describe(result, brief=len(findings) > FAILURES_IN_FULL), flush=True)

    exit_on_signals()
    with Session(program, timeout) as session, Ahead() as ahead:
        if case:
            report = verdicts.repeat(session, saved.load(case))
            show(report.results[0])
        else:
            report = verdicts.judge(
                session,
                chosen,
                seed=seed,
                depth=depth,
                ahead=ahead,
                stop_at_first=stop_at_first,
                explain=shrink,
                on_result=show,
            )
    with ExitStack() as outputs:  # Each is written even if another cannot be.
        outputs.callback(print, text.summary(report))
        if json:
            outputs.callback(
                json.write_bytes, msgspec.json.format(msgspec.json.encode(report)) + b"\n"
            )
        if page:
            page.write_text(implementation.html(report), encoding="utf-8")
    if report.exit_status == 2:
        nothing = "nothing could be checked: the program offers none of what was chosen"
        raise InvalidInput("; ".join(report.uncheckable) or nothing)
    raise typer.Exit(report.exit_status)
