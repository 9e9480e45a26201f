"""The made-up tables in `tables/`, each with a right result that is plain to see."""

from pathlib import Path

import pytest

from paybid.spec import InvalidInput
from tests.experiments.replay.running import replay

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
