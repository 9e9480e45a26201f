"""The one list of checks. The command, the pytest route and the vectors all run it.

Ids are permanent. Cheap checks come first, so that the first failure is a simple one.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from random import Random

from paybid.harness.judge.cases import auctions, budgets, learners, shapes
from paybid.harness.judge.cases.histories import EARLY_DRAWS
from paybid.harness.judge.oracle.conditioning import Unfair
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.oracle.expected import expect, parts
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

Generator = Callable[[Random, Limits, int], Conversation]
NO_LIMITS = Limits(10**6, 10**6)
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
    generate: Generator
    cases: int
    ops: tuple[str, ...]
    """Beside `probabilities` or `sample`, either of which serves a learner's check."""
    algorithm: str = ""
    at_scale: bool = False
    """Its requests get more time."""


AUCTION_CLAIMS = {
    "clear": ("allocation, payment and utility follow the order book", ("eq-1", "eq-3")),
    "count": ("the count is that of the bids that do not overbid", ("definition-1", "theorem-3.1")),
    "best": ("the best bid is a strategy that no other beats", ("lemma-3.1", "theorem-3.1")),
}
AUCTION_CASES: dict[str, tuple[Generator, int]] = {
    "clear-small": (partial(auctions.small, auctions.clear), 600),
    "clear-large": (auctions.clear_large, 52),
    "count-small": (partial(auctions.small, auctions.count), 400),
    "count-large": (auctions.count_large, len(shapes.LARGE) + 3),
    "best-small": (auctions.best_small, 600),
    "best-large": (auctions.best_large, 2 * len(shapes.LARGE) + 6),
}


def _auction_checks() -> Iterator[ProgramCheck]:
    for name, (generate, count) in AUCTION_CASES.items():
        op, large = name.partition("-")[0], name.endswith("large")
        claim, statements = AUCTION_CLAIMS[op]
        claim += ", at scale" * large
        yield ProgramCheck(name, op, claim, statements, generate, count, (op,), at_scale=large)


DISTRIBUTIONS = {
    "full": ("Hedge over all strategies", ("lemma-c.1", "algorithm-1")),
    "bandit-known": ("Hedge on the estimates of Eq. (11)", ("eq-11", "lemma-c.2")),
    "bandit-unknown": ("the repaired mixture", ("repair-1",)),
    PRINTED: ("the mixture of Eq. (31)", ("eq-30", "eq-31", "algorithm-4")),
}

# The end of the id, the generator, the number of cases, and the claim.
FAMILIES: tuple[tuple[str, Callable[..., Conversation], int, str], ...] = (
    ("first-round", learners.first_round, 30, "before any round the distribution is {}"),
    ("law", learners.steered, 60, "the distribution is {}"),
    ("extreme", learners.extreme, 24, "the distribution is {}, at extreme rates and chances"),
    ("restart", learners.restart, 12, "a new learner keeps nothing of the last"),
    ("interleaved", learners.interleaved, 3, "other requests leave the learner alone"),
    ("budget-dual", budgets.dual, 27, "the dual variable follows Eq. (17), and prices payments"),
    ("budget-stop", budgets.stop, 48, "bidding stops exactly when less than M is left"),
    ("budget-interleaved", budgets.interleaved, 3, "other requests and the budget stay apart"),
    ("sampler", learners.sampler, 24, "draws are independent, from {}"),
    ("budget-sampler", budgets.sampler, 6, "draws follow the dual variable and the stop"),
    ("long", learners.long, 8, "the distribution is {}, after hundreds of rounds"),
    ("large", learners.large, len(shapes.LARGE) + 3, "the distribution is {}, in large markets"),
    ("budget-scale", budgets.scale, 8, "the budget works in long runs and large markets"),
    ("sampler-scale", learners.sampler_scale, 5, "draws are right in long runs and large markets"),
)


def _learner_checks() -> Iterator[ProgramCheck]:
    for family, generate, cases, claim in FAMILIES:
        for algorithm in PROTOCOL_ALGORITHMS:
            named, statements = DISTRIBUTIONS.get(algorithm, (f"that of {algorithm}", ()))
            topic = "bandit" if ALGORITHMS[algorithm].feedback == "allocation" else "hedge"
            if "budget" in family:
                topic, statements = "budget", ("algorithm-2", "eq-17")
            elif family == "interleaved":
                topic = "mixed"
            ops = ("start",) + ("observe",) * (family != "first-round")
            ops += ("sample",) * ("sampler" in family)
            name, says, make = (
                f"{algorithm}-{family}",
                claim.format(named),
                partial(generate, algorithm),
            )
            large = family.endswith(("long", "large", "scale"))
            yield ProgramCheck(name, topic, says, statements, make, cases, ops, algorithm, large)


CHECKS = {
    check.id: check
    for check in sorted([*_auction_checks(), *_learner_checks()], key=lambda check: check.at_scale)
}
TOPICS = tuple(dict.fromkeys(check.topic for check in CHECKS.values()))


def select(names: Iterable[str] = ()) -> list[ProgramCheck]:
    """By id, topic, algorithm or pattern such as `*-law`, with commas between. None means all."""
    chosen: set[ProgramCheck] = set()
    listed = [names] if isinstance(names, str) else names
    for name in (each.strip() for several in listed for each in several.split(",")):
        found = {
            check
            for check in CHECKS.values()
            if name and (name in (check.topic, check.algorithm) or fnmatchcase(check.id, name))
        }
        if not found:
            raise InvalidInput(
                f"no check is called {name!r}: give an id from paybid check --list, a pattern, "
                f"an algorithm, or one of the topics {', '.join(TOPICS)}"
            )
        chosen |= found
    return [check for check in CHECKS.values() if check in chosen or not chosen]


def missing(check: ProgramCheck, offer: Offer) -> str:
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
    unreadable = check.id.endswith("large") or "probabilities" not in offer.ops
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
    if declared and not set(offer.algorithms) & set(PROTOCOL_ALGORITHMS):
        return (
            f"hello declares {declared[0]}, but no algorithm among {', '.join(PROTOCOL_ALGORITHMS)}"
        )
    return ""


def cases(check: ProgramCheck, seed: int, offer: Offer | None = None) -> Iterator[Conversation]:
    """The check's cases, within what is offered."""
    limits = NO_LIMITS
    if offer:
        limits = Limits(offer.max_demand or limits.demand, offer.max_ticks or limits.ticks)
    for number in range(check.cases):
        if case := _fair_case(check, seed, limits, number):
            yield _as_offered(case, offer) if offer else case


@lru_cache(maxsize=8192)
def _fair_case(check: ProgramCheck, seed: int, limits: Limits, number: int) -> Conversation:
    random = Random(f"{seed} {check.id} {number}")
    for _ in range(ATTEMPTS):
        try:
            case = check.generate(random, limits, number)
            for part in parts(case):
                expect(part)
        except Unfair:
            continue
        return case
    return ()


def _as_offered(case: Conversation, offer: Offer) -> Conversation:
    if "probabilities" not in offer.ops and not any(isinstance(each, Sample) for each in case):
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
