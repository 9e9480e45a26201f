"""`paybid simulate`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from paybid.harness.outputs import check_outputs
from paybid.spec import ALGORITHMS


def command(
    scenario: Annotated[str, Argument(help="A name (see --list) or a TOML file.")] = "steady",
    learner: Annotated[
        list[str] | None,
        Option(
            "--learner",
            "-l",
            metavar="NAME",
            help=f"Repeat for several: {', '.join(ALGORITHMS)}, or your own as module:object. "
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

    \b
    Example:
      paybid simulate steady-budget -l adaptive-full -l full --plot budget.png
    """
    from rich.console import Console
    from rich.progress import Progress

    from paybid.experiments import SCENARIOS, load_scenario, simulate
    from paybid.experiments.simulation.running import DEFAULT_LEARNERS
    from paybid.experiments.simulation.text import table
    from paybid.experiments.text_tables import table_lines

    if list_scenarios:
        print(*table_lines((name, named.summary) for name, named in SCENARIOS.items()), sep="\n")
        return
    check_outputs(json, csv, plot, reads=Path(scenario))
    if plot:
        from paybid.experiments import figures, plotting

        plotting.check_plot_path(plot)

    asked = {"demand": demand, "supply": supply, "tick": tick, "alpha": alpha, "ties": ties}
    changes: dict[str, Any] = {name: value for name, value in asked.items() if value is not None}
    market = load_scenario(scenario, horizon=horizon).market
    if demand is not None and demand > market.supply:
        changes.setdefault("supply", demand)

    errors = Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    with bar, _silenced_stdout():
        task = bar.add_task("simulating", total=None)
        simulation = simulate(
            scenario,
            learner or DEFAULT_LEARNERS,
            horizon=horizon,
            market=replace(market, **changes),
            rho=rho,
            seeds=range(seed, seed + seeds),
            workers=workers,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    print(table(simulation))
    if json:
        simulation.write_json(json)
    if csv:
        simulation.write_csv(csv)
    if plot:
        plotting.save_figure(figures.plot_simulation(simulation), plot)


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
