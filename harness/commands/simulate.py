"""`paybid simulate`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from paybid.harness.outputs import check_outputs, exit_on_signals
from paybid.spec import ALGORITHMS, InvalidInput

if TYPE_CHECKING:
    from paybid.experiments import Contest
    from paybid.experiments.bidders import Named


def command(
    scenario: Annotated[str, Argument(help="A name (see --list) or a TOML file.")] = "steady",
    learner: Annotated[
        list[str] | None,
        Option(
            "--learner",
            "-l",
            metavar="NAME",
            help=f"Repeat for several: {', '.join(ALGORITHMS)}, or your own as module:object "
            "or as a program: ./my-bidder, 'node bidder.js'. "
            "Rates follow a colon, as in full:eta=2,decay=none. "
            "[default: the adaptive two, full, bandit-unknown]",
        ),
    ] = None,
    horizon: Annotated[int | None, Option(help="Rounds, in place of the scenario's.")] = None,
    seeds: Annotated[int, Option(min=1, help="How many runs of each learner.")] = 4,
    seed: Annotated[int, Option(min=0, help="The first seed.")] = 0,
    rho: Annotated[str | None, Option(metavar="X", help="Budget per unit and round.")] = None,
    demand: Annotated[int | None, Option(help="Units wanted, M.")] = None,
    supply: Annotated[int | None, Option(help="Units sold, K.")] = None,
    tick: Annotated[str | None, Option(metavar="X", help="The step of the bids.")] = None,
    alpha: Annotated[str | None, Option(metavar="X", help="The cost of capital.")] = None,
    ties: Annotated[str | None, Option(metavar="win|lose", help="Against an equal bid.")] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Processes. [default: one a core, for a long job]")
    ] = None,
    json: Annotated[Path | None, Option(help="Write the summary and the curves.")] = None,
    csv: Annotated[Path | None, Option(help="Write the curves.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the curves: .png, .svg or .pdf.")] = None,
    list_scenarios: Annotated[bool, Option("--list", help="List the named scenarios.")] = False,
) -> None:
    """Run learners on a scenario, and compare them with the best policy in hindsight.

    A scenario may also list several bidders, who then learn against each other.

    \b
    Example:
      paybid simulate steady-budget -l adaptive-full -l full --plot budget.png
      paybid simulate three-learners
    """
    from paybid import experiments
    from paybid.experiments.scenarios.contest import CONTESTS
    from paybid.experiments.scenarios.loading import is_contest
    from paybid.experiments.simulation import running, text
    from paybid.experiments.text_tables import table_lines
    from paybid.harness.judge.bidders.programs import named

    if list_scenarios:
        summaries = {name: each.summary for name, each in experiments.SCENARIOS.items()}
        print(*table_lines((summaries | CONTESTS).items()), sep="\n")
        return
    check_outputs(json, csv, plot=plot, reads=Path(scenario))
    exit_on_signals()
    learners = list(map(named, learner or ()))
    asked = {"demand": demand, "supply": supply, "tick": tick, "alpha": alpha, "ties": ties}
    changes: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    run: dict[str, Any] = {
        "horizon": horizon,
        "seeds": range(seed, seed + seeds),
        "workers": workers,
    }
    result: experiments.Simulation | experiments.ContestResult
    if is_contest(scenario):
        if changes or rho is not None:
            raise InvalidInput(f"{scenario} has several bidders: set their terms in its file")
        with _progress() as progress:
            contest = _with_learners(experiments.load_contest(scenario, horizon=horizon), learners)
            result = experiments.simulate_contest(contest, progress=progress, **run)
        print(text.contest_table(result))
    else:
        market = experiments.load_scenario(scenario, horizon=horizon).market
        if demand is not None and demand > market.supply:
            changes.setdefault("supply", demand)
        run |= {"market": replace(market, **changes), "rho": rho}
        with _progress() as progress:
            learners = learners or [*running.DEFAULT_LEARNERS]
            result = experiments.simulate(scenario, learners, progress=progress, **run)
        print(text.table(result))
    if json:
        result.write_json(json)
    if csv:
        result.write_csv(csv)
    if plot:
        from paybid.experiments import contest_figure, figures, plotting

        if isinstance(result, experiments.Simulation):
            plotting.save_figure(figures.plot_simulation(result), plot)
        else:
            plotting.save_figure(contest_figure.plot_contest(result), plot)


def _with_learners(contest: "Contest", learners: Sequence["Named"] | None) -> "Contest":
    """Those of `-l` take the first bidders' places, in order."""
    given, entrants = learners or (), contest.entrants
    if len(given) > len(entrants):
        raise InvalidInput(
            f"{contest.name} has {len(entrants)} bidders, so give -l at most that often"
        )
    changed = [replace(each, learner=new) for each, new in zip(entrants, given, strict=False)]
    return replace(contest, entrants=(*changed, *entrants[len(changed) :]))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("simulating", total=None)
        with _silenced_stdout():
            yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _silenced_stdout() -> Iterator[None]:
    """HiGHS at times prints a line for its own debugging, from C, whatever its options."""
    import ctypes

    with os.fdopen(os.dup(1)) as kept, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            if os.name == "posix":
                ctypes.CDLL(None).fflush(None)  # Or C would print it when the process ends.
            os.dup2(kept.fileno(), 1)
