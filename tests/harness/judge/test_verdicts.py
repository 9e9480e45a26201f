"""What is checked, what is not, and how a failure is explained."""

from dataclasses import replace

import pytest

from paybid import reference
from paybid.harness.judge import text, verdicts
from paybid.harness.judge.cases.checks import CHECKS, cases, select
from paybid.harness.judge.diagnosis import matching
from paybid.harness.judge.diagnosis.mistakes import MISTAKES
from paybid.harness.judge.oracle.covers import PRINTED, read_cover
from paybid.harness.judge.oracle.trial import put
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire.failures import Failed
from paybid.harness.judge.wire.programs import InProcess
from paybid.harness.judge.wire.protocol import Market, Probabilities
from paybid.harness.judge.wire.session import Session
from paybid.spec import InvalidInput
from tests.harness.judge.variants_of_ours import SAMPLES_ALONE, results, variant

LIMITS = {"max_demand": 32, "max_ticks": 40}
BY_ID = {mistake.id: mistake for mistake in MISTAKES}


@pytest.fixture(autouse=True)
def shrink_to_the_end(monkeypatch):
    """So that no result depends on how busy the machine is."""
    monkeypatch.setattr(verdicts, "FIRST_SHRINK_SECONDS", 600)


def slightly_wrong(request, reply):
    if "utility" in reply:
        reply["utility"] += 1e-7
    if "count" in reply:
        reply["count"] = str(int(reply["count"]) + 1)
    if "probabilities" in reply:
        reply["probabilities"][0] += 1e-7
    if "bids" in reply:
        reply["bids"][::10] = [[0] * len(request["values"])] * len(reply["bids"][::10])


@pytest.mark.parametrize("check", CHECKS)
def test_each_check_can_fail(check):
    hello = LIMITS | (SAMPLES_ALONE if "sampler" in check else {})
    [result] = results(variant(hello=hello, after=slightly_wrong), check, depth="default")
    assert result.failure.kind == "wrong-answer"


@pytest.mark.parametrize(("error", "status"), [(0.9e-9, "passed"), (1.1e-9, "failed")])
def test_the_tolerance_is_the_protocols(error, status):
    def shift(request, reply):
        if "probabilities" in reply:
            reply["probabilities"] = [chance - error for chance in reply["probabilities"]]

    assert results(variant(after=shift), "full-law")[0].status == status


@pytest.mark.parametrize(
    ("hello", "check", "reason"),
    [
        ({"ops": ["count"]}, "best-large", "best is not offered"),
        ({"algorithms": ["full"]}, "bandit-known-law", "bandit-known is not offered"),
        ({"budget": False}, "full-budget-stop", "a budget is not offered"),
        ({"ops": ["start", "observe"]}, "full-law", "neither probabilities nor sample"),
        ({"ops": ["start", "probabilities"]}, "full-law", "observe is not offered"),
        ({"ops": ["start", "observe", "probabilities"]}, "full-sampler", "sample is not offered"),
        ({"cover": None}, f"{PRINTED}-large", "lexicographic cover"),
        ({"cover": None, **SAMPLES_ALONE}, f"{PRINTED}-law", "lexicographic cover"),
    ],
)
def test_what_is_not_offered_is_not_asked_and_not_passed(hello, check, reason):
    asked = []
    [result] = results(variant(hello=hello, before=asked.append), check)
    assert (result.status, len(asked)) == ("not-checked", 1)
    assert reason in result.reason


def test_a_round_may_be_refused_only_after_the_stop():
    def refuse_zero(request, reply):
        if request["op"] == "observe" and not any(request["bid"]):
            reply["error"] = "no"

    assert results(variant(after=refuse_zero), "full-budget-stop")[0].failure.kind == "error-reply"


def test_checks_are_chosen_by_id_topic_algorithm_or_pattern():
    def ids(*names):
        return {check.id for check in select(names)}

    assert ids() == CHECKS.keys()
    assert ids("clear, full-law") == {"clear-small", "clear-large", "full-law"}
    assert ids("hedge") == ids("full") - ids("budget", "*-interleaved")
    assert not ids("bandit-unknown") & ids(PRINTED)
    with pytest.raises(InvalidInput, match="no check is called 'hedg'"):
        select(["hedg"])


def test_the_printed_algorithm_passes_and_is_told_of_its_erratum():
    with Session(InProcess(variant())) as session:
        report = judge(session, select(f"{PRINTED}-first-round"), depth="quick")
    assert report.exit_status == 0
    assert "erratum 1" in text.summary(report)


def test_cases_left_out_for_want_of_a_declared_cover_are_mentioned():
    [result] = results(variant(hello={"cover": None}), f"{PRINTED}-budget-scale")
    assert 0 < result.cases < len(list(cases(CHECKS[result.check], 0)))
    assert "left out" in text.describe(result)


def test_a_cover_needs_a_path_of_its_own_for_each_edge():
    """Two bids of two edges each: a 3 to 1 split touches every edge, but one path serves two."""
    market, asked = Market(1, 1, 1.0, 1.0, "win"), Probabilities((1.0,), ((0,), (1,)))
    assert read_cover(market, asked, [0.5, 0.5]) == [(0,), (0,), (1,), (1,)]
    with pytest.raises(Failed, match="cannot be shared out"):
        read_cover(market, asked, [0.75, 0.25])
    with pytest.raises(Failed, match="multiples of 1/4"):
        read_cover(market, asked, [0.6, 0.4])


@pytest.mark.parametrize(
    ("mistake", "check", "most_requests", "most_demand"),
    [
        ("ties-always-won", "clear-large", 1, 1),
        ("per-unit-overbidding", "best", 1, 2),
        ("losses-keep-their-rate", "full-law", 3, 1),
        ("wrong-sign", f"{PRINTED}-law", 3, 1),
        ("dual-goes-negative", "full-budget-dual", 4, 1),
    ],
)
def test_a_failure_is_shrunk_and_its_mistake_named(mistake, check, most_requests, most_demand):
    failure = results(variant(BY_ID[mistake]), check, explain=True, stop_at_first=True)[0].failure
    assert len(failure.requests) <= most_requests
    assert failure.requests[0].market.demand <= most_demand
    assert failure.mistakes == [BY_ID[mistake].says]


def test_shrinking_keeps_the_error_plainly_visible():
    def off_by_the_rate(request, reply):
        rates.append(request.get("eta", rates[-1]))
        if "probabilities" in reply:
            reply["probabilities"][0] += 5e-9 if rates[-1] == 1 else 4.5e-4

    rates = [0]
    [result] = results(variant(after=off_by_the_rate), "full-long", explain=True)
    assert len(result.failure.requests) == 2 and result.failure.error > 2e-4


def test_a_failure_shows_lengths_units_its_scenario_and_the_line_that_was_sent():
    def cut_the_book(request):
        if "competing" in request:
            request["competing"] = request["competing"][:256]

    [result] = results(variant(before=cut_the_book), "clear-large")
    [request], said = result.failure.requests[-1:], text.describe(result)
    assert f"({len(request.competing):,} in all, ticks)" in said
    assert "payment, in ticks" in said and "utility, in money" in said
    assert "found by  clear-large, scenario wide-supply/" in said
    assert '"op":"clear","market":{"demand":' in said and " bytes)" in said


def explained(factory, names):
    with Session(InProcess(factory), timeout=300) as session:
        return judge(session, select(names), depth="quick")


def test_failures_with_one_cause_are_one_finding(monkeypatch):
    monkeypatch.setattr(verdicts, "LATER_SHRINK_SECONDS", 600)
    names = "count-small,full-first-round,full-law,full-restart,full-budget-stop"
    report = explained(variant(after=slightly_wrong), names)
    assert [[each.check for each in group] for group in report.findings] == [
        ["count-small"],
        names.split(",")[1:],
    ]
    assert "5 failed" in text.summary(report) and "2 findings" in text.summary(report)


def test_a_failure_that_needs_no_budget_is_not_headed_by_one():
    [result] = explained(variant(BY_ID["wrong-sign"]), "full-budget-stop").results
    assert text.describe(result).startswith("FAILED  full: the distribution is Hedge")
    assert result.failure.mistakes == [BY_ID["wrong-sign"].says]
    [result] = explained(variant(BY_ID["stops-at-exactly-m"]), "full-budget-stop").results
    assert text.describe(result).startswith("FAILED  full-budget-stop: bidding stops")


def test_only_the_mistake_that_fits_best_is_named(monkeypatch):
    right = BY_ID["wrong-sign"]
    monkeypatch.setattr(matching, "MISTAKES", [right, replace(right, says="the same again")])
    [result] = results(variant(right), "full-law", explain=True)
    assert result.failure.mistakes == [right.says]


def test_an_unknown_mistake_is_given_no_name():
    [result] = results(variant(after=slightly_wrong), "full-law", explain=True)
    assert result.failure.mistakes == []


def test_a_failure_that_needs_an_earlier_case_is_saved_with_it():
    def stale():
        """Keeps the first market that it ever sees, if a later one has the same demand."""
        markets = {}

        def reuse(request):
            if market := request.get("market"):
                request["market"] = markets.setdefault(market["demand"], market)

        return variant(reference, before=reuse)()

    failure = results(stale, "count", explain=True, stop_at_first=True)[0].failure
    assert len(failure.requests) == 2
    with Session(InProcess(stale)) as session:
        assert put(session, failure.requests)
    with Session(InProcess(stale)) as session:
        assert not put(session, failure.requests[1:])


def test_a_failure_that_does_not_repeat_is_still_a_failure():
    once = iter([True])

    def glitch(request, reply):
        if next(once, False):
            reply["count"] = "0"

    failure = results(variant(after=glitch), "count", explain=True)[0].failure
    assert "did not happen again" in failure.message


@pytest.mark.parametrize(
    ("algorithms", "status"),
    [(["Full"], "failed"), (["bandit_known"], "failed"), (["adaptive-full", "mine"], "passed")],
)
def test_a_misspelt_offer_does_not_pass_unchecked(algorithms, status):
    result, *_ = results(variant(hello={"algorithms": algorithms}), "count-small")
    assert result.status == status


def test_a_failure_under_a_budget_shows_the_account():
    [result] = results(variant(after=slightly_wrong), "full-budget-dual")
    assert "is left of the budget, and bidding goes on, with lambda" in result.failure.message


def test_histories_reach_both_ends_of_the_seeds_and_thousands_of_rounds():
    seeds = {case[0].seed for case in cases(CHECKS["full-law"], 0)}
    assert {0, 2**31 - 1} < seeds
    assert max(map(len, cases(CHECKS["full-long"], 0))) > 4000


def test_a_program_that_prints_an_id_in_six_digits_fails():
    def round_the_id(request, reply):
        reply["id"] = int(float(f"{reply['id']:g}"))

    [result] = results(variant(after=round_the_id), "full-sampler-scale")
    assert result.failure.kind == "wrong-id"
