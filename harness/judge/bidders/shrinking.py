"""From a run in which a bidder broke a rule to a small one that a fresh program repeats."""

import time
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from paybid.harness.judge.bidders.runs import Run, Stretch, rho_for
from paybid.harness.judge.bidders.trial import Played, play
from paybid.harness.judge.cases import inputs
from paybid.harness.judge.wire.session import Session

SEEDS = range(4)


def isolated(session: Session, found: Played, seconds: float) -> tuple[list[Run], Played]:
    """The earlier runs that the failure needs, as leaked state does, and the failing run."""
    assert found.failure
    fault, earlier = (found.failure.kind, found.failure.heading), found.earlier

    def attempt(run: Run, before: Sequence[Run] = (), *, afresh: bool = False) -> Played | None:
        if afresh:
            session.restart()
        for each in before:
            play(session, each)
        played = play(session, run)
        same = played.failure and (played.failure.kind, played.failure.heading) == fault
        return _cut(played) if same else None

    deadline = time.monotonic() + seconds
    if not (alone := attempt(found.run, afresh=True)):
        for before in ([each] for each in reversed(earlier)):
            if time.monotonic() > deadline:
                break
            if again := attempt(found.run, before, afresh=True):
                return before, again
        if earlier and (again := attempt(found.run, earlier, afresh=True)):
            return list(earlier), again
        found.failure.message += ". It did not happen again: does the bidder use its seed?"
        return [], found
    small = _shrunk(alone, attempt, deadline)
    # A bidder that ignores its seed may have failed so small a case only by luck.
    repeats = small is not alone and all(attempt(small.run) for _ in range(3))
    return [], (repeats and attempt(small.run, afresh=True)) or alone


def _shrunk(played: Played, attempt: Callable[[Run], Played | None], deadline: float) -> Played:
    tried, candidates = set(), _simpler(played)
    while (run := next(candidates, None)) and time.monotonic() < deadline:
        if run not in tried and (again := attempt(run)) and _size(again.run) < _size(played.run):
            played, candidates = again, _simpler(again)
        tried.add(run)
    return played


def _size(run: Run) -> tuple[int, ...]:
    shape = run.market.demand, inputs.top_bid(run.market)
    return run.rounds, *shape, run.horizon, len(msgspec.json.encode(run))


def _first(run: Run, rounds: int) -> Run:
    stretches = []
    for stretch in run.stretches:
        if rounds > 0:
            stretches.append(replace(stretch, rounds=min(stretch.rounds, rounds)))
        rounds -= stretch.rounds
    return replace(run, stretches=tuple(stretches))


def _cut(played: Played) -> Played:
    """Without the rounds after the failure."""
    played.run = _first(played.run, max(len(played.rounds) + bool(played.asked), 1))
    return played


def _simpler(played: Played) -> Iterator[Run]:
    run = played.run
    if played.rounds or played.asked:
        yield from _last_round_alone(played)
    yield from _smaller_budgets(run)
    for place, stretch in enumerate(run.stretches):
        before, after = run.stretches[:place], run.stretches[place + 1 :]
        if before or after:
            yield replace(run, stretches=before + after)
        for plainer in _plainer(stretch):
            yield replace(run, stretches=(*before, plainer, *after))
    yield from _smaller_markets(run)
    yield from (replace(run, seed=seed) for seed in SEEDS)


def _last_round_alone(played: Played) -> Iterator[Run]:
    """Its values over and over, from the start, with what was then left of the budget."""
    run, last = played.run, played.run.stretches[-1]
    values = played.asked or played.rounds[-1].values
    rho = run.rho
    if played.rounds and (left := played.rounds[-1].left) is not None:
        rho = rho_for(left * run.market.tick, run.market, run.horizon)
    books = tuple(each.competing for each in played.rounds[-1:])
    for rounds in (each for each in (1, 30) if each <= run.rounds):
        for competing in books or last.competing, last.competing:
            stretch = Stretch(rounds, (values,), competing, last.leave)
            yield from (replace(run, stretches=(stretch,), seed=seed, rho=rho) for seed in SEEDS)


def _smaller_budgets(run: Run) -> Iterator[Run]:
    horizons = [each for each in (run.rounds, 10, 100, 1000) if run.rounds <= each < run.horizon]
    if run.rho is None:
        yield from (replace(run, horizon=horizon) for horizon in horizons)
        return
    steady = tuple(replace(stretch, leave=None) for stretch in run.stretches)
    yield replace(run, rho=None, stretches=steady)
    total, demand = float(run.total_budget), run.market.demand
    for smaller in demand, 2 * demand, total / 8, total / 2, total - run.market.tick:
        if 0 <= smaller < total:
            yield replace(run, rho=rho_for(smaller, run.market, run.horizon))
    for horizon in horizons:
        yield replace(run, horizon=horizon, rho=rho_for(total, run.market, horizon))


def _plainer(stretch: Stretch) -> Iterator[Stretch]:
    for name in "values", "competing":
        items = getattr(stretch, name)
        if half := len(items) // 2:
            yield from (replace(stretch, **{name: part}) for part in (items[:half], items[half:]))
    for rounds in {1, stretch.rounds // 2, stretch.rounds - 1} - {0}:
        yield replace(stretch, rounds=rounds)
    yield replace(stretch, leave=None)
    yield replace(stretch, competing=((),))
    for digits in 0, 1, 2:
        rounded = (tuple(round(value, digits) for value in each) for each in stretch.values)
        yield replace(stretch, values=tuple(rounded))


def _smaller_markets(run: Run) -> Iterator[Run]:
    market = run.market
    for demand in sorted(
        {1, 2, market.demand // 2, market.demand - 1} & {*range(1, market.demand)}
    ):
        supply = market.supply - market.demand + demand
        stretches = tuple(
            replace(
                stretch,
                values=tuple(each[:demand] for each in stretch.values),
                competing=tuple(tuple(sorted(each)[:supply]) for each in stretch.competing),
                leave=stretch.leave and stretch.leave * demand // market.demand,
            )
            for stretch in run.stretches
        )
        yield replace(
            run, market=replace(market, demand=demand, supply=supply), stretches=stretches
        )
    for tick in (each for each in (1.0, 0.5, 0.25, 0.1) if each > market.tick):
        scale = market.tick / tick
        stretches = tuple(
            replace(
                stretch,
                competing=tuple(
                    tuple(round(b * scale) for b in each) for each in stretch.competing
                ),
                leave=stretch.leave and int(stretch.leave * scale),
            )
            for stretch in run.stretches
        )
        yield replace(run, market=replace(market, tick=tick), stretches=stretches)
    for change in {"supply": market.demand}, {"ties": "win"}, {"alpha": 1.0}:
        yield replace(run, market=replace(market, **change))
