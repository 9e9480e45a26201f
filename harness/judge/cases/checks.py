"""The one list of checks. The command, the pytest route and the vectors all run it.

Ids are permanent. Cheap checks come first, so that the first failure is a simple one.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from random import Random

from paybid.harness.judge.cases import auctions, budgets, capacity, learners, samplers  # noqa: F401
from paybid.harness.judge.cases.histories import EARLY_DRAWS
from paybid.harness.judge.cases.loads import CEILING, NO_LIMITS
from paybid.harness.judge.cases.scenarios import Depth, Scenario, basic
from paybid.harness.judge.oracle.conditioning import Unfair
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.oracle.expected import GLANCES, expect, parts
from paybid.harness.judge.wire.protocol import (
    Conversation,
    Limits,
    Observe,
    Offer,
    Probabilities,
    Sample,
    Start,
)
from paybid.spec import ALGORITHMS, PROTOCOL_ALGORITHMS, InvalidInput

ATTEMPTS = 8
LEARNER_OPS = ("start", "observe", "probabilities", "sample")
LAST_DRAWS = 1000
"""For each reply at the end of a history, where a program offers no probabilities."""


@dataclass(frozen=True, eq=False)
class ProgramCheck:
    id: str
    topic: str
    claim: str
    statements: tuple[str, ...]
    family: str
    """The name under which its scenarios are registered."""
    ops: tuple[str, ...]
    """Beside `probabilities` or `sample`, either of which serves a learner's check."""
    algorithm: str = ""
    at_scale: bool = False
    """Its requests get more time."""

    @property
    def heavy(self) -> bool:
        """Whether it has scenarios at production size."""
        return self.family.endswith("capacity") or (self.at_scale and not self.algorithm)


AUCTION_CLAIMS = {
    "clear": ("allocation, payment and utility follow the order book", ("eq-1", "eq-3")),
    "count": ("the count is that of the bids that do not overbid", ("definition-1", "theorem-3.1")),
    "best": ("the best bid is a strategy that no other beats", ("lemma-3.1", "theorem-3.1")),
}


def _auction_checks() -> Iterator[ProgramCheck]:
    for op, (claim, statements) in AUCTION_CLAIMS.items():
        for name, large in ((f"{op}-small", False), (f"{op}-large", True)):
            says = claim + ", at scale" * large
            yield ProgramCheck(name, op, says, statements, name, (op,), at_scale=large)


DISTRIBUTIONS = {
    "full": ("Hedge over all strategies", ("lemma-c.1", "algorithm-1")),
    "bandit-known": ("Hedge on the estimates of Eq. (11)", ("eq-11", "lemma-c.2")),
    "bandit-unknown": ("the repaired mixture", ("repair-1",)),
    PRINTED: ("the mixture of Eq. (31)", ("eq-30", "eq-31", "algorithm-4")),
}

# The end of the id, and the claim.
FAMILIES = {
    "first-round": "before any round the distribution is {}",
    "law": "the distribution is {}",
    "extreme": "the distribution is {}, at extreme rates and chances",
    "restart": "a new learner keeps nothing of the last",
    "interleaved": "other requests leave the learner alone",
    "budget-dual": "the dual variable follows Eq. (17), and prices payments",
    "budget-stop": "bidding stops exactly when less than M is left",
    "budget-interleaved": "other requests and the budget stay apart",
    "sampler": "draws are independent, from {}",
    "budget-sampler": "draws follow the dual variable and the stop",
    "long": "the distribution is {}, after hundreds of rounds",
    "large": "the distribution is {}, in large markets",
    "budget-scale": "the budget works in long runs and large markets",
    "sampler-scale": "draws are right in long runs and large markets",
    "capacity": "the distribution is {}, at production size",
    "budget-capacity": "the budget works at production size",
}


def _learner_checks() -> Iterator[ProgramCheck]:
    for family, claim in FAMILIES.items():
        for algorithm in PROTOCOL_ALGORITHMS:
            named, statements = DISTRIBUTIONS.get(algorithm, (f"that of {algorithm}", ()))
            topic = "bandit" if ALGORITHMS[algorithm].feedback == "allocation" else "hedge"
            if "budget" in family:
                topic, statements = "budget", ("algorithm-2", "eq-17")
            elif family == "interleaved":
                topic = "mixed"
            ops = ("start",) + ("observe",) * (family != "first-round")
            ops += ("sample",) * ("sampler" in family)
            name, says = f"{algorithm}-{family}", claim.format(named)
            large = family.endswith(("long", "large", "scale", "capacity"))
            yield ProgramCheck(name, topic, says, statements, family, ops, algorithm, large)


CHECKS = {
    check.id: check
    for check in sorted([*_auction_checks(), *_learner_checks()], key=lambda check: check.at_scale)
}


def select(
    names: Iterable[str] = (), among: Collection[ProgramCheck] = CHECKS.values()
) -> list[ProgramCheck]:
    """By id, topic, algorithm or pattern such as `*-law`, with commas between. None means all."""
    chosen: set[ProgramCheck] = set()
    listed = [names] if isinstance(names, str) else names
    for name in (each.strip() for several in listed for each in several.split(",")):
        found = {
            check
            for check in among
            if name and (name in (check.topic, check.algorithm) or fnmatchcase(check.id, name))
        }
        if not found:
            topics = dict.fromkeys(check.topic for check in among)
            raise InvalidInput(
                f"no check is called {name!r}: give an id from paybid check --list, a pattern, "
                f"an algorithm, or one of the topics {', '.join(topics)}"
            )
        chosen |= found
    return [check for check in among if check in chosen or not chosen]


def depth_of(*, quick: bool, deep: bool) -> Depth:
    if quick and deep:
        raise InvalidInput("a run cannot be both quick and deep")
    return "quick" if quick else "deep" if deep else "default"


def missing(check: ProgramCheck, offer: Offer, depth: Depth = "default") -> str:
    """Why the check cannot run on this program, or nothing if it can."""
    if check.algorithm and check.algorithm not in offer.algorithms:
        return f"{check.algorithm} is not offered"
    if absent := [op for op in check.ops if op not in offer.ops]:
        return f"{absent[0]} is not offered"
    if check.algorithm and not {"probabilities", "sample"} & set(offer.ops):
        return "neither probabilities nor sample is offered"
    if check.topic == "budget" and not offer.budget:
        return "a budget is not offered"
    if check.id.endswith("interleaved") and not {"clear", "count", "best"} & set(offer.ops):
        return "none of clear, count and best is offered"
    if check.family.endswith("capacity") and depth == "quick":
        return "the run is quick"
    unreadable = check.id.endswith(("large", "capacity")) or "probabilities" not in offer.ops
    if check.algorithm == PRINTED and offer.cover != "lexicographic" and unreadable:
        return "hello does not declare the lexicographic cover"
    return ""


def uncheckable(check: ProgramCheck, offer: Offer) -> str:
    """Says so if the check cannot run although the program declares what it is about."""
    if not check.algorithm or not missing(check, offer):
        return ""
    if check.algorithm in offer.algorithms:
        reason = missing(CHECKS[f"{check.algorithm}-law"], offer)
        return reason and f"hello declares {check.algorithm}, but {reason}"
    declared = [op for op in LEARNER_OPS if op in offer.ops] + ["a budget"] * offer.budget
    if "bid" in offer.ops:  # Its bidder accounts for these.
        declared = [op for op in declared if op in ("probabilities", "sample")]
    if declared and not set(offer.algorithms) & set(PROTOCOL_ALGORITHMS):
        return (
            f"hello declares {declared[0]}, but no algorithm among {', '.join(PROTOCOL_ALGORITHMS)}"
        )
    return ""


def limits_of(offer: Offer | None) -> Limits:
    if not offer:
        return NO_LIMITS
    demand, ticks = CEILING.cut((offer.max_demand or 0, offer.max_ticks or 0))
    return Limits(demand or NO_LIMITS.demand, ticks or NO_LIMITS.ticks)


def scenarios(check: ProgramCheck, offer: Offer | None, depth: Depth) -> list[Scenario]:
    """The basic ones, then those at production size from the lightest on."""
    limits, deep = limits_of(offer), depth == "deep"
    return _basic(check, limits, deep) + ([] if depth == "quick" else _heavy(check, limits, deep))


@cache
def _basic(check: ProgramCheck, limits: Limits, deep: bool) -> list[Scenario]:
    return list(basic(check.family, check.algorithm, limits, deep))


@cache
def _heavy(check: ProgramCheck, limits: Limits, deep: bool) -> list[Scenario]:
    found: Iterable[Scenario] = ()
    if check.heavy and check.algorithm:
        found = capacity.learner_scenarios(check.algorithm, check.topic == "budget", limits, deep)
    elif check.heavy:
        found = capacity.auction_scenarios(check.topic, limits, deep)
    return sorted(found, key=lambda scenario: scenario.work.seconds if scenario.work else 0)


def conversation(
    check: ProgramCheck, scenario: Scenario, seed: int, offer: Offer | None = None
) -> Conversation:
    """The scenario's case, within what is offered. It is empty if no fair one was found."""
    for attempt in range(ATTEMPTS):
        with suppress(Unfair):
            case = _made(scenario, f"{seed} {check.id} {scenario.name} {attempt}")
            case = _as_offered(case, offer) if offer else case
            for part in parts(case):
                expect(part)
            return case
    return ()


def cases(check: ProgramCheck, seed: int, offer: Offer | None = None) -> Iterator[Conversation]:
    """Those of the basic scenarios."""
    made = (conversation(check, each, seed, offer) for each in scenarios(check, offer, "quick"))
    return filter(None, made)


@lru_cache(maxsize=8192)
def _made(scenario: Scenario, seed: str) -> Conversation:
    return scenario.make(Random(seed))


def _as_offered(case: Conversation, offer: Offer) -> Conversation:
    case = tuple(
        request
        for part in parts(case)
        if not isinstance(part[0], Start) or part[0].algorithm in offer.algorithms
        for request in part
    )
    counts = {request.count for request in case if isinstance(request, Sample)}
    if "probabilities" not in offer.ops and not (counts - set(GLANCES)):
        last = max(
            (place for place, each in enumerate(case) if isinstance(each, Start | Observe)),
            default=0,
        )
        case = tuple(
            Sample(each.values, LAST_DRAWS if place > last else EARLY_DRAWS)
            if isinstance(each, Probabilities)
            else each
            for place, each in enumerate(case)
        )
    return tuple(request for request in case if request.op in offer.ops)
