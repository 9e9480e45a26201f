"""The scenarios at production size: pairs of classes, and a few extremes of their own."""

from collections.abc import Callable, Iterator
from functools import partial
from math import comb
from random import Random

from paybid.harness.judge.cases import endurance, sequels, stages
from paybid.harness.judge.cases.loads import (
    AT_WIDTHS,
    NO_LIMITS,
    PAST_16_BITS,
    Classes,
    Load,
    covering,
    each_class,
    market_classes,
)
from paybid.harness.judge.cases.runs import MAX_STEEP_BANDIT_ROUNDS, REVISITS, Run
from paybid.harness.judge.cases.scenarios import Scenario, Setup, Work, bandit, scenario
from paybid.harness.judge.oracle.covers import PRINTED
from paybid.harness.judge.oracle.draws import TRICKLE, batch_sizes
from paybid.harness.judge.wire.protocol import Best, Clear, Conversation, Count, Limits
from paybid.spec import ALGORITHMS, Algorithm

MOST_SECONDS, DEEP_FACTOR = 0.2, 10
"""What one load may cost the judge and a compiled program together, by the estimates below."""
NODE_SECONDS = 4e-9
MAX_COUNTED_PAIRS = 25_000
BOOK_CLASSES: Classes = {"supply": (0, 3, 300, 1100), "rivals": (0, 3, 300, 1100)}


def _declared(limits: Limits) -> bool:
    return limits.demand != NO_LIMITS.demand and limits.ticks != NO_LIMITS.ticks


def _scenario(
    make: Callable[[Random], Conversation], load: Load, work: Work, label: str = ""
) -> Scenario:
    sizes = {"demand": load.demand, "top bid": load.top, "rounds": load.rounds}
    if max(load.contexts, load.asked) > 2:
        sizes |= {"contexts": load.contexts, "contexts in a round": load.asked}
    return Scenario(f"{label}{'/' * bool(label)}{load.name}", make, work, sizes)


def _varied(random: Random, op: str, load: Load) -> Conversation:
    *others, last = stages.auction(random, op, load)
    assert isinstance(last, Clear | Count | Best)
    return *others, *sequels.with_variants(random, last, load)


def _auction_work(op: str, load: Load) -> Work:
    book = load.demand + load.supply + load.rivals
    if op == "clear":
        return Work(6 * (50 + 3 * load.demand + book), 1)
    tallies = load.rounds * (10 + book + load.demand * load.top / 20)
    return Work(100 + tallies, load.nodes * (1 + load.top / 3))


def _counts_past(widths: tuple[int, ...], limits: Limits) -> Iterator[Load]:
    """Where the demand is limited, finer ticks make up for it."""
    demand = min(100, limits.demand)
    tops = range(1, MAX_COUNTED_PAIRS // demand)
    for bits in widths:
        enough = (top for top in tops if comb(demand + top, top) > 2 ** (bits + 2))
        yield Load(demand, next(enough, 100), "rich")


def _largest(limits: Limits, rounds: int) -> list[Load]:
    """A table over all of such a DAG takes most of a gigabyte, so a program must ask for it."""
    shapes = ((100, 100), (10, 1000)) * _declared(limits)
    return [Load(*shape, "rich", rounds=rounds) for shape in shapes]


def auction_scenarios(op: str, limits: Limits, deep: bool) -> Iterator[Scenario]:
    def cost(load: Load) -> float:
        walk = load.nodes * NODE_SECONDS * {"clear": 0, "count": 2, "best": 2}[op]
        return walk + _auction_work(op, load).numbers * 3e-7

    if op != "count":  # It comes first, as a buffer grows only once.
        load = Load(2, 1000, supply=PAST_16_BITS).within(limits)
        make = partial(endurance.every_rival_counts, op=op, load=load)
        yield _scenario(make, load, Work(1000, 1), "every-rival-counts")
    classes = dict(market_classes(limits, deep))
    if op == "clear":
        load = Load(classes["demand"][-1], classes["top"][-1])
        yield _scenario(partial(endurance.all_in, load=load), load, Work(2000, 1), "all-in")
    if op == "count":
        loads = list(_counts_past((128, 192, *(256,) * (deep or _declared(limits))), limits))
    else:
        classes |= BOOK_CLASSES
        loads = [Load(3, 10, supply=PAST_16_BITS), Load(3, 10, rivals=PAST_16_BITS)]
    if op == "best":
        classes["rounds"] = (5, 70, 300, 1100, 4100)
        loads = [load._replace(rounds=3) for load in loads] + _largest(limits, 5)
        loads += [Load(3, 10, rounds=PAST_16_BITS), Load(10, 100, rounds=PAST_16_BITS // 3)]
        load = Load(3, 100, rounds=PAST_16_BITS if deep else 4101).within(limits)
        make = partial(endurance.best_of_fresh_books, load=load)
        yield _scenario(make, load, _auction_work(op, load), "fresh-books")
    loads += [Load(*load[:5], load.rounds * (op == "best")) for load in AT_WIDTHS]
    loads += covering(classes, cost, MOST_SECONDS / 2 * DEEP_FACTOR**deep)
    for load in dict.fromkeys(load.within(limits) for load in loads):
        yield _scenario(partial(_varied, op=op, load=load), load, _auction_work(op, load))


def _by_edge(algorithm: Algorithm) -> bool:
    """Whether it keeps an estimate for each edge, which makes a pass dearer."""
    return algorithm.knows_contexts or algorithm.name == PRINTED


def _passes(algorithm: Algorithm, load: Load) -> tuple[float, float]:
    """How many passes a run makes over a large DAG, and how many over any."""
    known = max(load.contexts, load.asked) + 1 if algorithm.knows_contexts else 0
    rounds = load.rounds if known or load.contexts == 2 else max(load.rounds, load.contexts)
    learning = bandit(algorithm) * rounds * max(known, 1)
    crowd = 3 * (load.asked + (load.asked > 3) * REVISITS)
    questions = 4 + next(batch_sizes(load.draws))
    large = learning * (0.2 + 0.8 * 2 / max(known, 2)) + crowd * (0.2 if bandit(algorithm) else 0.6)
    return questions + large, questions + learning + crowd


def _learner_work(algorithm: Algorithm, load: Load) -> Work:
    large, every = _passes(algorithm, load)
    rounds, book = max(load.rounds, load.contexts), load.demand + load.supply + load.rivals
    tallies = 0 if bandit(algorithm) else book + load.demand * load.top / 20
    crowd = 30 * load.asked + 2000 * min(load.asked - 2, REVISITS) * (load.draws > 1000)
    draws = next(batch_sizes(load.draws)) * load.draws + crowd + 1000 + load.bids
    numbers = 50 * (rounds + every) + rounds * tallies + draws * load.demand
    return Work(numbers, large * load.nodes * (1 + load.top / 3))


def _learner_cost(algorithm: Algorithm, load: Load) -> float:
    long = max(load.rounds, load.contexts) > MAX_STEEP_BANDIT_ROUNDS
    if load.steep and (load.gentle or (long and bandit(algorithm))):
        return float("inf")  # Rounding would compound.
    large, every = _passes(algorithm, load)
    by_edge = _by_edge(algorithm)
    node = NODE_SECONDS * (1 + by_edge * (1 + load.steep))
    each = (1.5e-4 + by_edge * 3e-6 * load.demand) * every
    return large * load.nodes * node + each + _learner_work(algorithm, load).numbers * 4e-7


def run(random: Random, algorithm: str, load: Load, paced: bool = False) -> Conversation:
    return Run(random, algorithm, load, paced).conversation()


@scenario("capacity", ((3, 10),))
def warm_up(setup: Setup) -> Conversation:
    """It is not timed, as a program may still be compiling."""
    load = Load(*setup.shape, rounds=5).within(setup.limits)
    return run(setup.random, setup.algorithm, load)


@scenario("budget-capacity", ((3, 10),))
def paced_warm_up(setup: Setup) -> Conversation:
    load = Load(*setup.shape, rounds=5).within(setup.limits)
    return run(setup.random, setup.algorithm, load, paced=True)


def _extremes(algorithm: Algorithm, deep: bool) -> Iterator[Load]:
    """Each goes further in one dimension than the pairs can afford to."""
    yield Load(1, 300, "rich", rounds=5, draws=PAST_16_BITS)
    yield Load(3, 37, rounds=5, draws=20_003, bids=4101)
    yield Load(10, 10, rounds=70, draws=1)
    yield Load(12, 100, "poor", draws=4101)
    yield from (Load(2, 10, rounds=19, asked=asked, draws=1031) for asked in (19, 70))
    if bandit(algorithm):
        yield Load(10, 100, rounds=300 if deep else 70, draws=4101)
        yield Load(30, 100, rounds=70 if deep else 5)
        yield Load(19, 10, "rich", rounds=8300) if deep else Load(10, 10, "rich", rounds=2100)
    else:
        yield Load(10, 100, rounds=4101, contexts=1100, draws=10_003)
        yield Load(30, 100, "tight", rounds=1100)
        yield from (Load(19, 37, "rich", draws=draws) for draws in (TRICKLE, PAST_16_BITS))
        yield Load(5, 10, rounds=5, bids=PAST_16_BITS)
        yield Load(3, 10, rounds=5, supply=PAST_16_BITS)
        yield Load(3, 10, rounds=5, rivals=PAST_16_BITS)
    if algorithm.knows_contexts:
        yield Load(3, 37, rounds=2, contexts=1100)
    else:
        many = 1300 if bandit(algorithm) else 4101
        yield Load(3, 37, contexts=PAST_16_BITS if deep else many, asked=4101 if deep else 1100)


def _special(
    algorithm: Algorithm, paced: bool, limits: Limits, deep: bool
) -> Iterator[tuple[Callable[..., Conversation], Load]]:
    """The scenarios that have a generator of their own."""
    short, rounds = bandit(algorithm) and not deep, 5 if algorithm.knows_contexts else 300
    yield sequels.interrupted, Load(30, 100)
    if paced:
        yield sequels.restarts, Load(3, 10, rounds=300 if short else 1100)
        yield sequels.restarts, Load(35, 10, "rich", rounds=19)
        yield (
            endurance.late_stop,
            Load(2, 5, rounds=10_500) if short else Load(2, 10, rounds=PAST_16_BITS),
        )
        if not _by_edge(algorithm):
            yield endurance.distant_horizon, Load(2, 5, rounds=4400)
        return
    yield sequels.restarts, Load(3, 10, rounds=rounds, contexts=70, asked=70)
    yield sequels.restarts, Load(10, 100, rounds=5)
    yield sequels.restarts, Load(35, 10, rounds=5)
    yield endurance.counters, Load(*(1, 2) if short else (2, 5), rounds=PAST_16_BITS)
    yield endurance.lean_season, Load(2, 5, rounds=17_003 if deep else 4303)
    if algorithm.delta:
        yield endurance.rare_exploration, Load(12, 10, draws=10_003)
    fresh = 4101 if _by_edge(algorithm) else 17_003 if short else PAST_16_BITS
    if algorithm.knows_contexts:
        yield endurance.fresh_contexts, Load(1, 5, rounds=2, contexts=fresh)
    else:
        yield endurance.fresh_contexts, Load(1 + (not short), 5, rounds=fresh, contexts=fresh)
    if not bandit(algorithm):
        yield endurance.late_turn, Load(2, 5, rounds=4101)
        yield endurance.fresh_books, Load(3, 100, rounds=4101)
    elif _by_edge(algorithm):
        # Either way over 2¹⁴ edges are played, and each bid's chance is still above 10⁻⁶.
        load = Load(100, 3, rounds=400) if limits.demand >= 100 else Load(62, 4, rounds=1100)
        many = algorithm.knows_contexts or deep  # The cover makes these rounds dear.
        yield endurance.every_edge, load if many else Load(56, 3, rounds=200)
        yield endurance.every_edge, Load(3, 100, rounds=4101 if deep else 300)
        yield endurance.every_edge, Load(1, 1000, rounds=1100)
    else:
        yield endurance.survivors, Load(10, 100, rounds=100)
        yield endurance.survivors, Load(3, 250, rounds=250)


def _loads(algorithm: Algorithm, paced: bool, limits: Limits, deep: bool) -> Iterator[Load]:
    cost, most = partial(_learner_cost, algorithm), MOST_SECONDS * DEEP_FACTOR**deep
    classes = dict(market_classes(limits, deep))
    classes["rounds"] = (5, 70, 300, 1100, *(4101,) * (deep or not bandit(algorithm)))
    yield Load(classes["demand"][-1], 3, rounds=5)  # The limits, whatever they cost.
    yield Load(1, classes["top"][-1], rounds=5)
    classes |= {"contexts": (2, 19, 70, 300), "asked": (2, 19, 70, 300)}
    classes |= {"draws": (203, 13, 1031), "steep": (False, True), "silent": (False, True)}
    classes |= {"gentle": (False, True)} if bandit(algorithm) else BOOK_CLASSES
    if paced:  # A budget meets each class, and in a deep run each pair of them.
        classes["stops"] = (False, True)
        yield from covering(classes, cost, most) if deep else each_class(classes, cost, most / 2)
        yield Load(10, 100, rounds=70 if bandit(algorithm) else 4101, stops=True)
        return
    classes["rounds"] = (0, *classes["rounds"])
    yield from covering(classes, cost, most)
    yield from _extremes(algorithm, deep)
    yield from (load._replace(gentle=bandit(algorithm)) for load in AT_WIDTHS)
    yield from () if _by_edge(algorithm) and not deep else _largest(limits, 2)


def _then_again(make: Callable[[Random], Conversation], random: Random) -> Conversation:
    case = make(random)
    return case if any(each.op == "start" for each in case[1:]) else sequels.begun_again(case)


def learner_scenarios(name: str, paced: bool, limits: Limits, deep: bool) -> Iterator[Scenario]:
    algorithm = ALGORITHMS[name]
    made: list[tuple[Callable[..., Conversation], Load]] = [
        (run, load) for load in _loads(algorithm, paced, limits, deep)
    ]
    made += _special(algorithm, paced, limits, deep)
    for make, load in dict.fromkeys((make, load.within(limits)) for make, load in made):
        label = "" if make is run else make.__name__.replace("_", "-")
        bound = partial(_then_again, partial(make, algorithm=name, load=load, paced=paced))
        yield _scenario(bound, load, _learner_work(algorithm, load), label)
