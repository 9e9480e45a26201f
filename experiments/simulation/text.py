"""A simulation's summary as text."""

from paybid.experiments.simulation.results import Simulation, Summary
from paybid.experiments.text_tables import table_lines


def heading(simulation: Simulation) -> str:
    scenario, market = simulation.scenario, simulation.scenario.market
    budget = f", rho {float(scenario.budget.rho):g}" if scenario.budget else ""
    return (
        f"{scenario.name}: demand {market.demand}, supply {market.supply}, "
        f"tick {float(market.tick):g}, alpha {float(market.alpha):g}{budget}; "
        f"{scenario.horizon:,} rounds, {len(simulation.seeds)} seed(s)"
    )


def table(simulation: Simulation) -> str:
    summaries = [simulation.summary(name) for name in simulation.runs]
    budgeted = simulation.scenario.budget is not None
    cells = [_cells(summary, budgeted) for summary in summaries]
    lines = table_lines(
        (list(row.values()) for row in cells), [*cells[0]] if cells else [], numbers=True
    )
    total = simulation.scenario.total_budget
    if total is not None and total < simulation.scenario.market.demand:
        lines += ["", "The budget is less than the demand, so every bid is zero: raise --rho."]
    if any(summary.bound_holds is False for summary in summaries):
        lines += ["", "* Claimed by Theorem 3.4, whose proof fails here."]
    return "\n".join([heading(simulation), _benchmark(simulation), "", *lines])


def _cells(summary: Summary, budgeted: bool) -> dict[str, str]:
    cells = {
        "learner": summary.learner,
        "utility": _amount(summary.utility),
        "share": "-" if summary.share is None else f"{summary.share:.1%}",
        "regret": _amount(summary.regret),
        "+/-": _amount(summary.regret_error),
    }
    if budgeted:
        cells |= {
            "max spend": _amount(summary.max_spend),
            "rho-regret": _amount(summary.rho_regret),
        }
    return cells | {"bound": "*" * (summary.bound_holds is False) + _amount(summary.bound)}


def _benchmark(simulation: Simulation) -> str:
    scenario, budget = simulation.scenario, simulation.scenario.total_budget
    within = "" if budget is None else f" within a budget of {_amount(float(budget))}"
    expected = f"{_amount(simulation.optimum)} expected, " if scenario.contexts else ""
    text = (
        f"best fixed policy{'' if simulation.is_exact else ' (upper bound)'}{within}: "
        f"{expected}{_amount(simulation.optimum_on_draws)} on the drawn values"
    )
    if scenario.lower_bound:
        least = _amount(scenario.lower_bound)
        text += f"\nTheorem 3.5: every learner's expected regret is at least {least}"
    return text


def _amount(number: float | None) -> str:
    if number is None:
        return "-"
    return f"{number:z,.1f}" if abs(number) < 10**9 else f"{number:.1e}"
