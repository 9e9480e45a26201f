"""The checks on a bidder that picks its own bids. Ids are permanent."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import msgspec
from msgspec.structs import replace

from paybid.harness.judge import coverage
from paybid.harness.judge.bidders import lessons, regret, stress, trial
from paybid.harness.judge.bidders.runs import Run
from paybid.harness.judge.bidders.shrinking import isolated
from paybid.harness.judge.bidders.story import story
from paybid.harness.judge.bidders.stress import Scenario
from paybid.harness.judge.bidders.trial import Played, play
from paybid.harness.judge.cases.checks import ProgramCheck, limits_of
from paybid.harness.judge.cases.inputs import top_bid
from paybid.harness.judge.cases.scenarios import Depth
from paybid.harness.judge.oracle.expected import vector_count
from paybid.harness.judge.results import CheckResult, Regret, heading
from paybid.harness.judge.saved import LEAST_TICK, MAX_DEMAND, SavedCase
from paybid.harness.judge.wire.failures import Failure
from paybid.harness.judge.wire.protocol import Limits, Offer
from paybid.harness.judge.wire.session import TIMEOUT_SECONDS, Session
from paybid.spec import InvalidInput, TooLarge
from paybid.spec.display import counted

TOPIC = "bidder"
SECONDS_FOR_A_RUN, SECONDS_TO_START = 4.0, 1.0
LISTABLE = 10_000
"""Markets with more bid vectors are left out once a bidder has proved slow."""
DEEP_REPEATS = 8
MAX_SAVED_ROUNDS, MAX_SUPPLY = 10**6, 10**5

Scenarios = Callable[[Random, Limits], Iterator[Scenario]]
SCENARIOS: dict[str, Scenarios] = {}
CHECKS: dict[str, ProgramCheck] = {}


def _add(name: str, scenarios: Scenarios, claim: str, *statements: str) -> None:
    family = "learning" if name.startswith("learns") else "rules"
    check = ProgramCheck(f"{TOPIC}-{name}", TOPIC, claim, statements, family, ("bid",))
    CHECKS[check.id], SCENARIOS[check.id] = check, scenarios


_add(
    "valid",
    stress.valid_bids,
    "every bid is on the grid, never rises and never overbids",
    "definition-1",
)
_add("budget", stress.budgets, trial.IN_BUDGET, "algorithm-2")
_add(
    "large",
    stress.large_markets,
    "it keeps the rules in large markets",
    "definition-1",
    "algorithm-2",
)
_add("learns", lessons.prices, "it learns the best bid for each context", "opt-nb")
_add(
    "learns-dags",
    lessons.different_dags,
    "it learns when contexts allow different bids",
    "theorem-3.4",
)
_add(
    "learns-above-value",
    lessons.above_value,
    "it bids above a unit's value where that pays",
    "appendix-b.1",
)
_add("learns-change", lessons.change, "it goes on learning when prices change", "opt-nb")
_add("learns-budget", lessons.under_a_budget, "it earns its share under a budget", "theorem-4.1")
_add(
    "learns-full",
    lessons.full_information,
    "it learns in larger markets from the rivals' bids",
    "theorem-3.2",
)

STATEMENTS_OF_RULE = {
    trial.NO_OVERBID: ("definition-1",),
    trial.IN_BUDGET: ("algorithm-2",),
}


def missing(check: ProgramCheck, offer: Offer, depth: Depth = "default") -> str:
    """Why the check cannot run on this program, or nothing if it can."""
    if "bid" not in offer.ops:
        return "bid is not offered"
    if check.id.endswith("budget") and not offer.budget:
        return "a budget is not offered"
    if check.id.endswith("full") and offer.feedback != "competing":
        return "it does not see the competing bids"
    if check.id.endswith(("large", "change")) and depth == "quick":
        return "the run is quick"
    return ""


def needless(check: ProgramCheck, results: Sequence[CheckResult]) -> str:
    """To fail a test of learning takes its longest runs, and a third failure would add little."""
    failed = sum(bool(each.failure and each.failure.kind == "regret") for each in results)
    return "it has twice failed to learn" * (check.family == "learning" and failed >= 2)


def not_offered(run: Run, offer: Offer) -> str:
    if run.rho is not None and not offer.budget:
        return "a budget"
    if offer.max_demand and run.market.demand > offer.max_demand:
        return f"a demand of {run.market.demand}"
    if offer.max_ticks and top_bid(run.market) > offer.max_ticks:
        return f"a tick of {run.market.tick}"
    return ""


def _scenarios(check: ProgramCheck, seed: int, offer: Offer, depth: Depth) -> list[Scenario]:
    """From the smallest market on."""
    random = Random(f"{seed} {check.id}")
    repeats = range(DEEP_REPEATS if depth == "deep" else 1)
    made = [each for _ in repeats for each in SCENARIOS[check.id](random, limits_of(offer))]
    offered = (each for each in made if not not_offered(each.runs[0], offer))
    return sorted(offered, key=lambda each: vector_count(each.runs[0].market))


def run_check(
    session: Session, check: ProgramCheck, seed: int, shrink_seconds: float, depth: Depth
) -> CheckResult:
    """For a program that offers what the check needs."""
    result = CheckResult(check.id, check.topic, check.claim, check.statements, "passed")
    patience = max(session.timeout / TIMEOUT_SECONDS, 1) * (4 if depth == "deep" else 1)
    for name, runs in _scenarios(check, seed, session.offer, depth):
        if result.too_slow and vector_count(runs[0].market) > LISTABLE:
            result.too_slow[f"{name} {len(result.too_slow) + 1}"] = _sizes(runs[0], runs[0].rounds)
            continue
        if check.family == "learning":
            played = _until_learned(session, result, name, runs)
        else:
            for run in runs:
                if (played := play(session, run, SECONDS_FOR_A_RUN * patience)).failure:
                    break
        if played.failure:
            before: list[Run] = []
            if shrink_seconds and played.failure.kind not in ("timeout", "regret"):
                before, played = isolated(session, played, shrink_seconds)
            failure = replace(_told(played, before), scenario=name)
            return replace(result, status="failed", failure=failure)
        slow_start = played.seconds_to_start > SECONDS_TO_START * patience
        if played.cut_short or (slow_start and vector_count(played.run.market) > LISTABLE):
            result.too_slow[f"{name} {len(result.too_slow) + 1}"] = _sizes(runs[0], runs[0].rounds)
        _count(result, played)
    if not result.cases:
        return replace(result, status="not-checked", reason="its markets are beyond the limits")
    return result


def read(saved: SavedCase) -> tuple[ProgramCheck, tuple[Run, ...]]:
    if saved.check not in CHECKS:
        raise InvalidInput(f"the case has runs, but {saved.check!r} is no check on a bidder")
    try:
        runs = msgspec.convert(saved.runs, tuple[Run, ...])
    except msgspec.ValidationError as error:
        raise InvalidInput(f"the case's runs cannot be read: {error}") from None
    for run in runs:
        market = run.market
        too_wide = (
            market.demand > MAX_DEMAND or market.supply > MAX_SUPPLY or market.tick < LEAST_TICK
        )
        if too_wide or run.horizon > MAX_SAVED_ROUNDS:
            raise TooLarge(
                f"a run may have a demand up to {MAX_DEMAND}, a supply up to {MAX_SUPPLY:,}, "
                f"a tick down to {LEAST_TICK:f} and a horizon up to {MAX_SAVED_ROUNDS:,}"
            )
        run.validate()
    return CHECKS[saved.check], runs


def repeat(session: Session, check: ProgramCheck, runs: Sequence[Run]) -> CheckResult:
    """Judge saved runs. The last is the one in which the bidder must have learned."""
    result = CheckResult(check.id, check.topic, check.claim, check.statements, "passed")
    for place, run in enumerate(runs):
        if absent := "bid" * ("bid" not in session.offer.ops) or not_offered(run, session.offer):
            raise InvalidInput(f"the case needs {absent}, which the program does not offer")
        if check.family == "learning" and place == len(runs) - 1:
            played = _until_learned(session, result, "saved case", [run])
        else:
            played = play(session, run)
        if played.failure:
            return replace(result, status="failed", failure=_told(played, runs[:place]))
    _count(result, played)
    return result


def same_cause(first: CheckResult, later: CheckResult) -> bool:
    """Whether both break one rule in one way. Each failure to learn stands alone."""
    one, other = first.failure, later.failure
    assert one and other
    return bool(one.heading) and (one.kind, one.heading) == (other.kind, other.heading)


def _until_learned(session: Session, result: CheckResult, name: str, runs: Sequence[Run]) -> Played:
    """A longer run gives a slow learner another chance. One that does not learn fails them all."""
    result.evidence, feedback = "statistical", session.offer.feedback or ""
    for run in runs:
        if (played := play(session, run)).failure:
            return played
        share, failure = regret.shortfall(run, played.rounds)
        if share <= 1:
            break
    else:
        played.failure = failure
    regrets = {"yours": regret.regret(run, [each.bid for each in played.rounds])}
    regrets |= {ours: regret.regret_of_ours(run, ours) for ours in regret.YARDSTICKS[feedback]}
    result.regrets.append(Regret(name, run.rounds, share, regrets))
    return played


def _sizes(run: Run, rounds: int) -> dict[str, int]:
    sizes = {"demand": run.market.demand, "top bid": top_bid(run.market), "rounds": rounds}
    return sizes | {"paced rounds": rounds * (run.rho is not None)}


def _count(result: CheckResult, played: Played) -> None:
    reach = coverage.Reach(TOPIC, "bid", _sizes(played.run, len(played.rounds)))
    result.cases, result.reach = result.cases + 1, coverage.furthest([*result.reach, reach])


def _told(played: Played, before: Sequence[Run]) -> Failure:
    """The failure, with its runs to save and its last rounds to show."""
    failure, run = played.failure, played.run
    assert failure
    failure.runs = [*before, run]
    earlier = f"{counted(len(before), 'other run')} in the same process"
    failure.steps = [("earlier", earlier)] if before else []
    failure.steps += story(played)
    if failure.kind != "regret":
        number = len(played.rounds) + bool(played.asked)
        failure.where = played.op + f" in round {number:,}" * (played.op != "start")
        rule = failure.heading
        failure.heading = heading(TOPIC, rule, STATEMENTS_OF_RULE.get(rule, ()))
        if rule == trial.ANSWERS and vector_count(run.market) > LISTABLE:
            failure.message += ". If the market is too large, declare max_demand and max_ticks"
    return failure
