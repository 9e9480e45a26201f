"""`simulate`: its accounts, bounds, files, plots and command."""

import csv
import json
import math
import subprocess
from itertools import accumulate

import numpy as np
import pytest

from paybid import reference
from paybid.experiments import figures, load_scenario, simulate
from paybid.experiments.simulation.traces import build_learner, trace
from paybid.spec import ALGORITHMS, InvalidInput, Market
from tests.command import PAYBID, exit_status
from tests.experiments.test_simulate_scenarios import FIXTURE


@pytest.fixture(scope="module")
def paced():
    return simulate(FIXTURE, ["full", "bandit-unknown"], horizon=300, seeds=[3, 8])


@pytest.fixture
def paybid(monkeypatch, capsys, tmp_path):
    """Runs `paybid simulate` in a scratch folder; gives the exit status and both streams."""

    def run(*arguments):
        return exit_status("simulate", *arguments), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_run_equals_one_cleared_by_sorting_the_book(algorithm):
    scenario = load_scenario(FIXTURE, horizon=80, rho=0.05)
    rounds, market, checkpoints = scenario.draw(0), scenario.market, np.array([1, 30, 80])
    traced = trace(build_learner(algorithm, scenario), rounds, checkpoints)

    learner, outcomes, duals, stops = build_learner(algorithm, scenario), [], [], []
    for pick, competing in zip(rounds.picks, rounds.competing_lists(slice(None)), strict=True):
        stops += [learner.rounds] * (learner.remaining < market.demand)
        values = rounds.contexts[pick]
        outcomes.append(reference.clear(market, values, learner.bid(values), competing))
        known = {"competing": competing, "allocation": outcomes[-1].allocation}
        feedback = ALGORITHMS[algorithm].feedback
        learner.observe(**{feedback: known[feedback]})
        duals.append(learner.dual)
    utility = list(accumulate(outcome.utility for outcome in outcomes))
    spend = list(accumulate(outcome.payment * market.tick for outcome in outcomes))
    assert traced.utility == pytest.approx([utility[t - 1] for t in checkpoints], abs=1e-10)
    assert traced.spend.tolist() == [float(spend[t - 1]) for t in checkpoints]
    assert traced.dual.tolist() == [duals[t - 1] for t in checkpoints]
    assert traced.stopped_after == min(stops, default=None)
    assert 0 < traced.spend[-1] <= scenario.total_budget


def test_the_result_depends_on_neither_the_workers_nor_the_other_runs(paced, tmp_path):
    heard = []
    again = simulate(
        FIXTURE,
        paced.runs,
        horizon=300,
        seeds=[3, 8],
        workers=2,
        progress=lambda *counts: heard.append(counts),
    )
    paced.write_json(tmp_path / "one.json")
    again.write_json(tmp_path / "two.json")
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    assert heard == [(done, 6) for done in range(1, 7)]
    alone = simulate(FIXTURE, "bandit-unknown", horizon=300, seeds=[8]).runs["bandit-unknown"]
    first, second = paced.runs["bandit-unknown"].regret
    assert alone.regret[0].tolist() == second.tolist() != first.tolist()


def test_the_luck_of_the_contexts_cancels_out_of_regret():
    """With a huge rate the learner plays the best bid from the second round on."""
    runs = simulate("theorem-3.4", "full:eta=1e6", horizon=400, seeds=6).runs["full:eta=1e6"]
    assert set(runs.regret[:, -1]) <= {0, 0.5}
    assert np.ptp(runs.utility[:, -1]) > 2


def test_the_printed_learner_loses_a_quarter_a_round_and_the_repair_does_not():
    """Both explore in a tenth of the rounds, which costs at most 0.025 a round."""
    names = [f"{name}:eta=0.01,delta=0.1" for name in ("bandit-unknown-printed", "bandit-unknown")]
    simulation = simulate("theorem-3.4", names, horizon=10_000, seeds=1)
    late = [(runs.regret[0, -1] - runs.regret[0, 99]) / 5000 for runs in simulation.runs.values()]
    assert late[0] > 0.2 and late[1] < 0.05


L = math.log(3)  # In the scenario theorem-3.4: three bids, and six edges.


@pytest.mark.parametrize(
    ("learner", "rho", "expected"),
    [
        ("full:eta=0.5,decay=none", None, 2 * (L / 0.5 + 4 * 0.5)),
        ("full:eta=1", None, 2 * (L * 2 + 1 + 2**-0.5 + 3**-0.5 + 0.5)),
        ("full:eta=0.5,decay=none", 1, 2 * (L / 0.5 + 4 * 0.5)),
        ("full:eta=0.5,decay=none", 0.5, 2 + 1.5 * 2 * 2 + 4 * (L / 0.5 + 4 * 0.5)),
        ("bandit-known:eta=0.5,decay=none", None, 2 * (L / 0.5 + 6 * 4 * 0.5)),
        ("bandit-unknown-printed:eta=0.01,delta=0.5", None, 2 * (L / 0.01 + 12 * 0.04 + 2)),
        ("bandit-unknown:eta=0.1,delta=0.5", None, 2 * (L / 0.1 + 7.2 + 4 * 12**0.5) + 2),
        ("full", 0, None),
    ],
)
def test_bounds_worked_by_hand(learner, rho, expected):
    summary = simulate("theorem-3.4", learner, horizon=4, rho=rho, seeds=1).summary(learner)
    assert summary.bound == (expected and pytest.approx(expected))


@pytest.mark.parametrize(
    ("scenario", "rates", "holds"),
    [("lower-bound", "", True), ("lower-bound", ":eta=1", False), ("theorem-3.4", "", False)],
)
def test_theorem_3_4s_bound_is_trusted_only_under_its_hypotheses(scenario, rates, holds):
    name = f"bandit-unknown-printed{rates}"
    assert simulate(scenario, name, horizon=1000, seeds=1).summary(name).bound_holds is holds


def test_the_files_and_the_summary_agree(paced, tmp_path):
    paced.write_json(tmp_path / "out.json")
    paced.write_csv(tmp_path / "out.csv")
    document = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert (document["format"], document["budget"], document["seeds"]) == (1, 90, [3, 8])
    benchmark = np.mean([seed["utility"][-1] for seed in document["benchmarks"]])
    for learner in document["learners"]:
        last = [r for r in rows if (r["learner"], r["round"]) == (learner["learner"], "300")]
        regrets = [float(row["regret"]) for row in last]
        assert regrets == [curve[-1] for curve in learner["curves"]["regret"]]
        assert learner["regret"] == pytest.approx(benchmark - learner["utility"])
        assert learner["regret_error"] == pytest.approx(abs(regrets[0] - regrets[1]) / 2)
        assert learner["rho_regret"] == pytest.approx(0.15 * benchmark - learner["utility"])
        assert learner["share"] == pytest.approx(learner["utility"] / benchmark)
        assert learner["max_spend"] == max(float(row["spend"]) for row in last)
    assert len(rows) == 2 * 2 * len(document["checkpoints"])


def test_the_panels_show_the_curves(paced):
    panels, runs = figures.plot_simulation(paced).axes, paced.runs["full"]
    for panel, curve in zip(
        panels, (runs.regret, runs.rho_regret, runs.spend, runs.dual), strict=True
    ):
        (line,) = (line for line in panel.lines if line.get_gid() == "full")
        assert line.get_ydata().tolist() == curve.mean(0).tolist()
    drawn = [line.get_xydata().tolist() for panel in panels for line in panel.lines]
    assert [[300, paced.summary("full").bound]] in drawn
    assert [[0, 0], [300, 90]] in drawn


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seeds": 0}, "seeds"),
        ({"seeds": [1, 1]}, "all different"),
        ({"seeds": 10**30}, "at most"),
        ({"workers": 0}, "workers"),
        ({"market": 3}, "a Market"),
        ({"scenario": load_scenario(), "horizon": 5}, "left out"),
        ({"scenario": "lower-bound", "market": Market(1, 1, 1)}, "tick"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        simulate(**arguments)


def test_the_command_prints_the_table_and_writes_the_files(paybid, tmp_path):
    (tmp_path / "$x^$.toml").write_text(FIXTURE.read_text())
    options = "--horizon 50 --seeds 2 --seed 5 --alpha 0 --json o.json --csv o.csv --plot o.svg"
    status, out, _ = paybid("$x^$.toml", *options.split())
    document = json.loads((tmp_path / "o.json").read_text())
    assert status == 0
    assert (document["seeds"], document["market"]["alpha"]) == ([5, 6], 0)
    assert [row["learner"] for row in document["learners"]][:2] == [
        "adaptive-full",
        "adaptive-bandit",
    ]
    for row, line in zip(document["learners"], out.splitlines()[4:], strict=True):
        assert line.split()[:2] == [row["learner"], f"{row['utility']:.1f}"]
    assert "<svg" in (tmp_path / "o.svg").read_text()
    assert (tmp_path / "o.csv").read_text().startswith("learner,seed,round,")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stedy", "did you mean steady?"),
        ("-l ful", "learner must be one of"),
        ("-l full:rate=2", "eta=, decay= or delta="),
        ("-l full:delta=0.1", "delta must be left out"),
        ("continuous -l bandit-known", "continuous values"),
        ("appendix-b.1 --demand 3", "tick must be at most"),
        ("--rho lots", "rho must be a finite number"),
        ("--rho 1e400", "rho must be 0, or"),
        ("--demand 1000000000", "limit"),
        ("--plot out.gif", ".png"),
        ("--json nowhere/out.json", "folder that exists"),
        ("--json out --csv out", "named twice"),
    ],
)
def test_a_mistake_on_the_command_line_is_named_before_the_run(paybid, arguments, message):
    status, out, error = paybid(*arguments.split())
    assert (status, out) == (2, "")
    assert message in error


@pytest.mark.parametrize(("rho", "said"), [("0.01", True), ("0.02", False)])
def test_a_budget_below_the_demand_is_named_as_the_cause_of_zeros(paybid, rho, said):
    _, out, _ = paybid("--rho", rho, "--horizon", "50", "--seeds", "1", "-l", "full")
    assert ("every bid is zero" in out) == said


def test_what_the_solver_prints_stays_out_of_the_table():
    """On this seed, the HiGHS of scipy 1.17 prints a line of its own."""
    words = "simulate steady-budget -l full --horizon 5000 --seed 6 --seeds 1"
    printed = subprocess.check_output([*PAYBID, *words.split()], text=True)
    assert printed.startswith("steady-budget") and "Highs" not in printed


def test_a_small_regret_gets_round_numbers_on_its_logarithmic_axis():
    short = simulate("steady", "adaptive-full", horizon=5, seeds=1)
    assert all(tick % 10 == 0 for tick in figures.plot_regret(short).axes[1].get_yticks())
