"""Lessons on the budget: a stop keeps it, and a price on spending makes it last."""

from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, cycle, islice

import numpy as np

from paybid import optimized, reference
from paybid.experiments import Simulation, simulate
from paybid.experiments.simulation.traces import build_learner, trace
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, show
from paybid.harness.lessons.instance import Instance
from paybid.proofs_checks.exhibits.pacing import printed_dual_bound, printed_duals
from paybid.proofs_checks.instances import baselines
from paybid.proofs_checks.instances.cases import Round
from paybid.proofs_checks.instances.games import record
from paybid.proofs_checks.instances.plays import dual_regret
from paybid.reference.auction import prices
from paybid.spec import Budget, formulas

ROUNDS = 16
HORIZONS = (500, 5000, 50_000)


def _rho(case: Instance) -> Fraction:
    assert case.rho, "the lesson's own instance has a budget"
    return case.rho


def stop_and_pace(case: Instance) -> Blocks:
    market, rho, demand = case.market, _rho(case), case.market.demand
    total = formulas.total_budget(rho, demand, ROUNDS)
    yield (
        f"You may spend ρ × M = {show(rho * demand)} a round on average, which is {show(total)} in "
        f"{ROUNDS} rounds. Two rules see to it. Stop: a round costs at most M = {demand}, so once "
        "less than that is left, bid 0 for good. Pace: Hedge counts each payment at α + λ in place "
        f"of α. After round t, λ moves by (paid − ρM) / (ρM√t), and is held between 0 and 1/ρ = "
        f"{show(1 / rho)}. One random run, in which the rivals' bids repeat in turn:"
    )
    naive, fast = (
        implementation.make_learner(market, "full", budget=Budget(rho, ROUNDS), seed=0)
        for implementation in (reference, optimized)
    )
    rows, duals, left = [], [], total
    for t, book in enumerate(islice(cycle(case.books), ROUNDS), start=1):
        duals.append((naive.dual, fast.dual))
        stopped, bid = naive.stopped, naive.bid(case.values)
        naive.observe(competing=book)
        record(fast, Round(case.values, bid, book))
        paid = baselines.payment(case.game, case.values, bid, book)
        rows.append(
            {
                "t": t,
                "left": left,
                "λ": duals[-1][0],
                "λ, fast code": duals[-1][1],
                "rivals": case.priced(book),
                "bid": "0 from now on" if stopped else case.priced(bid),
                "paid": paid,
            }
        )
        left -= paid
        if stopped:
            break
    yield Table(rows)
    yield Finding.equal("The naive and the fast learner pace alike.", *zip(*duals, strict=True))
    yield f"This run spent {show(total - left)}. Now try every way that the rounds could go:"
    worst = _dearest_run(case, total)
    yield Finding(
        f"No run spends more than {show(total)}. A round that starts with at least M left cannot "
        "end below 0, and every other round pays nothing. The stop alone keeps the budget. What λ "
        "adds is that it is spent well (theorem-4.1-constants).",
        sum(worst) <= total,
        f"The payments {show(worst)} add up to {show(sum(worst))}.",
    )


def _dearest_run(case: Instance, total: Fraction) -> list[Fraction]:
    """The payments of a run that spends the most. Rivals can let a bid win any number of units."""
    payments = {paid for bid in case.strategies for paid in accumulate(prices(case.market, bid))}
    runs: dict[Fraction, list[Fraction]] = {Fraction(0): []}
    for _ in range(ROUNDS):
        going = [spent for spent in runs if formulas.may_bid(total - spent, case.market.demand)]
        runs = {spent + paid: [*runs[spent], paid] for spent in going for paid in payments} | runs
    return runs[max(runs)]


def without_the_margin(case: Instance) -> Blocks:
    yield Heading("Without the margin of M")
    total, top = formulas.total_budget(_rho(case), case.market.demand, ROUNDS), case.strategies[-1]
    payments = [baselines.payment(case.game, case.values, bid, ()) for bid in ((1,), top)]
    spent = payments[0]
    while spent < total:
        spent += payments[1]
    yield Finding(
        f"Suppose that you stopped only when nothing was left. Hedge may draw any strategy, so it "
        f"may pay {show(payments[0])} once and then {show(payments[1])} in each round. It would "
        f"stop at a spend of {show(spent)}, with a budget of {show(total)}.",
        spent > total,
    )
    yield Heading("Without the rule that λ's steps never grow")
    rho, rounds = Fraction(1, 2), 100
    paid, steps = [1] * rounds, [Fraction(1, rounds**2)] * (rounds - 1) + [Fraction(1)]
    regret = dual_regret(rho, 1, paid, printed_duals(rho, 1, paid, steps)[:-1])
    bound = printed_dual_bound(rho, 1, steps)
    yield Finding(
        f"λ is a learner too, with a regret of its own (proposition-c.1). At ρ = {show(rho)}, pay "
        f"1 in each of {rounds} rounds, with tiny steps and one large last one. λ hardly moves, "
        f"and its regret is {float(regret):.1f} where the paper's bound is {float(bound):.1f}.",
        regret > 10 * bound,
    )


def _paced(case: Instance, horizon: int) -> Simulation:
    return simulate(case.scenario(horizon), ["full"], seeds=1)


def share_of_the_optimum(case: Instance) -> Blocks:
    game, rho, books = case.game, _rho(case), len(case.books)
    allowance = rho * case.market.demand
    yield (
        "Each round draws one of the rivals' lists of bids at random, and you may spend "
        f"ρ × M = {show(allowance)} a round on average. What each strategy earns and pays a round:"
    )
    totals = {bid: baselines.mean_totals(game, {case.values: bid}) for bid in case.strategies}
    yield Table(
        {
            "bid": case.priced(bid),
            "utility": utility / books,
            "payment": spend / books,
            "affordable": spend / books <= allowance,
        }
        for bid, (utility, spend) in totals.items()
    )
    free, within = baselines.opt_nb(game) / books, baselines.opt(game, rho) / books
    yield (
        f"The best of all earns {show(free)}, and the best affordable one {show(within)}. Making "
        "the best bid in a share ρ of the rounds, and 0 in the rest, is always affordable, and "
        f"earns at least ρ × {show(free)} = {show(rho * free)}. The theorem promises that much in "
        "expectation, against any rivals, less a term of order √T. One random run for each T:"
    )
    runs = {horizon: _paced(case, horizon) for horizon in HORIZONS}
    rows = []
    for horizon, run in runs.items():
        summary = run.summary("full")
        promised = float(rho) * run.baselines[0].without_budget - float(summary.bound or 0)
        rows.append(
            {
                "T": horizon,
                "earned a round": f"{summary.utility / horizon:.3f}",
                "promised a round": f"{promised / horizon:.3f}",
                "spent": summary.spend,
                "budget": allowance * horizon,
            }
        )
    yield Table(rows)
    yield Finding(
        "No run overspent. The promise is for the worst rivals and a long horizon: while it is "
        "below 0 it says nothing. A learner may also beat every one strategy, by mixing them.",
        all(run.summary("full").spend <= float(allowance * T) for T, run in runs.items()),
    )


def without_pacing(case: Instance) -> Blocks:
    yield Heading("Without λ")
    paced = _paced(case, HORIZONS[1])
    scenario, rounds = paced.scenario, np.arange(1, HORIZONS[1] + 1)
    unpaced = trace(build_learner("full", replace(scenario, rho=None)), scenario.draw(0), rounds)
    left = float(scenario.total_budget or 0) - unpaced.spend
    last = int(np.argmin(formulas.may_bid(left, case.market.demand)))
    earned = paced.summary("full").utility
    yield Finding(
        f"A learner with the stop but no pacing learns the best bid of all, and runs dry after "
        f"{last + 1:,} of {scenario.horizon:,} rounds. It earns {show(unpaced.utility[last])}, and "
        f"the paced one {show(earned)}.",
        unpaced.utility[last] < earned,
    )
    yield Heading("Without steady rivals, the whole optimum is out of reach")
    both = simulate("spend-or-save", ["full"], seeds=2, horizon=HORIZONS[1])
    shares = both.runs["full"].utility[:, -1] / [each.optimum for each in both.baselines]
    yield Finding(
        "Let units be dear for half of the rounds, and then turn either cheap or unobtainable. You "
        "should have saved in one case and spent in the other, and the first half looks the same "
        f"in both. The learner gets {shares[0]:.0%} and {shares[1]:.0%} of the best affordable "
        f"strategy, with ρ = {show(both.scenario.rho)}. That is why the promise is only a share ρ.",
        float(both.scenario.rho or 0) < float(shares.min()) < 0.9,
    )
