"""The made-up tables in `tables/`, each with a right result that is plain to see."""

from pathlib import Path

import pytest

from paybid.spec import InvalidInput
from tests.experiments.replay.running import replay, rows_by_name

TABLES = Path(__file__).parent / "tables"
COLUMNS = "--auction day --price price --quantity qty --awarded got --seeds 2"


@pytest.fixture
def run(tmp_path):
    return lambda name, options: replay(TABLES / name, f"{COLUMNS} {options}", tmp_path)


def test_quarters_run_in_the_order_that_the_user_confirms(run):
    options = "--lot 5 --values 60 --step 1"
    with pytest.raises(InvalidInput, match="--text-order"):
        run("quarters.csv", options)
    text = run("quarters.csv", f"{options} --text-order file")["text"]
    assert "from 'Q3 2023' to 'Q2 2024'" in text


def test_float_residue_does_not_push_a_lot_out(run):
    assert run("residue.csv", "--lot 5 --values 60 --step 1")["best_fixed_bid"]["bid"] == [21]


def test_thirds_that_were_rounded_up_still_leave_room_for_a_lot(run, tmp_path):
    rows = ["day,price,qty,got", *["1,50,1.6666666666666667,0"] * 3, "1,20,5,10"]
    (tmp_path / "thirds.csv").write_text("\n".join(rows))
    result = run(tmp_path / "thirds.csv", "--lot 5 --values 60 --step 1")
    assert result["best_fixed_bid"]["bid"] == [21]


@pytest.mark.parametrize("terms", ["--cap 5 --values 4", "--cap 5% --values 4%"])
def test_a_rate_is_read_in_per_cent(run, terms):
    result = run("percent.csv", f"--sell --lot 5 --step 0.005 {terms}")
    assert result["best_fixed_bid"]["bid"] == [4.12]


@pytest.mark.parametrize(
    ("cap", "step", "bid"), [(9999, 1, 49), (9999, 0.01, 49.99), (10**9, 0.01, 49.99)]
)
def test_a_wide_cap_does_no_harm(run, cap, step, bid):
    result = run("wide-cap.csv", f"--sell --cap {cap} --lot 5 --values 30 --step {step}")
    assert result["next_bid"]["bid"] == result["best_fixed_bid"]["bid"] == [bid]
    assert rows_by_name(result)["adaptive-full"]["lots_won"] >= 45


@pytest.mark.parametrize("lots", [1, 2, 10])
def test_a_fine_step_far_from_zero_does_no_harm(run, lots):
    result = run("bills.csv", f"--lot 10 --values {','.join(['98.6'] * lots)} --step 0.005")
    assert result["next_bid"]["bid"] == result["best_fixed_bid"]["bid"] == [98.505] * lots
    assert rows_by_name(result)["adaptive-full"]["share_of_best"] > 0.9


def test_a_fine_step_under_a_budget_is_widened_and_not_refused(run):
    result = run("bills.csv", "--lot 10 --values 98.6,98.6 --step 0.005 --budget 1000000")
    assert result["best_fixed_bid"]["bid"] == [98.505] * 2
    assert result["next_bid"]["bid"] == [98.51] * 2
    assert "adaptive-full bids in steps of 0.01." in result["text"]


def test_the_next_bid_is_the_same_for_every_seed_and_has_its_chance(run):
    options = "--sell --cap 100 --lot 5 --values 9 --step 1 --seeds 1"
    first, *others = (run("two-regimes.csv", f"{options} --seed {n}")["next_bid"] for n in range(4))
    assert others == [first] * 3
    (bid,), (chance,) = first["bid"], first["chance_of_winning"]
    prices = [line.split(",")[1] for line in (TABLES / "two-regimes.csv").read_text().split()[1:]]
    assert bid in (29, 89)
    assert chance == pytest.approx(sum(int(p) > bid for p in prices) / len(prices), abs=0.2)
    assert first["expected_profit"] == [pytest.approx(chance * (bid - 9) * 5)]


def test_a_small_budget_is_spent(run):
    options = "--lot 5 --values 60,60 --step 1 --budget 550"
    result = run("small-budget.csv", options)
    rows = rows_by_name(result)
    assert rows["adaptive-full"]["lots_won"] == 5
    assert rows["last-marginal-price"]["lots_won"] == 5
    assert all(row["spend"] <= 550 for row in rows.values())
    assert result["next_bid"] == run("small-budget.csv", f"{options} --seed 7")["next_bid"]
    assert result["next_bid"]["bid"][0] == 21


@pytest.mark.parametrize("reserve", ["reserve", "45"])
def test_no_bid_below_the_reserve_wins(run, reserve):
    result = run(
        "reserve.csv", f"--supply offered --lot 5 --values 60 --step 1 --reserve {reserve}"
    )
    assert result["best_fixed_bid"]["bid"] == [51]
    assert result["next_bid"]["bid"] in ([45], [51])
    assert all(row["spend"] >= 45 * 5 * row["lots_won"] for row in result["bidders"])


@pytest.fixture
def halves(tmp_path):
    """bills.csv in two files. The later one has semicolons, decimal commas and other capitals."""
    header, *rows = (TABLES / "bills.csv").read_text().split()
    early, late = tmp_path / "early.csv", tmp_path / "late.csv"
    early.write_text("\n".join([header, *rows[:60]]))
    late.write_text("\n".join([header.upper(), *rows[60:]]).replace(",", ";").replace(".", ","))
    return [late, early]


BILLS = f"{COLUMNS} --lot 10 --values 98.6 --step 0.005"


def test_several_files_give_the_result_of_one(halves, tmp_path):
    assert replay(halves, BILLS, tmp_path) == replay(TABLES / "bills.csv", BILLS, tmp_path)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2024-01-02;98;1;0", r"early.csv, line 4: .* also at .*late.csv, line 98"),
        ("2025-01-01;x;1;0", r"late.csv, line 98: column 'price'"),
        ("2025-01-01;1", r"late.csv, line 98 is cut off"),
    ],
)
def test_a_fault_in_one_of_several_files_names_it(halves, tmp_path, row, message):
    halves[0].write_text(f"{halves[0].read_text()}\n{row}")
    with pytest.raises(InvalidInput, match=message):
        replay(halves, BILLS, tmp_path)


def test_a_file_that_is_named_twice_is_refused(halves, tmp_path):
    with pytest.raises(InvalidInput, match="named twice"):
        replay(halves * 2, BILLS, tmp_path)
