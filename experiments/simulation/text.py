"""A simulation's summary as text."""

import numpy as np

from paybid.experiments.bidders import name_of
from paybid.experiments.simulation.results import ContestResult, Simulation, Summary
from paybid.experiments.text_tables import table_lines
from paybid.spec.display import counted


def heading(simulation: Simulation) -> str:
    scenario, market = simulation.scenario, simulation.scenario.market
    budget = f", rho {float(scenario.budget.rho):g}" if scenario.budget else ""
    return (
        f"{scenario.name}: demand {market.demand}, supply {market.supply}, "
        f"tick {float(market.tick):g}, alpha {float(market.alpha):g}{budget}; "
        f"{scenario.horizon:,} rounds, {counted(len(simulation.seeds), 'seed')}"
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


def contest_heading(result: ContestResult) -> str:
    contest, count = result.contest, len(result.seeds)
    seeds = "1 seed" if count == 1 else f"{count} seeds"
    return (
        f"{contest.name}: {len(contest.entrants)} bidders, supply {contest.market.supply}, tick "
        f"{float(contest.market.tick):g}; {contest.horizon:,} rounds, {seeds}"
    )


def contest_table(result: ContestResult) -> str:
    """The market over all rounds and over the last tenth, and then each bidder."""
    rounds, stretches = result.checkpoints, []
    for label, first in ("all", 0), ("last tenth", len(rounds) * 9 // 10):
        sold, revenue, welfare, efficient = (
            np.diff(total, prepend=0)[:, first:].sum(axis=1).mean()
            for total in (result.sold, result.revenue, result.welfare, result.efficient)
        )
        share = f"{welfare / efficient:.1%}" if efficient else "-"
        stretches.append(
            [label, f"{revenue / sold:.3f}", *map(_amount, (sold, revenue, welfare)), share]
        )
    bidders = []
    for entrant, (name, own) in zip(result.contest.entrants, result.bidders.items(), strict=True):
        summary, budget = own.summary(name), own.scenario.total_budget
        amounts = summary.utility, summary.regret, summary.regret_error, summary.spend
        limit = _amount(None if budget is None else float(budget))
        bidders.append([name, name_of(entrant.learner), *map(_amount, amounts), limit])
    for_market = ["rounds", "mean price", "units sold", "revenue", "welfare", "of efficient"]
    for_bidders = ["bidder", "learner", "utility", "regret", "+/-", "spend", "budget"]
    lines = [contest_heading(result), "", *table_lines(stretches, for_market, numbers=True)]
    lines += ["", *table_lines(bidders, for_bidders, numbers=True), ""]
    lines.append(
        "Regret is against the best fixed policy, with the others' bids kept as they were."
    )
    if not all(own.is_exact for own in result.bidders.values()):
        lines.append("Under a budget it is measured from an upper bound, and so overstated.")
    return "\n".join(lines)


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
