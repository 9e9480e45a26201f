"""Whatever numpy can turn into an array means what that array means, in every call."""

import array

import numpy as np
import pandas as pd
import polars as pl
import pytest

from paybid import optimized, reference
from paybid.experiments.scenarios.rivals import ListedRivals
from paybid.spec import Budget, InvalidInput, Market

MARKET = Market(3, 4, 0.1)
VALUES = [0.9, 0.7, 0.3]
HISTORY = [[8, 4, 3, 1], [5, 4, 3, 2]]


class Foreign:
    """An array of another library. Iterating over it gives something else, as a frame does."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array

    def __iter__(self):
        return iter(range(len(self.array)))


VECTORS = {
    "numpy": np.asarray,
    "pandas": lambda numbers: pd.Series(numbers, index=range(len(numbers), 0, -1)),
    "pandas index": pd.Index,
    "polars": pl.Series,
    "array.array": lambda numbers: array.array(numbers.dtype.char, numbers),
    "memoryview": memoryview,
    "foreign": Foreign,
    "scalar arrays": lambda numbers: list(map(np.asarray, numbers)),
}
TABLES = {
    "pandas": pd.DataFrame,
    "polars": lambda rows: pl.DataFrame(rows, orient="row"),
    "foreign": Foreign,
    "memoryview": memoryview,
    "rows of series": lambda rows: list(map(pd.Series, rows)),
}
both = pytest.mark.parametrize("side", [reference, optimized], ids=["reference", "optimized"])
vectors = pytest.mark.parametrize("vector", VECTORS.values(), ids=VECTORS)
tables = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)


@both
@vectors
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vectors(side, vector, dtype):
    values, bid = vector(np.array(VALUES, dtype)), vector(np.array([9, 7, 3]))
    assert side.count_strategies(MARKET, values) == 184
    assert side.clear(MARKET, values, bid, vector(np.array(HISTORY[0])))[:2] == (2, 16)
    learner = side.make_learner(MARKET, "bandit-known", contexts=[(values, 1)])
    learner.record(VALUES, bid, allocation=np.asarray(2))
    learner.record(values, bid, allocation=2)  # With float32's further digits it would overbid.
    assert learner.rounds == 2


@both
@tables
def test_tables(side, table):
    best = side.best_bid(MARKET, VALUES, table(np.array(HISTORY)))
    assert (best.bid, best.utility) == ((3, 3, 0), pytest.approx(2))
    bids, learner = [[3, 3, 0], [9, 9, 0]], side.make_learner(MARKET, "full")
    assert learner.probabilities(VALUES, table(np.array(bids))) == [pytest.approx(1 / 184), 0]


@tables
def test_tables_of_wins_and_of_rivals(table):
    wins = optimized.win_counts(MARKET, table(np.array(HISTORY)))
    assert (wins == optimized.win_counts(MARKET, HISTORY)).all()
    assert optimized.best_response(MARKET, VALUES, table(wins), 1).bid == (3, 3, 0)
    rivals = ListedRivals(table(np.array([[0.8, 0.4]], np.float32)))
    assert rivals.draw(MARKET, 1, np.random.default_rng(0)).tolist() == [[8, 4]]


@both
@pytest.mark.parametrize("table", [np.asarray, *TABLES.values()], ids=["numpy", *TABLES])
@pytest.mark.parametrize("shape", [(1, 4), (4, 1)])
def test_a_table_is_not_one_round(side, table, shape):
    with pytest.raises(InvalidInput, match=r"competing\[0\].*a number, not a list"):
        side.clear(MARKET, VALUES, [1, 1, 1], table(np.full(shape, 8)))


@both
def test_masked_and_missing_entries_are_refused(side):
    masked = np.ma.masked_equal(HISTORY, 8)
    for history in (masked, pd.DataFrame([[8, 4], [5, None]]), pl.DataFrame({"bid": [8, None]})):
        with pytest.raises(InvalidInput, match="history"):
            side.best_bid(MARKET, VALUES, history)


def test_wins_of_another_shape_are_refused():
    with pytest.raises(InvalidInput, match=r"wins.*3 rows and 11 columns"):
        optimized.best_response(MARKET, VALUES, np.ones(11), 1)


def test_priorities_in_ties():
    ahead = Foreign(np.ones(4, bool))
    assert reference.clear(MARKET, VALUES, [3, 3, 3], [3] * 4, ahead).allocation == 0


@both
def test_a_horizon_past_the_range_of_floats_is_refused(side):
    with pytest.raises(InvalidInput, match=r"horizon.*at most 1e\+100"):
        Budget(0.5, 10**330)
    with pytest.raises(InvalidInput, match=r"horizon.*at most 1e\+100"):
        side.make_learner(MARKET, "bandit-unknown", horizon=10**330)
