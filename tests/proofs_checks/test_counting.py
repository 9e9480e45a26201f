"""The counts behind the running times are right, and notice work that grows too fast."""

from collections import Counter

import pytest

from paybid.proofs_checks.checks import running_times
from paybid.proofs_checks.instances import counting
from paybid.proofs_checks.instances.cases import CONTEXTS
from paybid.proofs_checks.instances.counting import TALLY, Counted, SharedEdgeByEdge
from paybid.reference.cover import path_cover
from paybid.reference.dag import Dag, path_of


def listed_cover_counts(dag):
    counts = Counter()
    for edge in (edge for bid in path_cover(dag) for edge in path_of(bid)):
        counts[edge] += Counted(1)
    return counts


def test_each_operation_and_each_number_counts_once():
    operations, held = TALLY.operations, TALLY.held
    result = counting.counted_exp(-(1 - Counted(2) * 3) / 5)
    assert (TALLY.operations - operations, TALLY.held - held) == (5, 1)
    assert result == pytest.approx(2.718281828)


def test_two_passes_count_the_cover_as_listing_it_does():
    for case in CONTEXTS.cases(False):
        dag = Dag(case.market, case.values)
        assert counting.cover_counts(dag) == listed_cover_counts(dag), case


def test_work_for_each_unit_of_each_edge_is_noticed(monkeypatch):
    monkeypatch.setattr(counting, "cover_counts", listed_cover_counts)
    monkeypatch.setattr(running_times, "SIZES", [(30, 1, 1)])
    with pytest.raises(AssertionError, match="operations"):
        running_times.a_round_with_unknown_contexts_is_linear_in_edges_and_contexts(deep=False)


def test_work_for_each_context_is_noticed(monkeypatch):
    for method in "start", "chances", "learn":
        monkeypatch.delattr(SharedEdgeByEdge, method)
    with pytest.raises(AssertionError, match="operations"):
        running_times.a_round_of_algorithm_5_is_linear_in_edges_alone(deep=False)
